"""Faults, limits, memory, and what a program can reach outside itself."""

import io
import os
import threading
import tracemalloc
from functools import cache, partial

import pytest

import isalab
from isalab import sim
from isalab.binary.executable import Executable, Segment
from isalab.diagnostics import InputError
from isalab.driver.outcomes import differences, outcome_of
from isalab.sim import files, launch
from isalab.sim.memory import READABLE, WRITABLE, Memory
from isalab.stepping import Stepper
from tests.sim.support import TARGETS, assembled, kernel, run

both_targets = pytest.mark.parametrize("target", TARGETS)

FAULTS = r"""#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
jmp_buf back;
char *volatile nothing, *volatile text = "constant";
long words[4], *volatile odd = (long *)((char *)words + 4);
int zero;
int deep(int n) { return deep(n + 1) + 1; }
int wide(void) { volatile char room[40 << 20]; return room[0] = 1; }
void leave(int n) { if (n) leave(n - 1); else longjmp(back, 1); }
int fail(int how) {
    if (how == 'n') return *nothing;
    if (how == 'r') return *text = 1;
    if (how == 'm') return *odd;
    if (how == 'z') return how / zero;
    if (how == 'a') abort();
    if (how == 'j') return ((int (*)(void))nothing)() + 1;
    if (how == 'x') return ((int (*)(void))words)() + 1;
    if (how == 'l') return strlen(nothing);
    if (how == 'f') return *(char *)-16;
    return how == 'w' ? wide() : deep(0);
}
int main(int argc, char **argv) {
    puts("so far");
    for (volatile int n = 0; n < 3; n++) if (!setjmp(back)) leave(5);
    return fail(argv[1][0]);
}
"""

FILES = r"""#include <errno.h>
#include <stdio.h>
#include <string.h>
int main(int argc, char **argv) {
    char *mode = argv[1], text[32] = "";
    FILE *file;
    if (!strcmp(mode, "remove")) return remove(argv[2]) ? errno : 0;
    if (!strcmp(mode, "rename")) return rename(argv[2], argv[3]) ? errno : 0;
    if (!strcmp(mode, "literal")) return fopen("given/inside.txt", "r") ? 0 : errno;
    if (!(file = fopen(argv[2], mode))) return errno;
    if (*mode == 'r') fputs(fgets(text, sizeof text, file), stdout);
    else fputs("new", file);
    return fclose(file);
}
"""
ENOENT, EACCES, EISDIR, EROFS, ELOOP = 2, 13, 21, 30, 62


@cache
def compiled(text, target="sw64"):
    return isalab.compile({"p.c": text}, target=target, opt=0)


@both_targets
@pytest.mark.parametrize(
    ("how", "cause", "signal", "line", "words"),
    [
        ("n", "bad address", 11, 13, "a read of 1 byte at 0x0, through a null pointer"),
        ("r", "bad address", 11, 14, "which is read-only"),
        ("m", "misaligned address", 7, 15, "not a multiple of 8"),
        ("z", "division by zero", 8, 16, ""),
        ("a", "abort", 6, 17, ""),
        ("j", "bad address", 11, 18, "a jump to 0x0"),
        ("x", "bad address", 11, 19, "where there is no code"),
        ("l", "bad address", 11, 20, "in strlen"),
        ("f", "bad address", 11, 21, "0xfffffffffffffff0, outside the program's memory"),
        ("w", "stack overflow", 11, 10, "8 MB"),
        ("d", "stack overflow", 11, 9, " times)"),
    ],
)
def test_a_fault_names_its_cause_line_and_callers(target, how, cause, signal, line, words):
    result = compiled(FAULTS, target).run(args=[how])
    fault = result.fault
    assert (result.stdout, result.exit_code, result.stopped) == (b"so far\n", 128 + signal, False)
    assert (fault.cause, fault.origin[:2]) == (cause, ("p.c", line))
    assert [frame.function for frame in fault.stack[-2:]] == ["fail", "main"]
    assert [frame.origin.line for frame in fault.stack[-2:]] == [max(line, 22 * (line < 13)), 27]
    assert words in str(fault)
    assert FAULTS.split("\n")[line - 1] in str(fault)
    last = result.window(result.instructions - 1, 10)
    assert (len(last), last.commit[0] + 1) == (1, result.cycles)


@pytest.mark.parametrize(
    ("text", "cause", "executed"),
    [
        ("nop\n.word 0xec000000", "illegal instruction", 1),
        ("b 1f\nb 1f\n1:", "illegal instruction", 1),  # a branch in a delay slot
        ("b 1f\nld $2,0($0)\n1:", "bad address", 1),
        ("bal 1f\nnop\n1: daddiu $31,$31,2\njr $31\nnop", "misaligned address", 5),
        ("b .+4000\nnop", "bad address", 2),
    ],
)
def test_faults_of_hand_written_code(text, cause, executed):
    result = run("loongson", assembled("loongson", text), "gs464")
    assert (result.fault.cause, result.instructions) == (cause, executed)


def test_a_prefetch_and_an_annulled_slot_never_fault():
    text = "pref 0,1($0)\nld $0,3($0)\nbnel $0,$0,1f\nld $2,0($0)\n1:"
    result = run("loongson", assembled("loongson", text), "gs464e")
    assert (result.exit_code, result.instructions) == (0, 6)


def test_an_entry_point_with_no_code():
    executable = Executable(0, 0x5000, [Segment(0x10000, bytes(8), 8, False, True)], [], [], list)
    result = run("loongson", executable, "gs464")
    assert (result.fault.address, result.instructions, result.cycles) == (0x5000, 0, 0)
    assert "a jump to 0x5000" in result._repr_html_()


@both_targets
def test_a_limit_stops_at_exactly_that_instruction(target):
    program = kernel("squares", target)
    whole = program.run()
    commits = whole.window(0, 200).commit
    for limit in range(120, 150):
        result = program.run(max_instructions=limit)
        assert (result.instructions, result.stopped, result.exit_code) == (limit, True, None)
        assert result.cycles == commits[limit - 1] + 1
    assert program.run(max_instructions=0).instructions == 0
    assert program.run(max_instructions=whole.instructions - 1).stopped
    assert program.run(max_instructions=whole.instructions).exit_code == 0


def test_nothing_past_the_limit_faults_or_prints():
    program = compiled(FAULTS)
    before = program.run(args=["n"]).instructions
    assert program.run(args=["n"], max_instructions=before).fault is None
    assert program.run(args=["n"], max_instructions=before + 1).fault


@pytest.mark.parametrize("body", ["", "putchar('x')", "getchar()"])
def test_stop_ends_an_endless_program(body, monkeypatch):
    monkeypatch.setattr(launch, "PROGRESS_SECONDS", 0)
    stop, reports = threading.Event(), []

    def progress(instructions):
        reports.append(instructions)
        if len(reports) == 3:
            stop.set()

    program = compiled(f"#include <stdio.h>\nint main(void) {{ for (;;) {body}; }}")
    result = program.run(progress=progress, stop=stop)
    assert result.stopped
    assert reports[0] < reports[1] < reports[2] == result.instructions
    with pytest.raises(sim.Stopped):
        result.window(result.instructions - 1, 1, stop=stop)


def test_endless_printing_is_cut(monkeypatch):
    monkeypatch.setattr(files, "MAX_CAPTURED_BYTES", 100_000)
    text = '#include <stdio.h>\nint main(void) { for (;;) printf("%999s", "<b>"); }'
    result = compiled(text).run(max_instructions=5_000_000, timing=False)
    assert (len(result.stdout), result.is_output_cut) == (100_000, True)
    html = result._repr_html_()
    assert len(html) < 25_000
    assert "<b>" not in html
    assert "of the output is kept" in html


def test_runs_that_differ_past_the_cut_are_told_apart(monkeypatch):
    monkeypatch.setattr(files, "MAX_CAPTURED_BYTES", 100)
    text = '#include <stdio.h>\nint main(int argc, char **argv) { printf("%999s", argv[1]); }'
    program = compiled(text)
    first, same, other = (program.run(args=[word]) for word in "aab")
    assert first.stdout == other.stdout
    assert first.stdout_digest == same.stdout_digest != other.stdout_digest
    assert "different results" in repr(isalab.compare(first, other))
    assert "different results" not in repr(isalab.compare(first, same))
    found = differences(outcome_of(first), outcome_of(other))
    assert list(found) == ["stdout differs after its first 100 bytes"]


def test_memory_does_not_grow_with_the_run():
    program, peaks = compiled("int main(void) { for (volatile long n;; n++); }"), []
    for instructions in (1000, 2_000_000, 20_000_000):
        tracemalloc.start()
        result = program.run(max_instructions=instructions)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert len(result.timeline.cycles) <= 1026
    assert peaks[2] < peaks[1] + 200_000


def test_input_and_output_as_bytes_and_as_streams():
    text = (
        "#include <stdio.h>\nint main(void) { int c; while ((c = getchar()) != EOF) putchar(c); }"
    )
    program, output = compiled(text), io.BytesIO()
    assert program.run().stdout == b""  # with no input, a read ends at once
    assert program.run(stdin=b"\xff\0\n").stdout == b"\xff\0\n"
    result = program.run(stdin=io.BufferedReader(io.BytesIO(b"typed")), stdout=output)
    assert (output.getvalue(), result.stdout) == (b"typed", b"")
    assert result.window(0, 100_000).commit[-1] + 1 == result.cycles
    assert output.getvalue() == b"typed"  # a replay prints nothing


@both_targets
def test_the_heap_has_a_limit(target):
    text = """#include <stdlib.h>
    int main(void) { int n = 0; for (char *p; (p = malloc(100 << 20)); n++) *p = 1; return n; }"""
    assert compiled(text, target).run(timing=False).exit_code == 15


def test_a_program_that_is_too_large_is_refused():
    executable = Executable(0, 0, [Segment(0x10000, b"", 1 << 40, True, False)], [], [], list)
    with pytest.raises(InputError, match="limit is 1536 MB"):
        run("sw64", executable)


def test_mappings_are_reused_and_come_back_zeroed():
    memory = Memory(assembled("sw64", ""), 8192)
    a, b, c = (memory.allocate(20_000, READABLE | WRITABLE) for _ in range(3))
    memory.write(b + 9000, b"old")
    memory.release(a, 20_000)
    memory.release(b, 20_000)
    assert not memory.permits(b, 1, READABLE)
    assert memory.allocate(40_000, READABLE) == b  # the two holes have become one
    assert memory.read(b + 9000, 3) == bytes(3)
    assert not memory.permits(b, 1, WRITABLE)
    assert memory.set_heap_end(c + 1) == memory.heap_start


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "given").mkdir()
    (tmp_path / "given/inside.txt").write_text("inside")
    (tmp_path / "given-not.txt").write_text("private")
    (tmp_path / "given/link.txt").symlink_to(tmp_path / "given-not.txt")
    (tmp_path / "given/up").symlink_to(tmp_path)
    return tmp_path


def attempt(*args, target="sw64", **handed):
    result = compiled(FILES, target).run(args=args, timing=False, **handed)
    return result.stdout or result.exit_code


@both_targets
def test_a_program_reads_what_it_is_handed(folder, target):
    assert attempt("r", "given/inside.txt", target=target) == ENOENT
    assert attempt("r", "given/inside.txt", target=target, files=["given"]) == b"inside"
    assert attempt("r", folder / "given/inside.txt", files=["given/inside.txt"]) == b"inside"
    assert attempt("literal", target=target, files=["given"]) == 0
    assert attempt("r", "given", target=target, files=["given"]) == EISDIR


@pytest.mark.parametrize(
    "name", ["given-not.txt", "given/../given-not.txt", "given/link.txt", "given/up/given-not.txt"]
)
def test_it_sees_nothing_else(folder, name):
    for mode in ("r", "w", "a"):
        assert attempt(mode, name, writable=["given"]) == ENOENT
    attempt("remove", name, writable=["given"])
    attempt("rename", "given/inside.txt", name, writable=["given"])
    assert (folder / "given-not.txt").read_text() == "private"


def test_one_path_needs_no_list(folder):
    """Read as a sequence, its first letter would hand over the root folder."""
    given = str(folder / "given")
    assert attempt("w", "given-not.txt", writable=given) == ENOENT
    assert attempt("r", "given-not.txt", writable="") == ENOENT
    assert attempt("r", "given/inside.txt", files=given) == b"inside"
    assert attempt("w", "given/new.txt", writable=folder / "given") == 0
    stepper = Stepper(compiled(FILES), ["w", "given-not.txt"], writable=given)
    assert stepper.run().exit_code == ENOENT
    (folder / "given/one.h").write_text("int main(void) { return 1; }")
    assert isalab.compile('#include "one.h"', includes="given").run().exit_code == 1


def test_arguments_are_not_taken_letter_by_letter():
    program = compiled(FILES)
    for start in program.run, partial(Stepper, program), partial(isalab.blame, FILES):
        with pytest.raises(InputError, match="args is a list"):
            start(args="12")


def test_a_loop_of_links_hides_no_way_out(folder):
    (folder / "given/loop").symlink_to("loop")
    for mode in ("r", "w"):
        assert attempt(mode, "given/loop/../up/given-not.txt", writable=["given"]) == ELOOP
    assert attempt("remove", "given/loop/../up/given-not.txt", writable=["given"]) == ELOOP
    assert (folder / "given-not.txt").read_text() == "private"


@both_targets
def test_it_changes_only_what_is_writable(folder, target):
    inside = "given/inside.txt"
    for args in ["w", inside], ["a", inside], ["r+", inside], ["w", "given/b"], ["remove", inside]:
        assert attempt(*args, target=target, files=["given"]) == EROFS
    assert attempt("a", inside, target=target, writable=["given"]) == 0
    assert attempt("rename", inside, "given/b", target=target, writable=["given"]) == 0
    assert (folder / "given/b").read_text() == "insidenew"
    assert attempt("w", "given/b", target=target, writable=["given/b"]) == 0
    assert (folder / "given/b").read_text() == "new"


def test_a_named_pipe_cannot_hang_it(folder):
    os.mkfifo(folder / "given/pipe")
    assert attempt("r", "given/pipe", files=["given"]) == EACCES


def test_a_replay_needs_no_files_and_touches_none(folder):
    for mode in ("r", "w"):
        result = compiled(FILES).run(args=[mode, "given/inside.txt"], writable=["given"])
        (folder / "given/inside.txt").unlink()
        assert result.window(0, 100_000).commit[-1] + 1 == result.cycles
        assert not (folder / "given/inside.txt").exists()


def test_handing_over_a_missing_file_is_an_error(folder):
    with pytest.raises(InputError, match="absent"):
        attempt("r", "absent", files=["absent"])
