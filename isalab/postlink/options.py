"""The optimiser's switches. They have a registry of their own, as they do nothing to a compile."""

from collections.abc import Mapping

from isalab.diagnostics import InputError, did_you_mean
from isalab.options import Option, Setting
from isalab.sim import machine_names

PH = "pettis-hansen"
FEWEST_OFFSET_BITS = 4  # a branch must at least get round a jump


def _option(name: str, help: str, off: Setting, on: Setting, *choices: str) -> Option:
    return Option(name, help, (off, on, on, on), choices=choices)


def _switch(name: str, help: str) -> Option:
    return _option(name, help, False, True)


PASSES = [
    _switch(
        "low-addresses", "Move a program that uses a GOT below 2 GiB, where addresses are short."
    ),
    _switch(
        "direct-calls", "Call known functions directly, and drop their address loads and gp set-up."
    ),
    _switch(
        "constants", "Propagate constants through the whole program, the GOT and read-only data."
    ),
    _switch("dead-code", "Delete instructions whose results nothing reads, and needless saves."),
    _switch("unreachable-code", "Drop the functions that nothing refers to."),
    _switch("inline-calls", "Copy small functions into the places that call them most."),
    _switch("reschedule", "Reorder the instructions of each block for the machine's latencies."),
    _option(
        "block-order",
        "How the blocks of a function are ordered.",
        "keep",
        PH,
        "keep",
        PH,
        "ext-tsp",
    ),
    _switch("split-cold", "Move the blocks that never ran in the profile out of their functions."),
    _option("function-order", "How the functions are ordered.", "keep", PH, "keep", PH, "c3"),
    _switch(
        "two-ended", "Grow the layout at both ends, to keep related code within a branch's reach."
    ),
    _switch("refill-slots", "Fill delay slots from where a branch goes, too."),
]
SETTINGS = [
    _option(
        "repair-branches",
        "Give a jump to a branch that cannot reach; if off, that is an error.",
        True,
        True,
    ),
    _option(
        "offset-bits", "Unless 0, lay out as if branches had only this many offset bits.", 0, 0
    ),
    _option("inline-size", "The most instructions that an inlined function may have.", 100, 100),
    _option(
        "tune", "The built-in machine to schedule and place for; by default the target's.", "", ""
    ),
]
OPTIONS = {option.name: option for option in PASSES + SETTINGS}


def settle(opt: int, chosen: Mapping[str, Setting]) -> dict[str, Setting]:
    """The value of every option. At level 0 the passes are off, and at any other they are on."""
    if opt not in range(4):
        raise InputError(f"error: the optimisation level is 0, 1, 2 or 3, not {opt!r}")
    values = {name: option.defaults[opt] for name, option in OPTIONS.items()}
    for spelling, value in chosen.items():
        if (name := spelling.replace("_", "-")) not in OPTIONS:
            raise InputError(f"error: unknown option '{name}'{did_you_mean(name, OPTIONS)}")
        if value is True and not isinstance(OPTIONS[name].defaults[0], bool):
            raise InputError(f"error: option '{name}' needs a value, as in -f{name}=VALUE")
        is_refused = value is False and "keep" in OPTIONS[name].choices  # as by -fno-block-order
        values[name] = OPTIONS[name].checked("keep" if is_refused else value)
    if values["tune"] not in ("", *(names := machine_names())):
        raise InputError(f"error: option 'tune' takes one of {', '.join(names)}")
    return values


def changes_anything(values: Mapping[str, Setting]) -> bool:
    return any(values[each.name] != each.defaults[0] for each in [*PASSES, OPTIONS["offset-bits"]])
