"""Builds a C program with the lab and with the host's GCC, to compare what they do."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

import isalab
from tests.references import qemu, tool

PROGRAMS = Path(__file__).parent / "programs"
TARGETS = ["sw64", "loongson"]
each_target = pytest.mark.parametrize("target", TARGETS)


@cache
def build(source, target, opt=2):
    return isalab.compile(source, target=target, opt=opt, verify=True)


def simulate(source, target, opt=2, **how):
    return build(source, target, opt).run(timing=False, **how)


def execute(command, args, stdin):
    """The exit status and output of a real process."""
    done = subprocess.run(
        [*command, *args], input=stdin, capture_output=True, env={"TZ": "UTC"}, timeout=120
    )
    return done.returncode, done.stdout


@cache
def host_executable(source):
    flags = ["-O1", "-w", "-fno-builtin", "-ffp-contract=off"]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        subprocess.run([tool("gcc"), *flags, source, "-o", program, "-lm"], check=True)
        return program.read_bytes()


def run_bytes(executable, prefix, args, stdin):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        program.write_bytes(executable)
        program.chmod(0o700)
        return execute([*prefix, program], args, stdin)


def on_host(source, args=(), stdin=b""):
    """With GCC and glibc."""
    return run_bytes(host_executable(source), [], args, stdin)


def on_qemu(source, opt=2, args=(), stdin=b""):
    """With the lab's compiler and library, but not its simulator."""
    return run_bytes(build(source, "loongson", opt).elf, qemu(), args, stdin)
