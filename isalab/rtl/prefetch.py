"""Prefetching: ask for data some time before it is needed, so that a miss overlaps other work.

A loop that steps a pointer will want what lies further along. The request must never fault, since
the last trips reach past the end of the array; the backend knows an instruction that cannot.
"""

from collections.abc import Iterator
from typing import NamedTuple

from isalab.flow import Dominators, Loop, Loops
from isalab.isa.evaluate import signed
from isalab.isa.expr import Expr, Reg, Sym, op
from isalab.options import Options
from isalab.passes import Context, Pass
from isalab.rtl.dependence import is_sum, offset_of, touches_memory
from isalab.rtl.ir import Block, Function, Insn, Pseudo
from isalab.rtl.select import Selector

SWITCH, DISTANCE = "prefetch", "prefetch-distance"  # a target that can prefetch declares these
HAS_EFFECT = "prefetch-acts"  # the feature of a backend whose prefetch is more than a hint
LINE = 32  # bytes that one request is sure to bring
FEWEST_TRIPS_AHEAD = 4
MOST_REQUESTS = 4  # in one trip; each takes a place among the outstanding misses


def request(select: Selector, address: Expr) -> bool:
    """Emit a prefetch, if the target has one."""
    return select.backend.expand(select, select.backend.zero["int"], op("prefetch", address))


def expand_builtin(select: Selector, address: Expr, options: Options) -> None:
    if not (options.get(SWITCH) and request(select, address)):
        select.remark(SWITCH, "missed", "`__builtin_prefetch` does nothing: prefetching is off")
    elif HAS_EFFECT in select.backend.features:
        select.remark(SWITCH, "applied", "`__builtin_prefetch` is a load into the zero register")
    else:
        message = "`__builtin_prefetch` is a hint, which a core may ignore: a load might fault here"
        select.remark(SWITCH, "applied", message)


class Stream(NamedTuple):
    """The accesses through one pointer that moves by the same amount on every trip."""

    pointer: Reg
    step: int | Reg
    accesses: list[Insn]


class _Values:
    """Pseudos as another value plus a constant, while most are still set only once."""

    def __init__(self, fn: Function) -> None:
        self.setters: dict[Reg, list[tuple[Block, Insn]]] = {}
        for block in fn.blocks:
            for insn in block.insns:
                for reg in insn.defs:
                    self.setters.setdefault(reg, []).append((block, insn))

    def set_in(self, reg: Reg, loop: Loop[Block], inside: bool = True) -> list[Insn]:
        setters = self.setters.get(reg, ())
        return [insn for block, insn in setters if (block in loop.blocks) == inside]

    def result_of(self, insn: Insn) -> tuple[Expr, int]:
        offset = 0
        while insn.is_move or (is_sum(insn) and offset_of(insn) is not None):
            source, offset = insn.uses[0], offset + (offset_of(insn) or 0)
            if not (setter := self._only_setter(source)):
                return source, offset
            insn = setter
        for symbol in insn.operands.values() if is_sum(insn) else ():
            if isinstance(symbol, Sym):
                return Sym(symbol.name), symbol.offset + offset
        return insn.defs[0], offset

    def of(self, reg: Reg) -> tuple[Expr, int]:
        setter = self._only_setter(reg)
        return self.result_of(setter) if setter else (reg, 0)

    def _only_setter(self, reg: Reg) -> Insn | None:
        setters = self.setters.get(reg, ())
        return setters[0][1] if isinstance(reg, Pseudo) and len(setters) == 1 else None

    def step(self, pointer: Reg, loop: Loop[Block]) -> int | Reg:
        """How far a register moves on each trip; 0 if that is not always the same."""
        if len(setters := self.set_in(pointer, loop)) != 1:
            return 0
        root, offset = self.result_of(setters[0])
        if root is pointer:
            return offset
        sums = self.set_in(root, loop) if isinstance(root, Reg) and not offset else []
        if len(sums) == 1 and is_sum(sums[0]) and pointer in sums[0].uses:
            others = [reg for reg in sums[0].uses if not self.set_in(reg, loop)]
            return others[0] if others else 0
        return 0

    def extent(self, pointer: Reg, loop: Loop[Block]) -> int | None:
        """How many bytes a pointer covers, if the loop tests it against an end that tells."""
        if len(starts := self.set_in(pointer, loop, inside=False)) != 1:
            return None
        array, first = self.result_of(starts[0])
        for block in loop.blocks:
            if block.exit and any(each not in loop.blocks for each in block.successors):
                sides = dict(map(self.of, block.exit.uses))
                if array is not pointer and pointer in sides and array in sides:
                    return abs(sides[array] - first)
        return None


def _streams(loop: Loop[Block], values: _Values, dominators: Dominators[Block]) -> Iterator[Stream]:
    accesses: dict[Reg, list[Insn]] = {}
    for block in loop.blocks:
        if all(dominators.dominates(block, latch) for latch in loop.latches):
            for insn in block.insns:
                is_plain = not (insn.memory.is_volatile or insn.memory.is_constant)
                if touches_memory(insn) and is_plain and offset_of(insn) is not None:
                    accesses.setdefault(insn.base, []).append(insn)
    for pointer, insns in accesses.items():
        if isinstance(pointer, Pseudo) and (step := values.step(pointer, loop)):
            yield Stream(pointer, step, insns)


def _addresses(stream: Stream, distance: int) -> list[Expr]:
    """One for each line that the stream will reach on a later trip."""
    pointer, step, accesses = stream
    offsets = sorted(offset_of(insn) or 0 for insn in accesses)
    if isinstance(step, Reg):
        ahead = op("plus", op("ashift", step, FEWEST_TRIPS_AHEAD.bit_length() - 1), pointer)
        return [op("plus", ahead, offsets[0])]
    trips = max(FEWEST_TRIPS_AHEAD, -(-distance // abs(step)))
    lines = {(offset - offsets[0]) // LINE: offset for offset in offsets}
    return [op("plus", pointer, signed(offset + trips * step)) for offset in lines.values()]


def _why_not(stream: Stream, extent: int | None, distance: int, room: int) -> str:
    if isinstance(stream.step, int) and abs(stream.step) < 4:
        return f"it moves so slowly that {LINE // abs(stream.step)} trips would ask for each line"
    if extent is not None and extent <= 2 * distance:
        return f"it covers only {extent} bytes"
    if len(_addresses(stream, distance)) > room:
        return f"the loop would make more than {MOST_REQUESTS} requests on each trip"
    return ""


def _prefetch_loops(fn: Function, context: Context) -> None:
    dominators = Dominators(fn.blocks[0])
    loops = list(Loops(dominators))
    if not loops:
        return
    values, distance = _Values(fn), int(context.options[DISTANCE])
    for loop in (each for each in loops if not each.children):
        room = MOST_REQUESTS
        for stream in list(_streams(loop, values, dominators)):
            origin = stream.accesses[0].origin
            why = _why_not(stream, values.extent(stream.pointer, loop), distance, room)
            if HAS_EFFECT not in fn.backend.features:
                why = "on this architecture a load might fault, and a hint may be ignored"
            if why:
                context.remarks.missed(origin, f"this access is not prefetched: {why}")
                continue
            select, addresses = Selector(fn, origin), _addresses(stream, distance)
            for address in addresses:
                request(select, address)
            loop.header.insns[:0] = select.take()
            room -= len(addresses)
            context.remarks.applied(origin, "what this access needs later is fetched ahead of it")


prefetch_loops = Pass(
    SWITCH,
    "Ask early for what a loop that steps through memory will soon need.",
    _prefetch_loops,
    optional=True,
    whole_unit=False,
)
