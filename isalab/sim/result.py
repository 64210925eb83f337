"""What a run found. Counters are always kept; anything finer comes from running it again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from html import escape
from threading import Event
from typing import Any

from isalab.binary.executable import Executable
from isalab.diagnostics import InputError
from isalab.isa.table import InstructionSet
from isalab.sim.fault import Fault
from isalab.sim.files import CUT_NOTE
from isalab.sim.launch import Launch, Progress, Watch
from isalab.sim.machine import Machine
from isalab.sim.profile import Cost, Profile, Timeline
from isalab.sim.tables import as_html, as_paragraph
from isalab.sim.window import MAX_WINDOW, References, Window

MAX_SHOWN_BYTES = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Without a machine, nothing was timed, and cycles, misses and mispredictions are all 0."""

    launch: Launch
    machine: Machine | None
    stdout: bytes
    stderr: bytes
    unkept: tuple[bytes, bytes]  # for those two, a hash of what came past the limit, if any did
    exit_code: int | None  # 128 + the signal after a fault; None if it was stopped
    fault: Fault | None
    profile: Profile
    timeline: Timeline | None
    sim_seconds: float

    @property
    def executable(self) -> Executable:
        return self.launch.executable

    @property
    def isa(self) -> InstructionSet:
        return self.launch.isa

    @property
    def sources(self) -> Mapping[str, str]:
        return self.launch.sources

    @property
    def stopped(self) -> bool:
        """By the limit on instructions, or by the user."""
        return self.exit_code is None

    @property
    def is_output_cut(self) -> bool:
        return any(self.unkept)

    @property
    def stdout_digest(self) -> str:
        """A hash of all that was printed, kept or not."""
        return sha256(self.stdout + self.unkept[0]).hexdigest()

    @cached_property
    def total(self) -> Cost:
        return self.profile.total()

    @property
    def instructions(self) -> int:
        return self.total.instructions

    @property
    def cycles(self) -> int:
        return self.total.cycles

    @property
    def ipc(self) -> float:
        return self.instructions / self.cycles if self.cycles else 0.0

    @property
    def icache_misses(self) -> int:
        return self.total.icache_misses

    @property
    def dcache_misses(self) -> int:
        return self.total.dcache_misses

    @property
    def branch_mispredicts(self) -> int:
        return self.total.mispredicts

    @property
    def cpi_stack(self) -> dict[str, int]:
        """Cycles by cause. They add up to `cycles`."""
        return dict(self.total.cpi_stack)

    def by_function(self) -> dict[str, Cost]:
        """The dearest first. Code with no symbol is under "??"."""
        function_at = self.executable.function_at
        return self.profile.grouped(lambda at: found.name if (found := function_at(at)) else "??")

    def by_line(self) -> dict[tuple[str, int], Cost]:
        """By (file, line), the dearest first. Code with no line is under ("", 0)."""
        return self.profile.grouped(lambda address: self.executable.origin_at(address)[:2])

    def window(
        self, start: int, count: int, *, progress: Progress | None = None, stop: Event | None = None
    ) -> Window:
        """Replay the run for the details of `count` instructions, or as many of them as there are.

        Like every replay, it raises `Stopped` if `stop` is set.
        """
        from isalab.sim import replay

        if not self.machine:
            raise InputError("error: this run was not timed, so it has no pipeline to show")
        if not 0 <= start < self.instructions:
            last = self.instructions - 1
            raise InputError(f"error: the run has instructions 0 to {last:,}, and not {start:,}")
        if not 1 <= count <= MAX_WINDOW:
            raise InputError(f"error: a window has 1 to {MAX_WINDOW:,} instructions, not {count:,}")
        numbers = range(start, min(start + count, self.instructions))
        watch = Watch(progress, stop)
        return replay.window(self.launch, self.machine, self.instructions, numbers, watch)

    def find(
        self,
        place: int | tuple[str, int],
        n: int = 0,
        *,
        progress: Progress | None = None,
        stop: Event | None = None,
    ) -> int | None:
        """The instruction's number when an address or a (file, line) has run n times before.

        A line counts as run whenever the first of its most executed instructions does.
        """
        from isalab.sim import replay

        profile, origin_at = self.profile, self.executable.origin_at
        rows = [
            row
            for row, address in enumerate(profile.addresses.tolist())
            if place == (origin_at(address)[:2] if isinstance(place, tuple) else address)
        ]
        row = max(rows, key=profile.counts.__getitem__, default=None)
        if row is None or not 0 <= n < profile.counts[row]:
            return None
        address = int(profile.addresses[row])
        return replay.find(self.launch, self.instructions, address, n, Watch(progress, stop))

    def runs_before(
        self,
        address: int,
        number: int,
        *,
        progress: Progress | None = None,
        stop: Event | None = None,
    ) -> int:
        """How often the instruction at an address has run before that of this number."""
        from isalab.sim import replay

        limit = min(number, self.instructions)
        return replay.count(self.launch, limit, address, Watch(progress, stop))

    def references(
        self, *, progress: Progress | None = None, stop: Event | None = None
    ) -> Iterator[References]:
        """Replay the run for every fetch, read and write, in chunks. Prefetches are left out."""
        from isalab.sim import replay

        return replay.references(self.launch, self.instructions, Watch(progress, stop))

    def stats(self) -> dict[str, Any]:
        """The counts, ready for JSON. Those that need timing are None if there was none."""
        timed = (
            "cycles",
            "ipc",
            "icache_misses",
            "dcache_misses",
            "branch_mispredicts",
            "cpi_stack",
        )
        return {
            "simulated": True,
            "target": self.isa.name,
            "machine": self.machine.name if self.machine else None,
            "exit_code": self.exit_code,
            "instructions": self.instructions,
            **{name: getattr(self, name) if self.machine else None for name in timed},
            "text_bytes": sum(section.stop - section.start for section in self.executable.code),
            "sim_seconds": self.sim_seconds,
        }

    def __repr__(self) -> str:
        counts = f"{self.instructions:,} instructions"
        if self.machine:
            counts += f" in {self.cycles:,} cycles (IPC {self.ipc:.2f}) on {self.machine.name}"
        ending = self.fault.cause if self.fault else f"exit code {self.exit_code}"
        cut = f"; {CUT_NOTE}" if self.is_output_cut else ""
        return f"Simulated: {counts}; {'stopped' if self.stopped else ending}{cut}"

    def _repr_html_(self) -> str:
        texts = [_shown(self.stdout), _shown(self.stderr), str(self.fault or "")]
        parts = [f"<pre>{escape(text)}</pre>" for text in texts if text]
        parts.append(as_paragraph(repr(self)))
        if self.cycles:
            misses = (
                f"{self.icache_misses:,} instruction-cache misses, {self.dcache_misses:,} "
                f"data-cache misses, {self.branch_mispredicts:,} mispredicted branches"
            )
            parts.append(as_paragraph(misses))
            causes = [
                (name, f"{n:,}", f"{n / self.cycles:.1%}")
                for name, n in self.cpi_stack.items()
                if n
            ]
            parts.append(as_html([("cause", "cycles", "share"), *causes]))
        return f"<div>{''.join(parts)}</div>"


def _shown(output: bytes) -> str:
    """Its two ends, if it is too long for a page."""
    hidden, half = len(output) - MAX_SHOWN_BYTES, MAX_SHOWN_BYTES // 2
    if hidden > 0:
        output = output[:half] + f"\n... {hidden:,} bytes not shown ...\n".encode() + output[-half:]
    return output.decode(errors="replace")
