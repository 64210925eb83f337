"""An executable's instructions, read for which feed which, and for how long a value lives."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from isalab.binary import Executable
from isalab.diagnostics import NOWHERE
from isalab.isa.expr import Reg
from isalab.isa.table import InstructionSet
from isalab.rtl.backend import Backend
from isalab.rtl.ir import Insn

PROLOGUE = 24  # instructions


class Site(NamedTuple):
    """One place where an instruction reads what an earlier one of its block has set."""

    producer: int  # addresses
    consumer: int
    value: Reg
    stale: frozenset[Reg]  # the producer's inputs that hold something else by the consumer's turn


class Code:
    def __init__(self, executable: Executable, isa: InstructionSet, abi: type[Backend]) -> None:
        self.executable, self.isa, self.abi = executable, isa, abi
        self.words = dict(executable.words())
        self._insns: dict[int, Insn | None] = {}

    def at(self, address: int) -> Insn | None:
        if address not in self._insns:
            found = address in self.words and self.isa.decode(self.words[address], address)
            self._insns[address] = Insn(found[0], {**found[1]}, NOWHERE) if found else None
        return self._insns[address]

    def __getitem__(self, address: int) -> Insn:
        insn = self.at(address)
        assert insn
        return insn

    def sites(self, counts: Mapping[int, int]) -> Iterator[Site]:
        """Among the instructions that ran, given with how often. Addresses rise."""
        insns = {address: insn for address in counts if (insn := self.at(address))}
        jumps = {address: insn for address, insn in insns.items() if insn.shape.jumps}
        starts = {insn.operands[insn.shape.target] for insn in jumps.values() if insn.shape.target}
        starts |= {address + 4 + 4 * insn.row.delay_slots for address, insn in jumps.items()}
        setters: dict[Reg, int] = {}
        for address, insn in insns.items():
            if address in starts or counts.get(address - 4) != counts[address]:
                setters = {}
            for reg in dict.fromkeys(insn.uses):
                if (earlier := setters.get(reg)) and earlier not in jumps:
                    stale = (r for r in insns[earlier].uses if setters.get(r, 0) >= earlier)
                    yield Site(earlier, address, reg, frozenset(stale))
            setters |= {reg: address for reg in insn.defs if reg not in self.isa.zero_registers}

    def dies(self, site: Site) -> bool:
        """Whether the consumer is the value's only reader, on every path that follows."""
        pending, seen = [site.producer + 4], set()
        while pending:
            if (address := pending.pop()) in seen or not (insn := self.at(address)):
                continue
            seen.add(address)
            for place in range(address, address + 4 + 4 * insn.row.delay_slots, 4):
                each = self.at(place)
                if each and site.value in each.uses and place != site.consumer:
                    return False
                if not each or site.value in each.defs:
                    break
            else:
                following = self._following(insn, address, site)
                if following is None:
                    return False
                pending += following
        return True

    def _only_saves(self, callee: int, call: int, site: Site) -> bool:
        """A variadic function stores every argument register, whether it was given one or not.

        Those that it is given are set in the block that calls it.
        """
        last = self.abi.arguments["int"][-1]
        opening = filter(None, map(self.at, range(callee, callee + 4 * PROLOGUE, 4)))
        is_variadic = any(it.shape.stores and it.uses == [last, self.abi.sp] for it in opening)
        between = filter(None, map(self.at, range(site.producer, call, 4)))
        return is_variadic and (call < site.producer or any(it.shape.jumps for it in between))

    def _following(self, insn: Insn, address: int, site: Site) -> list[int] | None:
        """Where a register's value goes next; None if the conventions say that it may be read."""
        abi, reg, after = self.abi, site.value, address + 4 + 4 * insn.row.delay_slots
        if not insn.shape.jumps:
            is_system_call = insn.row.timing == "system" and insn.shape.signals
            return None if is_system_call and reg.bank == "int" else [after]
        to = insn.operands.get(insn.shape.target)
        links = set(insn.defs) - self.isa.zero_registers
        is_kept = reg not in abi.temporaries and reg.bank != "special" and reg is not abi.scratch
        if abi.ra in links and is_kept:
            return [after]
        if abi.ra in links and isinstance(to, int) and self._only_saves(to, address, site):
            return []
        if isinstance(to, int):  # a routine with a link register of its own keeps most registers
            goes_on = links - {abi.ra} or insn.row.effects[-1].when != 1
            return [to, after] if goes_on else [to]
        if links:
            return None if reg in abi.arguments.get(reg.bank, ()) else []
        is_return = abi.ra in insn.uses
        return [] if is_return and not is_kept and reg not in abi.results.values() else None
