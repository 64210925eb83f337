"""Finding the row whose meaning covers the most of an expression.

Nothing here knows an instruction. A user's own row has a pattern for each of its `spellings`.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from isalab.isa.evaluate import signed, simplify, substitute
from isalab.isa.expr import COMMUTATIVE, GOTO, MEMORY_SIZES, Bank, Expr, Hole, Op, Reg, Sym, op
from isalab.isa.table import InstructionSet, Operand, Row
from isalab.rtl.ir import leaves
from isalab.rtl.spellings import SHIFTS, WRAPPING, as_shifts, spellings

Bindings = dict[str, Expr]

_SIGNED_16 = range(-0x8000, 0x8000)


def bank_of(expr: Op) -> Bank:
    """Where the result of an operation naturally lives."""
    is_test = expr.code.startswith(("feq", "flt", "fle", "funordered"))
    return "float" if (expr.code[0] == "f" or expr.code == "unpack32") and not is_test else "int"


def fits(value: Expr, operand: Operand) -> bool:
    """Whether a value can be written in an immediate field."""
    if isinstance(value, Sym):
        return operand.is_target or (bool(value.part) and len(operand.values) == len(_SIGNED_16))
    return isinstance(value, int) and value in operand.values


class Pattern:
    """One row's meaning as a tree to match. Stores and branches get a root of their own."""

    def __init__(
        self, row: Row, tree: Op, dest: str, isa: InstructionSet, fixed: Bindings | None = None
    ) -> None:
        self.fixed = fixed or {}  # operands that have one value wherever this tree is found
        self.row, self.tree, self.dest, self.isa = row, tree, dest, isa
        self.bank = row.operands[dest].bank if dest else None
        self.immediates = {name for name, operand in row.operands.items() if not operand.bank}
        # For a part that is made of one immediate, like `sa + 32`: its name, and how to undo it.
        self.formulas: dict[int, str] = {}
        self._solutions: dict[int, dict[Expr, int]] = {}
        self.is_indexed = False  # its address has two registers
        self.size = self._survey(tree)

    def _survey(self, expr: Expr) -> int:
        """Count the operations that a match saves, and note the formulas."""
        if not isinstance(expr, Op):
            return 0
        holes = {leaf.name for leaf in leaves(expr) if isinstance(leaf, Hole)}
        if expr is not self.tree and len(holes) == 1 and holes <= self.immediates:
            self.formulas[id(expr)] = holes.pop()
            return 0
        if expr.code in MEMORY_SIZES:
            self.is_indexed = len(holes - self.immediates) > 1
        sizes = list(map(self._survey, expr.args))
        # A constant count, as in a rotate, saves nothing by being written `64 - rb`.
        return 1 + sum(sizes[:1] if self.row.is_own and expr.code in SHIFTS else sizes)

    def solve(self, formula: Op, value: Expr) -> int | None:
        """The immediate that makes a formula give this value. Short fields are tried in full."""
        name = self.formulas[id(formula)]
        values = self.row.operands[name].values

        def at(number: int) -> Expr:
            return simplify(substitute(formula, {name: number}), self.isa)

        if self.row.is_own and len(values) > 256:  # a long one, on a guess that it is linear
            match at(0), at(1), value:
                case int(start), int(one), int(wanted) if one != start:
                    guess = (wanted - start) // (one - start)
                    return guess if at(guess) == wanted else None
        if id(formula) not in self._solutions:
            tried = reversed(values) if len(values) <= 256 else ()
            self._solutions[id(formula)] = {at(each): each for each in tried}
        return self._solutions[id(formula)].get(value)


def _pattern_of(row: Row, isa: InstructionSet) -> Pattern | None:
    if len(row.effects) != 1:
        return None
    dest, value, when = (as_shifts(part) for part in row.effects[0])
    if dest == GOTO:
        return Pattern(row, op("branch", when), "", isa) if when != 1 else None
    if when != 1:
        return None
    if isinstance(dest, Op):
        return Pattern(row, op("store", dest, value), "", isa)
    if isinstance(dest, Hole) and dest.name in row.operands and isinstance(value, Op):
        return Pattern(row, value, dest.name, isa)
    return None


def _kind_of_load(pattern: Pattern) -> tuple[Bank | None, str, str] | None:
    """For a plain load: its bank, the extension that it applies if any, and its memory's code."""
    match pattern.tree:
        case Op(code) if code in MEMORY_SIZES:
            return pattern.bank, "", code
        case Op(extend, (Op(code),)) if code in MEMORY_SIZES:
            return pattern.bank, extend, code
    return None


class Match(NamedTuple):
    pattern: Pattern
    bindings: Bindings

    @property
    def loose_constants(self) -> int:
        """How many constants must first be loaded into registers."""
        return sum(
            isinstance(value, int) and value != 0 and name not in self.pattern.immediates
            for name, value in self.bindings.items()
        )


class Patterns:
    """The patterns of some rows, by their root; the largest first, then those with immediates."""

    def __init__(self, rows: Iterable[Row], isa: InstructionSet) -> None:
        found: list[Pattern] = []
        for row in rows:
            if row.is_own:
                found += [Pattern(row, t, dest, isa, f) for t, dest, f in spellings(row, isa)]
            elif pattern := _pattern_of(row, isa):
                found.append(pattern)
        found.sort(key=lambda pattern: (-pattern.size, -len(pattern.immediates)))
        self._all = found
        self.loads = {
            load for each in found if not each.is_indexed if (load := _kind_of_load(each))
        }
        self._candidates: dict[object, list[Pattern]] = {}

    def __len__(self) -> int:
        return len(self._all)

    def candidates(self, bank: Bank | None, code: str, below: tuple[str, ...]) -> list[Pattern]:
        """Those that are worth trying, given the root's code and those of its arguments."""
        key = bank, code, below
        if key not in self._candidates:
            possible = {*below, "sext32", *(["minus"] if "plus" in below else [])}
            roots = ("plus", "minus") if code == "plus" else (code,)
            self._candidates[key] = [
                pattern
                for pattern in self._all
                if pattern.bank == bank and pattern.tree.code in roots
                if pattern.row.is_own
                or all(
                    not isinstance(arg, Op) or arg.code in possible or id(arg) in pattern.formulas
                    for arg in pattern.tree.args
                )
            ]
        return self._candidates[key]


class Matcher:
    """Matches patterns against an expression, looking through registers where `see` allows."""

    def __init__(
        self, see: Callable[[Expr], Expr], is_word: Callable[[Expr], bool], needs_words: bool
    ) -> None:
        self._see, self._is_word, self._needs_words = see, is_word, needs_words

    def best(
        self, patterns: Patterns, bank: Bank | None, expr: Op, *, indexed: bool = False
    ) -> Match | None:
        below = tuple([arg.code for arg in map(self._see, expr.args) if isinstance(arg, Op)])
        for pattern in patterns.candidates(bank, expr.code, below):
            if pattern.is_indexed == indexed:
                self._pattern = pattern
                found = self._operation(pattern.tree, expr, {**pattern.fixed}, low_half=False)
                if found is not None and (not pattern.row.requires or _allowed(pattern, found)):
                    return Match(pattern, found)
        return None

    def _match(self, wanted: Expr, expr: Expr, bound: Bindings, low_half: bool) -> Bindings | None:
        if isinstance(wanted, Hole):
            return self._bind(wanted.name, self._low_half(expr) if low_half else expr, bound)
        if not isinstance(wanted, Op):
            return bound if wanted == expr else None
        if name := self._pattern.formulas.get(id(wanted)):
            solution = self._pattern.solve(wanted, expr) if isinstance(expr, int) else None
            return None if solution is None else self._bind(name, solution, bound)
        if wanted.code == "sext32" and isinstance(wanted.args[0], Hole) and self._is_word(expr):
            return self._bind(wanted.args[0].name, expr, bound)
        if wanted.code == "zext32" and isinstance(expr, int) and expr >> 32 == 0:
            return self._match(wanted.args[0], signed(expr, 32), bound, low_half)
        seen = self._see(expr)
        if low_half and isinstance(seen, Op) and seen.code == "sext32" != wanted.code:
            seen = seen.args[0]  # the row ignores the high half, so its extension is of no account
        return self._operation(wanted, seen, bound, low_half) if isinstance(seen, Op) else None

    def _low_half(self, expr: Expr) -> Expr:
        """A cheaper value with the same low 32 bits, if the target's rows accept any."""
        match self._see(expr):
            case Op("sext32", (Op("ashift") as shifted,)) if not self._needs_words:
                return shifted
        return expr

    def _operation(self, wanted: Op, expr: Op, bound: Bindings, low_half: bool) -> Bindings | None:
        code, args = expr
        if wanted.code == "minus" and code == "plus" and isinstance(args[1], int):
            if not isinstance(wanted.args[1], Hole) or not self._pattern.immediates:
                return None
            args = args[0], signed(-args[1])
        elif wanted.code != code:
            return None
        low_half = code == "sext32" or (low_half and code in WRAPPING)
        for order in (args, args[::-1]) if wanted.code in COMMUTATIVE else (args,):
            found: Bindings | None = bound
            for index, arg in enumerate(order):
                if found is not None:
                    found = self._argument(wanted, index, arg, found, low_half)
            if found is not None:
                return found
        return None

    def _argument(
        self, wanted: Op, index: int, expr: Expr, bound: Bindings, low_half: bool
    ) -> Bindings | None:
        return self._match(wanted.args[index], expr, bound, low_half)

    def _bind(self, name: str, expr: Expr, bound: Bindings) -> Bindings | None:
        if name in bound:
            return bound if bound[name] == expr else None
        operand = self._pattern.row.operands[name]
        if operand.bank is None:
            suits = fits(expr, operand) and (isinstance(expr, int) or operand.values == _SIGNED_16)
        elif isinstance(expr, Reg):
            suits = expr.bank == operand.bank
        elif isinstance(expr, Sym):
            suits = operand.bank == "int" and not expr.part
        elif isinstance(expr, Op):  # a load happens where the program has it, never as a side job
            suits = operand.bank == bank_of(expr) and expr.code not in MEMORY_SIZES
        else:
            suits = operand.bank == "int"
        return {**bound, name: expr} if suits else None


def _allowed(pattern: Pattern, bindings: Bindings) -> bool:
    numbers = {name: value for name, value in bindings.items() if isinstance(value, int)}
    return pattern.row.allows(numbers)
