"""What is remembered, or not printed again, is just what a fresh compilation would give."""

import pytest

import isalab
from isalab import compiler, driver, progress
from isalab.compiler import manager
from isalab.gimple import printer
from isalab.paths import KERNELS

FILES = {
    "a.c": '#include "a.h"\nint f(void);\nint main(void) { return N + f(); }',
    "a.h": "#define N 1",
    "b.c": '#include "c.c"\nint f(void) { return M; }',
    "c.c": "#define M 10",
}


@pytest.mark.parametrize("name", ["dijkstra", "calculator"])
def test_kept_lines_are_those_of_a_fresh_print(name):
    settings, path = driver.configure(opt=3), KERNELS / f"{name}.c"
    unit = compiler.translated(path.name, path.read_text(), settings).unit
    for stage in manager.optimise(unit, settings.options, manager.Record(False)):
        kept, known = printer.print_unit(unit), dict(printer._PRINTED)
        printer._PRINTED.clear()
        assert kept == printer.print_unit(unit), stage
        printer._PRINTED.update(known)


def test_snapshots_after_a_switch():
    def stages(**options):
        program = isalab.compile(KERNELS / "sieve.c", snapshots=True, **options)
        return {name: listing.lines for name, listing in program.stages.items()}

    choices = [{}, {"licm": False}, {"inline": False}, {"strict_aliasing": False, "sink": False}]
    in_a_row = [stages(**each) for each in choices]
    for each, remembered in zip(choices, in_a_row, strict=True):
        compiler.forget()
        assert stages(**each) == remembered


@pytest.mark.parametrize(
    ("name", "text", "read", "status"),
    [("a.h", "#define N 2", ["a.c"], 12), ("c.c", "#define M 20", ["b.c", "c.c"], 21)],
)
def test_a_change_recompiles_the_files_that_include_it(name, text, read, status):
    compiler.forget()
    assert isalab.compile(FILES).run().exit_code == 11
    steps = []
    with progress.listening(steps.append):
        assert isalab.compile(FILES | {name: text}).run().exit_code == status
    assert [step.split()[1] for step in steps if step.startswith("reading")] == read


def test_one_function_alone():
    code = isalab.compile(FILES).compilation
    for stage in "fold", "regalloc":
        [(name, fn)] = code.functions(stage, only="f").items()
        assert (name, str(fn)) == ("f", str(code.functions(stage)["f"]))
