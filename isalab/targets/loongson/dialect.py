"""MIPS64 assembly beyond the table: aliases, macros, relocations and the shape of an executable.

Macros expand as in GNU as with -msym32: programs are linked in the low 2 GiB, where two
instructions build any address. Their scratch register is $at.
"""

from functools import partial

from isalab.binary.dialect import Dialect, Macro, Relocation, absolute, branch, signed_part
from isalab.isa.evaluate import signed
from isalab.isa.floats import MASK64
from isalab.isa.table import EncodingError
from isalab.targets.loongson.table import BRANCH, ISA, JUMP

SIGNED, UNSIGNED = range(-0x8000, 0x8000), range(0x10000)


def _constant(value: int | str) -> int:
    if isinstance(value, str):
        raise EncodingError(f"'{value}' is not a constant, and this operand must be one")
    return value


def _word(value: int | str) -> int:
    """A 32-bit constant, which may be written signed or unsigned."""
    if not -(1 << 31) <= _constant(value) < 1 << 32:
        raise EncodingError(f"{value} is out of range: {-(1 << 31)} to {(1 << 32) - 1}")
    return signed(_constant(value), 32)


def _is_short(address: int | str) -> bool:
    return address.startswith("%") if isinstance(address, str) else address in SIGNED


def _load_constant(rt: str, value: int) -> str:
    if value in SIGNED:
        return f"addiu {rt},$0,{value}"
    if value in UNSIGNED:
        return f"ori {rt},$0,{value}"
    low = value & 0xFFFF
    if value == signed(value, 32):
        upper = f"lui {rt},{value >> 16 & 0xFFFF}"
    else:
        zeros = ((value - low) & (low - value)).bit_length() - 1
        upper = f"{_load_constant(rt, value >> zeros)}; dsll {rt},{rt},{zeros}"
    return f"{upper}; ori {rt},{rt},{low}" if low else upper


def _load_address(rt: str, address: int | str, rs: str = "$0") -> str:
    if _is_short(address):
        return f"daddiu {rt},{rs},{address}"
    scratch = "$at" if rt == rs else rt
    if isinstance(address, int):
        steps = _load_constant(scratch, address)
    else:
        steps = f"lui {scratch},%hi({address}); daddiu {scratch},{scratch},%lo({address})"
    return steps if rs == "$0" else f"{steps}; daddu {rt},{scratch},{rs}"


def _access(mnemonic: str, rt: str, address: int | str, rs: str = "$0") -> str:
    """A load or store whose address needs more than 16 bits."""
    if _is_short(address):
        return f"{mnemonic} {rt},{address}({rs})"
    if isinstance(address, int) and address not in range(-(1 << 31), (1 << 31) - 0x8000):
        raise EncodingError(f"{address} is out of range for an address")
    scratch = rt if mnemonic in _PLAIN_LOADS and rt not in (rs, "$0") else "$at"
    add = "" if rs == "$0" else f"daddu {scratch},{scratch},{rs}; "
    return f"lui {scratch},%hi({address}); {add}{mnemonic} {rt},%lo({address})({scratch})"


def _with_immediate(name: str, rd: str, rs: str, value: int | str) -> str:
    """`addu $2,$3,100` and the like: the immediate form if the value fits, or else through $at."""
    short, fits, sign = _IMMEDIATE_FORMS[name]
    if str(value).startswith("%") and sign == 1 and name != "nor":
        return f"{short} {rd},{rs},{value}"
    number = _word(value) if name in ("add", "addu", "sub", "subu") else _constant(value)
    if sign * number not in fits:
        return f"{_load_constant('$at', number)}; {name} {rd},{rs},$at"
    negate = f"; nor {rd},{rd},$0" if name == "nor" else ""
    return f"{short} {rd},{rs},{sign * number}{negate}"


def _through_temporary(instruction: str, *operands: int | str) -> str:
    """Put the one constant among the operands in $at, unless it is 0."""
    value = _constant(next(x for x in operands if not str(x).startswith("$")))
    position = operands.index(value)
    texts = [*operands[:position], "$at" if value else "$0", *operands[position + 1 :]]
    use = f"{instruction} {','.join(map(str, texts))}"
    return f"{_load_constant('$at', value)}; {use}" if value else use


def _compare_and_branch(test: str, u: str, likely: str, rs: str, rt: str, target: str) -> str:
    if not u and "$0" in (rs, rt):
        mirrored = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}[test]
        name, register = (test, rs) if rt == "$0" else (mirrored, rt)
        return f"b{name}z{likely} {register},{target}"
    a, b = (rs, rt) if test in ("lt", "ge") else (rt, rs)
    jump = f"b{'ne' if test[1] == 't' else 'eq'}{likely}"
    return f"{jump} {b},$0,{target}" if a == "$0" else f"slt{u} $at,{a},{b}; {jump} $at,$0,{target}"


def _branch_on_constant(test: str, u: str, likely: str, rs: str, value: int, target: str) -> str:
    if _constant(value) == 0:
        return _compare_and_branch(test, u, likely, rs, "$0", target)
    if test in ("le", "gt") and value == (-1 if u else (1 << 63) - 1):
        return _through_temporary(f"b{test}{u}{likely}", rs, value, target)
    bound = signed(value + (test in ("le", "gt")))  # x <= n is x < n + 1
    return f"slt{u} $at,{rs},{bound}; b{'ne' if test[0] == 'l' else 'eq'}{likely} $at,$0,{target}"


def _divide(name: str, result: str, rd: str, rs: str, rt: str) -> str:
    """A divide that stops the program on a zero divisor, and on signed overflow."""
    steps = [f"bne {rt},$0,.+12", f"{name} $0,{rs},{rt}", "break 7"]
    if not name.endswith("u"):
        least = ["addiu $at,$0,1", "dsll32 $at,$at,31"] if name == "ddiv" else ["lui $at,0x8000"]
        end = f".+{4 * (8 + len(least))}"
        steps += ["addiu $at,$0,-1", f"bne {rt},$at,{end}"]
        steps += [*least, f"bne {rs},$at,{end}", "nop", "break 6"]
    return "; ".join([*steps, f"{result} {rd}"])


def _divide_by_constant(name: str, result: str, rd: str, rs: str, value: int | str) -> str:
    divisor = _constant(value) if name.startswith("dd") else _word(value)
    if not divisor:
        raise EncodingError("division by zero")
    return f"{_load_constant('$at', divisor)}; {name} $0,{rs},$at; {result} {rd}"


def _long_shift(name: str, rd: str, rt: str, count: int | str) -> str:
    if count not in range(64):
        raise EncodingError(f"{count} is out of range: 0 to 63")
    return f"{name}32 {rd},{rt},{_constant(count) - 32}"


def _wide_field(name: str, rt: str, rs: str, pos: int | str, size: int | str) -> str:
    return f"{name}{'u' if _constant(pos) >= 32 else 'm'} {rt},{rs},{pos},{size}"


_PLAIN_LOADS = ["lb", "lbu", "lh", "lhu", "lw", "lwu", "ld", "ll", "lld"]
_IMMEDIATE_FORMS = {
    "add": ("addi", SIGNED, 1), "addu": ("addiu", SIGNED, 1),
    "sub": ("addi", SIGNED, -1), "subu": ("addiu", SIGNED, -1),
    "dadd": ("daddi", SIGNED, 1), "daddu": ("daddiu", SIGNED, 1),
    "dsub": ("daddi", SIGNED, -1), "dsubu": ("daddiu", SIGNED, -1),
    "slt": ("slti", SIGNED, 1), "sltu": ("sltiu", SIGNED, 1),
    "and": ("andi", UNSIGNED, 1), "or": ("ori", UNSIGNED, 1),
    "xor": ("xori", UNSIGNED, 1), "nor": ("ori", UNSIGNED, 1),
}  # fmt: skip


def _moves() -> dict[str, Macro]:
    macros: dict[str, Macro] = {
        "nop": "sll $0,$0,0",
        "ssnop": "sll $0,$0,1",
        "ehb": "sll $0,$0,3",
        "pause": "sll $0,$0,5",
        "move rd,rs": "or rd,rs,$0",
        "not rd,rs": "nor rd,rs,$0",
        "li rt,value": lambda rt, value: _load_constant(rt, _word(value)),
        "dli rt,value": lambda rt, value: _load_constant(rt, _constant(value)),
        "syscall": "syscall 0",
        "sync": "sync 0",
        "break": "break 0,0",
        "break code": "break code,0",
    }
    for name in "la", "dla":
        macros[f"{name} rt,address"] = macros[f"{name} rt,address(rs)"] = _load_address
    unaligned = "lwl", "lwr", "ldl", "ldr", "swl", "swr", "sdl", "sdr"
    for name in *_PLAIN_LOADS, "sb", "sh", "sw", "sd", *unaligned, "sc", "scd":
        macros[f"{name} rt,address"] = macros[f"{name} rt,address(rs)"] = partial(_access, name)
    for name, other in ("lwc1", "l.s"), ("ldc1", "l.d"), ("swc1", "s.s"), ("sdc1", "s.d"):
        for operands in "ft,address", "ft,address(rs)":
            macros[f"{name} {operands}"] = macros[f"{other} {operands}"] = partial(_access, name)
    return macros


def _arithmetic() -> dict[str, Macro]:
    macros: dict[str, Macro] = {
        "abs rd,rs": "bgez rs,.+12; or rd,rs,$0; sub rd,$0,rs",
        "dabs rd,rs": "bgez rs,.+12; or rd,rs,$0; dsub rd,$0,rs",
        "mul rd,rs,value": "li $at,value; mult rs,$at; mflo rd",
        "dmul rd,rs,rt": "dmultu rs,rt; mflo rd",
        "dmul rd,rs,value": "dli $at,value; dmult rs,$at; mflo rd",
        "dext rt,rs,pos,size": partial(_wide_field, "dext"),
        "dins rt,rs,pos,size": partial(_wide_field, "dins"),
        "seq rd,rs,rt": "xor rd,rs,rt; sltiu rd,rd,1",
        "sne rd,rs,rt": "xor rd,rs,rt; sltu rd,$0,rd",
    }
    for name, (short, _, _) in _IMMEDIATE_FORMS.items():
        macros[f"{name} rd,rs,value"] = partial(_with_immediate, name)
        macros[f"{name} rd,rt"] = f"{name} rd,rd,rt"
        macros[f"{name} rd,value"] = f"{name} rd,rd,value"
        macros[f"{short} rd,value"] = f"{short} rd,rd,value"
    for u in "", "u":
        macros[f"sgt{u} rd,rs,rt"] = f"slt{u} rd,rt,rs"
        macros[f"sge{u} rd,rs,rt"] = f"slt{u} rd,rs,rt; xori rd,rd,1"
        macros[f"sle{u} rd,rs,rt"] = f"slt{u} rd,rt,rs; xori rd,rd,1"
        for d in "", "d":
            macros[f"{d}neg{u} rd,rt"] = f"{d}sub{u} rd,$0,rt"
            macros[f"{d}div{u} rd,rt"] = f"{d}div{u} rd,rd,rt"
            for name, result in ("div", "mflo"), ("rem", "mfhi"):
                divide = f"{d}div{u}", result
                macros[f"{d}{name}{u} rd,rs,rt"] = partial(_divide, *divide)
                macros[f"{d}{name}{u} rd,rs,value"] = partial(_divide_by_constant, *divide)
    for name in "seq", "sne", "sgt", "sgtu", "sge", "sgeu", "sle", "sleu":
        macros[f"{name} rd,rs,value"] = partial(_through_temporary, name)
    for name in "sll", "srl", "sra", "rotr":
        macros[f"d{name} rd,rt,count"] = partial(_long_shift, f"d{name}")
        for d in "", "d":
            macros[f"{d}{name} rd,rt,rs"] = f"{d}{name}v rd,rt,rs"
            macros[f"{d}{name} rd,count"] = f"{d}{name} rd,rd,count"
    for d in "", "d":
        macros[f"{d}ror rd,rt,count"] = f"{d}rotr rd,rt,count"
        macros[f"{d}ror rd,rt,rs"] = macros[f"{d}rorv rd,rt,rs"] = f"{d}rotrv rd,rt,rs"
    macros["dror32 rd,rt,count"] = "drotr32 rd,rt,count"
    return macros


def _control() -> dict[str, Macro]:
    macros: dict[str, Macro] = {
        "b target": "beq $0,$0,target",
        "bal target": "bgezal $0,target",
        "j rs": "jr rs",
        "jal rs": "jalr $31,rs",
        "jal rd,rs": "jalr rd,rs",
        "jalr rs": "jalr $31,rs",
        "jalr.hb rs": "jalr.hb $31,rs",
    }
    for likely in "", "l":
        for name in "beq", "bne":
            macros[f"{name}z{likely} rs,target"] = f"{name}{likely} rs,$0,target"
            macros[f"{name}{likely} rs,value,target"] = partial(_through_temporary, name + likely)
        for name in "bc1t", "bc1f":
            macros[f"{name}{likely} target"] = f"{name}{likely} $fcc0,target"
        for test in "lt", "le", "gt", "ge":
            for u in "", "u":
                name = f"b{test}{u}{likely}"
                macros[f"{name} rs,rt,target"] = partial(_compare_and_branch, test, u, likely)
                macros[f"{name} rs,value,target"] = partial(_branch_on_constant, test, u, likely)
    for name in "tge", "tgeu", "tlt", "tltu", "teq", "tne":
        macros[f"{name} rs,rt"] = f"{name} rs,rt,0"
        macros[f"{name} rs,value"] = f"{name[:3]}i{name[3:]} rs,value"
    for row in ISA.rows:
        if row.timing == "fcompare":
            macros[f"{row.mnemonic} fs,ft"] = f"{row.mnemonic} $fcc0,fs,ft"
    return macros


def _part(number: int, index: int) -> Relocation:
    return Relocation(number, 4, lambda address, place, gp: signed_part(address, index))


def _from_gp(address: int, place: int, gp: int) -> int:
    if address - gp not in SIGNED:
        raise EncodingError(f"it is {address - gp} bytes from _gp; 32 KiB either way is in reach")
    return address - gp & 0xFFFF


def _to_gp(last: int, index: int) -> Relocation:
    """Part of what a function adds to its own address to find _gp: GPREL16, SUB, then `last`."""
    number = 7 | 24 << 8 | last << 16
    return Relocation(number, 4, lambda to, _, gp: signed_part(gp - to, index), is_biased=True)


# What position-independent code uses. GCC's is of that kind, even in a static executable.
_POSITION_INDEPENDENT = {
    "%call16": Relocation(11, 4, _from_gp, in_slot=int),
    "%got_disp": Relocation(19, 4, _from_gp, in_slot=int),
    "%got_page": Relocation(20, 4, _from_gp, in_slot=lambda address: address + 0x8000 & ~0xFFFF),
    "%got_ofst": _part(21, 0),
    "%gp_rel": Relocation(7, 4, _from_gp, is_biased=True),
    "%hi(%neg(%gp_rel": _to_gp(5, 1),
    "%lo(%neg(%gp_rel": _to_gp(6, 0),
    # R_MIPS_GPREL32, widened: an entry of a jump table.
    "gpdword": Relocation(12 | 18 << 8, 8, lambda to, _, gp: to - gp & MASK64, is_biased=True),
    "gottprel": Relocation(46, 4, _from_gp, in_slot=int),  # the slot holds a thread's offset
}

DIALECT = Dialect(
    isa=ISA,
    macros=_moves() | _arithmetic() | _control(),
    relocations={
        "4": absolute(2, 4),  # R_MIPS_32
        "8": absolute(18, 8),  # R_MIPS_64
        "j": branch(4, JUMP.fields["target"]),  # R_MIPS_26
        "b": branch(10, BRANCH.fields["target"]),  # R_MIPS_PC16
        "%lo": _part(6, 0),
        "%hi": _part(5, 1),
        "%higher": _part(28, 2),
        "%highest": _part(29, 3),
        **_POSITION_INDEPENDENT,
    },
    word_size=4,
    machine=8,
    flags=0x80A20001,  # MIPS64r2, GS464, noreorder
    base=0x10000000,
    reach=0x7FFF8000 - 0x10000000,
    page_size=16384,
    call_hint=37,  # R_MIPS_JALR
    thread_offsets=frozenset([*range(38, 46), *range(47, 51)]),
    has_triple_relocations=True,
)
