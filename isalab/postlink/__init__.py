"""A post-link optimiser: it rewrites a whole static executable, libraries and all.

better = isalab.postlink.optimise("a.out", profile="a.profile")
better.run(machine="godson2e"), better.elf, better.kept, better.remarks
"""

from isalab.postlink.addresses import Branch
from isalab.postlink.options import OPTIONS, PASSES
from isalab.postlink.pipeline import optimise
from isalab.postlink.result import FunctionReport, Optimised

__all__ = ["OPTIONS", "PASSES", "Branch", "FunctionReport", "Optimised", "optimise"]
