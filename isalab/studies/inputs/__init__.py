"""Seeded inputs for the applications.

Each application has a module of its name here, whose `generate(dice, scale)` gives an input that
takes about `scale` times the work of a training input. No training input shares the measuring
input's seed, so a profile never sees what it is measured on.
"""

from importlib import import_module

from isalab.studies.inputs.dice import Dice

MEASURING_SCALE = 6


def measuring(name: str) -> bytes:
    return _generate(name, "measuring", MEASURING_SCALE)


def training(name: str, number: int) -> bytes:
    return _generate(name, f"training {number}", 1)


def _generate(name: str, purpose: str, scale: int) -> bytes:
    text: str = import_module(f"{__name__}.{name}").generate(Dice(f"{name} {purpose}"), scale)
    return text.encode("ascii")
