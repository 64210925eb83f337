"""Every parameter of a machine: its key, the values that it may take, and what it means."""

import re
from typing import NamedTuple, get_args

from isalab.diagnostics import did_you_mean
from isalab.isa.table import Timing

Value = int | bool | str

# Classes that most machines time as they do a more general one, whose ports they always share.
SPECIAL_CASES = {"mul64_hilo": "mul_hilo", "fmul32": "fmul"}
TIMINGS: tuple[str, ...] = get_args(Timing)
CACHES = ("l1i", "l1d", "l2", "l3")
MAX_PORTS = 8  # one cycle's bookings are one byte
MAX_QUEUE = 512
MAX_TABLE = 1 << 16
MAX_LATENCY = 2000
SUFFIXES = {"": 1, "K": 1 << 10, "M": 1 << 20}


class Field(NamedTuple):
    allowed: range | tuple[str, ...] | type[bool] | type[str]
    help: str
    default: Value | None = None  # None if a machine must give it
    is_power_of_two: bool = False

    def parse(self, given: object) -> Value:
        """The value that a file or the command line means. Raises ValueError with the reason."""
        text = " ".join(map(str, given)) if isinstance(given, list | tuple) else str(given).strip()
        if isinstance(self.allowed, range):
            return self._parse_number(text, self.allowed)
        if isinstance(self.allowed, tuple):
            if text not in self.allowed:
                hint = did_you_mean(text, self.allowed)
                raise ValueError(f"must be one of {', '.join(self.allowed)}, not '{text}'{hint}")
            return text
        if self.allowed is bool:
            if text.lower() not in ("true", "false", "on", "off", "1", "0"):
                raise ValueError(f"must be true or false, not '{text}'")
            return text.lower() in ("true", "on", "1")
        return " ".join(text.replace(",", " ").split())

    def _parse_number(self, text: str, allowed: range) -> int:
        match = re.fullmatch(r"(-?[0-9]{1,18}) ?([KM]?)(?:I?B)?", text.upper())
        if not match:
            raise ValueError(f"must be a whole number, such as 4 or 32K, not '{text}'")
        number = int(match[1]) * SUFFIXES[match[2]]
        if number not in allowed:
            raise ValueError(f"must be from {allowed[0]} to {allowed[-1]}, not {number}")
        if self.is_power_of_two and number & (number - 1):
            raise ValueError(f"must be a power of two, not {number}")
        return number


def _number(low: int, high: int, help: str, default: int | None = None) -> Field:
    return Field(range(low, high + 1), help, default)


def _power(low: int, high: int, help: str, default: int | None = None) -> Field:
    return Field(range(low, high + 1), help, default, is_power_of_two=True)


def _cache_fields(name: str) -> dict[str, Field]:
    fields = {
        "size": _number(4, 1 << 28, "bytes"),
        "block": _power(4, 4096, "bytes in a line", 64),
        "ways": _number(1, 1024, "lines in a set", 8),
        "replace": Field(("lru", "fifo", "random"), "which line of a full set leaves", "lru"),
    }
    if not name.startswith("l1"):
        fields["size"] = _number(0, 1 << 28, "bytes; 0 if there is no such level", 0)
        fields["latency"] = _number(0, MAX_LATENCY, "cycles on top of the level above", 10)
    return {f"{name}.{key}": field for key, field in fields.items()}


def _timing_fields(name: str) -> dict[str, Field]:
    if name in SPECIAL_CASES:
        help = f"cycles; 0 is as for {SPECIAL_CASES[name]}"
        return {f"{key}.{name}": _number(0, MAX_LATENCY, help, 0) for key in ("latency", "repeat")}
    return {
        f"latency.{name}": _number(1, MAX_LATENCY, "cycles from issue to a dependent's issue"),
        f"repeat.{name}": _number(1, MAX_LATENCY, "cycles until the unit takes another", 1),
        f"ports.{name}": Field(str, "the ports that can issue it"),
    }


FIELDS = {
    "fetch.width": _number(1, 32, "instructions in a fetch group"),
    "fetch.boundary": _power(4, 4096, "a group never crosses a multiple of this many bytes"),
    "fetch.stages": _number(1, 12, "cycles from fetch to rename"),
    "fetch.queue": _number(0, 64, "instructions that can wait, beyond those in the stages"),
    "fetch.taken_bubble": _number(0, 64, "cycles lost after a correctly predicted taken branch"),
    "fetch.one_branch": Field(bool, "a branch ends its group even when it is not taken", False),
    "core.in_order": Field(bool, "instructions issue in program order", False),
    "core.rename_width": _number(1, 32, "instructions decoded and renamed in a cycle"),
    "core.issue_width": _number(1, MAX_PORTS, "instructions issued in a cycle"),
    "core.commit_width": _number(1, 32, "instructions committed in a cycle"),
    "core.commit_stages": _number(0, 12, "cycles from a result to its commit", 1),
    "core.ports": Field(str, "the names of the ports; an instruction takes the first free one"),
    "core.hilo": Field(
        ("renamed", "wait", "stall"),
        "HI and LO are renamed; or their users wait for all older commits; or rename stops too",
        "renamed",
    ),
    "core.pairs_use_fpu": Field(
        bool, "128-bit loads and stores need the FPU on, so -fkernel-mode does without them", True
    ),
    "registers.integer": _number(33, MAX_QUEUE, "physical registers, the 32 named ones included"),
    "registers.float": _number(33, MAX_QUEUE, "the same for floating point"),
    "queues.reorder": _number(1, MAX_QUEUE, "instructions between rename and commit"),
    "queues.integer": _number(1, MAX_QUEUE, "entries of the integer issue queue"),
    "queues.float": _number(0, MAX_QUEUE, "of the FP issue queue; 0 shares the integer one"),
    "queues.memory": _number(0, MAX_QUEUE, "of the memory issue queue; 0 shares the integer one"),
    "queues.load": _number(1, MAX_QUEUE, "loads between rename and commit"),
    "queues.store": _number(0, MAX_QUEUE, "stores not yet in the cache; 0 shares the load queue"),
    "queues.branch": _number(1, MAX_QUEUE, "branches between rename and commit"),
    "branch.predictor": Field(
        ("static", "bimodal", "gshare", "tournament", "perfect"),
        "for conditional branches; static takes the backward ones; perfect knows targets too",
    ),
    "branch.counters": _power(1, MAX_TABLE, "two-bit counters in each table", 4096),
    "branch.history": _number(0, 16, "outcomes remembered by gshare and tournament", 12),
    "branch.targets": _power(0, MAX_TABLE, "entries of the BTB, for jumps through registers"),
    "branch.returns": _number(0, MAX_QUEUE, "entries of the return stack; 0 leaves it to the BTB"),
    "branch.penalty": _number(3, MAX_LATENCY, "least cycles from fetching a mispredicted branch"
                              " to fetching its target"),
    "memory.latency": _number(0, MAX_LATENCY, "cycles on top of the last cache"),
    "memory.misses": _number(1, MAX_QUEUE, "L1 data misses that can be outstanding"),
    "memory.unknown_stores": Field(
        ("predict", "wait", "speculate"),
        "a load passes older stores whose address is unknown: if it does not overlap them; never;"
        " or always, with a pipeline flush if it does overlap",
        "predict",
    ),
    "memory.merge_stores": Field(
        bool, "a load can take its bytes from several stores and the cache at once", False
    ),
    "memory.wait_for_base_commit": Field(
        bool, "a memory instruction issues only once its base register has committed", False
    ),
    "memory.prefetch_hints": Field(
        bool, "prefetch instructions act; a load into the zero register always does", True
    ),
    **{key: field for name in CACHES for key, field in _cache_fields(name).items()},
    **{key: field for name in TIMINGS for key, field in _timing_fields(name).items()},
}  # fmt: skip
