"""Sweeps: their tables, checks, cache and workers."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest

import isalab
from isalab.diagnostics import InputError
from isalab.sim import Stopped
from isalab.studies import workers
from isalab.studies.papers.scaled_address import count_instructions
from isalab.studies.points import Outcome, Point
from isalab.studies.suite import Workload
from isalab.studies.sweeps import measure

SUM = """#include <stdio.h>
long a[64];
int main(void) {
    long sum = 0;
    for (int i = 0; i < LIMIT; i++) sum += a[i * i % 64] += i;
    printf("%ld\\n", sum);
}"""
SMALL = SUM.replace("LIMIT", "500")
GRID = {"scaled_address": [False, True], "layout_seed": [0, 1, 2]}


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setattr("isalab.studies.store.cache_folder", lambda: tmp_path)


def runs_made(*args, **keywords):
    seen = []
    isalab.sweep(*args, progress=lambda done, total: seen.append(done), **keywords)
    return len(seen)


def test_rows_are_what_single_runs_give():
    sizes = {"l1d.size": ["2K", "32K"]}
    table = isalab.sweep({"sum": SMALL}, {"opt": [0, 2]}, ["sw3231", "inorder4"], set=sizes)
    assert len(table) == 8
    for row in table.to_dict("records"):
        program = isalab.compile(SMALL, opt=row["opt"])
        alone = program.run(row["machine"], set={"l1d.size": row["l1d.size"]})
        assert (row["program"], row["error"]) == ("sum", "")
        assert (row["cycles"], row["instructions"]) == (alone.cycles, alone.instructions)
        assert sum(v for name, v in row.items() if name.startswith("cpi_")) == alone.cycles


def test_a_failing_point_is_reported_and_loses_no_others():
    programs = {
        "good": SMALL,
        "typo": "int main(void) { return nothing; }",
        "fault": "int main(void) { return *(volatile int *)0; }",
        "status": "int main(void) { return 3; }",
        "endless": "int main(void) { for (volatile int i;;) i = 0; }",
        "clock": "#include <stdio.h>\n#include <time.h>\nint main(void) { long n = 0;\n"
        'for (int i = 0; i < 9000; i++) n += i / 7; printf("%ld %ld", n, (long)clock()); }',
    }
    with pytest.warns(UserWarning, match="5 of 6 points failed"):
        table = isalab.sweep(programs, max_instructions=1_000_000).set_index("program")
    expected = ["", "'nothing'", "bad address", "exit status 3", "not finished", "something else"]
    for name, words in zip(programs, expected, strict=True):
        assert words in table.loc[name, "error"]
    assert table.loc["good", "error"] == "" and table.loc["good", "cycles"] > 0
    assert pd.isna(table.loc["typo", "cycles"])


def test_the_cache_goes_by_content():
    program = Workload("sum", {"sum.c": SMALL})
    assert runs_made(program) == 2  # the point, and its reference
    assert runs_made(Workload("renamed", {"sum.c": SMALL})) == 0
    assert runs_made(program, cache=False) == 2
    assert runs_made(program, {"opt": 1}) == 1
    assert runs_made(program, set={"l1d.size": "8K"}) == 1
    assert runs_made(Workload("sum", {"sum.c": SMALL + "\n"})) == 2
    assert runs_made(Workload("sum", program.files, stdin=b"1")) == 2
    assert runs_made(Workload("sum", program.files, args=("1",))) == 2


def test_a_task_adds_columns_and_is_cached_only_if_it_is_the_labs_own():
    def on_other_input(job, other):
        result = job.run(job.build(opt=1), on=other, timing=False)
        return result, {"read": len(other.stdin), "first": result.profile.counts[:2]}

    program, seen = Workload("sum", {"sum.c": SMALL}), []
    other = Workload("other", program.files, stdin=b"abc")
    points = [
        Point(program),
        Point(program, task=count_instructions),
        Point(program, task=on_other_input, given={"other": other}),
    ]
    table = measure(points)
    assert table["s8addl"][1] == 500 and (table["read"][2], table["first"][2]) == (3, [1, 1])
    assert measure(points, progress=lambda done, total: seen.append(done)).equals(table)
    assert len(seen) == 1


def test_few_jobs_are_in_memory_at_once(monkeypatch):
    monkeypatch.setattr(workers, "run_job", lambda job: Outcome())
    job = SimpleNamespace(workload_digest="")
    made = []
    jobs = (made.append(n) or (n, job) for n in range(10_000))
    with ThreadPoolExecutor(2) as threads:
        finished = workers.run_all(jobs, workers.Pool(lambda: threads, lambda: 2), None)
        ahead = [len(made) - done for done, _ in enumerate(finished)]
    assert len(ahead) == 10_000 and max(ahead) <= 3 * workers.BATCH_JOBS


@pytest.fixture
def one_at_a_time(monkeypatch):
    """So that a sweep of tiny programs has work left when it is disturbed."""
    monkeypatch.setattr(workers, "BATCH_SECONDS", 0)


def test_a_stopped_sweep_resumes(one_at_a_time):
    stop, seen = threading.Event(), []
    grid = {"layout_seed": range(30)}

    def stop_early(done, total):
        seen.append(done)
        if done == 3:
            stop.set()

    with pytest.raises(Stopped):
        isalab.sweep(SMALL, grid, progress=stop_early, stop=stop)
    assert runs_made(SMALL, grid) == 31 - len(seen) > 0
    assert isalab.sweep(SMALL, grid).equals(isalab.sweep(SMALL, grid, cache=False))


def test_a_local_worker_may_die(one_at_a_time):
    def kill_one(done, total):
        if done == 2:
            children = psutil.Process().children()
            next(each for each in children if "LokyProcess" in str(each.cmdline())).kill()

    grid = {"layout_seed": range(20)}
    table = isalab.sweep(SMALL, grid, progress=kill_one, cache=False, workers=2)
    assert table.equals(isalab.sweep(SMALL, grid, cache=False))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"options": {"scaled_adress": [True]}}, "did you mean 'scaled-address'"),
        ({"machines": ["gs464"]}, "runs loongson code"),
        ({"set": {"l1d.ways": [1, 0]}}, "l1d.ways"),
        ({"options": {"layout_seed": range(10**9)}}, "at most 1,000,000 points"),
        ({"options": "-O2"}, "give a dict"),
        ({"opt": [1, 2]}, "no keyword 'opt'"),
        ({"workers": 0}, "at least one worker"),
    ],
)
def test_mistakes_are_raised_before_any_run(keywords, message):
    with pytest.raises(InputError, match=message):
        isalab.sweep(SMALL, **keywords)


def test_a_file_with_a_brace_in_its_name_is_not_c_text(tmp_path):
    (path := tmp_path / "a{1}.c").write_text("int main(void) { return 0; }")
    table = isalab.sweep([str(path), path.read_text()], workers=1)
    assert list(table["program"]) == ["a{1}", "program2"] and not any(table["error"])


def test_a_header_from_the_disk_is_not_silently_cached(tmp_path):
    (tmp_path / "limit.h").write_text("#define LIMIT 5\n")
    with pytest.warns(UserWarning, match="not among its files"):
        isalab.sweep(f'#include "{tmp_path}/limit.h"\n{SUM}')


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes on loopback, in a folder without the programs."""
    from distributed import Client

    def start(module, *words):
        command = [sys.executable, "-m", f"distributed.cli.{module}", "--host", "127.0.0.1"]
        words = [*command, "--no-dashboard", "--dashboard-address", "127.0.0.1:0", *words]
        return subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.DEVNULL)

    contact = ["--scheduler-file", str(tmp_path / "scheduler.json")]
    processes = [start("dask_scheduler", "--port", "0", *contact)]
    processes += [start("dask_worker", "--no-nanny", "--nthreads", "1", *contact) for _ in "ab"]
    try:
        with Client(scheduler_file=contact[1], set_as_default=False, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client.scheduler.address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_table_even_if_a_worker_is_killed(cluster, one_at_a_time):
    address, (first, _) = cluster
    programs = {"small": SMALL, "larger": SUM.replace("LIMIT", "20000")}
    local = isalab.sweep(programs, GRID, cache=False)
    assert isalab.sweep(programs, GRID, cache=False, scheduler=address).equals(local)

    plain = isalab.compile(SMALL)
    guided = {"profile": isalab.record_profile(plain, plain.run()), "place": True}
    table = isalab.sweep(SMALL, guided, cache=False, scheduler=address)
    assert table["cycles"].tolist() == [isalab.compile(SMALL, **guided).run().cycles]

    tasks = [Point(Workload("sum", {"sum.c": SMALL}), task=count_instructions)]
    assert measure(tasks, cache=False, scheduler=address).equals(measure(tasks))

    def kill_midway(done, total):
        if done == total // 3:
            os.kill(first.pid, signal.SIGKILL)

    table = isalab.sweep(programs, GRID, cache=False, scheduler=address, progress=kill_midway)
    assert first.wait() == -signal.SIGKILL
    assert table.equals(local)


def test_a_compiled_program_is_refused_with_advice():
    program = isalab.compile("int main(void) { return 0; }")
    for call in isalab.sweep, isalab.tune, lambda it: isalab.reproduce("post-link", [it]):
        with pytest.raises(InputError, match="give its C text"):
            call(program)
    with pytest.raises(InputError, match="holds C text"):
        isalab.sweep({"mine": program})


def test_a_users_pass_is_run_and_never_cached():
    @isalab.gimple_pass
    def idle(fn, context):
        pass

    @isalab.gimple_pass
    def broken(fn, context):
        raise ValueError("it did run")

    with pytest.warns(UserWarning, match="1 of 3 points failed"):
        table = isalab.sweep(SMALL, {"passes": [[], [idle], broken]})
    assert table["cycles"][0] == table["cycles"][1]
    assert "it did run" in table["error"][2]
    assert runs_made(SMALL, {"passes": [[], [idle]]}) == 1
