"""An archive of mixed text."""

from isalab.studies.inputs.dice import Dice
from isalab.studies.inputs.text import Writer


def generate(dice: Dice, scale: int) -> str:
    return "\n".join(Writer(dice).mixture(8000 * scale, 5000)) + "\n"
