"""Building with GCC, and running under QEMU."""

import subprocess
from pathlib import Path

from tests.references import cross, qemu

PROGRAMS = Path(__file__).parent / "programs"
FREESTANDING = ["-nostdlib", "-ffreestanding", "-fno-stack-protector"]


def gcc(folder, sources, *flags, emit_relocs=True):
    """The path of a static executable."""
    path = Path(folder, "program")
    link = ["-static", *["-Wl,--emit-relocs"] * emit_relocs]
    subprocess.run([cross("gcc"), "-w", *link, *sources, *flags, "-o", path], check=True)
    return path


def under_qemu(folder, elf):
    """The exit status and output of an executable, given as bytes."""
    path = Path(folder, "running")
    path.write_bytes(elf)
    path.chmod(0o755)
    done = subprocess.run([*qemu(), path], capture_output=True, timeout=60)
    return done.returncode, done.stdout


def code_of(executable):
    return dict(executable.words())
