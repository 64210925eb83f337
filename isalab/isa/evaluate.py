"""What RTL expressions compute: the definition that folding, decoding and the tests share.

Values go in and come out as Python integers in the signed 64-bit range.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from isalab.isa import floats
from isalab.isa.expr import (
    COMMUTATIVE,
    MEMORY_SIZES,
    PREFETCH,
    TRAP,
    Effect,
    Expr,
    Hole,
    Op,
    Reg,
)
from isalab.isa.floats import MASK32, MASK64, SIGN64


class Machine(floats.Layout, Protocol):
    """What evaluation needs of an `InstructionSet`."""

    zero_registers: frozenset[Reg]


def signed(value: int, bits: int = 64) -> int:
    """The low bits of a value, read as two's complement."""
    sign = 1 << bits - 1
    return (value + sign & 2 * sign - 1) - sign


def _quotient(a: int, b: int) -> int:
    """Division toward zero; Python's own rounds down."""
    if b == 0:
        return 0
    return a // b if (a < 0) == (b < 0) else -(-a // b)


_INTEGER: dict[str, Callable[..., int]] = {
    "plus": lambda a, b: a + b,
    "minus": lambda a, b: a - b,
    "mult": lambda a, b: a * b,
    "smulh": lambda a, b: a * b >> 64,
    "umulh": lambda a, b: (a & MASK64) * (b & MASK64) >> 64,
    "div": _quotient,
    "mod": lambda a, b: a - _quotient(a, b) * b if b else 0,
    "udiv": lambda a, b: (a & MASK64) // (b & MASK64) if b else 0,
    "umod": lambda a, b: (a & MASK64) % (b & MASK64) if b else 0,
    "and": lambda a, b: a & b,
    "ior": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "ashift": lambda a, b: a << (b & 63),
    "lshiftrt": lambda a, b: (a & MASK64) >> (b & 63),
    "ashiftrt": lambda a, b: a >> (b & 63),
    "not": lambda a: ~a,
    "sext8": lambda a: signed(a, 8),
    "sext16": lambda a: signed(a, 16),
    "sext32": lambda a: signed(a, 32),
    "zext32": lambda a: a & MASK32,
    "clz": lambda a: 64 - (a & MASK64).bit_length(),
    "ctz": lambda a: (a & -a).bit_length() - 1 if a else 64,
    "popcount": lambda a: (a & MASK64).bit_count(),
    "eq": lambda a, b: a == b,
    "ne": lambda a, b: a != b,
    "lt": lambda a, b: a < b,
    "le": lambda a, b: a <= b,
    "ltu": lambda a, b: a & MASK64 < b & MASK64,
    "leu": lambda a, b: a & MASK64 <= b & MASK64,
    "if_then_else": lambda test, a, b: a if test else b,
}


def operate(code: str, args: Sequence[int], isa: floats.Layout) -> int:
    """The result of any operation but a memory access."""
    integer = _INTEGER.get(code)
    result = integer(*args) if integer else floats.operate(code, args, isa)
    return (result + SIGN64 & MASK64) - SIGN64


def substitute(expr: Expr, operands: Mapping[str, Expr]) -> Expr:
    """Fill the holes that `operands` names, and leave any others."""
    if isinstance(expr, Hole):
        return operands.get(expr.name, expr)
    if isinstance(expr, Op):
        return Op(expr.code, tuple([substitute(arg, operands) for arg in expr.args]))
    return expr


# x op constant is x for the first table, and the constant for the second.
_NEUTRAL = {"mult": 1, "div": 1, "udiv": 1, "and": -1} | dict.fromkeys(
    ["plus", "minus", "ior", "xor", "ashift", "lshiftrt", "ashiftrt"], 0
)
_ABSORBING = {"mult": 0, "and": 0, "ior": -1}
_WITH_ITSELF = {"minus": 0, "xor": 0, "eq": 1, "ne": 0, "lt": 0, "le": 1, "ltu": 0, "leu": 1}


def _simplify_binary(code: str, a: Expr, b: Expr) -> Expr:
    if isinstance(a, int) and code in COMMUTATIVE:
        a, b = b, a
    if isinstance(b, int):
        if _NEUTRAL.get(code) == b:
            return a
        if _ABSORBING.get(code) == b:
            return b
    elif a == b and code in _WITH_ITSELF:
        return _WITH_ITSELF[code]
    elif a == b and code in ("and", "ior"):
        return a
    match code, a, b:
        # A sign copy from a register to itself, which is how some machines spell a move.
        case "ior", Op("and", (x, int(mask))), Op("and", (y, int(other))) if x == y:
            return _simplify_binary("and", x, mask | other)
    return Op(code, (a, b))


def simplify(expr: Expr, isa: Machine) -> Expr:
    """Fold constants, read zero registers as 0, and drop operations that change nothing.

    A constant argument of a commutative operation ends up second.
    """
    if not isinstance(expr, Op):
        return 0 if isinstance(expr, Reg) and expr in isa.zero_registers else expr
    code, args = expr.code, [simplify(arg, isa) for arg in expr.args]
    constants = [arg for arg in args if isinstance(arg, int)]
    if len(constants) == len(args) and code not in MEMORY_SIZES:
        return operate(code, constants, isa)
    if code == "if_then_else" and isinstance(args[0], int):
        return args[1] if args[0] else args[2]
    if code in ("sext32", "zext32") and isinstance(args[0], Op) and args[0].code == code:
        return args[0]
    return _simplify_binary(code, *args) if len(args) == 2 else Op(code, tuple(args))


def _loaded_address(value: Expr) -> Expr | None:
    """The address that a plain load, extending or not, reads."""
    while isinstance(value, Op) and len(value.args) == 1:
        if value.code in MEMORY_SIZES:
            return value.args[0]
        value = value.args[0]
    return None


def instantiate(
    effects: Iterable[Effect], operands: Mapping[str, Expr], address: int, isa: Machine
) -> list[Effect]:
    """What one instruction at one address does: its row's effects, filled in and simplified.

    Effects that cannot happen are left out, and a load into a zero register is a prefetch.
    """
    known = {**operands, "pc": address}
    result = []
    for effect in effects:
        dest = substitute(effect.dest, known)
        value = simplify(substitute(effect.value, known), isa)
        when = simplify(substitute(effect.when, known), isa)
        if when == 0:
            continue
        if isinstance(dest, Op):
            result.append(Effect(simplify(dest, isa), value, when))
        elif dest not in isa.zero_registers:
            result.append(Effect(dest, value, when))
        elif (loaded := _loaded_address(value)) is not None:
            result.append(Effect(PREFETCH, loaded, when))
    return result


@dataclass
class State:
    """Registers, and memory by the byte. What was never written reads as 0."""

    registers: dict[Reg, int] = field(default_factory=dict)
    memory: dict[int, int] = field(default_factory=dict)

    def load(self, address: int, size: int) -> int:
        return sum(self.memory.get(address + i, 0) << 8 * i for i in range(size))

    def store(self, address: int, size: int, value: int) -> None:
        self.memory.update((address + i, value >> 8 * i & 0xFF) for i in range(size))


def evaluate(expr: Expr, state: State, isa: Machine) -> int:
    """The value of an expression that has no holes or symbols left."""
    if isinstance(expr, int):
        return expr
    if isinstance(expr, Reg):
        return state.registers.get(expr, 0)
    assert isinstance(expr, Op), f"{expr} has no value yet"
    args = [evaluate(arg, state, isa) for arg in expr.args]
    if expr.code not in MEMORY_SIZES:
        return operate(expr.code, args, isa)
    bits = state.load(args[0], MEMORY_SIZES[expr.code])
    return signed(floats.unpack32(bits, isa) if expr.code == "memf32" else bits)


def execute(effects: Iterable[Effect], state: State, isa: Machine) -> dict[Hole, int]:
    """Apply one instruction's effects, and return those on GOTO, TRAP, SYSCALL and PREFETCH.

    An instruction that traps changes nothing.
    """
    outcome: dict[Hole, int] = {}
    writes: dict[Reg, int] = {}
    stores = []
    for dest, source, when in effects:
        if not evaluate(when, state, isa):
            continue
        value = evaluate(source, state, isa)
        if isinstance(dest, Op):
            bits = floats.pack32(value, isa) if dest.code == "memf32" else value
            stores.append((evaluate(dest.args[0], state, isa), MEMORY_SIZES[dest.code], bits))
        elif isinstance(dest, Hole):
            outcome[dest] = value
        elif isinstance(dest, Reg) and dest not in isa.zero_registers:
            writes[dest] = value
    if TRAP not in outcome:
        state.registers.update(writes)
        for store in stores:
            state.store(*store)
    return outcome
