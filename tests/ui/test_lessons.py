"""The tour and the lesson on lowering: what their text claims, and that the exercises work."""

import re

import nbformat
import pytest

import isalab
from isalab.paths import NOTEBOOKS


def cells_of(name):
    notebook = nbformat.read(NOTEBOOKS / name, as_version=4)
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def mnemonics(assembly):
    return re.findall(r"^\t([a-z]\w*)", assembly, re.MULTILINE)


def both_ways(source):
    return [isalab.compile(source, scaled_address=value).run() for value in (False, True)]


@pytest.fixture(scope="module")
def lowering():
    names = {}
    for cell in cells_of("03-lowering.ipynb"):
        exec(re.sub(r"^isalab\.explore.*", "", cell, flags=re.MULTILINE), names)
    return names


def test_claims_of_the_tour():
    hops, collatz = (c.partition("\n")[2] for c in cells_of("01-tour.ipynb") if c.startswith("%%"))
    line = hops.splitlines().index("        at = next[at];") + 1
    assembly = isalab.compile(hops, scaled_address=False).assembly
    lit = "\n".join(each.text for each in assembly.lines if each.origin.line == line)
    assert mnemonics(lit)[-3:] == ["sll", "addl", "ldl"]
    off, on = both_ways(hops)
    assert off.by_line()["main.c", line].cycles > 0.85 * off.cycles
    assert off.cycles - on.cycles == pytest.approx(20_000, rel=0.05)
    best = isalab.compile(collatz).run()
    assert isalab.compile(collatz, opt=0).run().cycles > best.cycles
    assert isalab.compile(collatz, target="loongson").run().stdout == best.stdout == b"127 steps\n"
    assert isalab.compile(collatz.replace("n = 1", "n = 0")).run(max_instructions=10**6).stopped


def test_claims_about_lowering(lowering, capsys):
    def shown(name, stage):
        lowering["show"](lowering[name], stage, scaled_address=False)
        return capsys.readouterr().out

    assert shown("MIX", "gimple").count(" = ") == 4
    assert re.search(
        r"(best_\d) = PHI <best_\d\(2\), best_\d\(3\)>\s+return \1", shown("LARGER", "ssa")
    )
    expanded = shown("MIX", "expand")
    assert [expanded.count(word) for word in ("{mull", "{sll", "{bis")] == [1, 1, 3]
    assert "(reg:DI 97" in expanded and "bis" not in shown("MIX", "final")
    assert {"ldih", "ldi", "sll", "addl"} <= set(mnemonics(shown("PUT", "final")))
    off, on = both_ways(lowering["SQUARES"])
    assert off.instructions / (500 * 64) == pytest.approx(7, abs=0.2)
    assert off.instructions - on.instructions == 500 * 64
    assert on.cycles > 0.95 * off.cycles
    off, on = both_ways(lowering["HOPS"])
    assert off.cycles - on.cycles == pytest.approx(20_000, rel=0.05)


APART = [("struct item { long weight, price; } items[100]", "long weights[100], prices[100]")]


@pytest.mark.parametrize(
    "start, right, wrong",
    [
        ("phis =", [("= None", "= 2")], [("= None", "= 4")]),
        ("element =", [("= None", "= 'float'")], [("= None", "= 'short'")]),
        ("WEIGHTS =", [*APART, ("items[i].weight", "weights[i]")], [("price", "price, tax, age")]),
    ],
)
def test_an_exercise_tells_right_from_wrong(lowering, start, right, wrong, capsys):
    def answer(edits):
        [cell] = [cell for cell in cells_of("03-lowering.ipynb") if cell.startswith(start)]
        for old, new in edits:
            cell = cell.replace(old, new, 1)
        exec(cell, dict(lowering))

    answer(right)
    assert capsys.readouterr().out == "Right.\n"
    with pytest.raises(AssertionError, match=r"\?|\."):
        answer(wrong)


def test_layout_luck_can_be_stopped(lab):
    [cell] = [cell for cell in cells_of("06-scaled-address.ipynb") if "def show_gains" in cell]
    # The second program never ends, so there is always something to stop.
    endless = "open('spin.c', 'w').write('int main(void) { for (;;); }')"
    start = f"import isalab\nWAIT = 'memory.wait_for_base_commit'\n{endless};"
    lab.run(start, cell.replace('"life"', '"spin.c"'))
    gains = lab.page.locator(".isalab-table td")
    gains.first.wait_for()
    first = gains.all_inner_texts()
    assert len(first) == 8 and all(re.fullmatch(r"[-+]\d+\.\d\d%", text) for text in first)
    program = lab.page.locator(".isalab select").first
    program.select_option("spin.c")
    lab.page.get_by_role("button", name="Stop", exact=True).click()
    lab.page.locator(".isalab").get_by_text("Stopped.").wait_for()
    program.select_option("wordcount")
    gains.first.wait_for()
    assert gains.all_inner_texts() == first
