"""Finding a place in a run: by number, by C line, or to match a place in another run."""

from isalab.diagnostics import Origin
from isalab.sim import Result, Window
from isalab.ui.pipeline.diagram import Diagram
from isalab.ui.runs import line_at, watched
from isalab.ui.work import Job

# Instructions kept on each side of a diagram. They share its cycles, so ports and queues need
# them.
CONTEXT = 512
# More are kept for paging through: as many as add little to the time that the replay takes.
SPARE_SHARE, MAX_SPARE = 1 / 5000, 10_000


class Reader:
    """Draws any part of one run, replaying it only for a part that is not at hand."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.start = 0  # the number of the first instruction shown
        self._window: Window | None = None
        self._held = range(0)
        self.counts: dict[Origin, dict[int, int]] = {}  # by line: executions of each address
        profile = result.profile
        for address, count in zip(profile.addresses.tolist(), profile.counts.tolist(), strict=True):
            self.counts.setdefault(line_at(result, address), {})[address] = count

    def diagram(self, rows: int, job: Job) -> Diagram:
        total = self.result.instructions
        start = self.start = max(0, min(self.start, total - rows))
        shown = range(start, min(start + rows, total))
        first, last = max(0, start - CONTEXT), min(shown.stop + CONTEXT, total) - 1
        if not (self._window and first in self._held and last in self._held):
            spare = min(CONTEXT + int(start * SPARE_SHARE), MAX_SPARE)
            held = range(max(0, first - spare), min(last + 1 + spare, total))
            window = self.result.window(held.start, len(held), **watched(job, held.stop))
            self._window, self._held = window, held
        offset = self._held.start
        return Diagram(self.result, self._window, range(start - offset, shown.stop - offset))

    def go_to_line(self, line: Origin, job: Job) -> None:
        """Go to the middle one of a line's executions, by when a loop has settled."""
        counts = self.counts[line]
        address = max(counts, key=counts.__getitem__)
        self._go_to(address, counts[address] // 2, job)

    def follow(self, leader: Diagram, job: Job) -> None:
        """Go to where another run is: the same C line, as far through that line's executions."""
        theirs, mine = leader.result, self.result
        is_same_code = theirs.executable.segments == mine.executable.segments
        if is_same_code and theirs.instructions == mine.instructions:
            self.start = leader.rows[0].number
            return
        for place, row in enumerate(leader.rows):
            if counts := self.counts.get(line_at(theirs, row.address)):
                total = int(theirs.profile.counts[theirs.profile.addresses == row.address][0])
                address = self._counterpart(counts, row.origin, total)
                done = theirs.runs_before(row.address, row.number, **watched(job, row.number))
                self._go_to(address, done * counts[address] // total, job)
                self.start -= place
                return
        self.start = leader.rows[0].number * mine.instructions // theirs.instructions

    def _counterpart(self, counts: dict[int, int], origin: Origin, total: int) -> int:
        """The address that runs most nearly as often, and if possible for the same expression."""

        def unlikeness(address: int) -> tuple[float, bool]:
            ratio = max(counts[address] / total, total / counts[address])
            return round(ratio, 1), self.result.executable.origin_at(address) != origin

        return min(counts, key=unlikeness)

    def _go_to(self, address: int, execution: int, job: Job) -> None:
        number = self.result.find(address, execution, **watched(job, self.result.instructions))
        assert number is not None
        self.start = number
