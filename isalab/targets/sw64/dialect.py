"""SW64 assembly beyond the table: aliases, macros, relocations and the shape of an executable.

No source of the vendor's assembler was found. Where the ports say nothing, this follows GNU as
for Alpha, from which the syntax descends. Data is addressed from the global pointer, $29.
"""

from functools import partial

from isalab.binary.dialect import Dialect, Macro, Relocation, absolute, branch, signed_part
from isalab.isa.evaluate import signed
from isalab.isa.table import EncodingError
from isalab.targets.sw64.table import BR, ISA

REACH = range(-0x80008000, 0x7FFF8000)  # of ldih and ldi together


def _high(distance: int) -> int:
    if distance not in REACH:
        raise EncodingError(f"it is {distance} bytes from _gp; 2 GiB either way is in reach")
    return signed_part(distance, 1)


def _gp_pair(offset: int, place: int, gp: int) -> int:
    """The displacements of an ldih and the ldi after it, which turn `place` into _gp."""
    return _high(gp - place + offset) | signed_part(gp - place + offset, 0) << 32


def _load_constant(ra: str, value: int) -> str:
    low, high = signed(value, 16), signed(signed_part(value, 1), 16)
    rest = signed(value - low - (high << 16)) >> 32
    steps = [_load_constant(ra, rest), f"sll {ra},32,{ra}"] if rest else []
    for mnemonic, part in ("ldih", high), ("ldi", low):
        if part:
            steps.append(f"{mnemonic} {ra},{part}({ra if steps else '$31'})")
    return "; ".join(steps) or f"ldi {ra},0($31)"


def _by_address(mnemonic: str, register: str, address: int | str) -> str:
    """`ldi $1,x`, `ldl $1,x` and the like. A load builds the address in its own destination."""
    if isinstance(address, int):
        if mnemonic == "ldi":
            return _load_constant(register, address)
        return f"{mnemonic} {register},{address}($31)"
    base = register if mnemonic.startswith("ld") else "$at"
    return (
        f"ldih {base},{address}($29) !gprelhigh; {mnemonic} {register},{address}({base}) !gprellow"
    )


def _move_constant(value: int | str, rc: str) -> str:
    return f"bis $31,{value},{rc}" if value in range(256) else f"ldi {rc},{value}"


MACROS: dict[str, Macro] = {
    "nop": "bis $31,$31,$31",
    "unop": "ldl_u $31,0($30)",
    "fnop": "fcpys $f31,$f31,$f31",
    "mov rb,rc": "bis $31,rb,rc",
    "mov value,rc": _move_constant,
    "clr rc": "bis $31,$31,rc",
    "fmov fb,fc": "fcpys fb,fb,fc",
    "fneg fb,fc": "fcpysn fb,fb,fc",
    "fabs fb,fc": "fcpys $f31,fb,fc",
    "fclr fc": "fcpys $f31,$f31,fc",
    "br target": "br $31,target",
    "bsr target": "bsr $26,target",
    "call target": "bsr $26,target",
    "call ra,target": "bsr ra,target",
    "call (rb)": "call $26,(rb),0",
    "call ra,(rb)": "call ra,(rb),0",
    "jmp (rb)": "jmp $31,(rb),0",
    "jmp ra,(rb)": "jmp ra,(rb),0",
    "ret": "ret $31,($26),1",
    "ret (rb)": "ret $31,(rb),1",
    "ret ra,(rb)": "ret ra,(rb),1",
    "ldih ra,disp": "ldih ra,disp($31)",
    "ldgp ra,disp(rb)": "ldih ra,disp(rb) !gpdisp; ldi ra,0(ra)",
}
for _b in "rb", "lit":
    MACROS |= {
        f"or ra,{_b},rc": f"bis ra,{_b},rc",
        f"andnot ra,{_b},rc": f"bic ra,{_b},rc",
        f"not {_b},rc": f"ornot $31,{_b},rc",
        f"negw {_b},rc": f"subw $31,{_b},rc",
        f"negl {_b},rc": f"subl $31,{_b},rc",
        f"sextl {_b},rc": f"addw $31,{_b},rc",
    }
for _name in "ldi ldbu ldhu ldw ldl stb sth stw stl flds fldd fsts fstd".split():  # noqa: SIM905
    MACROS[f"{_name} {'fa' if _name[0] == 'f' else 'ra'},address"] = partial(_by_address, _name)

DIALECT = Dialect(
    isa=ISA,
    macros=MACROS,
    relocations={
        "4": absolute(1, 4),  # REFLONG
        "8": absolute(2, 8),  # REFQUAD
        "b": branch(7, BR.fields["target"]),  # BRADDR
        "!gpdisp": Relocation(6, 8, _gp_pair, sets_gp=True),
        "!gprelhigh": Relocation(17, 4, lambda address, _, gp: _high(address - gp)),
        "!gprellow": Relocation(18, 4, lambda address, _, gp: signed_part(address - gp, 0)),
    },
    word_size=2,
    machine=0x9916,
    flags=0,
    base=0x120000000,
    reach=0x7FFF0000,
    page_size=8192,
)
