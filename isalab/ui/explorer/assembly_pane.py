"""The final assembly, with what the last switch changed, its heat, and help on each instruction."""

import re

from isalab import sim
from isalab.isa.table import InstructionSet
from isalab.presentation.glossary import meaning
from isalab.ui.explorer import heat
from isalab.ui.explorer.trial import Build, Trial, describe_earlier
from isalab.ui.panes import changes
from isalab.ui.panes.changes import MarkedLine
from isalab.ui.panes.listing import ListingPane
from isalab.ui.selection import Selection


class AssemblyPane(ListingPane):
    def __init__(self, selection: Selection) -> None:
        super().__init__(selection, "Assembly")
        self.about = meaning("assembly")
        self.has_heat = self.marks_changes = True
        self.footer = "Point at an instruction to see what it does."
        self._build: Build | None = None
        self._plain: list[MarkedLine] = []
        self._marked: list[MarkedLine] = []  # empty unless a switch has just moved
        self._since = ""
        self._trial: Trial | None = None

    def show_build(self, build: Build) -> None:
        """The slow part comes ahead of the lock, so that clicks are heard meanwhile."""
        earlier, code, marked, since = self._build, changes.essential(build.code.assembly), [], ""
        if earlier and _only_switches_differ(earlier, build):
            before = changes.essential(earlier.code.assembly)
            marked = changes.marked(before, code, changes.without_operands)
            since = f"{changes.tally(marked)} since {describe_earlier(earlier.setup, build.setup)}"
        plain = changes.unmarked(code)
        with self.hold_sync():
            self._build, self._plain, self._marked, self._since = build, plain, marked, since
            self.draw()

    def show_trial(self, trial: Trial) -> None:
        """Only now is it known which copy of a line is the hot one, so only now does it scroll."""
        is_first, self._trial = self._trial is None, trial
        costs = heat.of_assembly(trial, self.lines)
        self.show_heat(costs, lambda: self.news() or [*costs] * is_first)

    def draw(self) -> None:
        if not (build := self._build):
            return
        is_marked = self.marks_changes and self._marked
        with self.hold_sync():
            self.note = self._since if is_marked else build.code.settings.target.title
            self.show(self._marked if is_marked else self._plain, "assembly", scrolls=False)
            if self._trial and self._trial.setup is build.setup:
                self.show_trial(self._trial)

    def tip(self, line: MarkedLine) -> str:
        assert self._build
        return tip(line.text, self._build.code.settings.target.isa, self._build.setup.model)


def _only_switches_differ(earlier: Build, build: Build) -> bool:
    old, new = earlier.setup, build.setup
    is_alike = (old.files, old.target.name, old.opt) == (new.files, new.target.name, new.opt)
    return is_alike and (old.target, old.arch, old.switches) != (new.target, new.arch, new.switches)


def tip(text: str, isa: InstructionSet, machine: sim.Machine) -> str:
    """The syntax, meaning and timing of an instruction, from its row in the table."""
    mnemonic, *words = re.findall(r"[\w$./]+", text) or [""]
    if not (rows := isa.named(mnemonic)) or not text[0].isspace():
        return ""
    # Rows that share a mnemonic differ in taking a register or a constant, or else in their bank.
    banks = {isa.register(word).bank for word in words if word in isa.registers_by_name}
    rows = [r for r in rows if banks <= {o.bank for o in r.operands.values()}] or rows
    registers = sum(word[0] == "$" for word in words)
    row = min(rows, key=lambda r: abs(registers - sum(bool(o.bank) for o in r.operands.values())))
    effect = "; ".join(row.rtl.splitlines())
    latency = row.latency or machine.timing(row.timing).latency
    return f"{row.syntax}\n{effect}\n{row.timing}: latency {latency} on {machine.name}"
