"""`isalab.explain`: where the compiler selected each of a user's own instructions, or why not.

Reasons are found by experiment: the program is compiled again with one thing changed.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from html import escape

from isalab.compiler import Settings
from isalab.compiler.compilation import Compilation
from isalab.diagnostics import InputError
from isalab.driver.program import Program
from isalab.invention.code import Code
from isalab.invention.fusion import describe
from isalab.invention.pairs import kinds_of, lines_of, places_text
from isalab.invention.wording import meaning_text
from isalab.isa.expr import MEMORY_SIZES, OPERATIONS, Expr, Op, op, walk
from isalab.isa.table import Row
from isalab.options import Options, Setting
from isalab.presentation.words import counted
from isalab.rtl import own
from isalab.rtl.spellings import spellings, why_unselectable
from isalab.targets.invention.extension import extend
from isalab.targets.invention.instruction import Instruction

NEAREST_SHOWN, LEAST_LIKENESS = 3, 0.6
_IN_LIBRARY = {"clz", "ctz", "popcount"}
_SWITCHES: dict[str, tuple[Setting, str]] = {
    "fp-contract": ("fast", "a multiply-add that rounds once can change results"),
    "if-conversion": (True, "a choice is otherwise made by a branch"),
    "induction-variables": (False, "the loop otherwise steps a pointer, and needs no index"),
}
_SAME_BUT = (
    ", but a constant may not fit, a store or a branch may have stood between the two, or one "
    "came later, from the register allocator"
)


@dataclass(frozen=True)
class Use:
    syntax: str
    places: int  # in the program's code
    lines: tuple[tuple[str, int], ...]
    reasons: tuple[str, ...]  # why there is no place

    @property
    def verdict(self) -> str:
        if not self.places:
            return "is not used."
        return f"is used in {counted(self.places, 'place')}: {places_text(self.lines)}."


class Explanation(list[Use]):
    def __repr__(self) -> str:
        return "\n".join("\n  ".join([f"{it.syntax} {it.verdict}", *it.reasons]) for it in self)

    def _repr_html_(self) -> str:
        def marked(text: str) -> str:
            parts = enumerate(escape(text).split("`"))
            return "".join(f"<code>{part}</code>" if n % 2 else part for n, part in parts)

        return "".join(
            f'<div class="tex2jax_ignore mathjax_ignore"><b><code>{escape(it.syntax)}</code></b> '
            f"{escape(it.verdict)}<ul>{''.join(f'<li>{marked(r)}</li>' for r in it.reasons)}</ul>"
            "</div>"
            for it in self
        )


def explain(program: Program) -> Explanation:
    """For each instruction of your own: where this program uses it, or why it does not."""
    if not isinstance(program, Program) or not program.target.invented:
        raise InputError("error: explain takes a program compiled for a target of isalab.extend")
    target, uses = program.target, Explanation()
    code = Code(program.executable, target.isa, target.backend_class)
    for row, given in zip(target.isa.own_rows, target.invented, strict=True):
        places = [address for address, word in code.words.items() if word & row.mask == row.match]
        reasons = () if places else tuple(_reasons(program, code, row, given))
        uses.append(Use(row.syntax, len(places), lines_of(code, dict.fromkeys(places, 1)), reasons))
    return uses


def _codes(*exprs: Expr) -> list[str]:
    return [part.code for expr in exprs for part in walk(expr) if isinstance(part, Op)]


def _numbers(*exprs: Expr) -> set[int]:
    return {part for expr in exprs for part in walk(expr) if isinstance(part, int)}


def _reasons(program: Program, code: Code, row: Row, given: Instruction) -> Iterator[str]:
    by_hand = "It can still be written in assembly, inline too."
    trees = [tree for tree, _, _ in spellings(row, program.target.isa)]
    why = why_unselectable(row) or ("" if trees else "its meaning simplifies to less than it says")
    if why:
        yield f"The compiler never selects it: {why}. {by_hand}"
    elif missing := _IN_LIBRARY.intersection(_codes(*trees)):
        yield f"The compiler never selects it: C gets `{min(missing)}` by a library call. {by_hand}"
    elif remedies := list(_remedies(program.compilation.settings, row, given)):
        yield from remedies
    else:
        yield (
            f"No expression of this program has the form `{row.rtl}`, with its inner values used "
            "nowhere else and any constants in range. The C library is not compiled again."
        )
        yield from _nearest(program, code, trees[0])


def _is_selected(settings: Settings, row: Row) -> bool:
    remarks = Compilation(settings.texts, settings).remarks
    return any(it.pass_name == own.REMARKS and f"'{row.syntax}'" in it.message for it in remarks)


def _remedies(settings: Settings, row: Row, given: Instruction) -> Iterator[str]:
    target, options = settings.target, settings.options
    switches = [each.switch for each in settings.passes]
    if _is_selected(settings, row):
        yield "It was selected, but only in code that is dead or that nothing calls."
        return
    settings = replace(settings, target=extend(target.built_in, given))
    if len(target.invented) > 1 and _is_selected(settings, row):
        yield "Another instruction of yours takes its places: alone, it is selected."
        return
    for meaning, why in _other_meanings(row):
        try:
            other = extend(target.built_in, replace(given, meaning=meaning))
        except InputError:  # it has grown past a limit
            continue
        if _is_selected(replace(settings, target=other), row):
            yield f"It is selected if it means `{meaning}`: {why}."
            break
    if options.level < 2:
        better = Options(target.name, 2, {"fp-contract": options["fp-contract"]}, switches)
        if _is_selected(replace(settings, options=better), row):
            yield f"It is selected with `opt=2`: at -O{options.level} less is brought together."
            return
    for name, (value, why) in _SWITCHES.items():
        changed = Options(target.name, options.level, {**options, name: value}, switches)
        if options[name] != value and _is_selected(replace(settings, options=changed), row):
            yield f"It is selected with `{name.replace('-', '_')}={value!r}`: {why}."


def _other_precision(expr: Expr) -> Expr:
    if not isinstance(expr, Op):
        return expr
    other = expr.code[:-2] + ("32" if expr.code.endswith("64") else "64")
    is_float = expr.code[0] == "f" and other in OPERATIONS
    return Op(other if is_float else expr.code, tuple(map(_other_precision, expr.args)))


def _with_signed_shifts(expr: Expr) -> Expr:
    if not isinstance(expr, Op):
        return expr
    code = "ashiftrt" if expr.code == "lshiftrt" else expr.code
    return Op(code, tuple(map(_with_signed_shifts, expr.args)))


def _in_words(expr: Expr, is_cut_later: bool) -> Expr:
    """With each sum or product cut to 32 bits before anything looks at its high half."""
    if not isinstance(expr, Op) or expr.code in MEMORY_SIZES:
        return expr
    wraps = expr.code in ("plus", "minus", "mult", "ashift")
    inner = Op(expr.code, tuple(_in_words(arg, wraps) for arg in expr.args))
    return op("sext32", inner) if wraps and not is_cut_later else inner


def _other_meanings(row: Row) -> Iterator[tuple[str, str]]:
    dest, value, when = row.effects[0]
    others: list[tuple[Expr, str]] = []
    match value:
        case _ if when != 1:
            pass
        case _ if (other := _other_precision(value)) != value:
            others.append((other, "the program computes in the other precision"))
        case Op("sext32", (inner,)):
            others.append((inner, "the program computes in 64 bits here"))
        case Op(code) if not isinstance(dest, Op):
            extension = {"mem8": "sext8", "mem16": "sext16"}.get(code, "sext32")
            why = "C's `int`, and what is shorter and signed, is kept sign-extended"
            others.append((op(extension, value), why))
            if (throughout := op(extension, _in_words(value, True))) != others[-1][0]:
                others.append((throughout, why))
    if when == 1 and (signed := _with_signed_shifts(value)) != value:
        why = "C's `>>` keeps the sign of a signed number, and a meaning's brings in zeros"
        others += [(signed, why), (_in_words(signed, False), f"{why}; and an `int` has 32 bits")]
    return ((f"{meaning_text(dest)} = {meaning_text(other)}", why) for other, why in others)


def _nearest(program: Program, code: Code, tree: Op) -> Iterator[str]:
    """The pairs of the user's own code whose operations are most like those of a meaning."""
    origin_at, wanted = program.executable.origin_at, _codes(tree)
    counts = {address: 1 for address in code.words if origin_at(address).file in program.sources}
    kinds = kinds_of(code, counts)
    likeness = {
        kind: SequenceMatcher(None, wanted, _codes(kind.fused.dest, kind.fused.value)).ratio()
        for kind in kinds
    }
    for kind in sorted(kinds, key=lambda kind: -likeness[kind])[:NEAREST_SHOWN]:
        if likeness[kind] >= max(LEAST_LIKENESS, *likeness.values()):
            meaning, _ = describe(kind.fused, "fused", program.target)
            lines = lines_of(code, {site.consumer: 1 for site in kinds[kind]})
            dest, value, _, _ = kind.fused
            is_same = likeness[kind] == 1 and _numbers(tree) == _numbers(dest, value)
            but = _SAME_BUT if is_same else ""
            if not any(map(code.dies, kinds[kind])):
                but = f", but what `{kind.producer}` gives is needed again"
            yield f"Nearest is `{meaning}` at {places_text(lines)}{but}."
