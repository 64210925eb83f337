"""A derivation's steps as plain text, LaTeX and MathML.

A formula is a row of sympy expressions and signs, since sympy would tidy away the very things that
a step is there to show. A browser draws MathML by itself, which is quick enough for a slider.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import escape
from typing import NamedTuple, TypeAlias

import sympy
from sympy import Expr

Part: TypeAlias = Expr | str  # a str is a key of SIGNS, or else some words
Formula = tuple[Part, ...]

SIGNS = {
    **{sign: sign for sign in "[](),+-=<>|"},
    "≤": r"\le",
    "≥": r"\ge",
    "∈": r"\in",
    "∉": r"\notin",
    "∩": r"\cap",
    "\N{UNION}": r"\cup",
    "∅": r"\varnothing",
    "∞": r"\infty",
    "…": r"\ldots",
}
EXPECT_OPERAND = {"", *SIGNS} - {"]", ")"}
MAX_UNBROKEN = 110  # characters of LaTeX
MINUS = "\N{MINUS SIGN}"


class Step(NamedTuple):
    """A sentence, and the formula that it leads to. Steps of one `heading` belong together."""

    heading: str
    sentence: str
    formula: Formula

    @property
    def latex(self) -> str:
        return " ".join(map(_latex, _spelt(self.formula)))

    @property
    def mathml(self) -> str:
        """One <math> for each clause, as a browser breaks no line inside one."""
        clauses, before = [""], ""
        for part in _spelt(self.formula):
            is_words = isinstance(part, str) and part not in SIGNS
            if is_words or part in ("∩", "\N{UNION}"):
                clauses.append("")
            clauses[-1] += _mathml(part, is_sign=before in EXPECT_OPERAND)
            before = "" if is_words else part
        return "<wbr>".join(f"<math><mrow>{clause}</mrow></math>" for clause in clauses if clause)

    def __str__(self) -> str:
        text, before = "", ""
        for part in _spelt(self.formula):
            is_tight = before in ("", "[", "(") or part in ("]", ")", ",")
            text += f"{'' if is_tight else ' '}{part}"
            # A minus with nothing to its left belongs to what follows.
            is_unary = part == "-" and isinstance(before, str) and before not in ("]", ")")
            before = "" if is_unary else part
        return f"{self.sentence}\n    {text}" if text else self.sentence

    def _repr_markdown_(self) -> str:
        return self.sentence + (f"\n\n$\\qquad {self.latex}$" if self.formula else "")


class Steps(list[Step]):
    """A derivation, which a notebook typesets."""

    def sections(self) -> Iterator[tuple[str, Step]]:
        """Each step, with its heading if that is new."""
        heading = ""
        for step in self:
            yield step.heading * (step.heading != heading), step
            heading = step.heading

    def __str__(self) -> str:
        return "\n".join(f"\n{new}\n{step}" if new else str(step) for new, step in self.sections())

    def _repr_markdown_(self) -> str:
        rows = (
            f"| **{new}** | |\n" * bool(new) + f"| {step.sentence} | {_inline(step.latex)} |"
            for new, step in self.sections()
        )
        return "\n".join(["| | |", "|:--|:--|", *rows])


def _inline(latex: str) -> str:
    """Braces keep a short formula on one line of a table's cell."""
    return latex and (f"${{{latex}}}$" if len(latex) <= MAX_UNBROKEN else f"${latex}$")


def joined(sign: str, formulas: Iterable[Formula]) -> Formula:
    return tuple(part for formula in formulas for part in (sign, *formula))[1:]


def _spelt(formula: Formula) -> Iterator[Part]:
    for part in formula:
        yield from [part] if isinstance(part, str) else _terms(part)


@lru_cache(4096)
def _terms(expression: Expr) -> Formula:
    """A sum as a person would write it: the base first and the number last."""

    def order(term: Expr) -> tuple[object, ...]:
        factor, rest = term.as_coeff_Mul()
        names = sorted(symbol.name for symbol in rest.free_symbols)
        is_base, is_offset = names in (["a1"], ["a2"], ["d"]), names in (["d1"], ["d2"])
        is_last = not names and len(terms) > 2
        return not is_base, not is_offset, is_last, factor.is_negative, not names, names, str(rest)

    parts: list[Part] = []
    terms = sympy.Add.make_args(expression)
    for term in sorted(terms, key=order):
        parts += ["-", -term] if term.as_coeff_Mul()[0].is_negative else ["+", term]
    return tuple(parts[parts[0] == "+" :])


def _latex(part: Part) -> str:
    if not isinstance(part, str):
        return str(sympy.latex(part))
    return r"\vert" if part == "|" else SIGNS.get(part, rf"\text{{ {part} }}")


@lru_cache(4096)
def _mathml(part: Part, is_sign: bool) -> str:
    """`is_sign` says that a minus here would have nothing to its left."""
    if not isinstance(part, str):
        return str(sympy.mathml(part, printer="presentation")).replace(">-<", f">{MINUS}<")
    if part == "-":
        return f'<mo form="{"prefix" if is_sign else "infix"}">{MINUS}</mo>'
    if part in ("∅", "∞", "…"):
        return f"<mi>{part}</mi>"
    if part in "[]()|":
        return f'<mo stretchy="false" lspace="0" rspace="0">{part}</mo>'
    if part in SIGNS:
        return f'<mo form="infix">{escape(part)}</mo>'
    return f"<mtext>&nbsp;{escape(part)}&nbsp;</mtext>"
