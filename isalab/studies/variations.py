"""Other values for a machine's assumed parameters, to see whether a result depends on them."""

from collections.abc import Callable
from typing import Any

from isalab.sim import Machine
from isalab.sim.parameters import FIELDS

Change = Callable[[Any], Any]


def _times(factor: float, keys: str) -> dict[str, Change]:
    return dict.fromkeys(keys.split(), lambda value: int(value * factor + 0.5))


_MEMORY = "memory.latency l2.latency l3.latency"
_QUEUES = "queues.reorder queues.integer queues.float queues.memory queues.branch memory.misses"
VARIATIONS: dict[str, dict[str, Change]] = {
    "weaker prediction": {
        "branch.predictor": lambda kind: "static" if kind in ("static", "bimodal") else "bimodal",
        **_times(1.5, "branch.penalty"),
    },
    "slower memory": _times(2, _MEMORY) | _times(0.5, "l1i.size l1d.size l1i.ways l1d.ways"),
    "faster memory": _times(0.5, _MEMORY),
    "weaker fetch": {"fetch.boundary": lambda _: 16, "fetch.taken_bubble": lambda n: n + 1},
    "stronger fetch": _times(2, "fetch.width") | {"fetch.taken_bubble": lambda _: 0},
    "smaller queues": _times(0.5, _QUEUES),
    "loads wait for stores": {"memory.unknown_stores": lambda _: "wait"},
}


def overrides(machine: Machine, variation: str) -> dict[str, Any]:
    """What a variation changes in this machine. A sourced parameter is never changed."""
    changed = {}
    for key, change in VARIATIONS[variation].items():
        if not machine.parameters[key].source and change(machine[key]) != machine[key]:
            try:
                changed[key] = FIELDS[key].parse(change(machine[key]))
            except ValueError:  # it is at the end of its range already
                continue
    return changed
