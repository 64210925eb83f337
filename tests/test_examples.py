"""The manual's examples run: each page from top to bottom, in a fresh copy of the course."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from isalab.lab import copy_course
from tests.references import cross
from tests.test_docs import PAGES, ROOT

BLOCK = re.compile(r"^```(python|sh|toml|c)\n(.*?)^```", re.DOTALL | re.MULTILINE)
FILE_NAME = re.compile(r"(?:#|//) ([\w/]+\.\w+)\n")  # a first line that says where a block is saved
# These install, start a server, or need a browser or a quiet machine.
PAGES_LEFT_OUT = "installing.md", "teaching.md", "views.md", "benchmarks.md"
LINES_LEFT_OUT = re.compile(r"^(make|dask|python|isalab reproduce all) .*", re.MULTILINE)
BLOCKS_LEFT_OUT = "nbgrader generate_assignment", "isalab grade"  # tests/course/ has submissions
MINE = """#include <stdio.h>
long a[500], b[500];
void add(long *to, long *from, int n) { for (int i = 0; i < n; i++) to[i] += from[i * 7 % n] + i; }
int main(void) { add(a, b, 500), add(b, a, 500); printf("%ld\\n", b[499]); }
"""


def blocks(page):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [block for block in found if not any(word in block[1] for word in BLOCKS_LEFT_OUT)]


def run_shell(text):
    text = LINES_LEFT_OUT.sub("", text)
    text = re.sub(r"isalab reproduce (?!--check)", r"\g<0>--quick ", text)  # or each takes minutes
    if "gnuabi64-gcc" in text:
        cross("gcc")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", text],
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    assert done.returncode == 0, text + done.stderr.decode()


def follow(page):
    """Do what a page shows. Returns the names that its Python defined."""
    names = {"__name__": "example"}
    for language, text in blocks(page):
        if saved_as := FILE_NAME.match(text):
            Path(saved_as[1]).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "sh":
            run_shell(text)
    return names


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in [*PAGES, *sorted(ROOT.glob("kernels/**/README.md"))]
        if page.name not in PAGES_LEFT_OUT and {"python", "sh"} & dict(blocks(page)).keys()
    ],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_page(page, tmp_path, monkeypatch):
    copy_course(tmp_path)
    (tmp_path / "mine.c").write_text(MINE)  # the reader's own program
    monkeypatch.chdir(tmp_path)
    names = follow(page)
    if page.name == "own-pass.md":
        [shown] = re.findall(r"```text\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
        assert re.match(re.escape(shown).replace(re.escape("..."), ".*"), str(names["wrong"]))
