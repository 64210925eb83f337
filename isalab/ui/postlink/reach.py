"""How far each conditional branch goes, against what an offset of some width can reach."""

import math
from collections.abc import Iterator, Mapping

from isalab.cache.config import size_text
from isalab.postlink import Optimised
from isalab.ui.controls import key, swatch
from isalab.ui.markup import table, text
from isalab.ui.shapes import line, svg, words

WIDTH, HEIGHT, LEFT, BOTTOM = 900, 260, 48, 34
KEY = key(
    [
        (swatch(kind="near"), "below the limit"),
        (swatch(kind="far"), "above it, so it needs a [repair]"),
    ],
    "A large mark is a branch that was taken in [training].",
)


def reach_html(results: Mapping[str, Optimised], shown: Optimised, bits: int) -> str:
    rows = []
    for name, result in results.items():
        far = result.out_of_range(bits)
        longest = max((abs(branch.distance) for branch in result.branches), default=0)
        counts = len(result.branches), len(far), sum(branch.taken for branch in far), longest
        rows.append([text(name), *(f"{count:,.0f}" for count in counts)])
    headings = "", "branches", "out of range", "times those were taken", "longest (bytes)"
    count = len(shown.out_of_range(bits))
    said = (
        f"{bits} bits reach {2 << bits:,} bytes either way, which leaves <b>{count:,}</b> of "
        f"{len(shown.branches):,} branches out of range."
    )
    picture = svg(WIDTH, HEIGHT, "The distance of each branch", [*_shapes(shown, bits)])
    return f'<p role="status">{said}</p>{picture}{KEY}{table(headings, rows)}'


def _shapes(result: Optimised, bits: int) -> Iterator[str]:
    """The axis of distance goes in powers of two, up to the whole code or the limit."""
    size, floor = max(result.text_bytes, 1), HEIGHT - BOTTOM
    highest = max(size.bit_length(), bits + 1)

    def x(offset: float) -> int:
        return round(LEFT + (WIDTH - LEFT - 24) * offset / size)

    def y(distance: int) -> int:
        return round(
            floor - 4 - (floor - 28) * (math.log2(max(abs(distance), 4)) - 2) / (highest - 2)
        )

    for power in range(2, highest + 1, 2):
        yield line("rule", LEFT, y(1 << power), WIDTH, y(1 << power))
        yield words(size_text(1 << power), LEFT - 6, y(1 << power) + 4, "end")
    for offset in range(0, size, 1 << max(size.bit_length() - 3, 0)):
        yield words(size_text(offset) if offset else 0, x(offset), floor + 14)
    yield words("place in the code (bytes)", WIDTH / 2, HEIGHT - 2)
    yield words("distance (bytes)", 0, 12, "start")
    # One path for each kind of mark, and one mark a pixel, keep a large program quick to draw.
    marks: dict[str, set[tuple[int, int]]] = {}
    for branch in result.branches:
        kind = ("near" if branch.fits(bits) else "far") + " isalab-taken" * bool(branch.taken)
        marks.setdefault(kind, set()).add((x(branch.offset), y(branch.distance)))
    for kind, places in marks.items():
        dots = "".join(f"M{across} {down}h0" for across, down in sorted(places))
        yield f'<path class="isalab-dots isalab-{kind}" d="{dots}"/>'
    yield line("limit", LEFT, y(2 << bits), WIDTH, y(2 << bits))
    yield words(f"the limit of {bits} bits", WIDTH, y(2 << bits) - 4, "end", "said")
