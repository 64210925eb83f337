"""The pipeline view: it agrees with the counters, goes where it is sent, and exports."""

from collections import Counter
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import isalab
from isalab.diagnostics import InputError, Origin
from isalab.ui.pipeline.diagram import COMMIT, MISS

SOURCE = """long a[512], total;
int main(void)
{
    for (int i = 0; i < 512; i++)
        a[i] = i * i; /* <b>&\x01 */
    for (int i = 0; i < 512; i++)
        total += a[i] / (i + 1);
    return 0;
}
"""
TINY = "long a[64], s; int main(void) { for (int i = 0; i < 64; i += 8) s += a[i]; }"


@pytest.fixture(scope="module")
def result():
    return isalab.compile(SOURCE).run()


def opened(*results, **options):
    view = isalab.pipeline(*results, **options)
    view.work.wait()
    return view


def lines(view, run=0):
    view.work.wait()
    return {row.origin.line for row in view.diagrams[run].rows}


@pytest.mark.parametrize(
    ("target", "machine"),
    [("sw64", "sw3231"), ("sw64", "inorder4"), ("loongson", "gs464"), ("loongson", "mips5kc")],
)
def test_the_diagram_of_a_whole_run_agrees_with_its_counters(target, machine):
    result = isalab.compile(TINY, target=target).run(machine)
    view = opened(result, rows=500)
    view.units.value = True
    view.work.wait()
    [diagram] = view.diagrams
    assert [row.number for row in diagram.rows] == list(range(result.instructions))
    assert diagram.cycles.stop == result.cycles
    charged = sum((Counter(row.stalls) for row in diagram.rows), Counter())
    assert charged == Counter(result.cpi_stack)
    assert (
        sum(bar.stage is MISS for row in diagram.rows for bar in row.bars) == result.dcache_misses
    )
    for row in diagram.rows:
        assert [bar.start for bar in row.bars[1:]] == [bar.end for bar in row.bars[:-1]]
        assert row.bars[-1].stage is COMMIT
    assert diagram.arrows and all(arrow.y_start < arrow.y_end for arrow in diagram.arrows)


def test_it_opens_at_the_dearest_line_and_follows_the_selection(result):
    view = opened(result)
    dearer, cheaper = (
        line for file, line in result.by_line() if file == "main.c" and line in (5, 7)
    )
    assert lines(view) & {5, 7} == {dearer}
    view.selection.origin = Origin("main.c", cheaper, 9)
    assert lines(view) & {5, 7} == {cheaper}
    view.selection.origin = Origin("main.c", 1, 0)  # no code, so it stays
    assert cheaper in lines(view)


@pytest.mark.parametrize("start", [-5, 0, 1500, 3000, 10**9])
def test_any_part_has_the_cycles_that_the_whole_run_gives_it(result, start):
    whole, view = result.window(0, result.instructions), opened(result, start=2)
    view.number.value = start
    view.work.wait()
    rows = view.diagrams[0].rows
    assert rows[0].number == view.number.value == min(max(start, 0), result.instructions - 20)
    assert [row.bars[-1].start for row in rows] == [whole.commit[row.number] for row in rows]


def test_two_runs_are_aligned_by_how_far_they_are_through_a_line(result):
    other = isalab.compile(SOURCE, target="loongson", opt=0).run()
    for trip in (100, 400):
        view = opened(result, other, start=result.find(("main.c", 7), trip))
        found = view.diagrams[1].rows[0].number
        assert other.find(("main.c", 7), trip - 2) < found < other.find(("main.c", 7), trip + 2)


def test_the_same_code_on_two_machines_shows_the_same_instructions(result):
    first, second = opened(result, isalab.compile(SOURCE).run("inorder4")).diagrams
    assert [row.number for row in first.rows] == [row.number for row in second.rows]


def test_svg_is_well_formed_and_has_every_bar(result, tmp_path):
    view = opened(result, result, start=result.find(("main.c", 5), 9))
    view.save(tmp_path / "p.svg")
    root = ElementTree.parse(tmp_path / "p.svg").getroot()
    rows = root.findall("{*}g/{*}g")
    assert [len(row.findall("{*}rect")) for row in rows] == [
        len(row.bars) for diagram in view.diagrams for row in diagram.rows
    ]
    assert any("/* <b>&" in row.find("{*}title").text for row in rows)


def test_kanata_plays_back_to_the_same_cycles(result):
    view = opened(result)
    header, *commands = (line.split("\t") for line in view.kanata().splitlines())
    assert header == ["Kanata", "0004"]
    now, live, starts = 0, {}, {}
    for command, first, *rest in commands:
        if command in ("C=", "C"):
            assert int(first) > 0
            now += int(first)
        elif command == "I":
            assert int(first) == len(starts)
            live[first] = int(rest[0])
            starts[live[first]] = []
        elif command == "S":
            starts[live[first]].append(now)
        elif command == "R":
            del live[first]
        else:
            assert command in ("L", "W") and first in live and len(rest) == 2
    assert not live
    assert starts == {row.number: [bar.start for bar in row.bars] for row in view.diagrams[0].rows}


def test_a_run_without_timing_is_refused():
    with pytest.raises(InputError, match="with timing"):
        isalab.pipeline(isalab.compile(TINY).run(timing=False))


def test_in_the_browser_with_a_cache_view_linked_to_it(lab):
    lab.run(
        f"import isalab\nresult = isalab.compile({SOURCE!r}).run()",
        "view = isalab.pipeline(result)\nview",
        "isalab.caches(result, selection=view.selection)",
    )
    pipeline, caches = lab.page.locator(".isalab").first, lab.page.locator(".isalab").last
    expect(lab.page.locator(".isalab-plot[data-drawn]:visible")).to_have_count(2)
    caches.locator(".isalab-plot:visible").click(position={"x": 500, "y": 12})  # the worst line
    expect(pipeline.locator("option:checked").first).to_contain_text("main.c:5")
    number = pipeline.get_by_label("from")
    before = int(number.input_value())
    plot = pipeline.locator(".isalab-plot")
    for change in (
        lambda: pipeline.get_by_label("ports, queues").check(),
        lambda: pipeline.get_by_label("rows", exact=True).select_option("40"),
    ):
        height = plot.evaluate("plot => plot.offsetHeight")
        change()
        lab.page.wait_for_function(
            "([p, h]) => p.offsetHeight > h", arg=[plot.element_handle(), height]
        )
    pipeline.get_by_role("button", name="Later").click()
    expect(number).to_have_value(str(before + 20))
    pipeline.locator(".isalab-plot").hover(position={"x": 500, "y": 150})
    expect(lab.page.get_by_text("Cycles charged to it")).to_be_visible()
    with lab.page.expect_download() as download:
        pipeline.get_by_role("button", name="Drawing").click()
    assert download.value.path().read_text().startswith("<svg")

    for page in ("By owner", "Evictions", "Set map", "Sizes", "Step"):
        caches.get_by_role("button", name=page).click()
    expect(caches.get_by_text("Compulsory miss")).to_be_visible()
    caches.get_by_role("button", name="Next", exact=True).click()
    expect(caches.get_by_text("Hit", exact=True)).to_be_visible()
    lab.reload()
    expect(pipeline.locator(".isalab-plot[data-drawn]")).to_be_visible()
    expect(caches.locator(".isalab-plot:visible")).to_have_count(0)
    expect(caches.get_by_text("Hit", exact=True)).to_be_visible()
    assert max(file.stat().st_size for file in lab.folder.glob("notebooks/test-*")) < 200_000
