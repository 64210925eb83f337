"""Exporting a view: from its button and from Python, as a picture and as a page."""

from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from PIL import Image
from playwright.sync_api import expect

import isalab
from isalab.presentation import palette
from isalab.ui import theme

SOURCE = """\
long a[4096];
int main(void) {
    for (int i = 0; i < 4096; i++) a[i] += i; /* </style><img src=x onerror=alert(1)> \x01 */
    return 0;
}
""" + "".join(f"long {'name' * (n % 7 + 1)}{n};\n" for n in range(60))


def test_a_drawing_does_not_replace_a_different_file(tmp_path):
    view, path = isalab.pipeline(isalab.compile(SOURCE).run()), tmp_path / "rows.svg"
    path.write_text("mine")
    with pytest.raises(isalab.InputError, match="overwrite=True"):
        view.save(path)
    assert path.read_text() == "mine"
    view.save(path, overwrite=True)
    assert path.read_text().startswith("<svg")


def test_an_unknown_format_is_refused():
    with pytest.raises(isalab.InputError, match=r"must end in \.png, \.svg or \.html"):
        theme.Panel([]).export("view.pdf").send(None)


def share_in_colour(path, colour):
    return (np.abs(imread(path)[..., :3] - to_rgb(colour)).max(axis=2) < 0.02).mean()


def mismatch(picture, screenshot):
    """The mean difference in grey levels, once both are shrunk enough to forgive blur."""
    size = Image.open(BytesIO(screenshot)).reduce(4).size
    small = (Image.open(each).convert("L").resize(size) for each in (picture, BytesIO(screenshot)))
    return np.abs(np.subtract(*(np.asarray(each, float) for each in small))).mean()


def test_in_a_browser(lab):
    lab.run(
        f"import isalab\nresult = isalab.compile({SOURCE!r}).run()\n"
        "view = isalab.caches(result)\n"
        "await view.export('lines.png'), await view.export('lines.svg')\n"
        "view.page.value = 'step'\n"
        "await view.export('step.html')",
        f"explorer = isalab.explore({SOURCE!r})\nawait explorer.export('explorer.png')",
        "import pytest\n"
        "with pytest.raises(isalab.InputError, match='overwrite=True'):\n"
        "    await view.export('lines.png')",
    )
    folder = lab.folder / "notebooks"
    # The bars of compulsory misses; the legend alone has a tenth as much.
    assert share_in_colour(folder / "lines.png", palette.SKY) > 0.004
    assert "compulsory" in "".join(ElementTree.parse(folder / "lines.svg").getroot().itertext())

    explorer = lab.page.locator(".isalab-explorer")
    lab.page.set_viewport_size({"width": 1366, "height": 1000})
    unscrolled = explorer.screenshot()
    explorer.locator(".isalab-code").evaluate_all("all => all.forEach(it => it.scrollBy(0, 300))")
    explorer.get_by_role("button", name="Export").first.click()
    with lab.page.expect_download() as download:
        explorer.get_by_role("button", name="PNG").click()
    picture = download.value.path()
    assert 2 * mismatch(picture, explorer.screenshot()) < mismatch(picture, unscrolled)

    explorer.get_by_role("button", name="Export").first.press("Enter")
    with lab.page.expect_download() as download:
        explorer.get_by_role("button", name="HTML").press("Enter")
    download.value.save_as(folder / download.value.suggested_filename)

    for name, words in [("step.html", "Compulsory miss"), ("isalab-explorer.html", "cycles")]:
        page = lab.open_file(folder / name)
        expect(page.get_by_text(words).first).to_be_visible()
        expect(page.locator("body")).to_contain_text("</style><img src=x")
        expect(page.locator("img[src=x]")).to_have_count(0)


def test_a_page_holds_the_rows_that_are_off_the_screen(lab):
    functions = "".join(f"long f{n}(long x) {{\n    return x ^ {n};\n}}\n" for n in range(400))
    source = functions + "int main(void) {\n    for (int i = 0; i < 9999; i++) f7(i);\n}\n"
    lab.run(
        f"import isalab\nexplorer = isalab.explore({source!r}, opt=0)\n"
        "await explorer.export('long.html')"
    )
    page = lab.open_file(lab.folder / "notebooks" / "long.html")
    editor, stage, assembly = page.locator(".isalab-pane").all()
    for pane, start in (editor.locator(".isalab-painted"), "f{}("), (stage, "f{} ("):
        shown = pane.text_content()
        assert [n for n in range(400) if start.format(n) not in shown] == []
    labels = assembly.locator(".isalab-label").all_text_contents()
    assert {f"f{n}:" for n in range(400)} <= set(labels)
    loop = editor.locator(".isalab-gutter > div").nth(1201)
    expect(loop.locator(".isalab-heat")).to_contain_text("%")
