"""Each .ssa file under this folder is a test of GIMPLE passes. To add a test, add a file.

A file is a dump, with comments that say what to do and what to expect:

    // passes: fold dead-code    the passes to run, in order
    // expect: TEXT              is in the function afterwards, below the last `expect`
    // absent: TEXT              is nowhere in the function afterwards
    // applied: TEXT             is part of a remark about this line; so is `missed:`
    // run: f(2, 3) = 5          holds both before and after

In a TEXT, `#` stands for any number. A comment belongs to the function that it is in.
"""

import re
from ast import literal_eval
from pathlib import Path

import pytest

from isalab.gimple.parser import parse_unit
from isalab.gimple.pipeline import PASSES
from isalab.gimple.printer import print_function
from isalab.gimple.verify import verify
from tests.gimple.support import context_for, interpret, run_passes

HERE = Path(__file__).parent
CASES = sorted(HERE.glob("*/*.ssa"))
BY_NAME = {each.name: each for each in PASSES}


def directives(text):
    for number, line in enumerate(text.splitlines(), 1):
        for comment in line.split("//")[1:]:
            if match := re.fullmatch(r" ([a-z]+): (.*?)\s*", comment):
                yield number, *match.groups()


def pattern(text):
    return re.compile(re.escape(text).replace(r"\#", r"\d+"))


def check_run(unit, text):
    name, args, result = re.fullmatch(r"(\w+)\((.*)\) = (.*)", text).groups()
    assert interpret(unit, name, *literal_eval(f"[{args}]")) == literal_eval(result), text


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_case(path):
    source = path.read_text()
    (_, first, names), *checks = directives(source)
    assert first == "passes" and checks
    names = names.split()
    before, unit = (parse_unit(source, path.name, is_ssa=names[0] != "ssa") for _ in range(2))
    for fn in before.functions.values():
        verify(fn)
    context = context_for(2, **{name: True for name in names if name != "ssa"})
    list(run_passes(unit, [BY_NAME[name] for name in names], context))
    dumps = {n: "\n".join(x.text for x in print_function(fn)) for n, fn in unit.functions.items()}
    reached = {}
    for number, kind, text in checks:
        owners = [name for name, fn in before.functions.items() if fn.origin.line <= number]
        owner = owners[-1] if owners else None
        dump = dumps.get(owner, "")
        if kind == "expect":
            match = pattern(text).search(dump, reached.get(owner, 0))
            assert match, f"line {number}: no `{text}` in\n{dump}"
            reached[owner] = match.end()
        elif kind == "absent":
            assert not pattern(text).search(dump), f"line {number}: `{text}` is in\n{dump}"
        elif kind == "run":
            check_run(before, text)
            check_run(unit, text)
        else:
            made = [r for r in context.remarks.made if r.origin.line == number and r.kind == kind]
            assert any(text in r.message for r in made), f"line {number}: {context.remarks.made}"


def test_every_pass_has_a_folder_of_cases():
    assert BY_NAME.keys() <= {path.parent.name for path in CASES}
