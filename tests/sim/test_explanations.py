"""Windows, counters and differences must tell one story, and the right one."""

import json
from collections import Counter

import numpy as np
import pytest

import isalab
from isalab import sim
from isalab.diagnostics import InputError
from isalab.sim.causes import Wait
from isalab.sim.process import SLICE
from tests.sim.support import MACHINES, TARGETS, assembled, kernel, run

NO_MISSES = {"memory.latency": 0, "l2.latency": 0, "l3.latency": 0}
STAGES = ("fetch", "rename", "issue", "complete", "commit")


@pytest.mark.parametrize(("target", "machine"), MACHINES)
def test_a_window_agrees_with_the_counters(target, machine):
    result = kernel("calculator", target).run(machine, max_instructions=20_000)
    window, profile = result.window(0, 30_000), result.profile
    assert len(window) == result.instructions
    assert window.cycles.sum(axis=0).tolist() == list(result.cpi_stack.values())
    assert window.cycles.sum(axis=1).tolist() == np.diff(window.commit, prepend=-1).tolist()
    assert (window.cycles >= 0).all()
    rows = np.searchsorted(profile.addresses, window.address)
    for flags, counts in [
        (np.ones(len(window)), profile.counts),
        (window.fetch_level > 1, profile.icache_misses),
        (window.level > 1, profile.dcache_misses),
        (window.mispredicted, profile.mispredicts),
    ]:
        assert np.bincount(rows, flags).tolist() == counts.tolist()
    assert (
        window.commit[result.timeline.instructions[1:] - 1] + 1 == result.timeline.cycles[1:]
    ).all()


@pytest.mark.parametrize(("target", "machine"), MACHINES)
def test_a_window_keeps_the_machines_rules(target, machine):
    result = kernel("fft", target).run(machine, max_instructions=60_000)
    w, parameters = result.window(50_000, 5000), result.machine
    assert ((w.fetch < w.rename) & (w.rename < w.issue) & (w.issue < w.complete)).all()
    assert (w.complete < w.commit).all()
    for stage, width in ("fetch", "fetch.width"), *((s, f"core.{s}_width") for s in STAGES[1:3]):
        assert np.bincount(getattr(w, stage)).max() <= parameters[width]
    assert len(set(zip(w.issue, w.port, strict=True))) == len(w)
    for name, entries in w.occupancy().items():
        assert entries.max() <= parameters[f"queues.{name}"]
    # No instruction issues before its inputs exist; one said to wait for an operand, just then.
    for column in w.producers.T - w.number[0]:
        assert (w.issue >= w.complete[column.clip(0)])[column >= 0].all()
    waited = (w.waited_for == Wait.OPERAND) & (w.producer >= w.number[0])
    assert waited.any()
    assert (w.issue[waited] == w.complete[w.producer[waited] - w.number[0]]).all()
    assert ((w.waited_for == Wait.NOTHING) == (w.issue == w.rename + 1)).all()


def test_a_window_is_the_same_wherever_it_starts():
    result = kernel("quicksort", "loongson").run(max_instructions=SLICE + 5000)
    wide = result.window(SLICE - 1000, 2000)
    for start in range(SLICE - 10, SLICE + 10, 3):
        narrow, offset = result.window(start, 7), start - (SLICE - 1000)
        for name in (*STAGES, "address", "mispredicted", "producer", "cycles"):
            assert (getattr(narrow, name) == getattr(wide, name)[offset : offset + 7]).all()
    with pytest.raises(InputError, match="has instructions 0 to"):
        result.window(result.instructions, 1)


@pytest.mark.parametrize("target", TARGETS)
def test_the_stack_adds_up_by_program_function_and_line(target):
    result = kernel("avltree", target).run()
    assert sum(result.cpi_stack.values()) == result.cycles == result.timeline.cycles[-1]
    assert result.cpi_stack["base"] == pytest.approx(result.instructions / 4, abs=2)
    for parts in (result.by_function(), result.by_line()):
        assert sum(cost.instructions for cost in parts.values()) == result.instructions
        assert sum((Counter(c.cpi_stack) for c in parts.values()), Counter()) == +Counter(
            result.cpi_stack
        )
    stats = json.loads(json.dumps(result.stats()))
    assert (stats["cycles"], stats["cpi_stack"]) == (result.cycles, result.cpi_stack)
    assert "Simulated" in result._repr_html_()


def test_a_difference_adds_up():
    source = isalab.paths.KERNELS / "blocksort.c"
    before, after = (isalab.compile(source, scaled_address=on).run() for on in (False, True))
    change = sim.difference(before, after)
    assert change.instructions < 0
    assert change.cycles == after.cycles - before.cycles == sum(change.by_cause.values())
    for parts in (change.by_line, change.by_function):
        assert sum(part.cycles for part in parts.values()) == change.cycles
    assert "blocksort.c:" in repr(change)
    assert "blocksort.c:" in change._repr_html_()


def test_a_difference_lists_the_lines_that_matter():
    source = """long next[64];
    int main(void) {
        long at = 0; for (long i = 0; i < 64; i++) next[i] = (i + 5) % 64;
        for (long n = 0; n < 20000; n++)
            at = next[at];  /* each load gives the index for the load after it */
        return at;
    }"""
    change = isalab.compare(*(isalab.compile(source, scaled_address=on) for on in (False, True)))
    assert any("start" in file and it.cycles for (file, _), it in change.by_line.items())
    assert "main.c:5  at = next[at];" in repr(change) and "..." in repr(change)
    assert "start." not in repr(change)


def test_finding_an_execution_and_listing_references():
    result = kernel("sieve", "sw64").run(max_instructions=SLICE + 50_000)
    kind, address, size, pc = map(np.concatenate, zip(*result.references(), strict=True))
    fetched = address[kind == 2]
    assert len(fetched) == result.instructions
    hottest = int(result.profile.addresses[result.profile.counts.argmax()])
    numbers = np.flatnonzero(fetched == hottest)
    line = result.executable.origin_at(hottest)[:2]
    for n in (0, 1, len(numbers) - 1):
        assert result.find(hottest, n) == result.find(line, n) == numbers[n]
        assert [result.runs_before(hottest, numbers[n] + past) for past in (0, 1)] == [n, n + 1]
    assert result.find(hottest, len(numbers)) is None
    assert result.find(("other.c", 1)) is None
    window = result.window(0, 5000)
    accesses = window.data_size > 0
    listed = np.transpose([kind, address, size, pc])[kind != 2][: accesses.sum()]
    shown = np.transpose([window.is_store, window.data_address, window.data_size, window.address])
    assert listed.tolist() == shown[accesses].tolist()


def window_of(text, changes=None):
    """The second trip through some SW64 code, when its lines and its data are in the caches."""
    lines = text.split("; ")
    pause = "memb\n"  # waits for everything before it
    body = f"ldi $9,2\n.p2align 7\n1:\n{pause * 8}start:\n" + "\n".join(lines)
    program = assembled("sw64", f"{body}\nsubl $9,1,$9\nbne $9,1b")
    result = run("sw64", program, "sw3231", NO_MISSES | (changes or {}))
    start = next(symbol.address for symbol in program.symbols if symbol.name == "start")
    return result.window(result.find(start, 1), len(lines))


def test_a_stall_is_shown_only_where_there_is_a_dependence():
    window = window_of("mull $1,$1,$2; addl $2,1,$3; addl $1,1,$2; addl $31,1,$4")
    assert window.waited_for[1] == Wait.OPERAND
    assert (window.producer[1], window.issue[1]) == (window.number[0], window.issue[0] + 4)
    assert "mull $1,$1,$2" in window.explain(1)
    assert (window.issue[2:] < window.complete[0]).all()  # writing $2 again waits for nothing
    window = window_of("mull $1,$1,$31; addl $31,1,$3")
    assert window.issue[1] < window.complete[0]


SLOW = "mull $1,$1,$1; mull $1,$1,$1"


@pytest.mark.parametrize(
    ("store", "load", "wait"),
    [
        ("stl $1,-8($30)", "ldl $2,-8($30)", Wait.STORE_DATA),
        ("stl $1,-8($30)", "ldbu $2,-1($30)", Wait.STORE_DATA),
        ("stw $1,-4($30)", "ldhu $2,-2($30)", Wait.STORE_DATA),
        ("stb $1,-3($30)", "ldl $2,-8($30)", Wait.STORE_WRITE),
        ("stw $1,-4($30)", "ldw $2,-8($30)", None),
        ("stl $1,-8($30)", "ldl $2,-8200($30)", None),  # in the same bucket of the engine's table
    ],
)
def test_a_dependence_through_memory_at_any_widths(store, load, wait):
    window = window_of(f"{SLOW}; {store}; stl $31,-16392($30); {load}")
    if wait is None:
        assert window.issue[4] < window.issue[2]
    else:
        assert (window.waited_for[4], window.producer[4]) == (wait, window.number[2])
        expected = window.complete[2] if wait == Wait.STORE_DATA else window.commit[2] + 1
        assert window.issue[4] == expected


def test_stores_can_be_merged():
    text = f"{SLOW}; stb $1,-3($30); stb $31,-2($30); ldl $2,-8($30)"
    window = window_of(text, {"memory.merge_stores": True})
    assert window.issue[4] == window.complete[2]


def test_the_policies_for_loads_behind_unknown_stores():
    def delay(policy, offset):
        text = f"{SLOW}; addl $30,$1,$3; stl $31,-8($3); ldl $2,{offset}($30); addl $4,1,$4"
        window = window_of(text, {"memory.unknown_stores": policy})
        return (window.issue[4:] - window.issue[3]).tolist()

    assert delay("predict", -16) == delay("speculate", -16) < [0, 0]
    assert delay("predict", -8)[0] == delay("wait", -8)[0] == delay("wait", -16)[0] == 1
    assert delay("predict", -8)[1] < 0
    assert delay("speculate", -8) == [13, 13]  # it went too soon, and costs a misprediction


def test_waiting_for_the_base_to_commit():
    text = f"{SLOW}; subl $30,8,$3; ldl $2,0($3)"
    assert window_of(text).issue[3] == window_of(text).complete[2]
    window = window_of(text, {"memory.wait_for_base_commit": True})
    assert (window.issue[3], window.producer[3]) == (window.commit[2] + 1, window.number[2])


def test_outstanding_misses_are_limited():
    program = assembled("sw64", "\n".join(f"ldl $1,{-128 * n}($30)" for n in range(1, 9)))
    for entries in (1, 2, 8):
        window = run("sw64", program, "sw3231", {"memory.misses": entries}).window(0, 8)
        assert (window.complete.max() - window.issue[0]) // (11 + 75 + 150) == 8 // entries


def test_a_prefetch_hides_a_miss_where_the_machine_heeds_it():
    def misses(machine, prefetch):
        program = assembled("loongson", f"{prefetch}\nld $2,-64($sp)")
        return run("loongson", program, machine).window(1, 1).level[0] > 1

    assert not misses("gs464e", "pref 0,-64($sp)")
    assert misses("gs464", "pref 0,-64($sp)")
    assert not misses("gs464", "ld $0,-64($sp)")


def test_random_replacement_fills_free_ways_first():
    loads = "\n".join(f"ld $2,{-1024 * n}($sp)" for n in [1, 2, 3, 4] * 5)
    result = run("loongson", assembled("loongson", loads), "gs464", {"l1d.size": "4K"})
    assert result.dcache_misses == 4
