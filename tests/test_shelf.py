"""The caches on disk, under processes that meet or are killed, and with files that are damaged."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from isalab import jit, runtime, targets
from isalab.storage import shelf
from isalab.storage.shelf import Shelf
from isalab.studies import store
from isalab.studies.points import Outcome

DAMAGES = {
    "emptied": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "flipped": lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ISALAB_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(shelf, "SHARED_CACHE", tmp_path / "shared")
    return tmp_path / "cache"


def together(*commands):
    """Each process says "ready" and reads a line, so that all go on at the same moment."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, *words], **pipes) for words in commands]
    assert [process.stdout.readline() for process in processes] == ["ready\n"] * len(processes)
    for process in processes:
        print(file=process.stdin, flush=True)
    return processes


def outputs(processes):
    return [process.communicate()[0].strip() for process in processes]


READY = "print('ready', flush=True); input()\n"
SHELF = f"import os, time\nfrom isalab.storage.shelf import Shelf\n{READY}"


def test_of_three_processes_one_makes_an_entry_and_all_get_it():
    script = SHELF + "print(Shelf('s').made('k', lambda: time.sleep(0.3) or os.getpid(), 'k'))"
    processes = together(*[["-c", script]] * 3)
    [maker] = set(outputs(processes))
    assert int(maker) in [process.pid for process in processes]


def test_a_writer_killed_half_way_leaves_no_entry_and_no_lock(cache):
    dying = """
import pathlib
def write_half(path, data):
    with open(path, "wb") as file:
        file.write(data[: len(data) // 2])
    print("half", flush=True)
    time.sleep(100)
pathlib.Path.write_bytes = write_half
Shelf("s").made("k", lambda: "first", "k")
"""
    [process] = together(["-c", SHELF + dying])
    assert process.stdout.readline() == "half\n"
    process.kill()
    process.communicate()
    os.utime(*(cache / "s").iterdir(), (0, 0))
    assert Shelf("s", shelf.BLOCK_BYTES).made("k", lambda: "second", "k") == "second"
    assert Shelf("s").get("k") == "second" and len(list((cache / "s").iterdir())) == 1


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_library_is_built_again(damage, cache, monkeypatch):
    builds = iter([["first"], ["second"]])
    monkeypatch.setattr(runtime, "_build", lambda *_: next(builds))

    def library():
        monkeypatch.setattr(runtime, "_LOADED", {})
        return runtime.library(targets.load("sw64"))

    assert library() == library() == ["first"]
    [entry] = (cache / "libraries").iterdir()
    entry.write_bytes(DAMAGES[damage](entry.read_bytes()))
    assert library() == library() == ["second"]


def halve(x):
    return x / 2


def test_damaged_machine_code_is_compiled_again(cache):
    def was_kept():
        kernel = jit.kernel(halve)
        assert kernel(5) == 2.5
        return bool(kernel.stats.cache_hits)

    assert not was_kept() and was_kept()
    [entry] = (cache / "machine-code").iterdir()
    for damage in DAMAGES.values():
        entry.write_bytes(damage(entry.read_bytes()))
        assert not was_kept() and was_kept()


def test_two_processes_keep_two_signatures_of_one_kernel(tmp_path):
    (script := tmp_path / "twice.py").write_text(
        "import sys\nfrom isalab import jit\n@jit.kernel\ndef twice(x): return x + x\n"
        f"{READY}print(*map(twice, eval(sys.argv[1])), len(twice.stats.cache_hits))"
    )
    assert outputs(together([script, "[3]"], [script, "[0.25]"])) == ["6 0", "0.5 0"]
    assert outputs(together([script, "[3, 0.25]"])) == ["6 0.5 2"]


def test_what_was_used_longest_ago_makes_room(cache):
    three = Shelf("s", 3 * shelf.BLOCK_BYTES)
    for age, key in enumerate("abc"):
        three.put(key, key)
        os.utime(cache / "s" / shelf._file_name(key), (age, age))
    three.get("a")
    three.put("d", "d")
    assert [three.get(key) for key in "abcd"] == ["a", None, "c", "d"]


def test_the_installations_shared_entries_are_read(cache, tmp_path):
    Shelf("s").put("k", "for all")
    cache.rename(tmp_path / "shared")
    assert Shelf("s").made("k", lambda: "mine", "k") == "for all" and not cache.exists()


def test_a_cache_that_cannot_be_written_is_done_without(cache, caplog):
    cache.write_text("a file in the folder's place stops even root")
    assert Shelf("s").made("k", lambda: 1, "k") == 1
    assert jit.kernel(halve)(3) == 1.5
    with closing(store.Store()) as outcomes:
        outcomes.put("k", Outcome((1,)))
        assert outcomes.get("k") is None
    [message] = caplog.messages
    assert str(cache) in message and "ISALAB_CACHE_DIR" in message


def fill(count):
    with closing(store.Store()) as outcomes:
        for n in range(count):
            outcomes.put(f"k{n}", Outcome((n, 1234567)))


def found(count, prefix="k"):
    with closing(store.Store()) as outcomes:
        got = {n: outcome for n in range(count) if (outcome := outcomes.get(f"{prefix}{n}"))}
    assert all(outcome.counts == (n, 1234567) for n, outcome in got.items())
    return list(got)


def test_two_sweeps_fill_a_new_store_and_one_is_killed(caplog):
    script = f"""import itertools, sys
from isalab.studies.store import Outcome, Store
{READY}store = Store()
for n in itertools.count() if sys.argv[1] == "killed" else range(300):
    store.put(f"{{sys.argv[1]}}{{n}}", Outcome((n, 1234567)))
    if n == 299:
        print("kept", flush=True)
store.close()
"""
    killed, whole = together(["-c", script, "killed"], ["-c", script, "whole"])
    assert killed.stdout.readline() == "kept\n"
    killed.kill()
    assert outputs([killed, whole]) == ["", "kept"]
    assert len(found(300, "killed")) == len(found(300, "whole")) == 300 and not caplog.messages


@pytest.mark.parametrize(
    "damage",
    [*map(DAMAGES.get, ["emptied", "cut", "zeroed"]), lambda data: data.replace(b"4567", b"4568")],
)
def test_a_damaged_store_gives_nothing_wrong_and_fills_again(damage, cache):
    fill(500)
    (cache / store.FILE).write_bytes(damage((cache / store.FILE).read_bytes()))
    assert len(found(500)) < 500
    fill(500)
    assert len(found(500)) == 500


def test_the_oldest_outcomes_go(monkeypatch):
    monkeypatch.setattr(store, "CAPACITY", 3)
    fill(10)
    assert found(10) == [7, 8, 9]
