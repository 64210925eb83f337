"""Machine files, overrides, and the refusal of machines that cannot exist."""

import random
import re
import subprocess
import sys

import pytest

import isalab
from isalab.diagnostics import InputError
from isalab.paths import PACKAGE
from isalab.sim import load_machine, machine_names
from isalab.sim.parameters import FIELDS
from tests.sim.support import TARGETS, assembled, kernel, run


def test_every_parameter_is_sourced_or_assumed():
    names = ["godson2c", "godson2e", "gs464", "gs464e", "inorder4", "loongson3b", "mips5kc"]
    names += ["sw3231"]
    assert machine_names() == names
    for machine in map(load_machine, names):
        assert list(machine.parameters) == list(FIELDS)
        for key, (_, source, note) in machine.parameters.items():
            assert bool(source) != bool(note), key
            assert not note.startswith("given in"), key


def test_overrides():
    machine = load_machine("gs464", {"l1i.size": "1K", "l1i.ways": "1", "core.in_order": "true"})
    assert machine.caches["l1i"][:3] == (1024, 32, 1)
    assert machine["core.in_order"] is True
    assert machine.parameters["l1i.size"].provenance == "assumed: set by the user"
    assert machine.parameters["l1d.size"].provenance.startswith("sourced: Loongson 3A1000")


def test_a_file_extends_another(tmp_path):
    (tmp_path / "wide.toml").write_text('format = 1\nextends = "sw3231"\n[fetch]\nwidth = 8\n')
    (tmp_path / "mine.toml").write_text(
        'format = 1\nextends = "wide.toml"\ndescription = "<i>"\nports.mul = ["ALU0", "ALU1"]\n'
    )
    machine = load_machine(str(tmp_path / "mine.toml"))
    assert (machine.name, machine.targets, machine["fetch.width"]) == ("mine", ("sw64",), 8)
    assert machine.parameters["queues.reorder"].provenance == "assumed: as on wide"
    assert machine.timing("mul") == (4, 1, ("ALU0", "ALU1"))
    assert "<i>" not in machine._repr_html_()


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("l1d.ways", 0, "l1d.ways must be from 1 to"),
        ("l1d.size", "0", "l1d.size must be from"),
        ("l1d.size", "3K", "l1d.size: 3072 must be block x ways"),
        ("l1i.block", 48, "l1i.block must be a power of two"),
        ("l1d.sise", "8K", "did you mean 'l1d.size'"),
        ("l1d.replace", "lur", "l1d.replace must be one of lru, fifo, random"),
        ("latency.alu", "fast", "latency.alu must be a whole number"),
        ("latency.alu", 1.5, "latency.alu must be a whole number"),
        ("core.in_order", "maybe", "core.in_order must be true or false"),
        ("registers.integer", 32, "registers.integer must be from 33"),
        ("ports.load", "MEM2", "ports.load must be some of core.ports"),
        ("ports.load", "", "ports.load must be some of core.ports"),
        ("core.ports", "A B C D E F G H I", "core.ports must be 1 to 8"),
        ("fetch.stages", 9, "branch.penalty must be at least fetch.stages + 2"),
    ],
)
def test_an_impossible_value_is_refused_by_its_field(key, value, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_machine("gs464", {key: value})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = ", "not TOML"),
        ("format = 2", "format must be 1"),
        ("format = 1", "targets is missing"),
        ('format = 1\ntargets = ["sw64"]', "fetch.width is missing"),
        ('format = 1\nextends = "m.toml"', "in a circle"),
        ("format = 1\nextends = 3", "extends must be text"),
        ('format = 1\nextends = "gs646"', "did you mean 'gs464'"),
        ('format = 1\nextends = "none.toml"', "No such file"),
        ('format = 1\nextends = "gs464"\n[[sourced]]\nl2.ways = 2', "needs a source"),
        (
            'format = 1\nextends = "gs464"\nl2.ways = 1\n[[assumed]]\nreason = "r"\nl2.ways = 2',
            "twice",
        ),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, message):
    (tmp_path / "m.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_machine(tmp_path / "m.toml")


def test_a_machine_runs_only_its_own_targets():
    with pytest.raises(InputError, match="gs464 runs loongson code"):
        run("sw64", assembled("sw64", ""), "gs464")


def any_value(rng, field):
    if field.allowed is bool:
        return rng.random() < 0.5
    if isinstance(field.allowed, range):
        return rng.choice([field.allowed[0], field.allowed[-1], 1 << rng.randrange(10)])
    return rng.choice(field.allowed)


@pytest.mark.parametrize("target", TARGETS)
def test_no_setting_changes_what_a_program_does(target):
    """Parameters go to the ends of their ranges, so this also tries the engine's rings."""
    text = r"""#include <stdio.h>
    #include <time.h>
    int a[5000];
    int main(void) {
        for (int i = 1; i < 2000; i++) a[i * 37 % 5000] += a[i - 1] / i + i;
        printf("%d %f %ld\n", a[370], a[74] / 3.0, (long)clock());
    }"""
    program, rng = isalab.compile(text, target=target), random.Random(target)
    plain, cycles = program.run(timing=False), set()
    keys = [key for key, field in FIELDS.items() if field.allowed is not str]
    keys = [key for key in keys if not key.startswith(("latency", "repeat")) or rng.random() < 0.2]
    while len(cycles) < 40:
        changes = {key: any_value(rng, FIELDS[key]) for key in rng.sample(keys, 12)}
        try:
            machine = load_machine(program.target.default_machine, changes)
        except InputError:
            continue
        result = program.run(machine)
        assert (result.stdout, result.exit_code) == (plain.stdout, 0), changes
        assert result.profile.counts.tolist() == plain.profile.counts.tolist(), changes
        assert result.cycles == result.timeline.cycles[-1], changes
        cycles.add(result.cycles)


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("dijkstra", {"l1d.size": "1K"}, "data cache"),
        ("listwalk", {"l2.latency": 60}, "data cache"),
        ("calculator", {"l1i.size": 512, "l1i.ways": 1, "l1i.block": 64}, "instruction cache"),
        ("quicksort", {"branch.penalty": 30}, "misprediction"),
        ("hanoi", {"branch.returns": 0}, "misprediction"),
        ("sieve", {"fetch.taken_bubble": 8}, "fetch"),
        ("life", {"queues.reorder": 4}, "full queue"),
        ("life", {"ports.alu": "ALU0"}, "busy port"),
        ("crc32", {"latency.load": 9}, "load latency"),
        ("mandelbrot", {"latency.fmul": 12}, "floating point"),
        ("blocksort", {"memory.wait_for_base_commit": True}, "serialisation"),
    ],
)
def test_a_worse_machine_is_slower_for_that_reason(name, changes, cause):
    program = kernel(name, "sw64")
    runs = (program.run(set=s, max_instructions=300_000) for s in ({}, changes))
    change = isalab.sim.difference(*runs)
    assert change.cycles > 0
    assert max(change.by_cause, key=change.by_cause.get) == cause


def test_the_manual_lists_every_parameter():
    page = (PACKAGE.parent / "docs/machines.md").read_text()
    general = (re.sub(r"^(l1[id]|l[23])\.", "CACHE.", key) for key in FIELDS)
    general = (re.sub(r"^(latency|repeat|ports)\..*", r"\1.CLASS", key) for key in general)
    assert [key for key in general if f"`{key}`" not in page] == []


def test_machines_load_without_numba():
    code = "import sys, isalab.sim as s; s.load_machine('gs464'); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=PACKAGE.parent).returncode == 0
