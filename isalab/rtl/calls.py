"""Calling conventions: where arguments and results go, on both sides of a call.

Both ABIs cut the arguments into 8-byte slots. The first few slots are registers, chosen by
position, and the rest are on the stack.
"""

from collections.abc import Sequence
from typing import NamedTuple

from isalab.gimple.types import Aggregate, Signature, Type, round_up
from isalab.isa.expr import Bank, Expr, Reg, Sym, op
from isalab.rtl.arithmetic import MODES, extension, memory_code
from isalab.rtl.backend import Backend
from isalab.rtl.ir import INCOMING, TEMPORARY, UNKNOWN_MEMORY, Linkage, Memory, is_in_frame
from isalab.rtl.select import Selector
from isalab.rtl.structs import MOST_PIECES, Part, pack, piece_size

MOST_MOVES_IN_LINE = 16  # a longer copy calls the library


class Place(NamedTuple):
    """Where one argument goes: its first slots in registers, and the rest from `stack` on."""

    registers: list[Reg]
    stack: int


def _bank(type: Type) -> Bank:
    return "float" if type.is_float else "int"


def returns_in_memory(backend: Backend, signature: Signature) -> bool:
    """Whether a hidden first argument says where to put the result."""
    result = signature.result
    return isinstance(result, Aggregate) and backend.result_parts(result) is None


def place_arguments(backend: Backend, signature: Signature) -> tuple[list[Place], int]:
    """The place of each argument, and how many slots are used in all."""
    in_registers = len(backend.arguments["int"])
    places, slot = [], int(returns_in_memory(backend, signature))
    for index, type in enumerate(signature.params):
        if isinstance(type, Aggregate):
            banks = [backend.chunk_bank(type, offset) for offset in range(0, type.size, 8)]
        else:
            banks = [_bank(type)]
        if signature.named is not None and index >= signature.named:
            banks = [backend.unnamed_floats_bank if bank == "float" else bank for bank in banks]
        slots = range(slot, min(slot + len(banks), in_registers))
        registers = [backend.arguments[banks[each - slot]][each] for each in slots]
        places.append(Place(registers, 8 * max(slot - in_registers, 0)))
        slot += len(banks)
    return places, slot


def load(select: Selector, type: Type, address: Expr, memory: Memory = UNKNOWN_MEMORY) -> Reg:
    dest = select.fn.new_pseudo(MODES[type])
    select.load(dest, memory_code(type), address, memory, extension(type))
    return dest


def blit(
    select: Selector,
    dest: Expr,
    source: Expr | None,
    size: int,
    align: int,
    memory: Memory = UNKNOWN_MEMORY,
) -> None:
    """Copy bytes or, with no source, clear them."""
    unit = min(align, 8)
    if size > MOST_MOVES_IN_LINE * unit:
        routine = Sym("memset" if source is None else "memcpy")
        call(select, routine, [dest, source or 0, size], Signature(None, (Type.PTR,) * 3))
        return
    dest, source = _as_base(select, dest), source if source is None else _as_base(select, source)
    done = 0
    while done < size:
        while unit > size - done:
            unit //= 2
        type = {1: Type.U8, 2: Type.U16, 4: Type.I32, 8: Type.I64}[unit]
        value = 0 if source is None else load(select, type, op("plus", source, done), memory)
        select.store(memory_code(type), op("plus", dest, done), value, memory)
        done += unit


def _as_base(select: Selector, address: Expr) -> Expr:
    """An address that several accesses share, computed once."""
    return address if isinstance(address, Sym) else select.reg(select.see(address))


def _read_parts(
    select: Selector, address: Expr, type: Aggregate, parts: list[Part]
) -> dict[Reg, Expr]:
    """The value for each register that a struct goes in."""
    if not is_in_frame(address):  # then it is unlikely to have just been stored, member by member
        type = Aggregate(type.size, type.align)
    is_split = any(part.is_float and part.size > type.align for _, part, _ in parts)
    if is_split or piece_size(type) < 8 // MOST_PIECES:  # then a copy can be read in whole slots
        copy = _slots_for(select, type)
        blit(select, copy, address, type.size, type.align)
        address, type = copy, Aggregate(type.size, 8)
    return {
        reg: load(select, part, op("plus", address, at))
        if part.is_float
        else pack(select, address, type, at)
        for at, part, reg in parts
    }


def argument_parts(place: Place) -> list[Part]:
    types = (Type.F64 if reg.bank == "float" else Type.I64 for reg in place.registers)
    return [(8 * n, type, place.registers[n]) for n, type in enumerate(types)]


def in_pseudos(select: Selector, parts: list[Part]) -> list[Part]:
    return [(at, type, select.fn.new_pseudo(MODES[type])) for at, type, _ in parts]


def _slots_for(select: Selector, type: Aggregate) -> Sym:
    return select.fn.new_frame_object(TEMPORARY, round_up(type.size, 8), 8)


def _pass_arguments(select: Selector, args: list[Expr], signature: Signature) -> tuple[Reg, ...]:
    backend, fn = select.backend, select.fn
    places, slots = place_arguments(backend, signature)
    fn.outgoing_size = max(fn.outgoing_size, 8 * (slots - len(backend.arguments["int"])))
    loaded: dict[Reg, Expr] = {}
    if returns_in_memory(backend, signature):
        loaded[backend.arguments["int"][0]] = args[-1]
    for value, type, place in zip(args, signature.params, places, strict=False):
        registers, stack = place.registers, op("plus", backend.sp, place.stack)
        if isinstance(type, Aggregate):
            address, passed = _as_base(select, value), 8 * len(registers)
            loaded |= _read_parts(select, address, type, argument_parts(place)) if passed else {}
            if type.size > passed:
                blit(select, stack, op("plus", address, passed), type.size - passed, type.align)
        elif registers:
            loaded[registers[0]] = value
        else:
            select.store("memf32" if type is Type.F32 else "mem64", stack, value)
    # The registers are set last, since copying a struct may itself be a call.
    for reg, value in loaded.items():
        select.set(reg, value)
    return tuple(loaded)


def result_parts(backend: Backend, type: Type | Aggregate | None) -> list[Part]:
    if isinstance(type, Aggregate):
        return backend.result_parts(type) or []
    return [] if type is None else [(0, type, backend.results[_bank(type)])]


def call(
    select: Selector,
    callee: Expr,
    args: list[Expr],
    signature: Signature,
    results: Sequence[Part] = (),
    *,
    is_tail: bool = False,
) -> None:
    """Call a function.

    `results` are the pseudos for what comes back in registers. If that is an aggregate, the last of
    `args` says where to put it.
    """
    backend = select.backend
    is_direct = isinstance(callee, Sym) and not callee.offset and not is_in_frame(callee)
    pointer = None if is_direct else select.reg(callee)
    uses = (*_pass_arguments(select, args, signature), backend.sp)
    if pointer:
        select.set(backend.callee, pointer)
    to = callee if is_direct and isinstance(callee, Sym) else backend.callee
    if is_tail:
        backend.jump(select, to, Linkage("tail", (*uses, backend.ra)))
        return
    parts = result_parts(backend, signature.result)
    defs = tuple(reg for _, _, reg in parts)
    backend.jump(select, to, Linkage("call", uses, defs, backend.clobbered_by_calls))
    for (_, _, pseudo), reg in zip(results, defs, strict=False):
        select.set(pseudo, reg)
    if isinstance(signature.result, Aggregate) and results:
        _store_parts(select, args[-1], signature.result, results)


def _store_parts(select: Selector, dest: Expr, type: Aggregate, parts: Sequence[Part]) -> None:
    dest = _as_base(select, dest)
    for offset, part, value in parts:
        if part.size <= type.align:
            select.store(memory_code(part), op("plus", dest, offset), value)
            continue
        bits = select.reg(op("sext32", op("pack32", value)) if part is Type.F32 else value)
        for at in range(offset, min(offset + part.size, type.size), type.align):
            piece = op("lshiftrt", bits, 8 * (at - offset)) if at > offset else bits
            select.store(f"mem{8 * type.align}", op("plus", dest, at), piece)


def receive_arguments(
    select: Selector,
    params: list[Expr],
    parts: dict[int, list[Part]],
    signature: Signature,
    result_address: Reg,
) -> None:
    """On entry, bring each argument to its pseudo.

    An aggregate goes to its slot's address, by way of the pseudos in `parts`, by its index.
    """
    backend = select.backend
    places, slots = place_arguments(backend, signature)
    if returns_in_memory(backend, signature):
        select.set(result_address, backend.arguments["int"][0])
    if signature.named is not None:
        backend.save_varargs(select, slots)
    described = list(zip(params, signature.params, places, strict=True))
    for index, (param, type, (registers, _)) in enumerate(described):
        if isinstance(type, Aggregate):
            for (at, _, pseudo), reg in zip(parts[index], registers, strict=True):
                select.set(pseudo, reg)
                select.store("mem64", op("plus", param, at), pseudo)
        elif registers and isinstance(param, Reg):
            select.set(param, registers[0])
    for param, type, (registers, offset) in described:
        stack, passed = Sym(INCOMING, offset), 8 * len(registers)
        if isinstance(type, Aggregate) and type.size > passed:
            blit(select, op("plus", param, passed), stack, type.size - passed, 8)
        elif isinstance(type, Type) and not registers and isinstance(param, Reg):
            whole = type if type.is_float else Type.I64  # the caller stored it extended
            select.load(param, memory_code(whole), stack, Memory(INCOMING))


def return_(
    select: Selector, value: Expr | None, signature: Signature, result_address: Reg
) -> None:
    backend, type = select.backend, signature.result
    loaded: dict[Reg, Expr] = {}
    if value is not None and isinstance(type, Type):
        loaded[backend.results[_bank(type)]] = value
    elif value is not None and isinstance(type, Aggregate):
        if returns_in_memory(backend, signature):
            blit(select, result_address, value, type.size, type.align)
            loaded[backend.results["int"]] = result_address
        else:
            loaded = _read_parts(select, _as_base(select, value), type, result_parts(backend, type))
    for reg, source in loaded.items():
        select.set(reg, source)
    backend.jump(select, backend.ra, Linkage("return", (*loaded, backend.sp)))
