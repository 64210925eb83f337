"""Building small programs for the simulator's tests."""

import subprocess
from functools import cache

import isalab
from isalab import sim, targets
from isalab.binary import assemble, link, read_elf
from isalab.paths import KERNELS
from tests.references import cross

TARGETS = ("sw64", "loongson")
EXIT = {
    "sw64": "clr $16\nldi $0,405\nsys_call 0x83\n",
    "loongson": "move $4,$0\nli $2,5205\nsyscall\n",
}
MACHINES = [
    (target, name) for name in sim.machine_names() for target in sim.load_machine(name).targets
]


def _whole(target, text, data):
    start = ".set noreorder\n.set noat\n" if target == "loongson" else ""
    return f"{start}.text\n.globl _start\n_start:\n{text}\n{EXIT[target]}.data\n{data}\n"


def assembled(target, text, data=""):
    """A program that runs `text` and exits, from the lab's own assembler."""
    dialect = targets.load(target).dialect
    return link([assemble(_whole(target, text, data), "test.s", dialect)], [], dialect)


def gcc(folder, name, text, *flags):
    """The path of a static Loongson executable from GNU's tools."""
    (folder / name).write_text(text)
    command = [cross("gcc"), "-static", *flags, folder / name, "-o", folder / "a.out"]
    subprocess.run([*command, *["-lm"] * name.endswith(".c")], check=True)
    return folder / "a.out"


def assembled_by_gnu(folder, text, data=""):
    flags = ["-nostdlib", "-march=loongson3a", "-mno-abicalls", "-fno-pic", "-Wl,-e,_start"]
    flags.append("-Wa,-mno-fix-loongson3-llsc")
    return read_elf(gcc(folder, "a.s", _whole("loongson", text, data), *flags).read_bytes(), "a")


def run(target, executable, machine=None, changes=None, **options):
    chosen = machine and sim.load_machine(machine, changes)
    description = targets.load(target)
    return sim.run(executable, description.isa, description.linux, chosen, **options)


@cache
def kernel(name, target):
    return isalab.compile(KERNELS / f"{name}.c", target=target)
