"""The techniques, each as two builds, and the programs that each is tried on."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from isalab.paths import KERNELS
from isalab.studies import suite
from isalab.studies.bench import Bench
from isalab.studies.suite import Workload

# Each switch, by the name of its technique.
SWITCHES = {
    "scheduling": "schedule",
    "gs multiply, divide": "gs_muldiv",
    "indexed accesses": "gs_indexed",
    "prefetching": "prefetch",
    "paired saves": "pair_saves",
    "inline rounding": "inline_rounding",
    "hardware fabs, sqrt": "hardware_math",
}
# Aligned loops would keep a build's luck with the fetch groups the same in every layout.
COMMON = {"target": "loongson", "arch": "loongson3a", "align_loops": 4}
ALL_OFF, TUNED = (COMMON | dict.fromkeys(SWITCHES.values(), on) for on in (False, True))
UNTUNED = ALL_OFF | {"arch": "mips64"}
PLAIN = ALL_OFF | {"hardware_math": True}  # square roots in C would swamp every other effect
SYSTEM = TUNED | {"rebuild_runtime": True}


class Technique(NamedTuple):
    old: Mapping[str, Any]
    new: Mapping[str, Any]


def _adding(old: Mapping[str, Any], **changes: Any) -> Technique:
    return Technique(old, {**old, **changes})


TOGETHER, WHOLE_SYSTEM = "all together", "whole system"
FOR_5KC, EVEN_REGISTERS = "scheduling for the 5Kc", "even FP registers only"
LEVEL, VECTORS, FROM_SCRATCH = "-O3", "MMI built-ins", "whole system, from an untuned library"
ON_THE_SUITE = {
    "MIPS64r2": _adding(PLAIN | {"arch": "mips64"}, arch="mips64r2"),
    **{name: _adding(PLAIN | {it: False}, **{it: True}) for name, it in SWITCHES.items()},
    FOR_5KC: _adding(PLAIN | {"schedule": True}, tune="mips5kc"),
    EVEN_REGISTERS: _adding(PLAIN, odd_fp_registers=False),
    TOGETHER: Technique(UNTUNED, TUNED),
    WHOLE_SYSTEM: Technique(UNTUNED, SYSTEM),
}
TECHNIQUES = ON_THE_SUITE | {
    LEVEL: _adding(SYSTEM, opt=3),
    FROM_SCRATCH: Technique(UNTUNED | {"rebuild_runtime": True}, SYSTEM),
    VECTORS: _adding(TUNED, defines={"MMI": 1}),
}

QUICK = "pidigits", "calculator", "hanoi"
# Each program is built a dozen times, which for all the applications would triple the study's time.
APPLICATIONS = ("raytrace",)
PIXELS = "fill", "blend", "ellipse"
ROUNDING = "floor", "ceil", "trunc", "round", "lround"
TRIGONOMETRY = "sin", "cos", "tan", "asin", "acos", "atan"
SINGLES = "sin", "atan", "exp", "log", "pow", "tanh"  # a sample of the functions of multi_calc


class Trial(NamedTuple):
    workload: Workload
    technique: str
    is_stand_in: bool  # if so, it stays out of the means over the suite


def trials(bench: Bench) -> list[Trial]:
    programs = bench.programs(QUICK)
    if bench.own:
        return [Trial(it, name, False) for it in programs for name in ON_THE_SUITE]
    left_out = set(suite.application_names()) - set(APPLICATIONS)
    programs = [_shortened(it) for it in programs if it.name not in left_out]
    found = [Trial(it, name, False) for it in programs for name in ON_THE_SUITE]
    return found + [Trial(it, name, True) for it, name in _stand_ins(bench.quick)]


def _shortened(it: Workload) -> Workload:
    if it.name not in APPLICATIONS:
        return it
    return replace(it, stdin=suite.training(it, 1)[0].stdin)


def _stand_ins(is_quick: bool) -> Iterator[tuple[Workload, str]]:
    for name in "fabs", "sqrt":
        yield _calling(name), "hardware fabs, sqrt"
    for name in ROUNDING[: 1 if is_quick else None]:
        yield _calling(name), "inline rounding"
    for name in PIXELS[1:2] if is_quick else PIXELS:
        yield _kernel(f"pixels/{name}.c"), VECTORS
    if is_quick:
        return
    yield _kernel("library/lucas.c"), "inline rounding"
    everything = _kernel("library/multi_calc.c")
    yield replace(everything, name="trigonometry", args=(*TRIGONOMETRY, "4")), LEVEL
    for it in everything, _kernel("library/blocks.c"):
        yield from ((it, name) for name in (TOGETHER, WHOLE_SYSTEM, FROM_SCRATCH))
    for name in SINGLES:
        yield replace(everything, name=name, args=(name, f"{name}f", "8")), FROM_SCRATCH


def _kernel(path: str) -> Workload:
    return suite.from_paths([KERNELS / path])[0]


def _calling(function: str) -> Workload:
    [(name, text)] = _kernel("library/one_function.c").files.items()
    return Workload(function, {name: f"#define FUNCTION {function}\n{text}"})
