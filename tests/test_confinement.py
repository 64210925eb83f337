"""What a visitor's text can reach and cost. All the files here are the tests' own."""

import subprocess
import sys

import pytest

import isalab
from isalab import confinement
from isalab.diagnostics import InputError
from isalab.ui.app.visit import READABLE

MAIN = "\nint main(void) { return 0; }\n"


@pytest.fixture
def confine(tmp_path, monkeypatch):
    """The visitor may read `inside`, the working folder, and not `outside`, which is beside it."""
    inside, outside = tmp_path / "inside", tmp_path / "outside"
    for folder in inside, inside / "deeper", outside, tmp_path / "inside-not":
        folder.mkdir()
    (inside / "own.h").write_text("#define OWN 7\n")
    for folder in outside, tmp_path / "inside-not":
        (folder / "private.h").write_text("confidential words\n")
    (inside / "link.h").symlink_to(outside / "private.h")
    (inside / "door").symlink_to(outside)
    monkeypatch.chdir(inside)
    isalab.compile(MAIN)  # so that no limit meets the building of the library

    def confine(**limits):
        bounds = confinement.Bounds((*READABLE, inside), **limits)
        monkeypatch.setattr(confinement, "_bounds", bounds)

    return confine


def complaint(source, **options):
    with pytest.raises(InputError) as caught:
        isalab.compile(source, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        '#include "{outside}/private.h"',
        "#include <{outside}/private.h>",
        '#include_next "{outside}/private.h"',
        '#include "../outside/private.h"',
        '#include "../inside-not/private.h"',
        '#include "deeper/../../outside/private.h"',
        "#include <" + "../" * 30 + "..{outside}/private.h>",
        '#include "link.h"',
        '#include "door/private.h"',
        "#define S(x) #x\n#define NAME S(../outside/private.h)\n#include NAME",
    ],
)
def test_an_include_stays_inside(text, confine, tmp_path):
    source = text.format(outside=tmp_path / "outside") + MAIN
    assert "confidential" in complaint(source)
    confine()
    refused = complaint(source)
    assert "cannot find the header" in refused and "confidential" not in refused
    (tmp_path / "outside" / "private.h").unlink()
    assert complaint(source) == refused


def test_the_name_of_the_visitors_file_opens_no_folder(confine, tmp_path):
    name = str(tmp_path / "outside" / "main.c")
    assert "private.h" in complaint({name: '#include "privat.h"'})
    confine()
    assert "private.h" not in complaint({name: '#include "privat.h"'})
    assert "confidential" not in complaint({name: '#include "private.h"'})
    assert "confidential" not in complaint("#include <private.h>", includes=[tmp_path / "outside"])
    assert "only the lab's own files" in complaint(tmp_path / "outside" / "private.h")


@pytest.mark.parametrize("name", ["../outside/private.h", "link.h", "../outside/../inside/own.h"])
def test_has_include_tells_nothing(name, confine):
    source = f'int main(void) {{\n#if __has_include("{name}")\nreturn 1;\n#endif\n}}'
    assert isalab.compile(source).run().exit_code == 1
    confine()
    assert isalab.compile(source).run().exit_code == 0


def test_no_message_quotes_a_file_that_the_text_only_names(confine, tmp_path):
    private = tmp_path / "outside" / "private.h"
    confine()
    for source in (
        f'#line 1 "{private}"\nint x = ;',
        f'# 1 "{private}"\n#error here',
        {"a.s": f'.include "{private}"'},
        {"a.s": f'.incbin "{private}"'},
        f'asm(".incbin \\"{private}\\"");' + MAIN,
    ):
        assert "confidential" not in complaint(source)
    lines = f'.file 1 "{private}"\n.text\n.globl main\nmain:\n.loc 1 1\nldl $0, 0($31)\n'
    result = isalab.compile({"a.s": lines}).run()
    assert "private.h" in str(result.fault)
    assert "confidential" not in str(result.fault) + result._repr_html_()


def test_the_labs_headers_and_the_visitors_own_are_there(confine):
    confine()
    text = '#include <errno.h>\n#include "deeper/../own.h"\n#include "two.h"\n'
    files = {
        "main.c": text + "int main(void) { return OWN + TWO + EPERM; }",
        "two.h": "#define TWO 2",
    }
    assert isalab.compile(files).run().exit_code == 10


def test_the_program_opens_no_file_and_has_little_memory(confine):
    source = """#include <stdio.h>
        #include <stdlib.h>
        int main(void) {
            void *volatile small = malloc(1 << 20), *volatile large = malloc(300 << 20);
            return !!fopen("own.h", "r") + 2 * !!fopen("new", "w") + 4 * !!large + 8 * !!small;
        }"""
    assert isalab.compile(source).run().exit_code == 12
    confine()
    assert isalab.compile(source).run().exit_code == 8


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ({"source_characters": 100}, "100 characters"),
        ({"compile_seconds": 0.2}, "0.2 seconds"),
        ({"compile_bytes": 1 << 20}, "1 MB"),
    ],
)
def test_compiling_has_limits(limit, words, confine):
    doublings = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(40))
    confine(**limit)
    assert words in complaint(f"#define M0 x\n{doublings}M40")
    confine()
    assert isalab.compile("int main(void) { return 3; }").run().exit_code == 3


def test_a_huge_initialiser_is_refused_before_it_is_made(confine):
    confine()
    assert "limit of 4 MB" in complaint("char a[] = {[250 << 20] = 1};" + MAIN)


def test_a_visitors_kernel_changes_only_its_scratch_folder(tmp_path):
    (tmp_path / "scratch").mkdir()
    (tmp_path / "kept").write_text("as it was")
    script = """
import os, pathlib, tempfile
from isalab.ui.app import visit
visit.confine(pathlib.Path("scratch").absolute())
tempfile.TemporaryFile().close()
open("scratch/own", "w").close()
for change in (
    lambda: open("kept", "w"), lambda: open("kept", "r+"), lambda: open("scratch/../new", "x"),
    lambda: os.remove("kept"), lambda: os.replace("scratch/own", "kept"), lambda: os.mkdir("new"),
):
    try:
        change()
    except PermissionError:
        print("refused")
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stdout.split() == [b"refused"] * 6, done.stderr
    assert (tmp_path / "kept").read_text() == "as it was"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept", "scratch"]
