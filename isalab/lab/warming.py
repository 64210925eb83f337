"""Filling the caches ahead of a first result: each target's C library, and the simulator."""

import time
from collections.abc import Callable
from concurrent.futures import wait

import loky

from isalab.paths import fingerprint
from isalab.storage.shelf import Shelf

Report = Callable[[str], None]
TICK_SECONDS = 1
IDLE_SECONDS = 10  # then a worker ends, even if this process was killed and cannot tell it to
_DONE = Shelf("warmed", 1 << 20)


def warm(report: Report = lambda step: None) -> None:
    """Build what is missing, side by side. `report` hears how far that is, and "" at the end."""
    from isalab import targets

    started = time.monotonic()
    count = min(loky.cpu_count(), 1 + len(targets.NAMES))
    with loky.ProcessPoolExecutor(count, timeout=IDLE_SECONDS) as workers:
        parts = {workers.submit(_simulator): "the simulator"}  # first, since it takes longest
        parts |= {workers.submit(_library, name): f"libc for {name}" for name in targets.NAMES}
        try:
            while waiting := wait(parts, TICK_SECONDS).not_done:
                names = ", ".join(name for part, name in parts.items() if part in waiting)
                report(f"building {names} ({time.monotonic() - started:.0f} s)")
        except KeyboardInterrupt:
            workers.shutdown(kill_workers=True)
            raise
        finally:
            report("")
    for part in parts:
        part.result()
    _DONE.put(fingerprint(), True)


def is_warm() -> bool:
    """A quick guess. If it is wrong, the first run builds what it lacks."""
    return bool(_DONE.get(fingerprint()))


def _simulator() -> None:
    from isalab import sim

    sim.warm()


def _library(target: str) -> None:
    from isalab import runtime, targets

    runtime.library(targets.load(target))
