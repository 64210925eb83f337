"""Live ranges: which values are held at each insn, and where the allocator put them.

The code is that just before allocation. Each machine register is a lane, which values take in
turn; a value that was spilled has a lane of its own.
"""

from collections.abc import Iterator
from typing import NamedTuple

from isalab.compiler import AnyFunction
from isalab.diagnostics import NOWHERE, Origin
from isalab.isa.expr import FIRST_PSEUDO, Reg
from isalab.presentation.glossary import term
from isalab.presentation.words import counted, shorten
from isalab.rtl import ir as rtl
from isalab.rtl.allocate.rounds import allocate_registers
from isalab.rtl.liveness import Liveness, step_back
from isalab.rtl.printer import assembly_text
from isalab.ui.explorer.function_view import FunctionView
from isalab.ui.explorer.trial import Build
from isalab.ui.markup import explained, faint, text

MAX_INSNS = 600
KINDS = {
    "register": "in a register",
    "register between calls": "in a register, but in the frame during calls",
    "frame": "spilled to the frame",
    "recomputed": "computed again at each use",
}


class Lane(NamedTuple):
    order: int  # a machine register's number or, for a spilled value, its pseudo's
    heading: str


def live_after(fn: rtl.Function) -> dict[rtl.Insn, set[int]]:
    """The pseudos that still have a use ahead of them, after each insn."""
    found, liveness = {}, Liveness(fn)
    for block in fn.blocks:
        live = set(liveness.on_exit[block])
        for insn in reversed(block.insns):
            found[insn] = {number for number in live if number >= FIRST_PSEUDO}
            step_back(live, insn)
    return found


class Ranges:
    def __init__(self, fn: rtl.Function, homes: dict[int, rtl.Home]) -> None:
        self.fn, self.homes, self.live = fn, homes, live_after(fn)
        self.pseudos = {r.number: r for i in fn.insns() for r in i.defs if r.number in homes}
        self.lane_of = {number: self._lane(reg) for number, reg in self.pseudos.items()}
        self.lanes = sorted(set(self.lane_of.values()))

    def _lane(self, pseudo: Reg) -> Lane:
        if register := self.homes[pseudo.number].register:
            return Lane(register.number, register.name)
        return Lane(pseudo.number, shorten(pseudo.name or f"r{pseudo.number}", 5))

    def rows(self) -> Iterator[tuple[str, Origin]]:
        """The cells of each line of the table."""
        for block in self.fn.blocks:
            entering = set(self.live[block.insns[0]]) if block.insns else set()
            if block.insns:
                step_back(entering, block.insns[0])
                yield (
                    f'<td class="isalab-label">{text(block.label)}:<td>{self._cells(entering)}',
                    NOWHERE,
                )
            for insn in block.insns:
                code = text(assembly_text(insn))
                count = len(self.live[insn])
                yield f"<td>  {code}<td>{count}{self._cells(self.live[insn], insn)}", insn.origin

    def _cells(self, live: set[int], insn: rtl.Insn | None = None) -> str:
        cells = dict.fromkeys(self.lanes, "<td>")
        uses, defs = (
            ([r.number for r in regs] for regs in (insn.uses, insn.defs)) if insn else ([], [])
        )
        for number in [*sorted(live), *uses, *defs]:
            if number in self.pseudos:
                name, kind = self.pseudos[number].name, self.homes[number].kind
                mark = (
                    shorten(name, 4) or "\u25cf" if number in defs else "\u25cb" * (number in uses)
                )
                title = text(f"r{number}{f' ({name})' * bool(name)}: {KINDS[kind]}")
                css = f"isalab-home-{[*KINDS].index(kind)}{' isalab-set' * (number in defs)}"
                cells[self.lane_of[number]] = f'<td class="{css}" title="{title}">{text(mark)}'
        return "".join(cells.values())

    def summary(self) -> str:
        kinds: list[str] = [self.homes[number].kind for number in self.pseudos]
        keys = [
            f'<span class="isalab-key isalab-home-{index}"></span>{kinds.count(kind)} '
            + (term("spill", meaning) if kind == "frame" else meaning)
            for index, (kind, meaning) in enumerate(KINDS.items())
            if kind in kinds or kind == "frame"
        ]
        most = max(map(len, self.live.values()), default=0)
        return (
            f"<p>{counted(len(kinds), 'value')}, at most {most} live at once: {' '.join(keys)}. "
            '<span class="isalab-faint">A name or \u25cf is where a value is set, '
            "and \u25cb where it is read.</span></p>"
        )


class RegistersView(FunctionView):
    def stage(self, build: Build) -> str:
        names = [*build.code.stages]
        if allocate_registers.name not in names:  # there is no function in C
            return names[-1]
        return names[names.index(allocate_registers.name) - 1]

    def draw(self, build: Build, fn: AnyFunction) -> tuple[str, list[Origin]]:
        allocated = build.code.functions(allocate_registers.name, only=fn.name)[fn.name]
        assert isinstance(fn, rtl.Function) and isinstance(allocated, rtl.Function)
        if (count := sum(len(block.insns) for block in fn.blocks)) > MAX_INSNS:
            words = (
                f"{fn.name} has {count:,} insns; the limit is {MAX_INSNS}. Remarks lists spills."
            )
            return faint(words), []
        ranges = Ranges(fn, allocated.homes)
        rows = [*ranges.rows()]
        live = explained("live", "How many values are still needed after this insn")
        head = "".join(f"<th>{text(lane.heading)}" for lane in ranges.lanes)
        body = "".join(
            f'<tr data-pick="{index}">{cells}' if origin.line else f"<tr>{cells}"
            for index, (cells, origin) in enumerate(rows)
        )
        table = (
            f'<table class="isalab-ranges"><tr><th>Before allocation<th>{live}{head}{body}</table>'
        )
        if allocated.spilled_by_rule:
            cost = counted(allocated.spilled_by_rule, "more value")
            table = f"<p>With only even floating registers, the frame holds {cost}.</p>{table}"
        return ranges.summary() + table, [origin for _, origin in rows]
