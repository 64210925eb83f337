"""What the file-based tests of GIMPLE and RTL passes share.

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


def directives(text):
    for number, line in enumerate(text.splitlines(), 1):
        for comment in line.split("//")[1:]:
            if match := re.fullmatch(r" ([a-z]+): (.*?)\s*", comment):
                yield number, *match.groups()


def pattern(text):
    return re.compile(re.escape(text).replace(r"\#", r"\d+"))


def check(checks, starts, dumps, remarks):
    """Check each function's dump and the remarks. Give the runs, as (name, arguments, result).

    `starts` has the line at which each function begins in the file.
    """
    reached, runs = {}, []
    for number, kind, text in checks:
        owners = [name for name, start in starts.items() if start <= number]
        owner = owners[-1] if owners else None
        dump = "\n".join(line.text for line in dumps.get(owner, ()))
        if kind == "expect":
            match = pattern(text).search(dump, reached.get(owner, 0))
            assert match, f"line {number}: no `{text}` in\n{dump}"
            reached[owner] = match.end()
        elif kind == "absent":
            assert not pattern(text).search(dump), f"line {number}: `{text}` is in\n{dump}"
        elif kind == "run":
            name, args, result = re.fullmatch(r"(\w+)\((.*)\) = (.*)", text).groups()
            runs.append((name, literal_eval(f"[{args}]"), literal_eval(result)))
        else:
            made = [r for r in remarks if r.origin.line == number and r.kind == kind]
            assert any(text in r.message for r in made), f"line {number}: {remarks}"
    return runs
