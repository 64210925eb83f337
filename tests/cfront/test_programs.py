"""Whole programs print what the host GCC's builds of them print."""

from pathlib import Path

import pytest

import isalab
from tests.runtime.harness import each_target, on_host

PROGRAMS = sorted((Path(__file__).parents[1] / "programs").glob("*.c"))
INPUTS = Path(__file__).parent / "inputs"


@each_target
@pytest.mark.parametrize("opt", [0, 2])
@pytest.mark.parametrize("source", PROGRAMS, ids=lambda source: source.stem)
def test_prints_what_gcc_does(source, opt, target):
    result = isalab.compile(source, target=target, opt=opt, verify=True).run(timing=False)
    assert result.stdout.decode() == on_host(source)[1].decode() != ""
    assert result.exit_code == 0


@each_target
@pytest.mark.parametrize(
    ("name", "stdin", "stdout"),
    [("notepad.c", "", b"42\n"), ("gbk.c", "", b"5\n"), ("textbook.c", "3 -4", b"9\n16\n")],
)
def test_files_as_people_save_them(name, stdin, stdout, target):
    program = isalab.compile(INPUTS / name, target=target)
    result = program.run(stdin=stdin, timing=False)
    assert (result.exit_code, result.stdout) == (0, stdout)
    assert bool(program.warnings) == (name == "textbook.c")


def test_an_undeclared_library_function_has_its_real_type():
    source = 'main() { printf("%s %g", strcpy(malloc(3), "ok"), sqrt(16)); }'
    assert isalab.compile(source).run(timing=False).stdout == b"ok 4"


def test_alloca_needs_no_header():
    source = "main() { char *p = alloca(2); p[1] = 7; return p[1]; }"
    assert isalab.compile(source).run(timing=False).exit_code == 7


def test_a_legacy_encoding_passes_through_a_string():
    source = '#include <stdio.h>\nint main(void) { fputs("\udcbd\udce1", stdout); }'
    assert isalab.compile(source).run(timing=False).stdout == b"\xbd\xe1"


def test_curly_quotes_are_named():
    with pytest.raises(isalab.CompileError, match=r'3:10: .*left double quotation.*mean "'):
        isalab.compile(INPUTS / "pasted.c")


@each_target
def test_running_past_an_array_faults_at_its_line(target):
    result = isalab.compile(INPUTS / "past_the_end.c", target=target).run(timing=False)
    assert (result.exit_code, result.stdout) == (139, b"before\n")
    assert "past_the_end.c:5" in str(result.fault)
