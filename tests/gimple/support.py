"""Translate, optimise and interpret, without a target."""

from isalab import cfront, targets
from isalab.gimple.interpreter import Interpreter
from isalab.gimple.pipeline import PASSES
from isalab.gimple.printer import print_unit
from isalab.gimple.verify import verify
from isalab.gimple.world import World
from isalab.options import Options
from isalab.passes import Context
from isalab.remarks import Remarks
from isalab.sim.machine import load_machine

TARGET = targets.NAMES[1]  # only for its switches: every pass can run for Loongson
SWITCHES = sorted({each.name for each in PASSES if each.optional} - {"runtime-alias"})


def translate(source):
    return cfront.translate("test.c", source, cfront.Environment(system_includes=())).unit


def text_of(unit):
    return "".join(line.text + "\n" for line in print_unit(unit))


def context_for(level=2, **chosen):
    return Context(Options(TARGET, level, chosen), Remarks(), load_machine)


def run_passes(unit, passes, context):
    """Run and verify each pass that is on, pausing after it with its name."""
    for each in passes:
        if each.is_enabled(context.options):
            for subject in [unit] if each.whole_unit else unit.functions.values():
                each.run(subject, context)
            for fn in unit.functions.values():
                verify(fn)
            yield each.name


def optimised(source, level=2, **chosen):
    unit = translate(source)
    list(run_passes(unit, PASSES, context_for(level, **chosen)))
    return unit


LIBRARY = {
    "memset": lambda world, to, byte, size: world.write(to, bytes([byte % 256]) * size),
    "memcpy": lambda world, to, source, size: world.write(to, world.read(source, size)),
}


def interpret(unit, name, *args):
    return Interpreter([unit], World(LIBRARY, size=1 << 18)).call(name, *args)
