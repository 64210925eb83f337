"""The order in which expansion selects instructions.

A function is first described forwards, as steps: `r5 = (plus r3 r4)`, "store this", "call that".
Each block's steps are then selected backwards. By the time a value's step is reached, its users
have been selected. If they all computed it themselves, as a scaled add does with a shift, nothing
asks for its register and the step is skipped. Insns stay in the order of the C statements.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from isalab.diagnostics import Origin
from isalab.isa.expr import Expr, Op, Reg, Sym, op
from isalab.rtl.conditions import COMPARISONS, FLOAT_COMPARISONS
from isalab.rtl.ir import Block, Insn, Memory, Mode, Pseudo, leaves
from isalab.rtl.select import Selector
from isalab.rtl.spans import span_of

_KEPT_BITS = {"sext8": 8, "sext16": 16, "sext32": 32, "zext32": 32}
_MASKS = {0xFF: 8, 0xFFFF: 16}


class Step(NamedTuple):
    result: Reg | None  # None if it must happen whether or not anything uses it
    select: Callable[[], None]
    origin: Origin


class Steps:
    def __init__(self, select: Selector) -> None:
        self.select = select
        self.of_block: dict[Block, list[Step]] = {}
        self.definitions: dict[Reg, Expr] = {}
        self.wanted: set[Reg] = set()  # by selected insns, or by other blocks
        self._use_counts: Counter[Reg] = Counter()
        self._current: list[Step] = []
        self._local: set[Reg] = set()
        self._loads: set[Reg] = set()
        self._costly: dict[Reg, Reg] = {}  # sign extensions that take an insn, to what they extend

    def start(self, block: Block) -> None:
        self._current, self._local = self.of_block.setdefault(block, []), set()

    def use(self, *inputs: Expr) -> None:
        for expr in inputs:
            for leaf in leaves(expr):
                if isinstance(leaf, Pseudo):
                    self._use_counts[leaf] += 1
                    if leaf not in self._local:
                        self.wanted.add(leaf)

    def keep(self, *values: Expr) -> None:
        """These must be in their registers: no other insn may absorb them."""
        self.wanted.update(value for value in values if isinstance(value, Reg))

    def keep_unless_of_words(self, value: Expr) -> None:
        """Stop a 64-bit operation, once cut to 32 bits, from becoming one on 32-bit inputs."""
        made = self.definitions.get(value) if isinstance(value, Reg) else None
        inputs = made.args if isinstance(made, Op) else ()
        if isinstance(made, Op) and made.code.endswith("shiftrt") and inputs[1] == 32:
            return  # no 32-bit operation takes the high half
        if not all(self.select.is_word(each) and not isinstance(each, Op) for each in inputs):
            self.keep(value)

    def do(self, action: Callable[[], None], *inputs: Expr) -> None:
        """Add a step that has an effect."""
        self.use(*inputs)
        self._current.append(Step(None, action, self.select.origin))

    def define(self, expr: Expr, mode: Mode, name: str = "") -> Reg:
        """Add a step that computes a value."""
        dest = self.select.fn.new_pseudo(mode, name)
        self.use(expr)
        self.definitions[dest] = expr
        if dest.bank == "int":
            self.select.spans[dest] = span_of(expr, self.select.spans)
        self._local.add(dest)
        self._current.append(Step(dest, lambda: self._set(dest, expr), self.select.origin))
        return dest

    def load(
        self, code: str, address: Expr, memory: Memory, extend: str, mode: Mode, name: str
    ) -> Reg:
        """Add a load. Its extension is a step apart, since some users have no need of it."""
        select = self.select

        def emit(dest: Reg, extend: str) -> None:
            select.load(dest, code, address, memory, extend)

        if memory.is_volatile:
            dest: Reg = select.fn.new_pseudo(mode, name)
            self.do(lambda: emit(dest, extend), address)
            return dest
        raw = select.fn.new_pseudo("DI" if extend else mode, name)
        self.use(address)
        if raw.bank == "int":
            select.spans[raw] = span_of(op(code, 0), {})
        self._local.add(raw)
        self._loads.add(raw)
        self._current.append(Step(raw, lambda: emit(raw, ""), select.origin))
        if not extend:
            return raw
        dest = self.define(op(extend, raw), mode, name)
        if ("int", extend, code) not in select.backend.patterns.loads:
            self._costly[dest] = raw

        def extend_or_load() -> None:
            if raw in self.wanted:
                select.set(dest, op(extend, raw))
            else:
                emit(dest, extend)

        self._current[-1] = self._current[-1]._replace(select=extend_or_load)
        return dest

    def as_loaded(self, value: Expr, bits: int) -> Expr:
        """For a user of the low bits only: a load of that many, before any costly extension."""
        raw = self._costly.get(value) if isinstance(value, Reg) else None
        return raw if raw and self.select.spans[raw][1] >> bits - 1 else value

    def equality(self, a: Expr, b: Expr) -> tuple[Expr, Expr]:
        """Two values that are equal exactly when these are, with costly extensions left out."""
        raw = self._costly.get(a) if isinstance(a, Reg) else None
        if raw is None:
            return a, b
        mask = self.select.spans[raw][1]
        if isinstance(b, int) and ~(mask >> 1) <= b <= mask >> 1:
            return raw, b & mask
        other = self._costly.get(b) if isinstance(b, Reg) else None
        return (raw, other) if other and self.select.spans[other][1] == mask else (a, b)

    def low_bits(self, value: Expr, bits: int) -> Expr:
        """A cheaper value with the same low bits: one that skips an extension."""
        match self.select.see(value):
            case Op("sext32", (inner,)) if not isinstance(inner, Reg) or inner in self._loads:
                return value  # the extension comes free with the operation
            case Op(code, (inner,)) if _KEPT_BITS.get(code, 0) >= bits:
                return inner
            case Op("and", (inner, int(mask))) if _MASKS.get(mask, 0) >= bits:
                return inner
        return value

    def _set(self, dest: Reg, expr: Expr) -> None:
        match expr:
            case Op("and", (value, int(mask))) if field := self._field(value, mask):
                expr = field
            case Op("zext32", (value,)) if raw := self._unextended(value, 32):
                expr = raw
            case Op("and", (value, int(mask))) if mask in _MASKS:
                bits = _MASKS[mask]
                expr = self._unextended(value, bits) or op("and", self.low_bits(value, bits), mask)
            case Op(code, (Reg() as value,)) if code in _KEPT_BITS:
                expr = op(code, self.low_bits(value, _KEPT_BITS[code]))
        self.select.set(dest, expr)

    def _field(self, value: Expr, mask: int) -> Expr | None:
        """Some bits of an unsigned int, without the extension that its shift asked for."""
        match self.select.see(value):
            case Op("lshiftrt", (Op("zext32", (word,)), int(count))) if (
                0 <= mask << count < 1 << 32
            ):
                return op("and", op("lshiftrt", word, count), mask)
        return None

    def _unextended(self, value: Expr, bits: int) -> Reg | None:
        """The zero-extended load that this value is the sign extension of, if it is one."""
        match self.select.see(value):
            case Op(code, (Reg() as raw,)) if code == f"sext{bits}" and raw in self._loads:
                return raw if self.select.spans[raw][1] >> bits == 0 else None
        return None

    def select_all(self) -> None:
        """Fill every block with its insns."""
        select = self.select
        for reg, expr in self.definitions.items():
            is_constant = isinstance(expr, int | Sym) or (
                isinstance(expr, Op) and expr.code.startswith("mem")
            )
            # Each user of a comparison takes the form that suits it; CSE merges those that agree.
            is_test = isinstance(expr, Op) and expr.code in COMPARISONS | FLOAT_COMPARISONS
            if reg in self.wanted or is_constant:
                continue
            if self._use_counts[reg] == 1 or is_test:
                select.foldable[reg] = expr
            elif select.backend.own:
                select.shared[reg] = expr, self._use_counts[reg]
        for block, steps in self.of_block.items():
            chunks: list[list[Insn]] = []
            for result, action, origin in reversed(steps):
                if result is None or result in self.wanted:
                    select.origin = origin
                    action()
                    chunks.append(select.take())
                    for insn in chunks[-1]:
                        self.wanted.update(insn.uses)
            block.insns = [insn for chunk in reversed(chunks) for insn in chunk]
