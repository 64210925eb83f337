"""The cache view: it agrees with the run's counters, and every page and control works."""

import pytest

import isalab
from isalab import cache
from isalab.diagnostics import InputError, Origin
from isalab.sim import Stopped
from isalab.ui.caches.report import Report
from isalab.ui.caches.view import PAGES
from isalab.ui.work import Job

SOURCE = """#include <stdio.h>
#include <stdlib.h>
long a[1024], b[1024];
int main(void)
{
    volatile long local[8], *heap = malloc(8192);
    for (int i = 0; i < 4096; i++) {
        a[i * 7 % 1024] += b[i * 5 % 1024]; /* <img src=x> */
        heap[i % 1024] = local[i % 8] = i;
    }
    printf("%ld\\n", a[3]);
}
"""
SMALL = {"l1d.size": "2K", "l1d.block": 32, "l1i.size": 512, "l1i.block": 32}


@pytest.fixture(scope="module")
def result():
    return isalab.compile(SOURCE).run(set=SMALL)


def opened(result, **options):
    view = isalab.caches(result, **options)
    view.work.wait()
    return view


@pytest.mark.parametrize("target", ["sw64", "loongson"])
@pytest.mark.parametrize("replace", ["lru", "fifo", "random"])
def test_misses_equal_the_runs_own_on_every_line(target, replace):
    settings = SMALL | {"l1d.replace": replace, "l1i.replace": replace}
    result = isalab.compile(SOURCE, target=target).run(set=settings)
    for side, counter in [("l1d", "dcache_misses"), ("l1i", "icache_misses")]:
        report = opened(result, side=side).report
        assert report.counts["demand_misses"] == getattr(result, counter) > 0
        found = report.references.groupby("line").misses.sum()
        ours = {report.lines[i][:2]: n for i, n in found.items() if n and report.lines[i].line}
        theirs = {line: getattr(cost, counter) for line, cost in result.by_line().items()}
        assert ours == {line: n for line, n in theirs.items() if n and line[1]}


def test_data_has_its_owners(result):
    report = opened(result).report
    for line, owners in [(8, {"a": 8192, "b": 4096}), (9, {"(heap)": 4096, "(stack)": 4096})]:
        rows = report.references[report.rows_of(report.references, Origin("main.c", line, 0))]
        found = rows.groupby("owner").references.sum()
        assert all(found[owner] >= count for owner, count in owners.items())


@pytest.mark.parametrize("side", ["l1d", "l1i"])
def test_every_page_draws_and_keeps_the_users_text_as_text(result, side):
    view = opened(result, side=side)
    view.by_block.value = True
    view.selection.origin = Origin("main.c", 8, 9)
    for page in PAGES:
        view.page.value = page
        view.work.wait()
        shown = [plot for plot in view._plots.values() if plot.layout.display != "none"]
        assert len(shown) == (page != "step")
        assert ("&lt;img src=x&gt;" in view.text.value) == (page == "step")
    assert side == "l1d" or any("(line " in name for name in view.report.regions.names)


def test_another_cache_counts_as_a_run_with_that_cache_does(result):
    view = opened(result)
    view.settings["ways"].value = 1
    view.settings["size"].value = 4096
    view.work.wait()
    rerun = isalab.compile(SOURCE).run(set=SMALL | {"l1d.ways": 1, "l1d.size": 4096})
    assert view.summary.value.startswith(f"<b>{rerun.dcache_misses:,} <")
    assert "cache, altered" in view.summary.value


def test_an_impossible_cache_is_explained_and_can_be_put_right(result):
    view = isalab.caches(result, size=256, block=128, ways=8)
    with pytest.raises(InputError, match="size: 256 must be"):
        view.work.wait()
    view.settings["ways"].value = 2
    view.work.wait()
    assert view.report.config == cache.Config(256, 128, 2)


def test_a_replay_can_be_stopped(result):
    job = Job("", None)
    job.stop.set()
    with pytest.raises(Stopped):
        Report(result, "l1d", cache.Config(256, 32, 1), False, job)


def test_a_runs_trace_written_as_a_file_gives_its_misses(result, tmp_path):
    cache.write_trace(tmp_path / "t.din", cache.only(result.references(), "data"))
    ways = result.machine["l1d.ways"]
    counts = cache.simulate_file(tmp_path / "t.din", size="2K", block=32, ways=ways)
    assert counts["demand_misses"] == result.dcache_misses and counts["write_misses"]


@pytest.mark.parametrize(
    ("source", "limit"),
    [("int main(void) { return *(volatile int *)8; }", None), ("int main(void) { for (;;); }", 1)],
    ids=["fault", "stopped at once"],
)
def test_both_views_show_a_run_that_ended_early(source, limit):
    result = isalab.compile(source).run(max_instructions=limit)
    for page in PAGES:
        assert opened(result, page=page).report.counts["demand_misses"] == result.dcache_misses
    pipeline = isalab.pipeline(result, result, start=10**6)
    pipeline.units.value = True
    pipeline.work.wait()
    assert pipeline.diagrams[0].rows[-1].number == result.instructions - 1
