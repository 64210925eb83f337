"""Finding the programs in a folder, and the figures that several benchmarks share."""

import re
from pathlib import Path
from statistics import geometric_mean

from isalab.paths import KERNELS

CROSS_GCC = "mips64el-linux-gnuabi64-gcc"
QEMU = ["qemu-mips64el", "-cpu", "Loongson-3A1000"]
MAIN = re.compile(rb"^(int\s+)?main\s*\(", re.MULTILINE)


def find_programs(folders):
    """A folder with one `main` is a program. In any other, so is each C file; and so on down."""
    found = {}
    for path in map(Path, folders or sorted(KERNELS.glob("*.c"))):
        files = sorted(path.glob("*.c")) if path.is_dir() else [path]
        if path.is_dir() and sum(bool(MAIN.search(file.read_bytes())) for file in files) != 1:
            found |= find_programs(entries) if (entries := sorted(path.iterdir())) else {}
        elif files[0].suffix == ".c":
            found[path.resolve().stem] = files
    return found


def input_for(name, files):
    """An application of the suite reads its measuring input; any other program reads nothing."""
    from isalab.studies import suite

    is_application = files[0].resolve().is_relative_to(suite.APPLICATIONS.resolve())
    return suite.by_name(name).stdin if is_application else b""


def summary(ratios):
    worst = max(ratios, key=ratios.get)
    mean = geometric_mean(ratios.values())
    return f"geometric mean {mean:.3f} over {len(ratios)}; highest {ratios[worst]:.3f} ({worst})"
