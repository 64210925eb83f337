"""What the optimiser gives: an executable that runs, and an account of how it came to be."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from isalab import placement
from isalab.binary.elf import Section
from isalab.diagnostics import InputError, did_you_mean
from isalab.driver.program import Runnable
from isalab.listing import Line, Listing
from isalab.options import Setting
from isalab.placement import Graph, Merge, Placing
from isalab.postlink.addresses import Addresses, Branch
from isalab.postlink.layout import FUNCTION_ORDERS, Layout, block_order
from isalab.postlink.model import Lifted, Routine, size_of
from isalab.remarks import RemarkList
from isalab.rtl.ir import Insn
from isalab.rtl.printer import insn_text


class FunctionReport(NamedTuple):
    name: str
    address: int  # in the input
    size: int  # in the input, with its padding
    new_size: int  # 0 if it is gone
    instructions_run: int  # in the profile
    reason: str  # why it is kept as it is; empty if it is lifted


@dataclass(eq=False, repr=False)
class Optimised(Runnable):
    elf: bytes
    seconds: float
    _program: Lifted
    _routines: list[Routine]
    _layout: Layout
    _addresses: Addresses
    cache_size: int  # of the direct-mapped cache that two-ended placement checks for conflicts in

    def __repr__(self) -> str:
        return f"<Optimised {self._program.image.name}: {self.summary}>"

    @property
    def summary(self) -> str:
        count = len(self.functions)
        return (
            f"{count - len(self.kept):,} of {count:,} functions lifted; "
            f"text from {self.old_text_bytes:,} to {self.text_bytes:,} bytes"
        )

    @property
    def options(self) -> dict[str, Setting]:
        return dict(self._program.options)

    @property
    def remarks(self) -> RemarkList:
        return self._program.remarks

    @property
    def text_bytes(self) -> int:
        return sum(map(len, self.executable.code))

    @property
    def old_text_bytes(self) -> int:
        return sum(map(len, self._program.image.executable.code))

    @property
    def old_sections(self) -> list[Section]:
        """Those of the input file."""
        return self._program.image.sections[1:]

    @cached_property
    def functions(self) -> list[FunctionReport]:
        """Those of the input, in its order."""
        sizes = dict.fromkeys(self._routines, 0)
        for part in self._layout.parts:
            sizes[part.routine] += size_of(part.blocks)
        return [
            FunctionReport(
                each.name, each.start, each.size, size, each.instructions_run, each.why_kept
            )
            for each, size in sizes.items()
        ]

    @property
    def kept(self) -> dict[str, str]:
        """The reason for each function that is not lifted."""
        return {each.name: each.reason for each in self.functions if each.reason}

    def rtl(self, function: str) -> Listing:
        """A function as it was encoded."""
        isa, lines = self.target.isa, []
        for part in self._layout.parts:
            for block in part.blocks if part.routine.name == function else ():
                lines.append(Line(f"{block.label}:"))
                for insn in block.insns:
                    bare = Insn(insn.row, insn.operands, insn.origin)
                    lines.append(Line("  " + insn_text(bare, isa), insn.origin))
        if not lines:
            hint = did_you_mean(function, self._program.routines)
            raise InputError(f"error: the result has no function '{function}'{hint}")
        return Listing(function, "rtl", lines, "The function as it was encoded.")

    @property
    def call_graph(self) -> Graph[str]:
        """After inlining. A function's count is of the instructions that it runs."""
        return self._layout.call_graph

    @property
    def block_graphs(self) -> dict[str, Graph[str]]:
        """For each function whose blocks were ordered: those that run, the entry first."""
        return self._layout.block_graphs

    @property
    def part_graph(self) -> Graph[str]:
        """Functions and their cold parts, in the order in which two-ended placement takes them."""
        return self._layout.part_graph

    def block_merges(self, function: str) -> list[Merge[str]]:
        steps: list[Merge[str]] = []
        if function in self.block_graphs:
            block_order(self.block_graphs[function], str(self.options["block-order"]), steps)
        return steps

    def function_merges(self) -> list[Merge[str]]:
        steps: list[Merge[str]] = []
        if order := FUNCTION_ORDERS.get(str(self.options["function-order"])):
            order(self.call_graph, steps)
        return steps

    def placings(self) -> list[Placing[str]]:
        """Each step of the two ends growing."""
        steps: list[Placing[str]] = []
        if self.options["two-ended"]:
            placement.two_ended_order(self.part_graph, self.cache_size, steps)
        return steps

    @property
    def parts(self) -> dict[str, range]:
        """Where each function and cold part lies, counting from the start of the code."""
        return {p.name: range(p.address, p.address + size_of(p.blocks)) for p in self._layout.parts}

    @property
    def branches(self) -> list[Branch]:
        return self._addresses.branches

    def out_of_range(self, bits: int) -> list[Branch]:
        """The branches that this layout would put out of reach of an offset of some width."""
        return [branch for branch in self.branches if not branch.fits(bits)]

    @property
    def repairs(self) -> int:
        """How many branches were given a jump."""
        return self._addresses.repairs.total()
