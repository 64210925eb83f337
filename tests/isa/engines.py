"""Ways to run a small assembly program: the evaluator, the simulator and QEMU."""

import subprocess
from signal import SIGFPE, SIGILL, SIGTRAP

from isalab.binary import assemble, link, write_elf
from isalab.isa.evaluate import State, execute, instantiate
from isalab.isa.expr import GOTO, SYSCALL, TRAP, TRAP_CAUSES
from isalab.sim import load_machine, run
from isalab.targets.loongson.dialect import DIALECT as LOONGSON
from isalab.targets.loongson.linux import LINUX as LOONGSON_LINUX
from isalab.targets.sw64.dialect import DIALECT as SW64
from isalab.targets.sw64.linux import LINUX as SW64_LINUX
from tests.references import qemu

# The registers of a system call's number and arguments, and the calls that these programs make.
CALLS = {
    LOONGSON: (["$2", "$4", "$5", "$6"], {5001: "write", 5205: "exit", 5242: "set_thread_area"}),
    SW64: (["$0", "$16", "$17", "$18"], {4: "write", 405: "exit"}),
}
SIGNALS = {"break": SIGTRAP, "divide by zero": SIGFPE, "overflow": SIGFPE, "rounding mode": SIGILL}


def build(text, dialect):
    return link([assemble(f".globl _start\n_start:\n{text}", "test.s", dialect)], [], dialect)


def on_evaluator(executable, dialect):
    """The output, and the exit status or the cause of the trap."""
    isa, state, output = dialect.isa, State(), b""
    for segment in executable.segments:
        state.memory.update(enumerate(segment.data, segment.address))
    words, decoded = dict(executable.words()), {}
    pc, following = executable.entry, executable.entry + 4
    while True:
        if pc not in decoded:
            row, operands = isa.decode(words[pc], pc)
            decoded[pc] = row, instantiate(row.effects, operands, pc, isa)
        row, effects = decoded[pc]
        outcome = execute(effects, state, isa)
        if TRAP in outcome:
            return output, TRAP_CAUSES[outcome[TRAP]]
        if SYSCALL in outcome:
            registers, names = CALLS[dialect]
            number, a, b, c = (state.registers.get(isa.register(r), 0) for r in registers)
            if names[number] == "exit":
                return output, a & 255
            if names[number] == "write":
                output += bytes(state.memory.get(address, 0) for address in range(b, b + c))
            else:
                state.registers[isa.register("tp")] = a
        if GOTO in outcome and row.delay_slots:
            pc, following = following, outcome[GOTO]
        else:
            pc = outcome.get(GOTO, following + 4 * row.is_likely)
            following = pc + 4


def on_simulator(executable, dialect, machine=None):
    """The output, and the exit status as a shell shows it."""
    linux = SW64_LINUX if dialect is SW64 else LOONGSON_LINUX
    result = run(executable, dialect.isa, linux, machine)
    return result.stdout, result.exit_code


def on_timed_simulator(executable, dialect):
    return on_simulator(executable, dialect, load_machine("sw3231" if dialect is SW64 else "gs464"))


def on_qemu(executable, folder):
    """The output, and the exit status as a shell shows it."""
    path = folder / "a.out"
    path.write_bytes(write_elf(executable, LOONGSON))
    path.chmod(0o755)
    return run_elf(path)


def run_elf(path):
    done = subprocess.run([*qemu(), path], capture_output=True, cwd=path.parent, timeout=60)
    return done.stdout, done.returncode if done.returncode >= 0 else 128 - done.returncode


def shell_status(ending):
    """What a shell would show for an exit status or the cause of a trap."""
    return 128 + SIGNALS[ending] if isinstance(ending, str) else ending


ENGINES = [on_evaluator, on_simulator, on_timed_simulator]
