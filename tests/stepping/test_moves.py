"""Going back gives exactly what going forwards gave, and each move lands where it should."""

import random
import re
import signal
import subprocess
import threading
import zlib

import numpy as np
import pytest

import isalab
from isalab.stepping import Stepper, history
from tests.references import qemu
from tests.sim.support import gcc
from tests.stepping.programs import BUSY, CALLS, TARGETS, compiled

FREESTANDING = r"""
char stack[8192] __attribute__((aligned(16)));
asm(".text\n.globl _start\n_start: dla $sp,stack+8192\njal work\nmove $4,$2\nli $2,5205\nsyscall");
static long fib(long n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
volatile int a[12] = {5, 3, 9, 1, 7, 2, 8, 6, 4, 0, -3, 11};
int work(void) {
    double mean = 0;
    for (int i = 1; i < 12; i++)
        for (int j = i; j && a[j - 1] > a[j]; j--) { int t = a[j]; a[j] = a[j - 1]; a[j - 1] = t; }
    for (int i = 0; i < 12; i++) mean += a[i] / 12.0;
    return fib(a[9]) + (int)mean + a[11] / a[4];
}
"""


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -mbranch-likely"])
def test_every_register_is_as_under_qemu_forwards_and_backwards(tmp_path, flags):
    plain = ["-nostdlib", "-mno-abicalls", "-fno-pic", "-G0", "-Wl,-e,_start", "-w"]
    path, log = gcc(tmp_path, "a.c", FREESTANDING, *flags.split(), *plain), tmp_path / "log"
    done = subprocess.run([*qemu(), "-singlestep", "-d", "cpu,nochain", "-D", log, path])
    theirs = []
    for dump in log.read_text().split("pc=")[1:]:
        rows = "".join(re.findall(r"GPR\d\d:(.*)", dump))
        theirs.append((int(dump.split()[0], 16), [int(x, 16) for x in rows.split()[1::2]]))
    stepper, positions = Stepper(isalab.load(path)), []

    def ours():
        return stepper.pc, [value % 2**64 for value in stepper.registers.bits[:32]]

    for pc, registers in theirs:
        if stepper.pc != pc and stepper.instruction.is_delay_slot:
            stepper.forward()  # QEMU may take a branch and its slot as one
        if stepper.pc != pc:  # and it visits the slot that a likely branch skips
            assert stepper.code.decode(pc - 4)[0].is_likely
        elif positions or registers[29] == stepper.sp:  # the first stack is elsewhere
            positions.append((stepper.position, (pc, registers)))
            assert ours() == (pc, registers)
        stepper.forward(stepper.pc == pc)
    assert stepper.exit_code == done.returncode and len(positions) > 500
    for position, expected in reversed(positions):
        stepper.go_to(position)
        assert ours() == expected


def everything(stepper):
    """Read without the checkpoints' own record of which pages matter."""
    memory = stepper.process.memory
    mapped = np.flatnonzero(memory.pages != 0)
    near = [n for n in mapped.tolist() if n < 64 or n >= len(memory.pages) - 8]
    near += mapped[np.diff(mapped, prepend=0) > 1].tolist()
    near += [n + 1 for n in near if n + 1 < len(memory.pages)]
    contents = zlib.crc32(memory.bytes.reshape(-1, 4096)[[n for n in near if memory.pages[n]]])
    seen = stepper.pc, stepper.registers.bits, stepper.stack, stepper.stdout, stepper.stderr
    return *seen, contents, mapped.tobytes(), stepper.exit_code


@pytest.mark.parametrize("target", TARGETS)
def test_a_random_walk_sees_what_a_straight_run_saw(target, monkeypatch):
    program, stdin, rng = compiled(BUSY, target, 2), "5 3 9 1", random.Random(target)
    result = program.run(stdin=stdin, timing=False)
    centres = [*rng.sample(range(result.instructions), 40), result.instructions - 2]
    positions = sorted({centre + offset for centre in centres for offset in range(3)})
    monkeypatch.setattr(history, "CHECKPOINT_SECONDS", 1e9)
    straight = Stepper(program, stdin=stdin)
    expected = {position: everything(straight.go_to(position)) for position in positions}
    assert (straight.stdout, straight.stderr) == (result.stdout, result.stderr)
    assert (straight.position, straight.exit_code) == (result.instructions, 7)
    monkeypatch.setattr(history, "MAX_CHECKPOINTS", 6)
    walker = Stepper(program, stdin=stdin)
    for position in rng.choices(positions, k=250):
        assert everything(walker.go_to(position)) == expected[position]
        if not walker.has_ended and rng.random() < 0.5:
            walker.history._checkpoint()
        assert len(walker.history.checkpoints) <= 6


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("opt", [0, 2])
def test_moves_land_where_a_list_of_all_instructions_says(target, opt):
    stepper = Stepper(compiled(CALLS, target, opt))
    trace = {}  # by position: the address, the line if a step can end there, and the depth
    while not stepper.has_ended:
        line = 0 if stepper.code.is_delay_slot(stepper.pc) else stepper.line
        trace[stepper.position] = stepper.pc, line, len(stepper.stack)
        stepper.forward()
    end, own = stepper.position, [p for p, (_, line, _) in trace.items() if line]
    starts = [p for n, p in enumerate(own) if not n or trace[own[n - 1]][1:] != trace[p][1:]]
    for at in own:
        address, line, depth = trace[at]
        later = [p for p in own if p > at and trace[p][1:] != (line, depth)]
        assert stepper.go_to(at).into().position == min(later, default=end)
        shallow = [p for p in later if trace[p][2] <= depth]
        assert stepper.go_to(at).over().position == min(shallow, default=end)
        outside = [p for p in trace if trace[p][2] < depth]
        assert stepper.go_to(at).out().position == min(p for p in outside if p > at)
        if at == stepper.start:
            continue
        assert stepper.go_to(at).into(back=True).position == max(p for p in starts if p < at)
        if calls := [p for p in outside if p < at and trace[p][1]]:
            assert stepper.go_to(at).out(back=True).position == max(calls)
        visits = [p for p in trace if trace[p][0] == address]
        stepper.go_to(at).break_at(address=address)
        assert stepper.run().position == min((p for p in visits if p > at), default=end)
        assert stepper.run(back=True).position == at
        earlier = max((p for p in visits if p < at), default=stepper.start)
        assert stepper.run(back=True).position == earlier
        stepper.clear()


@pytest.mark.parametrize("target", TARGETS)
def test_stepping_over_and_back_again(target):
    stepper, lines = Stepper(compiled(CALLS, target)), []
    while stepper.line != 17:
        lines.append((stepper.line, stepper.position))
        stepper.over()
    assert [line for line, _ in lines] == [9, 12, *[13, 14, 12] * 4, 16]
    for _, position in reversed(lines):
        assert stepper.over(back=True).position == position
    assert stepper.go_to(lines[4][1]).break_at(14).over(back=True).position == lines[3][1]
    stepper.go_to(lines[3][1]).break_at("fact")
    assert stepper.over(back=True).function == "fact"
    assert stepper.go_to(lines[2][1]).over().function == "fact"


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("where", "hits"), [(14, 4), ("main.c:6", 4), ("fact", 10), (15, 1)])
def test_a_breakpoint_stops_once_each_time(target, where, hits):
    stepper, found = Stepper(compiled(CALLS, target)).break_at(where), []
    while not stepper.run().has_ended:
        found.append(stepper.position)
    assert len(found) == hits
    assert [stepper.run(back=True).position for _ in found] == found[::-1]


def test_files_are_changed_once_and_only_when_the_program_gets_there(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = r"""#include <stdio.h>
    int main(void) {
        FILE *file = fopen("log", "a+");
        fputs("once\n", file);
        rewind(file);
        putchar(fgetc(file));
        return remove("old");
    }"""
    (tmp_path / "old").touch()
    stepper = Stepper(compiled(source), writable=[tmp_path]).break_at(7)
    assert not (tmp_path / "log").exists()
    assert stepper.run().stdout == b"o" and (tmp_path / "old").exists()
    for _ in range(2):
        assert stepper.run().exit_code == 0
        assert stepper.restart().stdout == b"" and stepper.run().stdout == b"o"
    assert (tmp_path / "log").read_text() == "once\n" and not (tmp_path / "old").exists()


FAULTS = {
    "int *volatile p; return *p;": "bad address",
    "volatile int zero = 0; return 5 / zero;": "division by zero",
    "void (*volatile f)(void) = 0; f();": "bad address",
    "abort();": "abort",
    "return main() + 1;": "stack overflow",
}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("body", FAULTS)
def test_a_fault_is_where_a_run_finds_it(target, body):
    program = compiled(f"#include <stdlib.h>\nint main(void) {{\n{body}\n}}", target)
    result, stepper = program.run(timing=False), Stepper(program).run()
    assert stepper.fault.cause == FAULTS[body] and stepper.fault == result.fault.__class__(
        **vars(result.fault) | {"launch": stepper.fault.launch}
    )
    assert (stepper.position, stepper.pc) == (result.instructions, result.fault.callers[0])
    registers = stepper.registers
    assert stepper.forward().position == result.instructions
    assert not stepper.back().has_ended and stepper.fault is None
    assert stepper.forward(2).exit_code == result.exit_code and stepper.registers == registers


def test_an_instruction_that_faults_half_way_has_done_nothing():
    text = ".globl main\nmain: dla $4,main\nll $5,0($4)\nli $5,99\nsc $5,0($4)\n"
    stepper = Stepper(isalab.compile({"a.s": text}, target="loongson")).run()
    assert "read-only" in stepper.ending and stepper.line == 5
    assert stepper.registers["a1"] == 99


def test_stop_and_the_bound_on_memory(monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 8 << 20)
    source = "long a[1 << 17];\nint main(void) { for (long i = 0;; i++) a[i * 512 % 131072] = i; }"
    stepper, stop = Stepper(compiled(source)), threading.Event()
    with stepper.watched(lambda position: position > 15_000_000 and stop.set(), stop):
        stepper.run()
    assert stepper.was_stopped and not stepper.has_ended
    assert sum(each.size for each in stepper.history.checkpoints) <= 8 << 20
    for position in stepper.position - 1, 12_345_678, 9_000_001, 50_000:
        stepper.go_to(position)
        while "i" not in stepper.variables:
            stepper.forward()
        written = np.frombuffer(stepper.memory("a", 1 << 20), np.int64)[::512]
        i = stepper.variables["i"]
        assert max(written) in (i - 1, i) and min(written) == max(written) - 255


def test_an_interrupt_leaves_the_run_sound():
    stepper = Stepper(compiled("long n;\nint main(void) { for (;;) n++; }"))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has none
    try:
        interrupt = stepper.watched(lambda _: signal.raise_signal(signal.SIGINT), None)
        with pytest.raises(KeyboardInterrupt), interrupt:
            stepper.run()
    finally:
        signal.signal(signal.SIGINT, usual)
    count, position = stepper.variables["n"], stepper.position
    assert stepper.was_stopped and count > 1000
    assert stepper.restart().variables["n"] == 0 and stepper.go_to(position).variables["n"] == count


def test_a_page_that_is_mapped_anew_gets_its_old_contents_back():
    source = """#include <sys/mman.h>
    #define NEW mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
    char *p;
    int main(void) {
        (p = NEW)[0] = 5;
        munmap(p, 8192);
        return NEW != p;
    }"""
    stepper = Stepper(compiled(source)).break_at(6).run()
    stepper.history._checkpoint()
    assert stepper.run().exit_code == 0 and stepper.memory("p", 1) == b"\0"
    assert stepper.run(back=True).memory("p", 1) == b"\5"


def test_shared_memory_goes_back_too():
    source = r"""#include <sys/mman.h>
    #include <unistd.h>
    char *a, *b;
    int main(void) {
        int file = memfd_create("x", 0);
        ftruncate(file, 8192);
        a = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        b = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        a[0] = 'x';
        read(0, a + 1, 1);
        munmap(b, 8192), munmap(a, 8192), close(file);
        return 0;
    }"""
    stepper, seen = Stepper(compiled(source), stdin="y").break_at(9).run(), []
    for _ in range(3):
        stepper.history._checkpoint()
        seen.append((stepper.position, stepper.memory("b", 2)))
        stepper.over()
    assert [data for _, data in seen] == [b"\0\0", b"x\0", b"xy"]
    for position, data in [*reversed(seen), *seen]:
        assert stepper.clear().run().go_to(position).memory("b", 2) == data


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda s: s.break_at(99), "main.c:99: error: there is no code on this line or after it"),
        (lambda s: s.break_at("fatc"), "no symbol 'fatc'; did you mean 'fact'"),
        (lambda s: s.break_at("total"), "no instruction at total"),
        (lambda s: s.break_at("other.c:3"), "not one of the files with code: main.c"),
        (lambda s: s.break_at(address=6), "no instruction at 0x6"),
        (lambda s: s.go_to(-1), "numbered from 0"),
        (lambda s: s.forward(1.5), "a count is a whole number"),
        (lambda s: s.memory(0), "cannot read 8 bytes at 0x0"),
        (lambda s: s.memory("total+x"), "not a number"),
        (lambda s: s.registers["spp"], "did you mean 'sp'"),
        (lambda s: s.variables["totl"], "did you mean 'total'"),
        (lambda s: Stepper("int main;"), "isalab.compile"),
    ],
)
def test_mistakes_are_named(act, message):
    with pytest.raises(isalab.InputError, match=re.escape(message)):
        act(Stepper(compiled(CALLS)))
