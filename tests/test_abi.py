"""Loongson code keeps to the n64 ABI: it calls GCC's code, and is called by it.

Our assembly goes through GNU as and ld, so this also shows that they accept it.
"""

import subprocess

import pytest

from isalab import driver
from isalab.compiler.compilation import Compilation
from tests.references import cross, qemu
from tests.rtl.generators import HASHING, call_halves
from tests.runtime.harness import execute, on_host

# The lab's code is not position-independent, and makes addresses from two 16-bit halves.
LINKING = ["-static", "-Wl,-Ttext-segment=0x10000000"]


@pytest.mark.parametrize("ours", ["callers", "callees"])
@pytest.mark.parametrize(("seed", "opt"), [(0, 0), (1, 2), (2, 2)])
def test_calls_between_compilers(tmp_path, seed, opt, ours):
    shared, callees, callers = call_halves(seed)
    mine, theirs = (callers, callees) if ours == "callers" else (callees, callers)
    theirs += HASHING + "void cases(void); int main(void) { cases(); }"
    whole, other, assembly, program = (tmp_path / name for name in ("a.c", "b.c", "c.s", "out"))
    whole.write_text(shared + mine + theirs)
    other.write_text(shared + theirs)
    settings = driver.configure("loongson", opt)
    assembly.write_text(Compilation({"mine.c": shared + mine}, settings).assembly)
    flags = ["-O2", "-w", "-march=loongson3a", "-mno-abicalls", "-fno-pic", *LINKING]
    subprocess.run([cross("gcc"), *flags, other, assembly, "-o", program], check=True)
    status, output = execute([*qemu(), program], [], b"")
    assert (status, output.splitlines()) == (0, on_host(whole)[1].splitlines())
