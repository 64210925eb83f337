"""SVG, as text. The `kind` of a shape is its CSS class, less the prefix."""

from isalab.ui.markup import text

CHARACTER_WIDTH = 7  # pixels, on average


def svg(width: int, height: float, label: str, shapes: list[str], more: str = "") -> str:
    box = f'viewBox="0 0 {width} {height}" role="img" aria-label="{text(label)}"'
    return f'<svg class="isalab-shapes" {box} {more}>{"".join(shapes)}</svg>'


def box(kind: str, x: float, y: float, width: float, height: float, tip: str = "") -> str:
    """At least a pixel wide: one byte among thousands must still be seen."""
    place = f'x="{x:.1f}" y="{y}" width="{max(width, 1):.1f}" height="{height}"'
    return f'<rect class="isalab-{kind}" {place}><title>{text(tip)}</title></rect>'


def line(kind: str, x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<path class="isalab-{kind}" d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}"/>'


def words(said: object, x: float, y: float, anchor: str = "middle", kind: str = "note") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text class="isalab-{kind}" {place}>{text(said)}</text>'
