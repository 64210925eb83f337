"""The layout growing at its north and south ends, a step at a time."""

from collections.abc import Iterator

from isalab.placement import Placing
from isalab.postlink import Optimised
from isalab.presentation.words import counted
from isalab.ui.controls import key, swatch
from isalab.ui.markup import faint, table, text
from isalab.ui.postlink.graphs import label
from isalab.ui.shapes import CHARACTER_WIDTH, box, line, svg, words

WIDTH, MARGIN, TOP, BAR = 900, 6, 78, 30
WHY = {
    "shorter end": "nothing else decides, and that end is no longer than the other",
    "nearer its relatives": "there it is nearer its relatives",
    "fewer conflicts": "there it shares less of the cache with relatives that run",
}
KINDS = {
    "ran": "ran in [training]",
    "idle": "never ran",
    "new": "just placed",
    "passed": "the place not taken",
}
KEY = key(((swatch(kind=kind), said) for kind, said in KINDS.items()), "Arcs lead to [relatives].")


class Ends:
    def __init__(self, result: Optimised) -> None:
        self.graph, self.placings = result.part_graph, result.placings()
        self.cache_size = result.cache_size

    def html(self, step: int) -> str:
        if not self.placings:
            return faint("This program was laid out from one end: two-ended is off.")
        if not step:
            count = counted(len(self.placings), "part")
            return f'<p role="status">{count} to place: the functions, and their cold blocks.</p>'
        *placed, new = self.placings[:step]
        said = f"<b>{text(new.node)}</b>, of {new.size:,} bytes, goes <b>{new.end}</b>"
        rows = [
            ("summed distance to its relatives", *(f"{n:,}" for n in new.distances)),
            (
                f"conflicts with them in a direct-mapped cache of {self.cache_size >> 10} KB",
                *(f"{n:,}" for n in new.conflicts),
            ),
        ]
        picture = svg(WIDTH, TOP + BAR + 20, "The layout so far", [*self._shapes(placed, new)])
        sums = table(["bytes", "north", "south"], rows)
        return f'<p role="status">{said}: {WHY[new.reason]}.</p>{picture}{KEY}{sums}'

    def _shapes(self, placed: list[Placing[str]], new: Placing[str]) -> Iterator[str]:
        """The scale leaves room for the new part at either end."""
        top = min((each.start for each in placed), default=0)
        bottom = max((each.start + each.size for each in placed), default=0)
        scale = (WIDTH - 2 * MARGIN) / max(bottom - top + 2 * new.size, 1)

        def x(position: float) -> float:
            return MARGIN + (position - top + new.size) * scale

        for each in *placed, new:
            kind = "new" if each is new else "ran" if self.graph.counts.get(each.node) else "idle"
            width, name = each.size * scale, label(each.node)
            yield box(kind, x(each.start), TOP, width, BAR, f"{each.node}: {each.size:,} bytes")
            if width > CHARACTER_WIDTH * len(name):
                yield words(name, x(each.start) + width / 2, TOP + 19, kind="said")
        other = bottom if new.end == "north" else top - new.size
        yield box("passed", x(other), TOP, new.size * scale, BAR)
        for each in placed:
            if self.graph.edges.keys() & {(each.node, new.node), (new.node, each.node)}:
                yield _arc(x(new.start + new.size / 2), x(each.start + each.size / 2))
        yield line("tick", x(0), TOP - 4, x(0), TOP + BAR + 4)
        north, south = -min(top, new.start), max(bottom, new.start + new.size)
        yield words(f"north: {north:,} bytes", MARGIN, TOP + BAR + 16, "start")
        yield words(f"south: {south:,} bytes", WIDTH - MARGIN, TOP + BAR + 16, "end")


def _arc(start: float, end: float) -> str:
    height = 2 * (TOP - 4) * (abs(end - start) / WIDTH) ** 0.5
    curve = f"M{start:.1f} {TOP}Q{(start + end) / 2:.1f} {TOP - height:.1f} {end:.1f} {TOP}"
    return f'<path class="isalab-relative" d="{curve}"/>'
