"""Saving, restoring and repeating an explorer, and an explorer that is confined."""

import json
import os
import re
import subprocess
import sys
from base64 import b64encode
from dataclasses import replace
from pathlib import Path

import pytest

import isalab
from isalab import confinement
from isalab.diagnostics import InputError, Origin
from isalab.paths import KERNELS
from isalab.ui.explorer import state
from tests.ui.test_explorer import (
    FILL,
    NINES,
    S16,
    SIXTEENS,
    nines,
    opened,
    type_in,
    view,
)

ECHO = r"""#include <assert.h>
#include <stdio.h>
#include "size.h"
/* END ''' $HOME `date` \ */
int seen[SIZE];
int main(int count, char **words) {
    assert(count);
    for (int c; (c = getchar()) != EOF;) { seen[c * 37 % SIZE]++; printf("%d ", c); }
    while (count--) if (count) puts(words[count]);
    puts(GREETING);
}
"""
AWKWARD = {
    "target": "loongson",
    "opt": 1,
    "arch": "mips64r2",
    "machine": "mips5kc",
    "set": {"l1d.size": "2K"},
    "defines": {"GREETING": '"it\'s $HOME"'},
    "args": ["two words", "'; touch made; '", "-x", "", "$(touch made)", b"\xff"],
    "stdin": b"-100%s \\n 'a'\n\0\xff",
    "licm": False,
    "inline_limit": 3,
    "place": True,
}


@pytest.fixture
def awkward(tmp_path):
    """Its header is on disk, its text is not, and its profile is of other input."""
    folder = tmp_path / "my work"
    folder.mkdir()
    (folder / "size.h").write_text("#define SIZE 4096\n")
    (folder / "echo.c").write_text(ECHO)
    explorer = opened(folder / "echo.c", profile=True, **AWKWARD)
    explorer.controls.change(stdin=AWKWARD["stdin"] * 3)
    type_in(explorer, ECHO + "int unused;")
    return explorer


@pytest.fixture(autouse=True)
def in_a_scratch_folder_and_free_afterwards(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(confinement, "_bounds", None)


def outcome(explorer):
    return explorer.result.cycles, explorer.result.stdout


def in_a_shell(command):
    folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": folders, "TMPDIR": os.getcwd()}
    run = subprocess.run(["sh"], input=command.encode(), capture_output=True, env=environment)
    assert run.returncode == 0, run.stderr
    return int(re.search(rb"([\d,]+) cycles", run.stderr)[1].replace(b",", b"")), run.stdout


def in_python(code, **names):
    exec(code, names)
    return names["explorer"]


def press(notice, label):
    next(each for each in notice.children if each.description == label).click()


def upload(transfer, label, **files):
    named = {name.replace("_", "."): b64encode(data).decode() for name, data in files.items()}
    transfer.hear(label, named)


def test_a_saved_explorer_comes_back_exactly_without_its_files(awkward, tmp_path):
    awkward.slider.select("expand")
    awkward.tabs.select("Cycles")
    awkward.source.hear(line=8, column=50)
    awkward.marks_changes.value = False
    awkward.save("kept.isalab")
    for path in (tmp_path / "my work").iterdir():
        path.unlink()
    again = opened(Path("kept.isalab"))
    assert outcome(again) == outcome(awkward) and again.program.elf == awkward.program.elf
    assert (again.slider.stage.name, again.tabs.page.title) == ("expand", "Cycles")
    assert again.selection.origin == awkward.selection.origin and again.selection.origin.column
    assert again.saved() == Path("kept.isalab").read_bytes()
    assert opened(Path("kept.isalab"), licm=True, opt=2).program.options["licm"]


def test_the_python_and_the_command_repeat_the_run(awkward):
    assert outcome(in_python(awkward.as_python())) == outcome(awkward)
    assert in_a_shell(awkward.as_command()) == outcome(awkward)
    assert not [*Path().rglob("made")]


def test_a_machine_of_ones_own_is_kept_and_repeated():
    Path("slow.toml").write_text('format = 1\nextends = "inorder4"\nlatency.load = 9\n')
    explorer = opened(KERNELS / "squares.c", machine="slow.toml")
    Path("slow.toml").unlink()
    explorer.save("slow.isalab")
    assert opened(Path("slow.isalab")).result.machine == explorer.result.machine
    assert outcome(in_python(explorer.as_python())) == outcome(explorer)
    command = explorer.as_command()
    assert command.startswith("isalab run") and in_a_shell(command) == outcome(explorer)


def test_invented_instructions_are_kept_and_repeated():
    explorer = opened(SIXTEENS, target=isalab.extend("sw64", isalab.Instruction(**S16)))
    assert outcome(explorer) != outcome(opened(SIXTEENS))
    explorer.save("mine.isalab")
    assert outcome(opened(Path("mine.isalab"))) == outcome(explorer)
    assert outcome(in_python(explorer.as_python())) == outcome(explorer)
    assert in_a_shell(explorer.as_command()) == outcome(explorer)


def test_an_included_file_that_is_no_header_is_said_to_be_left_out():
    Path("size.inc").write_text("3")
    explorer = opened('int main(void) { return\n#include "size.inc"\n; }')
    with pytest.warns(UserWarning, match="and not size.inc"):
        explorer.save("own.isalab")


def test_a_pass_in_a_cell_is_said_to_be_left_out():
    explorer = opened(NINES, passes=[own := nines(3)])
    assert outcome(in_python(explorer.as_python(), times_nine=own)) == outcome(explorer)
    with pytest.raises(InputError, match="times-nine"):
        explorer.as_command()
    explorer.controls.switches["times-nine"].value = False
    assert "nine" not in explorer.as_command()
    with pytest.warns(UserWarning, match="times-nine"):
        explorer.save("own.isalab")
    assert "times-nine" in view(explorer, "Save").caveat.words
    assert "times-nine" in opened(Path("own.isalab")).notice.words
    again = opened(Path("own.isalab"), passes=[own])
    assert again.controls.setup == explorer.controls.setup and not again.notice.words


def test_saving_overwrites_nothing_unasked_and_leaves_no_half_file(monkeypatch):
    explorer = opened()
    explorer.save("a.isalab")
    explorer.save("a.isalab")
    before = Path("a.isalab").read_bytes()
    explorer.controls.level.value = 1
    with pytest.raises(InputError, match="a different file"):
        explorer.save("a.isalab")

    def full(_file):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space"):
        patch.setattr(os, "fsync", full)
        explorer.save("a.isalab", overwrite=True)
    assert os.listdir() == ["a.isalab"] and Path("a.isalab").read_bytes() == before

    tab = view(explorer, "Save")
    tab.state_name.value = "a"
    tab.save()
    assert Path("a.isalab").read_bytes() == before
    press(tab.notice, "Overwrite it")
    explorer.controls.level.value = 3
    tab.reopen()
    assert explorer.program.options.level == explorer.controls.level.value == 1
    press(explorer.notice, "Undo")
    assert explorer.program.options.level == 3


def test_one_file_is_saved_in_its_own_encoding():
    original = b"/* \xb1\xe4\xc1\xbf */\nint main(void) { return 3; }\n"
    Path("mine.c").write_bytes(original)
    explorer = opened(Path("mine.c"))
    type_in(explorer, explorer.source.files["mine.c"].replace("3", "4"))
    original = original.replace(b"3", b"4")
    assert state.loads(explorer.saved(), "x").setup == explorer.controls.setup
    tab = view(explorer, "Save")
    tab.name.value = "copy.c"
    tab.save_file()
    type_in(explorer, FILL)
    tab.save_file()
    assert Path("copy.c").read_bytes() == original and explorer.source.note
    press(tab.notice, "Overwrite it")
    assert Path("copy.c").read_text() == FILL and not explorer.source.note


def test_a_damaged_or_newer_file_gets_a_message():
    good = opened().saved()
    content = json.loads(good)
    wrong = [None, -1, 1.5, [None], {"x": [1]}, "\ud800"]
    damaged = [content | {key: value} for key in content for value in wrong]
    damaged += [{key: value for key, value in content.items() if key != k} for k in content]
    for data in [b"", b"\xff", b"[" * 10**5, good[:-9], *(json.dumps(d).encode() for d in damaged)]:
        with pytest.raises(InputError, match=r"^x\.isalab: error: \w"):
            state.loads(data, "x.isalab")
    with pytest.raises(InputError, match="a newer isalab"):
        state.loads(json.dumps(content | {"version": 2}).encode(), "x")


@pytest.mark.parametrize("confined", [False, True])
def test_an_edit_outlives_its_explorer(confined):
    def reopened():
        explorer = opened(confined=confined)
        if confined:
            explorer.draft.store.hear(found=last.draft.store.text)
        return explorer

    type_in(last := opened(confined=confined), FILL.replace("n - i", "n + i"))
    again = reopened()
    assert again.result.exit_code == 5
    press(again.draft, "Bring back my edits")
    assert again.result.exit_code == 9
    press((last := reopened()).draft, "Discard them")
    assert not reopened().draft.children and bool(os.listdir()) != confined


def test_a_confined_explorer_touches_no_file():
    Path("secret.h").write_text("#define SECRET 7\n")
    Path("slow.toml").write_text('format = 1\nextends = "inorder4"\n')
    explorer = opened(confined=True)
    tab = view(explorer, "Save")
    rows = tab.children[0].children[1::2]
    labels = {getattr(each, "description", "") for row in rows for each in row.children}
    assert "Add" in labels and not labels & {"Save", "Open", "Save file"}
    type_in(explorer, '#include "secret.h"\nint main(void) { return SECRET; }')
    assert explorer.source.footer.startswith("main.c:1:") and explorer.result.exit_code == 5
    tab.name.value = "secret.h"
    tab.add()
    assert explorer.source.files["secret.h"] == ""
    content = json.loads(explorer.saved())
    for change in {"machine": "slow.toml"}, {"includes": ["."]}, {"target": "slow.toml"}:
        tab.notice.say()
        upload(tab.whole, "Upload", x_isalab=json.dumps(content | change).encode())
        assert tab.notice.words.startswith("x.isalab: error")
    upload(tab.whole, "Upload", x_isalab=json.dumps(content | {"confined": False}).encode())
    assert explorer.controls.setup.confined and sorted(os.listdir()) == ["secret.h", "slow.toml"]


def test_a_confined_explorer_has_examples_uploads_and_limits():
    explorer = opened(confined=True)
    type_in(explorer, mine := FILL.replace("n - i", "n + i"))
    explorer.source.hear(line=4)
    explorer.examples.value = "hanoi.c"
    assert explorer.result.cycles == isalab.compile(KERNELS / "hanoi.c").run().cycles
    press(explorer.notice, "Undo")
    assert explorer.source.files == {"main.c": mine}
    assert explorer.selection.origin == Origin("main.c", 4, 0)
    upload(view(explorer, "Save").single, "Upload files", b_c=b"int main(void) {\r\nreturn 4; }")
    assert explorer.result.exit_code == 4 and [*explorer.source.files] == ["b.c"]
    confinement.confine(replace(confinement.current(), instructions=10_000))
    type_in(explorer, "int main(void) { for (;;); }")
    assert explorer.result.stopped and explorer.result.instructions < 11_000
