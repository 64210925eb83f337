"""A diagram as a file: SVG for a document, or a Kanata log for the Konata viewer."""

from html import escape

from isalab.ui.pipeline.diagram import STAGES, Arrow, Diagram, Stage

ROW = 16  # pixels
CHARACTER = 7.3
BARS = 640  # the width of the longest diagram's cycles
HEAD, FOOT = 28, 70
ARROWHEAD = (
    '<marker id="head" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="6" markerHeight="6" '
    'orient="auto"><path d="M0 0L6 3L0 6z"/></marker>'
)


def svg(diagrams: list[Diagram], arrows: str) -> str:
    """Diagrams side by side, to one scale."""
    scale = min(24, BARS / max(len(diagram.cycles) for diagram in diagrams))
    height = HEAD + ROW * max(len(diagram.rows) for diagram in diagrams) + FOOT
    parts, width = [], 8.0
    for diagram in diagrams:
        shapes, its_width = svg_diagram(diagram, diagram.chosen_arrows(arrows), scale)
        parts += [f'<g transform="translate({width:.0f} {HEAD})">', *shapes, "</g>"]
        width += its_width
    x = 8.0
    for stage in STAGES:
        parts.append(rectangle(x, height - 18, 12, stage))
        parts.append(text(x + 16, height - 8, stage.name))
        x += 32 + CHARACTER * len(stage.name)
    width = max(width, x)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
            f'viewBox="0 0 {width:.0f} {height}" font-family="monospace" font-size="12">',
            f'{ARROWHEAD}<rect width="100%" height="100%" fill="white"/>',
            *parts,
            "</svg>\n",
        ]
    )


def svg_diagram(diagram: Diagram, arrows: list[Arrow], scale: float) -> tuple[list[str], float]:
    rows, cycles = diagram.rows, diagram.cycles
    left = CHARACTER * (max(len(row.label) for row in rows) + 2)
    bottom = ROW * len(rows)

    def x(cycle: int) -> float:
        return left + (cycle - cycles.start) * scale

    heading = f"{diagram.title}: instructions {rows[0].number:,} to {rows[-1].number:,}"
    shapes = [text(0, -12, heading)]
    steps = (unit * 10**power for power in range(20) for unit in (1, 2, 5))
    step = next(step for step in steps if step * scale >= 40)
    for tick in range(0, len(cycles) + 1, step):
        at = x(cycles.start + tick)
        shapes.append(f'<path d="M{at:.1f} 0V{bottom + 4}" stroke="#ddd"/>')
        shapes.append(text(at - 4, bottom + 16, str(tick)))
    shapes.append(text(left, bottom + 34, f"cycles after cycle {cycles.start:,}"))
    for y, row in enumerate(rows):
        shapes.append(f"<g><title>{xml(row.tip)}</title>{text(0, y * ROW + 12, row.label)}")
        for stage, start, end in row.bars:
            width = (end - start) * scale
            shapes.append(rectangle(x(start), y * ROW + 2, width, stage))
        shapes.append(text(x(row.bars[-1].end), y * ROW + 12, row.note) + "</g>")
    for arrow in arrows:
        start_at = f"{x(arrow.x_start):.1f} {(arrow.y_start + 0.5) * ROW}"
        end_at = f"{x(arrow.x_end):.1f} {(arrow.y_end + 0.5) * ROW}"
        look = f'stroke="black" opacity="{1 if arrow.was_awaited else 0.35}"'
        shapes.append(f'<path d="M{start_at}L{end_at}" {look} marker-end="url(#head)"/>')
    right = max(x(row.bars[-1].end) + CHARACTER * len(row.note) for row in rows)
    return shapes, max(right, CHARACTER * len(heading), left + 220) + 24


def rectangle(x: float, y: float, width: float, stage: Stage) -> str:
    height = 12 * stage.height
    place = f'x="{x:.2f}" y="{y + 6 - height / 2:g}" width="{width:.2f}" height="{height:g}"'
    dashes = {"hatched": "4 2", "dotted": "1 2"}.get(stage.pattern)
    outline = f' stroke="black" stroke-dasharray="{dashes}"' if dashes else ""
    return f'<rect {place} fill="{stage.colour}"{outline}/>'


def text(x: float, y: float, words: str) -> str:
    return f'<text x="{x:.1f}" y="{y}" xml:space="preserve">{xml(words)}</text>' if words else ""


def xml(words: str) -> str:
    """XML has no way to write most control characters."""
    return escape("".join(c if c.isprintable() or c == "\n" else " " for c in words))


def kanata(diagram: Diagram) -> str:
    """Version 4 of the format, whose commands must come in order of time."""
    events: list[tuple[int, tuple[object, ...]]] = []
    for place, row in enumerate(diagram.rows):
        born = row.bars[0].start
        events.append((born, ("I", place, row.number, 0)))
        events.append((born, ("L", place, 0, f"{row.address:x}: {row.text}")))
        events.append((born, ("L", place, 1, " ".join(row.tip.split()))))
        events += [(bar.start, ("S", place, 0, bar.stage.letter)) for bar in row.bars]
        events.append((row.bars[-1].end, ("R", place, place, 0)))
    events += [(arrow.x_end, ("W", arrow.y_end, arrow.y_start, 0)) for arrow in diagram.arrows]
    now = diagram.cycles.start
    lines = ["Kanata\t0004", f"C=\t{now}"]
    for cycle, command in sorted(events, key=lambda event: event[0]):
        if cycle > now:
            lines.append(f"C\t{cycle - now}")
            now = cycle
        lines.append("\t".join(map(str, command)))
    return "\n".join(lines) + "\n"
