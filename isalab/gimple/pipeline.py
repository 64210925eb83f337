"""The GIMPLE passes, in the order in which they run."""

from typing import Any

from isalab.gimple.ssa import into_ssa
from isalab.passes import Pass

PASSES: list[Pass[Any]] = [
    into_ssa,
]
