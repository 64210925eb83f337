"""Each .rtl file under this folder is a test of RTL passes. To add a test, add a file.

`tests/passes/runner.py` describes the comments that drive a test. Here the second is `target:`,
and a third may be `options:`, with switches to turn on.
A function that is run takes and gives longs, and may use `twice` and `table` from SUPPORT.
"""

import io
from pathlib import Path

import pytest

from isalab import cfront, driver
from isalab.bisection import interpret
from isalab.compiler import manager
from isalab.gimple import ir as gimple
from isalab.gimple.types import Signature
from isalab.passes import Context
from isalab.remarks import Remarks
from isalab.rtl.interpreter import Routine
from isalab.rtl.parser import parse
from isalab.rtl.pipeline import PASSES
from isalab.rtl.printer import print_function
from isalab.rtl.verify import verify
from tests.passes.runner import check, directives

CASES = sorted(Path(__file__).parent.glob("*/*.rtl"))
BY_NAME = {each.name: each for each in PASSES}
SUPPORT = "long table[] = {10, 20, 30, 40}; long twice(long x) { return 2 * x; }"


def holds(functions, done, settings, name, args, result):
    """Whether a call gives this result, when the passes in `done` have run."""
    call = f"{name}({', '.join(f'{arg}L' for arg in args)})"
    text = f"{SUPPORT} long {name}(); int main(void) {{ return {call} != {result}; }}"
    unit, record = (
        cfront.translate("main.c", text, settings.environment()).unit,
        manager.Record(False),
    )
    list(manager.optimise(unit, settings.options, record))
    routines = [Routine(gimple.Function(f.name, Signature(None, ())), f, done) for f in functions]
    for source in unit.functions.values():
        stages = dict(manager.generate(source, settings.backend(), settings.options, record))
        routines.append(Routine(source, stages["expand"], stages))
    inputs = interpret.Inputs([], io.BytesIO, [])
    return interpret.run_rtl({unit: routines}, settings.target, inputs, 10_000).exit_code == 0


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_case(path):
    source = path.read_text()
    (_, first, names), (_, second, target), *checks = directives(source)
    assert (first, second) == ("passes", "target") and checks
    switches = dict.fromkeys(checks.pop(0)[2].split() if checks[0][1] == "options" else (), True)
    names, settings = names.split(), driver.configure(target, verify=True, **switches)
    before, after = (parse(source, settings.backend(), path.name) for _ in range(2))
    context = Context(settings.options, Remarks())
    for fn in after:
        verify(fn)
        for name in names:
            BY_NAME[name].run(fn, context)
            verify(fn)
    dumps = {fn.name: print_function(fn) for fn in after}
    starts = {fn.name: fn.origin.line for fn in before}
    earlier = list(BY_NAME)[: list(BY_NAME).index(names[0])]
    for run in check(checks, starts, dumps, context.remarks.made):
        assert holds(before, earlier, settings, *run), run
        assert holds(after, earlier + names, settings, *run), run
        assert not holds(after, earlier + names, settings, *run[:2], run[2] + 1)
