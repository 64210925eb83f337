"""The processor time to compile and print every stage again, after a switch or an edit.

python benchmarks/recompile.py kernels/dijkstra.c kernels/apps/script
"""

import sys
import time
from pathlib import Path

import isalab
from isalab import driver

SWITCHES = "merge_tests", "licm", "sink"  # early, midway and late among the GIMPLE passes


def milliseconds(action):
    started = time.process_time()
    action()
    return f"{1000 * (time.process_time() - started):,.0f} ms"


def measure(path):
    files = driver.read_files(sorted(path.glob("*.[ch]")) if path.is_dir() else path)
    name = next(name for name in files if name.endswith(".c"))

    def stages(files=files, **options):
        return isalab.compile(files, snapshots=True, **options).stages

    lines = sum(text.count("\n") for text in files.values())
    print(f"{path}, {lines:,} lines: at first {milliseconds(stages)}")
    for switch in SWITCHES:
        print(f"  {switch} off: {milliseconds(lambda off=switch: stages(**{off: False}))}")
    edited = files | {name: "\n" + files[name]}
    print(f"  {Path(name).name} edited: {milliseconds(lambda: stages(edited))}")


if __name__ == "__main__":
    isalab.compile("int main(void) {}")  # loads the compiler and the library
    for argument in sys.argv[1:]:
        measure(Path(argument))
