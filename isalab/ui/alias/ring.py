"""Each method's safe d: round the ring of residues, and along a line that magnifies part of it."""

import math
from itertools import pairwise

from isalab.alias.ranges import Interval
from isalab.ui.alias.methods import Outcome
from isalab.ui.alias.picture import WIDTH
from isalab.ui.shapes import box, line, svg, words

SIZE, OUTER, LANE = 190, 74, 13  # the ring's picture, its outermost radius, and a method's width
LEFT, RIGHT = 62, WIDTH - 14  # the ends of the line
LEAST_TURN = 0.003  # a shorter arc would not be seen


def signed(d: int, modulus: int | None) -> int:
    """The number nearest 0 that has this remainder."""
    return (d + modulus // 2) % modulus - modulus // 2 if modulus else d


def window(outcomes: list[Outcome]) -> Interval:
    """A stretch of d with all that any method refuses, and a margin."""
    modulus = outcomes[0].modulus
    unsafe = max((each.unsafe for each in outcomes), key=_count) or [(0, 0)]
    low, high = unsafe[0][0], unsafe[-1][1]
    if modulus:  # cut the ring open in its longest safe arc
        cuts = [(after - modulus, before) for (_, before), (after, _) in pairwise(unsafe)]
        low, high = min([(low, high), *cuts], key=lambda cut: cut[1] - cut[0])
    margin = max((high - low) // 6, 6)
    low, high = low - margin, high + margin
    if modulus and high - low >= modulus:
        return -(modulus // 2), (modulus - 1) // 2
    middle = (low + high) // 2
    shift = signed(middle, modulus) - middle
    return low + shift, high + shift


def _count(intervals: list[Interval]) -> int:
    return sum(high - low + 1 for low, high in intervals)


def picked(outcomes: list[Outcome], shape: str, fraction: float) -> int:
    """The d under a click."""
    modulus = outcomes[0].modulus
    if shape == "ring" and modulus:
        return signed(round(fraction * modulus), modulus)
    low, high = window(outcomes)
    along = (fraction * WIDTH - LEFT) / (RIGHT - LEFT)
    return min(max(low + math.floor(along * (high - low + 1)), low), high)


def ring_svg(outcomes: list[Outcome], d: int) -> str:
    modulus = outcomes[0].modulus
    if not modulus:
        return '<p class="isalab-faint">With no modulus there is no ring: d is any integer.</p>'
    shapes = []
    for lane, each in enumerate(outcomes):
        radius = OUTER - lane * LANE
        shapes.append(_arc("safe", radius, 0, 1, f"{each.method} accepts {each.share}"))
        for low, high in each.unsafe:
            turns, tip = (high - low + 1) / modulus, f"{each.method} refuses {low} to {high}"
            shapes.append(_arc("unsafe", radius, (low - 0.5) / modulus, turns, tip))
        x, y = _point(radius, 0.5)
        shapes.append(words(each.method, x, y + 2, kind="lane"))
    for residue in sorted({modulus * quarter // 4 for quarter in range(4)}):
        turn = residue / modulus
        x, y = _point(OUTER + 14, turn)
        upright = 360 * turn - 180 * (0.25 < turn < 0.75)
        label = words(residue, x, y + 4)
        shapes.append(f'<g transform="rotate({upright:.0f} {x:.1f} {y:.1f})">{label}</g>')
    turn = d % modulus / modulus
    shapes.append(line("needle", *_point(OUTER - 2.9 * LANE, turn), *_point(OUTER + 9, turn)))
    shapes.append(words(f"d = {d % modulus}", SIZE / 2, SIZE / 2 + 4, kind="said"))
    return svg(SIZE, SIZE, f"The ring of {modulus} residues", shapes, 'data-shape="ring"')


def _point(radius: float, turn: float) -> tuple[float, float]:
    """Clockwise from the top."""
    angle = math.tau * turn
    return SIZE / 2 + radius * math.sin(angle), SIZE / 2 - radius * math.cos(angle)


def _arc(kind: str, radius: float, start: float, turns: float, tip: str) -> str:
    turns = max(turns, LEAST_TURN)
    # In two halves, since one SVG arc cannot close a circle.
    ends = ("{:.2f} {:.2f}".format(*_point(radius, start + turns * n / 2)) for n in range(3))
    path = f"A{radius} {radius} 0 0 1 ".join(ends)
    return f'<path class="isalab-arc isalab-{kind}" d="M{path}"><title>{tip}</title></path>'


def line_svg(outcomes: list[Outcome], d: int) -> str:
    (low, high), modulus = window(outcomes), outcomes[0].modulus
    scale, bottom = (RIGHT - LEFT) / (high - low + 1), 3 + LANE * len(outcomes)

    def x(d: int) -> float:
        return LEFT + (d - low) * scale

    shapes = []
    for lane, each in enumerate(outcomes):
        y = 3 + lane * LANE
        shapes.append(words(each.method, LEFT - 5, y + 10, "end"))
        shapes.append(box("safe", LEFT, y, RIGHT - LEFT, LANE - 2, f"{each.method} accepts these"))
        for shift in (-modulus, 0, modulus) if modulus else (0,):
            for first, last in each.unsafe:
                first, last = max(first + shift, low), min(last + shift, high)
                if first <= last:
                    tip = f"{each.method} refuses {first} to {last}"
                    shapes.append(box("unsafe", x(first), y, x(last + 1) - x(first), LANE - 2, tip))
    ticks = max(2, min(12, 60 // len(str(max(-low, high)))))
    spacing = 1 << ((high - low) // ticks).bit_length()
    for tick in range(low + -low % spacing, high + 1, spacing):
        middle = x(tick) + scale / 2
        shapes += [line("tick", middle, bottom - 2, middle, bottom + 2)]
        shapes += [words(tick, middle, bottom + 13)]
    shapes.append(words("d (bytes)", LEFT - 8, bottom + 13, "end"))
    if (here := low + (d - low) % modulus if modulus else d) in range(low, high + 1):
        shapes.append(line("needle", x(here) + scale / 2, 0, x(here) + scale / 2, bottom + 1))
    label = f"The distances from {low} to {high}"
    return svg(WIDTH, bottom + 16, label, shapes, 'data-shape="line"')
