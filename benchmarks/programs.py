"""Finding the programs in a folder, and the figures that several benchmarks share."""

from pathlib import Path
from statistics import geometric_mean

from isalab.paths import KERNELS

CROSS_GCC = "mips64el-linux-gnuabi64-gcc"


def find_programs(folders):
    """Each C file in a folder is a program, and so is each subfolder of C files."""
    found = {}
    for folder in map(Path, folders or [KERNELS]):
        entries = [folder] if folder.is_file() else sorted(folder.iterdir())
        for entry in entries:
            files = sorted(entry.glob("*.c")) if entry.is_dir() else [entry]
            if files and files[0].suffix == ".c":
                found[entry.stem] = files
    return found


def summary(ratios):
    worst = max(ratios, key=ratios.get)
    mean = geometric_mean(ratios.values())
    return f"geometric mean {mean:.3f} over {len(ratios)}; highest {ratios[worst]:.3f} ({worst})"
