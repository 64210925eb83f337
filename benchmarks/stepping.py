"""How long the stepper takes, 100 million instructions into a run.

    python benchmarks/stepping.py

Times are of the processor. A move's time includes drawing all of the view's panes.
"""

import random
import statistics
import time
from collections.abc import Callable

import isalab
from isalab.ui.stepper import Stepping

FAR = 100_000_000
LOOP = """\
#include <stdio.h>
long a[WORDS];
long mix(long x) { return x * 31 + (x >> 7) & WORDS - 1; }
int main(void) {
    long sum = 0;
    for (long i = 0;; i++) {
        a[i & WORDS - 1] = i;
        sum += a[mix(i)];
        if (i % EVERY == 0) putchar('.');
        if (sum == -1)
            return 1;
    }
}
"""
PROGRAMS = {
    "32 KB of data": {"WORDS": 4096, "EVERY": "(1 << 20)"},
    "64 MB of data": {"WORDS": 1 << 23, "EVERY": "(1 << 20)"},
    "100,000 system calls": {"WORDS": 4096, "EVERY": 32},
}


def seconds(act: Callable[[], object]) -> float:
    started = time.process_time()
    act()
    return time.process_time() - started


def moves(stepper: Stepping) -> None:
    view, rng = stepper.view, random.Random(0)

    def asked(what: str, value: object) -> float:
        return seconds(lambda: (view.hear(what, value), view.work.wait()))

    for name in "forward", "into", "over":
        for back in True, False:
            times = [asked(name, back) for _ in range(20)]
            report(name + " backwards" * back, times)
    stepper.break_at(8)
    report("continue backwards", [asked("run", True) for _ in range(20)])
    report("a jump to anywhere", [asked("go_to", rng.randrange(FAR)) for _ in range(20)])


def report(what: str, times: list[float]) -> None:
    median, worst = statistics.median(times) * 1e3, max(times) * 1e3
    print(f"  {what:22} median {median:5.1f} ms, worst {worst:5.1f}")


def measure(name: str, defines: dict[str, object]) -> None:
    program = isalab.compile(LOOP, target="loongson", opt=0, defines=defines)
    stepper = isalab.step(program).break_at(11)
    stepper.limit = FAR
    plain = seconds(lambda: program.run(timing=False, max_instructions=FAR))
    watched = seconds(stepper.run)
    held = sum(each.size for each in stepper.history.checkpoints) >> 20
    print(f"{name}: million instructions a second: {FAR / plain / 1e6:.0f} in a plain run,")
    print(f"  {FAR / watched / 1e6:.0f} to a breakpoint; checkpoints hold {held} MB")
    stepper.limit = 2 * FAR
    print(f"  the first drawing takes {seconds(lambda: stepper.view) * 1e3:.0f} ms")
    moves(stepper)


if __name__ == "__main__":
    for name, defines in PROGRAMS.items():
        measure(name, defines)
