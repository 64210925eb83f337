"""What each lesson's text says, held against what its cells made. This runs in the lesson's kernel.

Each function is named after a lesson. It gets the lesson's variables, and its views in order.
"""

import re
from contextlib import redirect_stdout
from io import StringIO
from types import SimpleNamespace

from ipywidgets import Widget
from pytest import approx

import isalab
from isalab.studies.papers.scaled_address import SCALED
from isalab.ui.alias.trips import Trips
from isalab.ui.theme import parts_of
from isalab.ui.work import Work


def verify(name, variables):
    shown = [getattr(each, "view", each) for each in variables["Out"].values()]
    views = [each for each in shown if isinstance(each, Widget)]
    # A view works on a thread and shows its own failures, so the cell that made it succeeds anyway.
    for each in parts_of(views):
        if isinstance(each, Work):
            each.wait()
    globals()[name[3:].replace("-", "_")](SimpleNamespace(**variables), views)


def mnemonics(assembly):
    return re.findall(r"^\t([a-z]\w*)", assembly, re.MULTILINE)


def both_ways(source):
    return [isalab.compile(source, scaled_address=value).run() for value in (False, True)]


def tour(lesson, views):
    hops, collatz = (view.source.files["main.c"] for view in views)
    line = hops.splitlines().index("        at = next[at];") + 1
    lit = "\n".join(it.text for it in views[0].program.assembly.lines if it.origin.line == line)
    assert mnemonics(lit)[-3:] == ["sll", "addl", "ldl"]
    off, on = both_ways(hops)
    assert off.by_line()["main.c", line].cycles > 0.85 * off.cycles
    assert off.cycles - on.cycles == approx(20_000, rel=0.05)
    best = views[1].result
    assert 5 < (ratio := isalab.compile(collatz, opt=0).run().cycles / best.cycles) < 25, ratio
    assert isalab.compile(collatz, target="loongson").run().stdout == best.stdout == b"127 steps\n"
    assert isalab.compile(collatz.replace("n = 1", "n = 0")).run(max_instructions=10**6).stopped
    plain, optimised = lesson.plain.run(), lesson.optimised.run()
    assert optimised.instructions / plain.instructions == approx(0.6, abs=0.08)
    assert 0.7 < optimised.cycles / plain.cycles < 1
    assert optimised.cpi_stack["misprediction"] > 0.9 * plain.cpi_stack["misprediction"]


def lowering(lesson, views):
    def shown(source, stage):
        with redirect_stdout(StringIO()) as text:
            lesson.show(source, stage, scaled_address=False)
        return text.getvalue()

    assert shown(lesson.MIX, "gimple").count(" = ") == 4
    phi = r"(best_\d) = PHI <best_\d\(2\), best_\d\(3\)>\s+return \1"
    assert re.search(phi, shown(lesson.LARGER, "ssa"))
    expanded = shown(lesson.MIX, "expand")
    assert [expanded.count(word) for word in ("{mull", "{sll", "{bis")] == [1, 1, 3]
    assert "(reg:DI 97" in expanded and "bis" not in shown(lesson.MIX, "final")
    assert {"ldih", "ldi", "sll", "addl"} <= set(mnemonics(shown(lesson.PUT, "final")))
    off, on = both_ways(lesson.SQUARES)
    assert off.instructions / (500 * 64) == approx(7, abs=0.2)
    assert off.instructions - on.instructions == 500 * 64
    assert on.cycles > 0.95 * off.cycles
    off, on = both_ways(lesson.HOPS)
    assert off.cycles - on.cycles == approx(20_000, rel=0.05)


def pipelines(lesson, views):
    machine, tosses = isalab.load_machine("sw3231"), lesson.tosses
    assert lesson.simple.ipc < 1
    assert views[0].diagrams[0].chosen_arrows("waited for")
    assert machine.timing("fadd")[:2] == (6, 1) and len(machine.timing("fadd").ports) == 2
    assert lesson.one.cycles == approx(600_000, rel=0.05)
    assert lesson.two.cycles == approx(lesson.one.cycles / 2, rel=0.08)
    assert lesson.two.instructions == approx(lesson.one.instructions, rel=0.01)
    assert lesson.out_of_order.cycles < 0.8 * lesson.in_order.cycles
    assert max(tosses, key=lambda odds: tosses[odds].cycles) == 64
    assert max(tosses, key=lambda odds: tosses[odds].instructions) == 128
    assert tosses[64].branch_mispredicts == approx(10_000, rel=0.05)
    assert any("misprediction" in row.note for row in views[-1].diagrams[0].rows)


def caches(lesson, views):
    walk, matrix, rivals, _ = (view.report.references for view in views)
    assert walk.query("owner == 'a'")[["references", "misses"]].sum().tolist() == [64, 16]
    assert "miss" in views[0].text.value and "<b>a</b>:" in views[0].text.value
    rows, columns = matrix.query("owner == 'm'").groupby("line").sum().itertuples()
    assert rows.misses == approx(4096, abs=1) and columns.misses > 0.995 * 65_536
    assert columns.conflict > columns.capacity
    arrays = rivals.query("owner in ('a', 'b')")
    assert arrays.hit.sum() == 0 and arrays.set.nunique() == 128 / 4
    assert lesson.two_way.dcache_misses < 100 and lesson.two_way.cycles < 0.6 * lesson.direct.cycles
    larger = lesson.program.run("inorder4", set={"l1d.size": "4K", "l1d.block": 64, "l1d.ways": 1})
    assert larger.dcache_misses == approx(lesson.direct.dcache_misses, rel=0.01)
    misses = lesson.misses.set_index(["size", "ways"]).misses
    assert misses[16384, 2] == approx(misses[8192, 2], rel=0.01)
    assert misses[32768, 1] < 250 < misses[16384, 1] < 0.8 * misses[16384, 4]


def scaled_address(lesson, views):
    used = [
        lesson.scaled_in(f"{kind} f({kind} x, {kind} y) {{ return {value}; }} int main(void) {{}}")
        for kind in ("long", "int")
        for value in ("4 * x + y", "8 * x + y", "4 * x - y", "8 * x - y")
    ]
    assert sorted(name for [name] in used) == sorted(SCALED)
    hops, squares = (lesson.cycles.loc[name] for name in ("hops", "squares"))
    off, on = "cycles, off", "cycles, on"
    assert list(hops[off] - hops[on]) == approx([20_000] * 2, rel=0.1)
    forwarding, waiting = hops[off] / hops[on]
    assert forwarding > waiting > 1.02 > (squares[off] / squares[on]).max()
    assert {"+", "-"} == set(re.findall(r"<td>([-+])", lesson.answer.value))
    gains = lesson.report["gains"].data.query("program == 'blocksort'")["gain (%)"]
    assert 0 < gains.max() < 9


def disambiguation(lesson, views):
    scale, strided = (view.solution.problem for view in views)
    assert [d for d in (0, 4, -4, -12) if Trips(scale, d).hits] == [-4]
    assert not Trips(strided, -24).hits
    _, pairwise, exact = views[1]._outcomes
    assert (pairwise.check.cost, exact.check.cost) == (4, 7)
    assert sum(exact.accepts(d) - pairwise.accepts(d) for d in range(4096)) == 9
    views[1].step.value = 7
    assert views[1].solution.intervals == lesson.alias.solve(lesson.copy, 7, 2).intervals
    assert lesson.general.subs(h=4, N=2, S=4).intervals == lesson.thesis.intervals == [(0, 4084)]
    assert lesson.store_first.intervals == [(4, 4084)]
    assert lesson.backwards.intervals == [(0, 0), (12, 4095)]
    assert "N = 3" in str(lesson.checked.remarks)
    slow = lesson.plain.run("inorder4").cycles
    assert lesson.checked.run("inorder4").cycles < slow / 1.2
    assert [gap for gap, count in lesson.cycles.items() if count < slow / 1.2] == [0, 4, 1024]
    counted = " ".join(map(str, range(1, 13)))
    assert [name for name, text in lesson.printed.items() if counted not in text] == ["range"]
    gains = lesson.report["methods"].data.set_index("method").loc["pairwise"]
    assert gains["inorder4"] > 50 and gains["sw3231"] < 8


def code_expansion(lesson, views):
    def least(figure):
        return min(lesson.figures, key=lambda build: lesson.figures[build][figure])

    misses = {build: figures["misses, 1 KB"] for build, figures in lesson.figures.items()}
    assert misses["pl"] < 2 / 3 * misses["no"] and misses["su"] > misses["in"]
    assert (least("cycles, 64 KB"), least("cycles, 1 KB")) == ("su", "in")
    assert lesson.runs["pl"].instructions == approx(lesson.runs["no"].instructions, rel=0.03)
    ratios = lesson.halved["pl at 1 over no at 2"]
    assert len(ratios) == 7 and ratios.median() < 1.1 and ratios.idxmin() == "compress"


def loongson_tuning(lesson, views):
    hilo, direct = lesson.hilo, lesson.direct
    old, new = hilo.run(), direct.run()
    assert "mflo" in hilo.assembly and "mflo" not in direct.assembly
    assert (old.instructions - new.instructions) / 10_000 == approx(1, abs=0.05)
    assert old.cpi_stack["serialisation"] > old.cycles / 4 > 100 * new.cpi_stack["serialisation"]
    assert lesson.gain(hilo, direct) > max(200, 5 * lesson.gain(hilo, direct, "gs464e"))

    best = {"hanoi.c": "pair-saves", "pidigits.c": "gs-muldiv", "nbody.c": "hardware-math"}
    for kernel, switch in best.items():
        assert min(lesson.SWITCHES, key=lambda on: lesson.cycles(kernel, "gs464", on)) == switch
    lesson.kernel.value = "pidigits.c"
    lesson.work.wait()
    assert lesson.answer.value.endswith("+0.0%")
    lesson.boxes["gs-muldiv"].value = True
    lesson.work.wait()
    assert float(lesson.answer.value.split()[-1].rstrip("%")) > 10

    lines = lesson.rounding.run(stdin="1.3 1.5 2.5 -0.3 1e30 -inf nan").stdout.decode().splitlines()
    bare, exact = ([line.split()[n] for line in lines] for n in (2, 4))
    assert exact == ["1", "2", "3", "-0", "1e+30", "-inf", "nan"]
    assert [a == b for a, b in zip(bare, exact, strict=True)] == [True] * 2 + [False] * 5
    assert [lesson.under_the_rule(n)[1].kind for n in (8, 15)] == ["applied", "missed"]
    assert sorted(lesson.gains, key=lesson.gains.get) == ["fill", "blend", "ellipse"]
    assert lesson.inline_gain > 50
    program, system = lesson.tuning_gains.values()
    assert system > max(20, 5 * program)
    assert 1 <= lesson.tuning.trials.kept.sum() <= 3
    gains = lesson.report["techniques"].data.set_index(["technique", "machine"])["gain (%)"]
    left = gains[:, "gs464e"] / gains[:, "gs464"]
    assert max(left["paired saves"], left["gs multiply, divide"]) < 0.5 < left["indexed accesses"]


def post_link(lesson, views):
    old, new = lesson.main_of(lesson.small), lesson.main_of(lesson.direct)
    assert "jalr" in old and "lui" in old
    assert "<step>" in new and "jalr" not in new and "lui" not in new
    assert new.count(" sd ") < old.count(" sd ")
    assert lesson.after.cycles < lesson.before.cycles
    assert lesson.better.text_bytes == approx(30_000, rel=0.2)
    far = {name: each.out_of_range(11) for name, each in lesson.layouts.items()}
    assert len(far["one end"]) > len(far["two ends"]) > len(far["cold blocks left in"])
    assert sum(branch.taken == 0 for branch in far["two ends"]) > 0.9 * len(far["two ends"])
    assert ".rela.text" in views[0].picture.value and "getchar" in views[1].picture.value
    alone = lesson.report["passes"].data.set_index("program").drop(columns="all passes").mean()
    assert set(alone.nlargest(2).index) == {"direct calls", "reordering"}
    small_btb = lesson.report["what-if"].data.query("change == 'BTB of 2'").set_index("build")
    assert small_btb["gain (%)"]["start"] < -2 < -0.5 < small_btb["gain (%)"]["all passes"]


def stepping(lesson, views):
    sums, powers, factorial, crash = lesson.sums, lesson.powers, lesson.factorial, lesson.crash
    assert sums.restart().forward(5).registers["$0"] == sums.registers["v0"] == 16
    assert sums.registers["t0"] == 5 and sums.forward().function != "main"
    add, subtract = (sums.restart().forward(n).instruction.fields for n in (2, 3))
    assert [a.name for a, b in zip(add, subtract, strict=True) if a != b] == ["fn", "rc"]
    assert powers.run().run().run().memory("powers+8", 4) == bytes([0, 1, 0, 0])
    assert [frame.function for frame in factorial.stack].count("factorial") == 4
    deepest = factorial.registers["sp"]
    assert factorial.out().registers["sp"] > deepest
    assert crash.line == 11 and "null" in crash.ending
    assert crash.break_at(8).run(back=True).variables["i"] == 0
    assert isalab.compile(lesson.LIST.replace("i < 1", "i < 2")).run().exit_code == 10


def own_instruction(lesson, views):
    plain, extended, indexed = (it.run() for it in (lesson.plain, lesson.extended, lesson.indexed))
    pairs = {(it.producer, it.consumer) for it in isalab.candidates(lesson.plain)[:4]}
    assert {("sll", "addl"), ("addl", "ldl")} <= pairs
    assert [it.cycles / 52_000 for it in (plain, extended)] == approx([6, 5], abs=0.2)
    assert lesson.gains[1] > 0.15 and abs(lesson.gains[2]) < 0.02 and lesson.gains[3] < -0.1
    assert "addl ra,rb,rc" in lesson.clash
    assert indexed.instructions < extended.instructions
    assert indexed.cycles == approx(extended.cycles, rel=0.02)
    [wide], [narrow] = lesson.explained.values()
    assert (wide.places, narrow.places) == (1, 0) and "sext32(" in narrow.reasons[0]


def own_pass(lesson, views):
    body = [it for it in lesson.plain.functions("ssa")["main"].statements() if it.origin.line == 8]
    assert [stmt.op for stmt in body] == ["div", "convert", "add"]
    plain, faster = lesson.plain.run(), lesson.faster.run()
    assert faster.instructions == plain.instructions and faster.cycles < plain.cycles / 2
    assert views[0].result.cycles == faster.cycles
    assert "'halve', in the function 'half'" in lesson.wrong_result
    assert "no definition" in lesson.broken_rule and "return" in lesson.broken_rule
    assert mnemonics(lesson.joined.assembly)[:2] == ["s8addl", "ldl"]
    program = isalab.compile(lesson.SCALED, opt=0)
    lines = program.stages["ssa"].splitlines()
    product = lines.pop(next(n for n, line in enumerate(lines) if " * scale" in line))
    lines.insert(next(n for n, line in enumerate(lines) if "goto" in line), product)
    before, after = program.run(), program.edit("ssa", "\n".join(lines)).run()
    assert before.exit_code == after.exit_code == 0
    assert before.instructions - after.instructions == approx(10_000, abs=10)
    assert after.cycles == approx(before.cycles, rel=0.05)
