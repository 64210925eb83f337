"""Traces: runs of blocks that tend to execute one after another, as Hwu and Chang select them."""

from isalab.flow import B
from isalab.frequency import Frequencies

LIKELY = 0.6  # the share of the runs of both its ends that an edge must carry


def select_traces(frequencies: Frequencies[B]) -> list[list[B]]:
    """Every block in one trace, the hottest trace first.

    A trace starts at the hottest block that is left, and grows both ways along likely edges. It
    stays within one trip of one loop.
    """
    runs, innermost = frequencies.of_block, frequencies.loops.innermost
    follower = {
        source: target
        for (source, target), flow in frequencies.of_edge.items()
        if flow >= LIKELY * max(runs[source], runs[target])
        and innermost.get(source) is innermost.get(target)
        and target not in frequencies.trips
    }
    leader = {target: source for source, target in follower.items()}
    traces, taken = [], set()
    for seed in sorted(frequencies.chances, key=runs.__getitem__, reverse=True):
        if seed not in taken:
            taken.add(seed)
            ahead, behind = _follow(seed, follower, taken), _follow(seed, leader, taken)
            traces.append([*reversed(behind), seed, *ahead])
    return traces


def _follow(block: B, links: dict[B, B], taken: set[B]) -> list[B]:
    found = []
    while block in links and links[block] not in taken:
        block = links[block]
        taken.add(block)
        found.append(block)
    return found
