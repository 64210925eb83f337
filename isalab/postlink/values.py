"""What a register is known to hold, and how an instruction changes that."""

from isalab.binary.elf import SHF_ALLOC, SHF_EXECINSTR, SHF_WRITE, SHT_NOBITS
from isalab.isa.evaluate import operate, signed
from isalab.isa.expr import MEMORY_SIZES, Expr, Hole, Op, Reg, Sym
from isalab.postlink.frames import is_saved
from isalab.postlink.liveness import Changes
from isalab.postlink.model import GOT_SLOT, GP_PARTS, Lifted
from isalab.rtl.ir import Insn

# A function finds gp by adding two constants to its own address, in any order.
GpTerms = frozenset[str]
OWN_ADDRESS = "own address"
Value = int | Sym | GpTerms  # a Sym is an address in the code, or the high part of one
State = dict[Reg | str, Value]  # for registers, and for saves in the frame by their names


class Values:
    def __init__(self, program: Lifted) -> None:
        self.program, self.isa = program, program.backend.isa
        self.changes = Changes(program).of
        self.saved = frozenset(program.backend.saved)
        self.always: State = dict.fromkeys(self.isa.zero_registers, 0)
        self.always.update(dict.fromkeys(_fixed_gp(program), program.gp))
        self.read_only = [
            section
            for section in program.image.sections
            if section.flags & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR) == SHF_ALLOC
            and section.address >= program.image.code.stop
            and section.type != SHT_NOBITS
            and not section.name.startswith(".eh_frame")
        ]

    def step(self, insn: Insn, state: State) -> Value | None:
        """Take the state past an insn. Gives the value of its result, if that is known."""
        if insn.linkage:
            if insn.is_call:
                self._call(insn, state)
            return None
        if insn.memory.object and is_saved(insn):
            source, dest = insn.uses[0], insn.memory.object
            _assign(state, *((insn.defs[0], dest) if insn.defs else (dest, source)))
            return None
        if not insn.defs:
            return None
        value = self._result(insn, state)
        for reg in insn.defs:
            if reg in self.always:
                return None
            state.pop(reg, None)
        if value is not None:
            state[insn.defs[0]] = value
        return value

    def _call(self, insn: Insn, state: State) -> None:
        """Only what the ABI preserves is trusted, since `setjmp` returns a second time."""
        changed = self.changes[self.program.callee(insn)]
        for reg in [key for key in state if isinstance(key, Reg) and key not in self.always]:
            if reg not in self.saved or changed >> reg.number & 1 or reg in insn.defs:
                del state[reg]

    def _result(self, insn: Insn, state: State) -> Value | None:
        if insn.memory is GOT_SLOT:
            symbol = next(each for each in insn.operands.values() if isinstance(each, Sym))
            return self.program.got[symbol.name].value
        for reg in insn.uses:
            if reg not in state and not any(type(state.get(r)) is frozenset for r in insn.uses):
                return None
        effects = insn.row.effects
        if len(effects) != 1 or effects[0].when != 1 or insn.defs[0].bank != "int":
            return None
        for operand in insn.operands.values() if not insn.uses else ():
            if isinstance(operand, Sym):  # the row shifts it into place
                return GpTerms([operand.part]) if operand.part in GP_PARTS else operand
        return self.evaluate(effects[0].value, insn, state)

    def evaluate(self, expr: Expr, insn: Insn, state: State) -> Value | None:
        """A part of the meaning of an insn's row."""
        if isinstance(expr, Hole):
            if expr.name not in insn.operands:
                return None
            expr = insn.operands[expr.name]
        if isinstance(expr, Reg):
            return state.get(expr)
        if isinstance(expr, Sym) and expr.part in GP_PARTS:
            return GpTerms([expr.part])
        if not isinstance(expr, Op):
            return expr
        args = [self.evaluate(arg, insn, state) for arg in expr.args]
        numbers = [arg for arg in args if isinstance(arg, int)]
        if len(numbers) < len(args):
            return self._symbolic(expr.code, args)
        if expr.code in MEMORY_SIZES:
            return self._load(numbers[0], MEMORY_SIZES[expr.code])
        return operate(expr.code, numbers, self.isa)

    def _symbolic(self, code: str, args: list[Value | None]) -> Value | None:
        match code, args:
            case (("plus" | "ior"), [value, 0] | [0, value]):
                return value
            case "sext32", [frozenset() as terms] if OWN_ADDRESS not in terms:
                return terms
            case "plus", [frozenset() as terms, other] | [other, frozenset() as terms]:
                more = other if isinstance(other, frozenset) else GpTerms([OWN_ADDRESS])
                if terms.isdisjoint(more) and not isinstance(other, int):
                    return self.program.gp if len(terms | more) == 3 else terms | more
            case "plus", [Sym(name, offset, "high"), Sym(part="low" | "got_ofst") as low]:
                if (name, offset) == (low.name, low.offset):
                    return Sym(name, offset)
        return None

    def _load(self, address: int, size: int) -> Value | None:
        program, place = self.program, address - self.program.shift
        for section in self.read_only if address % size == 0 else ():
            if 0 <= place - section.address <= section.size - size:
                if pointer := program.pointers.get(place & -8) or program.pointers.get(place & -4):
                    is_whole = size == 8 and pointer.part == "8" and not pointer.offset
                    return Sym(pointer.name) if is_whole else None
                start = section.offset + place - section.address
                return signed(int.from_bytes(program.contents[start : start + size], "little"))
        return None


def _assign(state: State, dest: Reg | str, source: Reg | str) -> None:
    if source in state:
        state[dest] = state[source]
    else:
        state.pop(dest, None)


def _fixed_gp(program: Lifted) -> set[Reg]:
    """A register that the entry routine points at _gp, and that no other routine writes."""
    relocations = program.image.target.dialect.relocations_by_part
    first = program.routines[program.entry.name]
    found = {
        insn.defs[0]
        for insn in first.fn.insns()
        for each in insn.operands.values()
        if isinstance(each, Sym) and each.part in relocations and relocations[each.part].sets_gp
    }
    for routine in program.routines.values() if found else ():
        if routine is not first:
            found -= {reg for insn in routine.fn.insns() for reg in insn.defs}
    return found
