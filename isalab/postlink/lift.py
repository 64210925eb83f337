"""From the bytes of an executable to RTL: each word is decoded, and each address gets a symbol."""

import struct
from bisect import bisect_right
from collections import defaultdict

from isalab.diagnostics import NOWHERE
from isalab.isa.evaluate import signed
from isalab.isa.expr import Sym
from isalab.isa.table import EncodingError, Row
from isalab.postlink import rows, unwind
from isalab.postlink.bounds import cut
from isalab.postlink.control import Recovery
from isalab.postlink.model import (
    CALL,
    FRAME,
    GOT_SLOT,
    HEAD,
    NUMBER,
    RETURN,
    SYSTEM_CALL,
    TAIL,
    VOLATILE,
    Lifted,
    Routine,
    Slot,
)
from isalab.postlink.references import BRANCHES, HINT, Reference
from isalab.profiles import Tables
from isalab.rtl.dependence import step_of
from isalab.rtl.ir import Block, Function, Insn, Operand

DATA_PARTS = "4", "8", "gpdword"
# The parts that the passes can reason about.
UNDERSTOOD = {"high", "low", "got_ofst", "gp_high", "gp_low", ""}


def lift(program: Lifted, references: list[Reference], profile: Tables | None) -> None:
    """Fill in a program's routines, pointers and GOT."""
    lifter = _Lifter(program, references)
    for routine in lifter.routines:
        lifter.decode(routine)
    recovery = Recovery(program, profile)
    for routine, following in zip(lifter.routines, [*lifter.routines[1:], None], strict=True):
        recovery.recover(routine, following)
        if routine.why_kept:
            program.missed(routine, f"kept as it is: {routine.why_kept}")
    if profile:
        lifter.count(profile, recovery.direct_sites)


class _Lifter:
    def __init__(self, program: Lifted, references: list[Reference]) -> None:
        self.program, self.image, self.isa = program, program.image, program.backend.isa
        self.relocations = self.image.target.dialect.relocations_by_part
        self.frames = unwind.described(self.image, references)
        others = [each for each in references if each.place not in self.frames]
        unwound = list(self.frames.values()) if unwind.may_unwind(self.image, others) else []
        self.routines = [
            Routine(name, extent.start, len(extent), Function(name, program.backend), doubt)
            for name, extent, doubt in cut(self.image, self._words(), others, unwound)
        ]
        program.routines = {routine.name: routine for routine in self.routines}
        self.starts = [routine.start for routine in self.routines]
        program.entry = self._entered(self.image.executable.entry)
        self.symbols: dict[int, Sym] = {}  # for places in the code
        self.hints: dict[int, int] = {}
        self.jumps: set[int] = set()  # places where a relocation vouches for a jump
        for reference in references:
            self._resolve(reference)
        self._find_landings()
        self.words = self._words()
        self.decoded: dict[int, tuple[Row, dict[str, Operand]]] = {}

    def _words(self) -> tuple[int, ...]:
        code = self.image.code
        start = self.image.offset_of(code.start)
        return struct.unpack_from(f"<{len(code) // 4}I", self.program.contents, start)

    def _holder(self, address: int) -> Routine:
        return self.routines[bisect_right(self.starts, address) - 1]

    def _symbol(self, address: int, part: str = "") -> Sym:
        routine = self._holder(address)
        return Sym(routine.name, address - routine.start, part)

    def _entered(self, address: int) -> Sym:
        """The symbol for an address that is reached from outside its routine."""
        symbol = self._symbol(address)
        if symbol.offset:
            _keep(self._holder(address), "other code jumps into the middle of it")
        return symbol

    def _resolve(self, reference: Reference) -> None:
        """Take an address out of its place. Put in the final one, or else note its symbol."""
        place, part, target, zone, bits, _ = reference
        if part == HINT or part in BRANCHES:
            if part == HINT and zone == "code":
                self.hints[place] = target
            self.jumps.add(place)
            return
        program, relocation = self.program, self.relocations[part]
        value: int | Sym = target + program.shift * (zone == "data")
        if zone == "code" or zone == "head":
            value = self._symbol(target, part) if zone == "code" else Sym(HEAD, target, part)
        if relocation.in_slot:
            value = self._through_got(reference, value)
        elif relocation.sets_gp:
            value = Sym(NUMBER, target, part)
        if isinstance(value, int):
            try:
                bits ^= relocation.bits(value, place, program.gp)
            except EncodingError as error:
                raise self.image.refusal(f"at {place:#x}, once moved: {error}") from None
        elif place in self.image.code:
            self.symbols[place] = value
        else:
            table = program.frames if place in self.frames else program.pointers
            table[place] = value
        start = self.image.offset_of(place, relocation.size)
        span = slice(start, start + relocation.size)
        old = int.from_bytes(program.contents[span], "little")
        program.contents[span] = (old ^ bits).to_bytes(relocation.size, "little")

    def _through_got(self, reference: Reference, value: int | Sym) -> Sym:
        in_slot = self.relocations[reference.part].in_slot
        assert in_slot
        if isinstance(value, int):
            value = signed(in_slot(value))
            name = f"got.{reference.slot:x}.{value:x}"
        else:
            value = Sym(value.name, value.offset, "high" if reference.part == "got_page" else "")
            name = f"got.{reference.slot:x}.{value.name}.{value.offset:x}{value.part}"
        self.program.got[name] = Slot(reference.slot, value)
        return Sym(name, 0, reference.part)

    def _find_landings(self) -> None:
        """The labels that data points to are those of jump tables, or of computed gotos."""
        pointers, landings = self.program.pointers, defaultdict(set)
        for place, symbol in pointers.items():
            beside = (pointers.get(place + step) for step in (-8, 8))
            if symbol.offset or any(b and b.name == symbol.name and b.offset for b in beside):
                landings[symbol.name].add(symbol.offset)
        for name, offsets in landings.items():
            if name != HEAD:
                self.program.routines[name].landings = sorted(offsets)

    def decode(self, routine: Routine) -> None:
        """Give a routine one block, with an insn for each word."""
        executable, insns = self.image.executable, []
        has_lines = bool(executable.lines)
        for address in range(routine.start, routine.start + routine.size, 4):
            row, operands = self._decoded(address, routine)
            insn = Insn(row, operands, executable.origin_at(address) if has_lines else NOWHERE)
            if insn.shape.jumps:
                self._link(insn, address, routine)
            elif rows.calls_system(row):
                insn.linkage = SYSTEM_CALL
            else:
                self._describe_memory(insn)
            insns.append(insn)
        routine.fn.blocks, routine.fn.origin = [Block(routine.name, insns)], insns[0].origin
        _note_conventions(routine)

    def _decoded(self, address: int, routine: Routine) -> tuple[Row, dict[str, Operand]]:
        word, symbol = self.words[address - self.image.code.start >> 2], self.symbols.get(address)
        if not symbol and word in self.decoded:
            row, operands = self.decoded[word]
            return row, dict(operands)
        decoded = self.isa.decode(word, address)
        if not decoded or (symbol and symbol.part in DATA_PARTS):
            _keep(routine, f"the word at {address:#x} is no instruction")
            return rows.WORD, {"word": word} | ({"symbol": symbol} if symbol else {})
        row, operands = decoded[0], dict(decoded[1])
        if rows.is_unfamiliar(row):
            _keep(routine, f"your '{row.mnemonic}' does more than set a register from others")
            return row, operands
        name = next((name for name, field in row.operands.items() if not field.bank), "")
        if symbol:
            operands[name] = symbol
            if symbol.part not in UNDERSTOOD and symbol.name not in self.program.got:
                _keep(routine, f"it forms an address by '{symbol.part}'")
        elif name and row.operands[name].is_target:
            to = operands[name]
            is_vouched = row.operands[name].kind == "b" or address in self.jumps
            if not (isinstance(to, int) and to in self.image.code and is_vouched):
                _keep(routine, f"the jump at {address:#x} goes to no known code")
                return rows.WORD, {"word": word}
            is_inside = 0 <= to - routine.start < routine.size
            operands[name] = self._symbol(to) if is_inside else self._entered(to)
        else:
            self.decoded[word] = row, dict(operands)
        return row, operands

    def _link(self, insn: Insn, address: int, routine: Routine) -> None:
        """Say whether a jump is a call, a tail call or a return, as far as its word tells."""
        jump, target = rows.jump_of(insn, self.isa), insn.operands.get(insn.shape.target)
        if jump.link:
            insn.linkage = CALL
        elif jump.through and jump.through.number in self.image.target.linux.return_registers:
            insn.linkage = RETURN
        elif not isinstance(target, Sym) or target.name != routine.name:
            insn.linkage = TAIL
        if jump.through and address in self.hints:
            callee = self._holder(self.hints[address])
            if callee.start == self.hints[address]:
                self.program.hints[insn] = callee

    def _describe_memory(self, insn: Insn) -> None:
        if insn.shape.loads or insn.shape.stores:
            access, insn.memory = rows.access_of(insn.row), VOLATILE
            if access and insn.operands[access.base] is self.program.backend.sp:
                insn.memory = FRAME
            elif access and isinstance(slot := insn.operands[access.offset], Sym):
                insn.memory = GOT_SLOT if slot.name in self.program.got else VOLATILE
        elif rows.may_raise_flags(insn.row) or insn.row.timing in ("prefetch", "system"):
            insn.memory = VOLATILE

    def count(self, profile: Tables, direct: set[int]) -> None:
        for (address,), count in profile["addresses"].items():
            self._holder(address).instructions_run += count
        # Calls through pointers, and calls from kept routines, are known only to the profile.
        for (source, target), count in profile["jumps"].items():
            if source not in direct and source in self.image.code and target in self.image.code:
                caller, callee = self._holder(source), self._holder(target)
                if callee.start == target and callee is not caller:
                    caller.seen_calls[callee.name] += count


def _note_conventions(routine: Routine) -> None:
    """Which registers a routine saves and restores, and whether it meddles with its way back."""
    backend, loaded, stored = routine.fn.backend, set[Operand](), set[Operand]()
    sets_ra = restores_ra = False
    for insn in routine.fn.insns():
        if (access := rows.access_of(insn.row)) and insn.shape.loads + insn.shape.stores == 8:
            (loaded if insn.shape.loads else stored).add(insn.operands[access.value])
        if backend.sp in insn.defs and step_of(insn) is None:
            routine.may_return_elsewhere = True
        elif backend.ra in insn.defs and not insn.linkage:
            sets_ra, restores_ra = True, restores_ra or insn.memory is FRAME
    routine.may_return_elsewhere |= sets_ra and not (restores_ra and backend.ra in stored)
    routine.preserves = {reg for reg in backend.saved if reg in loaded and reg in stored}


def _keep(routine: Routine, reason: str) -> None:
    routine.why_kept = routine.why_kept or reason
