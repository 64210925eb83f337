"""The sympy solver, against the thesis's table, enumeration and the pass's own arithmetic."""

import math
import random
from html import unescape
from itertools import repeat
from xml.etree import ElementTree

import pytest
import sympy

from isalab.alias import Load, Store, ranges, solve
from isalab.diagnostics import InputError

METHODS = ["distance", "pairwise", "exact"]
COPY = [Load(offset=0, size=4), Store(offset=0, size=4)]


@pytest.mark.parametrize(
    ("body", "step", "expected"),
    [
        (COPY, 4, ["12..4084", "0..4084", "0..4084"]),
        (COPY[::-1], 4, ["12..4084", "4..4084", "4..4084"]),
        (COPY, 16, ["36..4060", "0..4060 4084..4095", "0..4060 4068..4076 4084..4095"]),
        (COPY, -4, ["12..4084", "0..0 12..4095", "0..0 12..4095"]),
    ],
)
def test_the_table(body, step, expected):
    for method, text in zip(METHODS, expected, strict=True):
        solution = solve(body, step=step, iterations=2, modulus=4096, method=method)
        assert " ".join(f"{low}..{high}" for low, high in solution.intervals) == text


def random_loop(seed):
    dice = random.Random(seed)
    kinds = [Load, Store, *dice.choices([Load, Store], k=dice.randrange(4))]
    dice.shuffle(kinds)
    body = [kind(dice.randint(-12, 12), dice.choice([1, 2, 3, 4, 8])) for kind in kinds]
    step = dice.randint(-24, 24) if seed % 7 else 0
    return body, step, dice.randrange(5), dice.choice([None, None, 1, 24, 64, 97, 128, 256])


def shares_a_byte(body, step, iterations, modulus, d):
    """Run N + 1 trips, and see whether the last reads anything that has been written."""
    written = set()
    for trip in range(iterations + 1):
        for access in body:
            start = access.offset + trip * step + d * isinstance(access, Load)
            touched = {a % modulus if modulus else a for a in range(start, start + access.size)}
            if isinstance(access, Store):
                written |= touched
            elif trip == iterations and touched & written:
                return True
    return False


def accepted(intervals, candidates):
    return {d for d in candidates if any(low <= d <= high for low, high in intervals)}


@pytest.mark.parametrize("seed", range(150))
def test_against_enumeration_and_the_pass(seed):
    loop = random_loop(seed)
    candidates = range(loop[3]) if loop[3] else range(-140, 140)
    found = [solve(*loop, method).intervals for method in METHODS]
    distance, pairwise, exact = (accepted(each, candidates) for each in found)
    assert distance <= pairwise <= exact == {d for d in candidates if not shares_a_byte(*loop, d)}
    assert found == [ranges.safe_intervals(*loop, method) for method in METHODS]


def near_the_edges(intervals, dice):
    ends = [end for interval in intervals for end in interval if math.isfinite(end)]
    near = sorted({0, *(end + by for end in ends for by in (-1, 0, 1))})
    return dice.sample(near, min(len(near), 6))


@pytest.mark.parametrize("seed", range(45))
def test_a_closed_form_agrees_once_it_has_values(seed):
    body, step, iterations, modulus = random_loop(seed)
    dice, values, method = random.Random(seed), {}, METHODS[seed % 3]

    def hidden(value, name, odds=0.4):
        if value is None or dice.random() > odds:
            return value
        symbol = sympy.Symbol(name, integer=dice.choice([True, None]))
        values[symbol] = value
        return symbol

    body = body[:3]
    spans = [
        type(each)(hidden(each.offset, f"o{n}"), hidden(each.size, f"s{n}"))
        for n, each in enumerate(body)
    ]
    rest = hidden(step, "h", 0.7), hidden(iterations, "N", 0.7), hidden(modulus, "M")
    solution = solve(spans, *rest, method)
    expected = ranges.safe_intervals(body, step, iterations, modulus, method)
    closed = solution.set.subs(values)
    for d in near_the_edges(expected, dice):
        assert (d in closed) == bool(accepted(expected, [d])), d
    assert solution.subs(**{s.name: v for s, v in values.items()}).intervals == expected
    assert solution.subs(values).intervals == expected
    assert_well_typeset(solution)


def test_the_closed_form_of_the_thesis():
    h, n, size = sympy.symbols("h N S", integer=True, positive=True)
    [case] = solve([Load(0, size), Store(0, size)], h, n).cases
    [collision] = case.collisions
    assert (collision.low, collision.high) == (1 - n * h - size, size - h - 1)
    conditions = [str(case.when) for case in solve(COPY, "h", "N").cases]
    assert conditions == ["(N >= 1) & (h >= 0)", "(N >= 1) & (h < 0)", "Eq(N, 0)"]
    with pytest.raises(InputError, match=r"subs\(N=..., h=...\)"):
        _ = solve(COPY, "h", "N").intervals
    assert r"\bigwedge" in sympy.latex(solve(COPY, "h", "N", method="exact").set)


def test_symbols_may_share_names_with_the_equations():
    body = [Load("d2", "S"), Load("d2 + S", "S"), Store("d1", "L")]
    solution = solve(body, step="N", iterations="h", modulus=None)
    assert len(solution.problem.pairs) == 1
    values = {"d2": 3, "S": 2, "d1": 0, "L": 4, "N": 8, "h": 2}
    closed = solution.set.subs({solution.problem.symbols[n]: v for n, v in values.items()})
    assert [d in closed for d in (-23, -22, -8, -7)] == [True, False, False, True]


def test_the_set_holds_integers():
    safe = solve(COPY, 16, 2, method="exact").set
    assert [d in safe for d in (-1, 0, 4060, 4061, 4068, 4095, 4096)] == [0, 1, 1, 0, 1, 1, 0]
    assert sympy.Rational(1, 2) not in safe
    free = solve(COPY, 4, 2, None)
    assert free.intervals == [(-math.inf, -12), (0, math.inf)]
    assert [d in free.set for d in (-(10**9), -12, -11, -1, 0, 10**9)] == [1, 1, 0, 0, 1, 1]
    assert solve(COPY, 4, 2, 8).set == sympy.EmptySet
    assert solve(COPY[:1], 4, 2, None).set == sympy.Integers


def assert_well_typeset(solution):
    for step in solution.steps:
        assert step.sentence[-1] in ".:" and step.latex.count("{") == step.latex.count("}")
        markup = step.mathml.replace("<wbr>", "").replace("&lt;", "").replace("&gt;", "")
        ElementTree.fromstring(f"<p>{unescape(markup)}</p>")
    assert solution._repr_markdown_().count("$") == 2 * sum(bool(s.formula) for s in solution.steps)


def test_the_steps_of_the_thesis_example():
    solution = solve(COPY, 4, 2)
    assert [str(step).partition("\n")[2].strip() for step in solution.steps] == [
        "d = (a1 - a2) mod 4096",
        "[a1 + d1, a1 + d1 + L - 1] ∩ [a2 + d2 - N*h, a2 + d2 + S - h - 1] = ∅",
        "d1 = 0, L = 4, d2 = 0, S = 4, h = 4, N = 2",
        "[a1, a1 + 3] ∩ [a2 - 8, a2 - 1] = ∅",
        "-8 ≤ d + 3 and d ≤ -1",
        "-11 ≤ d ≤ -1",
        "d ∈ [0, 4084]",
        "d ∈ [0, 4084]",
    ]
    assert solution.steps[5].latex == r"- 11 \le d \le - 1"
    assert_well_typeset(solution)


def test_large_numbers_need_no_enumeration():
    for loop in [(COPY, 4, 10**15, None), (COPY, 64, 10**18, 4096), (COPY, -(2**40), 9, 2**64)]:
        solution = solve(*loop, "exact")
        assert solution.intervals == ranges.safe_intervals(
            COPY, loop[1], min(loop[2], 64) if loop[3] else loop[2], loop[3], "exact"
        )
        assert len(str(solution)) < 3000


def test_a_closed_form_is_not_expanded_without_end():
    solution = solve(COPY, 64, "N", None, "exact")
    closed = solution.set.subs(solution.problem.symbols["N"], 10**12)
    with pytest.raises(InputError, match="limit of 10,000"):
        closed.contains(5)


def test_text_is_arithmetic():
    assert solve(COPY, " -(2 - 0x6) * +1", "2", "2**12").intervals == [(0, 4084)]


def test_text_is_never_run(tmp_path):
    marker = tmp_path / "ran"
    codes = ", ".join(map(str, b"1"))
    for text in [f"open({str(marker)!r}, 'w')", f"eval(bytes([{codes}]))", "int(4)", "h.real"]:
        with pytest.raises(InputError, match="step: error"):
            solve(COPY, text, 2)
    assert not marker.exists()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("change", "message"),
    [
        *(({"step": text}, "step: error: cannot read") for text in ["", "4h", "1if h else 2"]),
        *(({"step": text}, "cannot read") for text in ["1/2", "1.5", "True", "(", "()", "h\0"]),
        ({"step": "9**9**9"}, "exponent"),
        ({"step": "((9**64)**64)**64"}, "limit of 2"),
        ({"step": "(h + 1)**60"}, "degree"),
        ({"step": "1+" * 9999 + "1"}, "limit of 100 characters"),
        ({"step": 10**5000}, "limit of 2"),
        ({"step": 4.0}, "not a float"),
        ({"step": None}, "not a NoneType"),
        ({"step": sympy.Rational(1, 2)}, "not a whole number"),
        ({"step": sympy.oo}, "not a whole number"),
        ({"step": "d"}, "the unknown"),
        ({"step": sympy.Symbol("<b>$")}, "a name is"),
        ({"step": sympy.Symbol("h"), "iterations": "h"}, "both called h"),
        ({"iterations": -1}, "iterations: error: must be at least 0"),
        ({"modulus": 0}, "modulus: error: must be at least 1"),
        ({"method": "exakt"}, "did you mean 'exact'"),
        ({"accesses": [Load(0, 4), Store(0, 0)]}, "size of access 2"),
        ({"accesses": [(0, 4)]}, "access 1: error: a tuple"),
        ({"accesses": Load(0, 4)}, "give a list"),
        ({"accesses": repeat(Load(0, 4))}, "limit of 1,024"),
        ({"accesses": COPY * 17}, "289 pairs"),
        ({"step": 64, "iterations": 2**64, "modulus": None, "method": "exact"}, "limit is 10,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        solve(**{"accesses": COPY, "step": 4, "iterations": 2} | change)
