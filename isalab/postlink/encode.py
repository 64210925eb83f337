"""From RTL back to bytes, and the GOT and the pointers in data to match."""

from isalab.binary.builder import set_bits
from isalab.binary.executable import LineTable
from isalab.diagnostics import NOWHERE
from isalab.isa.expr import Reg, Sym
from isalab.isa.floats import MASK64
from isalab.isa.table import EncodingError
from isalab.postlink.addresses import Addresses
from isalab.postlink.edits import nop_of
from isalab.postlink.model import HEAD, NUMBER, Lifted, Routine
from isalab.rtl.ir import Insn

RESERVED_SLOTS = 2  # at the start of the GOT


class Encoder:
    def __init__(self, program: Lifted, addresses: Addresses, head_shift: int) -> None:
        self.program, self.addresses, self.image = program, addresses, program.image
        self.start = self.image.code.start + head_shift
        self.relocations = self.image.target.dialect.relocations_by_part
        self.labels = {name: self.start + offset for name, offset in addresses.offsets.items()}
        self.labels |= {NUMBER: 0, HEAD: head_shift}
        self.slots = self._fill_got()
        self.lines: LineTable = []
        try:
            self.code = self._code()
            self._fill_pointers()
        except EncodingError as error:
            raise self.image.refusal(f"an address no longer fits its place: {error}") from None

    def address(self, symbol: Sym) -> int:
        return self.labels[symbol.name] + symbol.offset

    def _fill_got(self) -> dict[str, int]:
        """A value keeps its slot if it can. One page of code may have become two, though."""
        program, page_of = self.program, self.relocations.get("got_page")
        insns = (insn for routine in program.routines.values() for insn in routine.fn.insns())
        used = {v.name for insn in insns for v in insn.operands.values() if isinstance(v, Sym)}
        held: dict[int, int] = {}
        homes, homeless = {}, {}
        for name in filter(used.__contains__, program.got):
            slot, value = program.got[name]
            if isinstance(value, Sym):
                assert page_of and page_of.in_slot
                value = page_of.in_slot(self.address(value)) if value.part else self.address(value)
            if held.setdefault(slot, value) == value:
                homes[name] = slot
            else:
                homeless[name] = value
        known = {slot.address for slot in program.got.values()}
        free = sorted((known | self._spare_slots()) - held.keys())
        by_value = {value: slot for slot, value in held.items()}
        for name, value in homeless.items():
            if value not in by_value:
                if not free:
                    raise self.image.refusal("its GOT has no room for the pages of the new code")
                by_value[value] = free.pop(0)
                held[by_value[value]] = value
            homes[name] = by_value[value]
        for slot in known | held.keys():
            start = self.image.offset_of(slot, 8)
            program.contents[start : start + 8] = (held.get(slot, 0) & MASK64).to_bytes(8, "little")
        return homes

    def _spare_slots(self) -> set[int]:
        """The linker leaves zeros where it overestimated. One alone may be a thread's offset."""
        got, read = self.image.section(".got"), self.image.read
        slots = range(got.address, got.address + got.size, 8)[RESERVED_SLOTS:] if got else ()
        return {slot for slot in slots if not read(slot, 8) and not read(slot - 8, 8)}

    def _code(self) -> bytearray:
        nop = self._word(nop_of(self.addresses.parts[0].routine.fn), 0, [])
        words: list[int] = []
        fixes: list[tuple[int, Sym]] = []
        origin = NOWHERE
        for block in (block for part in self.addresses.parts for block in part.blocks):
            words += [nop] * (self.addresses.offsets[block.label] // 4 - len(words))
            for insn in block.insns:
                address = self.start + 4 * len(words)
                words.append(self._word(insn, address, fixes))
                if insn.origin != origin:
                    self.lines.append((address, origin := insn.origin))
        code = bytearray(b"".join(word.to_bytes(4, "little") for word in words))
        for place, symbol in fixes:
            relocation = self.relocations[symbol.part]
            is_slot = symbol.name in self.slots
            to = self.slots[symbol.name] + self.program.shift if is_slot else self.address(symbol)
            bits = relocation.bits(to, place, self.program.gp)
            set_bits(code, place - self.start, relocation.size, bits)
        return code

    def _word(self, insn: Insn, address: int, fixes: list[tuple[int, Sym]]) -> int:
        operands: dict[str, Reg | int] = {}
        for name, value in insn.operands.items():
            if not isinstance(value, Sym):
                operands[name] = value
            elif name == insn.shape.target:
                operands[name] = self.address(value)
            else:
                operands[name] = 0
                fixes.append((address, value))
        return insn.row.encode(operands, address)

    def _fill_pointers(self) -> None:
        program = self.program
        landings = {name: self._landings(routine) for name, routine in program.routines.items()}
        for place, symbol in (program.pointers | program.frames).items():
            if symbol.name in self.labels:  # or else its routine is gone, and nothing reads it
                relocation = self.relocations[symbol.part]
                to = landings.get(symbol.name, {}).get(symbol.offset) or self.address(symbol)
                bits = relocation.bits(to, place + program.shift, program.gp)
                set_bits(program.contents, self.image.offset_of(place), relocation.size, bits)

    def _landings(self, routine: Routine) -> dict[int, int]:
        """Where the labels of its jump tables are now. Its start stays its start."""
        for block in routine.fn.blocks if routine.landings else ():
            if block.table:
                pairs = zip(routine.landings, block.successors, strict=True)
                return {offset: self.labels[to.label] for offset, to in pairs if offset}
        return {}
