"""Users' programs bring their headers and inputs with them, and need no disk afterwards."""

import shutil

import pytest

import isalab
from isalab.diagnostics import InputError
from isalab.studies import suite

ECHO = """#include <stdio.h>
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) printf("[%s]", argv[i]);
    for (int c; (c = getchar()) != EOF;) putchar(c);
}"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode("latin-1"))


def run(workload, **options):
    program = isalab.compile(workload.files, **options)
    return program.run(args=workload.args, stdin=workload.stdin, timing=False)


def test_a_file_brings_what_it_includes(tmp_path):
    main = """#include "stdio.h"
    #include "sub/a.h"
    /* #include "unused.h" */
    #ifdef MORE
    #  include "../common/more.h"
    #endif
    #include "part.c"
    int table[] = {
    #include "table.inc"
    };
    int main(void) { return A + B + part() + table[1] + EXTRA; }"""
    files = {
        "src/main.c": main,
        "src/sub/a.h": '#pragma once\n#include "b.h"\n#define A 1',
        "src/sub/b.h": '#include "a.h"\n#define B 2',
        "src/part.c": "int part(void) { return 4; }",
        "src/table.inc": "0, 8",
        "src/unused.h": "",
        "src/other.c": "not C",
        "common/more.h": "#define EXTRA 16",
    }
    write(tmp_path / "gone", files)
    [program] = suite.from_paths([tmp_path / "gone/src/main.c"])
    shutil.rmtree(tmp_path / "gone")
    assert "unused.h" not in program.files
    assert run(program, defines={"MORE": 1}).exit_code == 31


@pytest.mark.parametrize(("source", "given"), [("echo.c", "echo.c"), ("echo/main.c", "echo")])
def test_a_program_brings_its_inputs(tmp_path, source, given):
    inputs = {
        "echo.args": "-n 'two words'\n$HOME\n",
        "echo.stdin": "\xff\r\n",
        "echo.training/a.stdin": "first",
        "echo.training/b.args": "x",
        "echo.training/b.stdin": "second",
    }
    write(tmp_path, {source: ECHO})
    write((tmp_path / source).parent, inputs)
    [program] = suite.from_paths([tmp_path / given])
    assert run(program).stdout == b"[-n][two words][$HOME]\xff\r\n"
    assert [run(each).stdout for each in suite.training(program)] == [b"first", b"[x]second"]
    assert len(suite.training(program, 1)) == 1


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("echo.args", "'open", "echo.args: error: no closing quotation"),
        ("echo.stdin/file", "", "echo.stdin: error: Is a directory"),
        ("echo.training/a.txt", "", "a.txt: error: .* must end in .stdin or .args"),
    ],
)
def test_bad_inputs_are_named(tmp_path, name, text, message):
    write(tmp_path, {"echo.c": ECHO, name: text})
    with pytest.raises(InputError, match=message):
        suite.from_paths([tmp_path / "echo.c"])


def test_a_namesake_is_not_trained_on_an_applications_inputs(tmp_path):
    write(tmp_path, {"diff.c": ECHO})
    with pytest.raises(InputError, match="'diff' has no training inputs"):
        suite.training(*suite.from_paths([tmp_path / "diff.c"]))
    assert suite.training(suite.by_name("diff"), 2) == suite.training("diff", 2)
