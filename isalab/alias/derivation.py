"""The solver's work, told step by step."""

from collections.abc import Iterator, Sequence

import sympy
from sympy import Expr, Rel, Symbol
from sympy.logic.boolalg import Boolean

from isalab.alias.cases import Case, Collision
from isalab.alias.equations import Bytes, Equation, L, N, S, a1, a2, d, d1, d2, h, k
from isalab.alias.problem import Problem, Span
from isalab.alias.sets import Pieces
from isalab.alias.typeset import Formula, Step, Steps, joined

MAX_SHOWN = 8  # intervals in one formula
RELATIONS = {"<": "<", "<=": "≤", ">": ">", ">=": "≥", "==": "="}

Said = Iterator[tuple[str, Formula]]


def derive(problem: Problem, cases: Sequence[Case], sets: Sequence[Pieces] | None) -> Steps:
    """`sets` has each pair's safe d and then their intersection, if there are no symbols."""
    steps = Steps(Step("The unknown", *said) for said in _opening(problem))
    for case in cases:
        prefix = f"Case {cases.index(case) + 1}, " * (len(cases) > 1)
        if case.when != sympy.true:
            heading = prefix.rstrip(", ") or "The unknown"
            steps.append(Step(heading, "Suppose that:", _conditions(case.when)))
        stated = set()
        for index, collision in enumerate(case.collisions):
            heading = _sentence_case(f"{prefix}pair {index + 1}")
            said = [] if collision.equation in stated else [_rule(problem, case, collision)]
            stated.add(collision.equation)
            said += _solving(collision)
            said.append(_safe(collision, problem.modulus, sets[index] if sets else None))
            steps += (Step(heading, *each) for each in said)
        heading = _sentence_case(f"{prefix}the answer")
        steps.append(Step(heading, *_answer(problem, case, sets[-1] if sets else None)))
    return steps


def _sentence_case(text: str) -> str:
    return text[0].upper() + text[1:]


def _opening(problem: Problem) -> Said:
    sentence = "The loads are at offsets from one base, and the stores from another. "
    if problem.modulus is None:
        yield sentence + "Only the distance between the bases matters.", (d, "=", a1 - a2)
    else:
        sentence += "Two pages may be one, so only the remainder of their distance can be trusted."
        yield sentence, (d, "=", "(", a1 - a2, ")", "mod", *_bracketed(problem.modulus))
    needs = [value >= least for _, value, least in problem.minimums]
    if problem.symbols and (needed := sympy.And(*needs)) != sympy.true:
        yield "Every symbol is an integer, and what follows needs:", _conditions(needed)
    if len(problem.merged) < len(problem.body):
        sentence = "Accesses of one kind that touch are merged, which leaves these bytes:"
        yield sentence, joined("then", map(_span, problem.merged))


def _rule(problem: Problem, case: Case, collision: Collision) -> tuple[str, Formula]:
    equation, is_first = collision.equation, collision.pair.is_load_first
    overtaken = "the last N iterations" + ("" if is_first else " and of its own")
    order = "The load comes first in the body" if is_first else "The store comes first in the body"
    sentence = f"{order}, so the load overtakes the stores of {overtaken}. "
    if equation.shape == "centres":
        sentence = "The centres must be N steps and half of each size apart, either way round."
    elif equation.shape == "each":
        sentence += "It must miss each of them: the one of k iterations ago is k steps back."
    elif problem.method == "exact":
        sentence += "It fits in no gap between them, so it must miss their whole range."
    else:
        sentence += "It must miss the range from the lowest of them to the highest."
    if case.is_backwards and equation.shape == "ranges":
        sentence += " The step is negative, so the oldest store is the highest."
    return sentence, _demand(equation, {})


def _demand(equation: Equation, values: dict[Symbol, Expr]) -> Formula:
    if equation.shape == "centres":
        apart, reach = (side.xreplace(values) for side in equation.collision[1].args)
        return "|", apart, "|", "≥", reach
    return *_bytes(equation.load, values), "∩", *_bytes(equation.stores, values), "=", "∅"


def _solving(collision: Collision) -> Said:
    equation, values = collision.equation, collision.values
    named = (each for each in (d1, L, d2, S, h, N) if not _is_called(values[each], each.name))
    given = [(each, "=", values[each]) for each in named]
    if given:
        sentence = "The load has L bytes at offset d₁, and the store S at d₂:"
        yield sentence, joined(",", given)
        yield "With those put in, the pair is safe if:", _demand(equation, values)
    sentence = "Two ranges collide if neither starts after the other ends."
    if equation.shape == "centres":
        sentence = "The method sees a collision if the centres are nearer than that."
    in_d = joined("and", (_relation(each, values) for each in equation.in_d))
    yield sentence + " Write a₂ + d for a₁, and a₂ cancels:", in_d
    solved = collision.low, "≤", d, "≤", collision.high, *_for_ages(collision, "for some")
    yield "Solve for the whole numbers d. The pair collides if:", solved


def _is_called(value: Expr, name: str) -> bool:
    return bool(value.is_Symbol and value.name == name)


def _safe(collision: Collision, modulus: Expr | None, pieces: Pieces | None) -> tuple[str, Formula]:
    sentence = "Every other d is safe for this pair:"
    if modulus is not None:
        sentence = "Wrap those d round the ring of remainders. The rest is safe for this pair:"
    if pieces is None:
        return sentence, _avoided(collision, modulus)
    return sentence, (d, "∈", *_set(pieces))


def _avoided(collision: Collision, modulus: Expr | None) -> Formula:
    low, high, ages = collision.low, collision.high, _for_ages(collision, "for every")
    if modulus is None:
        return d, "∉", "[", low, ",", high, "]", *ages
    return *_bracketed(d - low), "mod", *_bracketed(modulus), ">", high - low, *ages


def _answer(problem: Problem, case: Case, pieces: Pieces | None) -> tuple[str, Formula]:
    sentence = "The fast copy may run if:"
    if not case.collisions:
        return "No load overtakes a store, so every d is safe.", ()
    if len(case.collisions) > 1:
        sentence = "d must be safe for every pair, so intersect their sets. " + sentence
    if pieces is None:
        tests = (_avoided(each, problem.modulus) for each in case.collisions)
        return sentence, joined("and", tests)
    if not pieces:
        sentence = "No d is safe for every pair, so the fast copy never runs."
    elif len(pieces) > MAX_SHOWN:
        sentence = f"{sentence[:-1]} d is in one of {len(pieces):,} intervals:"
    return sentence, (d, "∈", *_set(pieces))


def _for_ages(collision: Collision, words: str) -> Formula:
    first, last = collision.ages
    return (words, k, "from", first, "to", last) if collision.equation.shape == "each" else ()


def _conditions(condition: Boolean) -> Formula:
    parts = sympy.ordered(sympy.And.make_args(condition))
    return joined("and", (_relation(part, {}) for part in parts))


def _relation(relation: Rel, values: dict[Symbol, Expr]) -> Formula:
    return relation.lhs.xreplace(values), RELATIONS[relation.rel_op], relation.rhs.xreplace(values)


def _bracketed(expression: Expr) -> Formula:
    return (expression,) if expression.is_Atom else ("(", expression, ")")


def _bytes(ends: Bytes, values: dict[Symbol, Expr]) -> Formula:
    return "[", ends[0].xreplace(values), ",", ends[1].xreplace(values), "]"


def _span(span: Span) -> Formula:
    base = a1 if span.is_load else a2
    return _bytes((base + span.offset, base + span.end - 1), {})


def _set(pieces: Pieces) -> Formula:
    def interval(piece: sympy.Interval) -> Formula:
        low = ("[", piece.start) if piece.start.is_Integer else ("(", "-", "∞")
        high = (piece.end - 1, "]") if piece.end.is_Integer else ("∞", ")")
        return *low, ",", *high

    shown = [interval(piece) for piece in pieces[: MAX_SHOWN - 1]]
    if len(pieces) >= MAX_SHOWN:
        shown += [("…",)] * (len(pieces) > MAX_SHOWN) + [interval(pieces[-1])]
    return joined("\N{UNION}", shown) or ("∅",)
