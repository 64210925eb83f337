"""A report's files: text stays text in each format, and an output folder comes to no harm."""

import csv
import io
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from isalab.diagnostics import InputError
from isalab.studies.report import folder, text
from isalab.studies.report.claims import Paper
from isalab.studies.report.document import Report
from isalab.studies.report.drawing import draw
from isalab.studies.report.parts import Chart, Table

NAMES = [
    "<img src=x onerror=alert(1)>",
    "</script><b>'\"&amp;",
    "=1+1",
    " @SUM(A1)",
    "-2+3",
    r"\input{x}$a_b^c$ 5% #&~",
    "[1em]*--`",
    "_first",
    "排序é",
]
DATA = pd.DataFrame({"=name": NAMES, "gain": [float(n - 3) for n in range(len(NAMES))]})
TABLE = Table("claims", NAMES[0] + NAMES[5], DATA)
SERIES = DATA.assign(series=[NAMES[1], "_first"] * 4 + [NAMES[1]], size=range(1, 10))
BARS = Chart("bars", NAMES[1], SERIES, "=name", "gain", "series")


def test_csv_has_no_formulas_and_keeps_its_numbers():
    data = pd.concat([DATA, pd.DataFrame({"=name": ["\t=1", "a\nb\udcff"], "gain": [1 / 3, None]})])
    heading, *rows = csv.reader(io.StringIO(text.as_csv(data).encode().decode()))
    assert heading == ["'=name", "gain"]
    names = [name for name, _ in rows]
    assert names[2:5] == ["'=1+1", "' @SUM(A1)", "'-2+3"]
    assert names[:2] + names[5:] == [*NAMES[:2], *NAMES[5:], r"\t=1", r"a\nb\udcff"]
    assert [gain for _, gain in rows] == [*map(str, DATA["gain"]), "0.333333", ""]


def test_latex_escapes_what_is_special():
    assert text.latex_text(r"\x{$_}%#&") == r"\textbackslash{}x\{\$\_\}\%\#\&"
    assert text.latex_text("[a] 排") == r"{[}a] \isalabchar{排}{6392}"
    latex = text.as_latex(TABLE)
    assert r"\input" not in latex and "$-$3.00" in latex


@pytest.mark.parametrize("kind", ["bars", "stacked", "lines"])
def test_a_chart_has_each_name_as_text_and_a_mark_for_each_row(kind):
    x = "size" if kind == "lines" else "=name"
    drawing = draw(Chart("c", "", SERIES, x, "gain", "series", kind=kind, log_x=True))
    elements = list(ElementTree.fromstring(drawing.svg).iter())
    texts = {each.text for each in elements if each.tag.endswith("}text")}
    assert texts >= ({NAMES[1], "_first"} if kind == "lines" else set(NAMES))
    assert len(drawing.marks) == len(NAMES)
    assert {each.get("id") for each in elements} >= drawing.marks.keys()
    assert drawing.pdf.startswith(b"%PDF") and b"/Type3" not in drawing.pdf


def test_the_page_works_offline_and_shows_text_as_text(tmp_path, browser):
    paper = Paper("test", NAMES[1], NAMES[0], NAMES[0], {})
    Report(paper, "", NAMES, {"claims": TABLE, "bars": BARS}, DATA, {}, {"study": "test"}).write(
        tmp_path / "all"
    )
    alone = Path(shutil.copy(tmp_path / "all" / folder.PAGE, tmp_path)).as_uri()
    with browser.new_context(offline=True) as context:
        page, events = context.new_page(), []
        for event in "request", "pageerror", "dialog":
            page.on(event, lambda it: events.append(getattr(it, "url", it)))
        page.goto(alone)
        names = page.locator("tbody tr:visible td:first-child")
        assert names.all_text_contents() == page.locator("li").all_text_contents() == NAMES
        assert page.locator("img, b").count() == 0 and page.title() == NAMES[1]
        page.get_by_role("columnheader", name="gain").dblclick()
        assert names.all_text_contents() == NAMES[::-1]
        page.locator("#bars-mark-0").hover()
        assert f"{NAMES[0]}\ngain: -3" in page.locator("#tip").text_content()
        page.locator("#bars-legend-1").click()
        assert page.locator(".faint[id*='-mark-']").count() == 4
        page.get_by_label("Filter").fill("sum(")
        assert names.all_text_contents() == [NAMES[3]]
        with page.expect_download() as download:
            page.get_by_text("claims.csv").click()
        assert download.value.path().read_bytes() == (tmp_path / "all/claims.csv").read_bytes()
        assert events == [alone]


def contents(path):
    return {each.name: each.read_bytes() for each in path.iterdir() if each.name != folder.MANIFEST}


def publish(out, study="one", **files):
    folder.check(out, study)
    folder.publish(out, files, {"study": study})


def test_a_report_replaces_only_its_own_files(tmp_path):
    (tmp_path / "notes").write_bytes(b"mine")
    publish(tmp_path, a=b"1", b=b"1")
    publish(tmp_path, a=b"2", c=b"2")
    assert contents(tmp_path) == {"notes": b"mine", "a": b"2", "c": b"2"}
    with pytest.raises(InputError, match="holds the report on one"):
        publish(tmp_path, "two", d=b"")
    (tmp_path / "a").write_bytes(b"edited")
    with pytest.raises(InputError, match="a: error: the report would overwrite"):
        publish(tmp_path, a=b"3")
    assert contents(tmp_path) == {"notes": b"mine", "a": b"edited", "c": b"2"}


def test_a_clash_found_late_loses_neither_file(tmp_path):
    (tmp_path / "a").write_bytes(b"mine")
    with pytest.raises(InputError, match="the new report is in"):
        publish(tmp_path, a=b"new")
    assert [each.read_bytes() for each in tmp_path.glob("**/a")] == [b"mine", b"new"]


@pytest.mark.parametrize(
    "manifest", ["{", "[]", '{"name": "my app"}', {"files": {"../a": ""}}, {"isalab_manifest": 2}]
)
def test_another_manifest_is_left_alone(tmp_path, manifest):
    sound = {"isalab_manifest": 1, "study": "one", "files": {}}
    manifest = manifest if isinstance(manifest, str) else json.dumps(sound | manifest)
    (tmp_path / folder.MANIFEST).write_text(manifest)
    with pytest.raises(InputError, match=r"not the manifest|its format is 2"):
        publish(tmp_path, a=b"1")
    assert (tmp_path / folder.MANIFEST).read_text() == manifest and not contents(tmp_path)


@pytest.mark.parametrize("step", ["write_bytes", "replace"])
@pytest.mark.parametrize("calls", [0, 1, 2])
def test_an_interrupted_write_can_be_done_again(tmp_path, monkeypatch, step, calls):
    old, new = (dict.fromkeys("abc", version) for version in (b"1", b"2"))
    publish(tmp_path, **old)
    real, allowed = getattr(Path, step), iter(range(calls))

    def interrupted(*args):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return real(*args)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, step, interrupted)
        publish(tmp_path, **new)
    if step == "write_bytes":
        assert contents(tmp_path) == old
    publish(tmp_path, **new)
    assert {name: (tmp_path / name).read_bytes() for name in new} == new
