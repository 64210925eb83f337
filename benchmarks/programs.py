"""Finding the programs in a folder, and the figures that several benchmarks share."""

import re
from pathlib import Path
from statistics import geometric_mean

from isalab.paths import KERNELS
from isalab.studies import suite

CROSS_GCC = "mips64el-linux-gnuabi64-gcc"
QEMU = ["qemu-mips64el", "-cpu", "Loongson-3A1000"]
MAIN = re.compile(rb"^(int\s+)?main\s*\(", re.MULTILINE)


def find_programs(folders):
    """Each C file in a folder is a program, and so is each subfolder with one `main`."""
    found = {}
    for folder in map(Path, folders or sorted(KERNELS.glob("*.c"))):
        entries = [folder] if folder.is_file() else sorted(folder.iterdir())
        for entry in entries:
            files = sorted(entry.glob("*.c")) if entry.is_dir() else [entry]
            if entry.is_dir() and sum(bool(MAIN.search(f.read_bytes())) for f in files) != 1:
                found |= find_programs([entry])
            elif files and files[0].suffix == ".c":
                found[entry.stem] = files
    return found


def input_for(name, files):
    """An application of the suite reads its measuring input; any other program reads nothing."""
    is_application = files[0].resolve().is_relative_to(suite.APPLICATIONS.resolve())
    return suite.by_name(name).stdin if is_application else b""


def summary(ratios):
    worst = max(ratios, key=ratios.get)
    mean = geometric_mean(ratios.values())
    return f"geometric mean {mean:.3f} over {len(ratios)}; highest {ratios[worst]:.3f} ({worst})"
