"""Each .ssa file under this folder is a test of GIMPLE passes. To add a test, add a file.

`runner.py` describes the comments that drive a test.
"""

from pathlib import Path

import pytest

from isalab.gimple.parser import parse_unit
from isalab.gimple.pipeline import PASSES
from isalab.gimple.printer import print_function
from isalab.gimple.verify import verify
from tests.gimple.support import context_for, interpret, run_passes
from tests.passes.runner import check, directives

HERE = Path(__file__).parent
CASES = sorted(HERE.glob("*/*.ssa"))
BY_NAME = {each.name: each for each in PASSES}
SETTINGS = {"runtime-alias": "pairwise"}  # the other passes are just on


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_case(path):
    source = path.read_text()
    (_, first, names), *checks = directives(source)
    assert first == "passes" and checks
    names = names.split()
    before, unit = (parse_unit(source, path.name, is_ssa=names[0] != "ssa") for _ in range(2))
    for fn in before.functions.values():
        verify(fn)
    switches = {name: SETTINGS.get(name, True) for name in names if name != "ssa"}
    context = context_for(2, **switches)
    list(run_passes(unit, [BY_NAME[name] for name in names], context))
    dumps = {fn.name: print_function(fn) for fn in unit.functions.values()}
    starts = {fn.name: fn.origin.line for fn in before.functions.values()}
    for name, args, result in check(checks, starts, dumps, context.remarks.made):
        assert interpret(before, name, *args) == interpret(unit, name, *args) == result


def test_every_pass_has_a_folder_of_cases():
    assert BY_NAME.keys() <= {path.parent.name for path in CASES}
