"""The legitimacy check, which turns any address into one that a load or store can take.

A constant, a register, or a register plus a constant is accepted. Anything else is split: each
part is computed into a register, and the check goes on below it. Before it splits
`(plus (mult index 8) base)`, it asks whether one instruction can multiply and add. That case is
the scaled-address optimisation of Gao, Jiang, Bai and Huang.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from isalab.isa.evaluate import signed
from isalab.isa.expr import Expr, Op, Reg, Sym, op
from isalab.isa.table import Row
from isalab.remarks import Remark, Step
from isalab.rtl import own
from isalab.rtl.ir import Memory, Pseudo, is_far, is_in_frame, leaves
from isalab.rtl.patterns import Match
from isalab.rtl.printer import assembly_text, expression_text, meaning_text
from isalab.rtl.spellings import as_shifts

if TYPE_CHECKING:
    from isalab.rtl.select import Selector

DEEPEST_SUM = 32  # additions that are looked through; what lies below them stays in its register


def _fits(offset: Expr) -> bool:
    if isinstance(offset, Sym):
        return offset.part == "low"
    return isinstance(offset, int) and offset == signed(offset, 16)


def _is_near_in_frame(symbol: Sym) -> bool:
    return is_in_frame(symbol) and not is_far(symbol)


def _is_product(expr: Expr) -> bool:
    return isinstance(expr, Op) and expr.code == "mult"


def _indexed_forms(address: Expr) -> list[Expr]:
    """The ways to write it as two registers and perhaps a constant, if that saves an addition."""
    offset = 0
    match address:
        case Op("plus", (Op("plus") as parts, int(offset))):
            address = parts
    match address:
        # A constant needs no register, and what is in the frame is at a constant from one.
        case Op("plus", sides) if not any(isinstance(s, int) or is_in_frame(s) for s in sides):
            both = as_shifts(address)
            return [op("plus", both, offset)] if offset else [both, op("plus", both, 0)]
    return []


class AddressCheck:
    """Makes one address legitimate, and keeps each step for the user to see."""

    def __init__(
        self, select: "Selector", dest: Reg | None, operation: Callable[[Expr], Op]
    ) -> None:
        self.select = select
        self.dest, self.bank = dest, dest.bank if dest else None  # of a load
        self.operation = operation  # the load or store, given its address
        self.steps: list[tuple[int, Expr, str]] = []
        self.outcome = ""  # what became of the multiplication, if there is one
        self.is_matched = False

    def access(self, address: Expr, memory: Memory) -> None:
        """Emit the load or store, after whatever its address needs."""
        select, first = self.select, len(self.select.out)
        address = self._unfold(address)
        select.is_in_address = True
        found = self._indexed(address)
        if mine := self._own(address, memory):
            # With one register, it is no match for a row that takes part of a symbol.
            is_cheap = mine.pattern.is_indexed or not any(
                isinstance(leaf, Sym) for leaf in leaves(address)
            )
            found = mine if is_cheap and (mine.pattern.is_indexed or not found) else found
        found = found or select.match(self.bank, self.operation(op("plus", *self._check(address))))
        assert found, f"no instruction reaches {address}"
        select.is_in_address = False
        select.place(found, self.dest, memory)
        if self.outcome and select.remarks:
            isa = select.backend.isa
            steps = [Step(depth, expression_text(e), verdict) for depth, e, verdict in self.steps]
            steps += [
                Step(0, meaning_text(insn, isa), f"emitted: {assembly_text(insn)}")
                for insn in select.out[first:]
            ]
            remark = Remark("address", select.fn.name, select.origin, "missed", self.outcome)
            kind = "applied" if self.is_matched else remark.kind
            select.remarks.made.append(remark._replace(kind=kind, steps=tuple(steps)))

    def access_by_own_row(self, address: Expr, memory: Memory) -> bool:
        """Emit a kind of load that the target lacks, if the user has added it."""
        if found := self._own(self._unfold(address), memory):
            self.select.place(found, self.dest, memory)
        return found is not None

    def _own(self, address: Expr, memory: Memory) -> Match | None:
        is_ordinary = isinstance(self.dest, Pseudo | None) and not memory.is_constant
        if not (self.select.backend.own and is_ordinary):
            return None
        return own.match_access(self.select, self.bank, self.operation, address)

    def _unfold(self, expr: Expr, depth: int = 0) -> Expr:
        """The address as one expression, in GCC's form: a product first, a constant last."""
        match self.select.see(expr):
            case Op("ashift", (index, int(count))) if 0 < count < 32:
                return op("mult", index, 1 << count)
            case Op("plus", (a, b)) if depth < DEEPEST_SUM:
                return self._sum(self._unfold(a, depth + 1), self._unfold(b, depth + 1))
        return expr

    def _sum(self, a: Expr, b: Expr) -> Expr:
        match a, b:
            case Op("plus", (rest, int(first))), int(second):
                return self._sum(rest, signed(first + second))
            case (Op("plus", (rest, offset)), other) | (other, Op("plus", (rest, offset))) if (
                isinstance(offset, int)
            ):
                return self._sum(self._sum(rest, other), offset)
            case Sym(name, offset, ""), int(more):
                return Sym(name, offset + more)
        return a if b == 0 else op("plus", b, a) if _is_product(b) else op("plus", a, b)

    def _note(self, depth: int, expr: Expr, verdict: str) -> None:
        self.steps.append((depth, expr, verdict))

    def _indexed(self, address: Expr) -> Match | None:
        """Some loads and stores add two registers themselves."""
        select, forms = self.select, _indexed_forms(address)
        for form in forms:
            found = select.match(self.bank, self.operation(form), indexed=True)
            if found and not found.loose_constants:
                return found
        for form in forms if select.remarks else ():
            idle = select.backend.switched_off
            if found := select.matcher.best(idle, self.bank, self.operation(form), indexed=True):
                row = found.pattern.row
                why = "its switch is off, or the architecture lacks it"
                select.remark(row.feature, "missed", f"'{row.mnemonic}' could add the index: {why}")
        return None

    def _check(self, address: Expr) -> tuple[Reg, Expr]:
        """A base register and an offset that add up to the address."""
        select = self.select
        match address:
            case int() if _fits(address):
                self._note(0, address, "accepted: a constant")
                return select.reg(0), address
            case Sym(name, offset) if offset and _fits(offset) and not is_in_frame(address):
                return select.reg(Sym(name)), offset  # one base then serves the whole object
            case Sym() if not is_far(address):
                return select.split_symbol(address)
            case Op("plus", (Reg() as base, offset)) if _fits(offset):
                self._note(0, address, "accepted: a register plus a constant")
                return base, offset
            case Op("plus", (rest, offset)) if _fits(offset):
                self._note(0, address, "split: the constant can stay, but the rest is no register")
                return self._to_register(rest, 1), offset
            case Op("plus", (rest, Sym(name, offset) as base)) if _is_near_in_frame(base):
                self._note(0, address, "split: the array is at a constant offset in the frame")
                in_frame = op("plus", rest, select.fn.frame_base)
                return self._to_register(in_frame, 1), Sym(name, offset, "low")
            case Op("plus", (rest, Sym(name, offset))) if offset and _fits(offset):
                return self._check(op("plus", op("plus", rest, Sym(name)), offset))
            case Op("plus", (Op("plus", (Op("mult") as product, base)), int(offset))):
                # The base and the constant are likelier to stay the same throughout a loop.
                address = op("plus", product, op("plus", base, offset))
        return self._to_register(address, 0), 0

    def _to_register(self, expr: Expr, depth: int) -> Reg:
        select = self.select
        match expr:
            case Reg():
                self._note(depth, expr, "accepted: a register")
                return expr
            case Op("plus", (Op("mult", (index, int(factor))), base)):
                return self._multiply_add(expr, index, factor, base, depth)
            case Op("plus", (a, b)) if not _fits(b):
                self._note(depth, expr, "split: not a register plus a constant")
                parts = self._to_register(a, depth + 1), self._to_register(b, depth + 1)
                return select.reg(op("plus", *parts))
            case Op("mult"):
                self._note(depth, expr, "split: the product takes an insn of its own")
            case _:
                self._note(depth, expr, "split: it is loaded into a register")
        return select.reg(as_shifts(expr))

    def _multiply_add(self, expr: Op, index: Expr, factor: int, base: Expr, depth: int) -> Reg:
        select, sp = self.select, self.select.backend.sp
        probe = op("plus", op("ashift", sp, factor.bit_length() - 1), sp)
        mine = own.match_value(select, "int", probe) if select.backend.own else None
        row = _covering(mine) or _covering(select.match("int", probe))
        if row:
            self.is_matched = True
            self.outcome = f"index * {factor} + base takes one instruction, {row.mnemonic}"
            self._note(depth, expr, f"matched as a multiply-add: {row.mnemonic}")
            parts = self._to_register(index, depth + 1), self._to_register(base, depth + 1)
            return select.reg(op("plus", as_shifts(op("mult", parts[0], factor)), parts[1]))
        row = _covering(select.matcher.best(select.backend.switched_off, "int", probe))
        why = f"no instruction multiplies by {factor} and adds"
        if row:
            why = f"{row.mnemonic} could do both, but {row.feature} is off"
        self.outcome = f"index * {factor} + base takes a shift and an add: {why}"
        self._note(depth, expr, f"split: not a register plus a constant, and {why}")
        parts = self._to_register(expr.args[0], depth + 1), self._to_register(base, depth + 1)
        return select.reg(op("plus", *parts))


def _covering(found: Match | None) -> Row | None:
    """The matched row, if it does more than the addition."""
    return found.pattern.row if found and found.pattern.size > 1 else None
