"""isalab: a Jupyter laboratory for compilers and instruction sets.

program = isalab.compile(source, target="sw64", opt=2)
result = program.run()
isalab.explore(source)
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from isalab.bisection import blame
    from isalab.compiler.own_passes import gimple_pass, rtl_pass
    from isalab.diagnostics import CompileError, InputError
    from isalab.driver import compile, load
    from isalab.driver.comparison import compare
    from isalab.driver.training import record_profile
    from isalab.invention.explanation import explain
    from isalab.invention.pairs import candidates
    from isalab.sim import load_machine
    from isalab.studies.reproduction import reproduce
    from isalab.studies.search.tuning import tune
    from isalab.studies.sweeps import sweep
    from isalab.targets.invention.extension import extend, formats
    from isalab.targets.invention.instruction import Instruction
    from isalab.ui.alias import AliasView as disambiguate
    from isalab.ui.caches import CacheView as caches
    from isalab.ui.editing import EditView as edit
    from isalab.ui.explorer import explore
    from isalab.ui.folding import FoldingView as fold
    from isalab.ui.pipeline import PipelineView as pipeline
    from isalab.ui.postlink import PostlinkView as rewriting
    from isalab.ui.stepper import Stepping as step

__all__ = [
    "CompileError",
    "InputError",
    "Instruction",
    "blame",
    "caches",
    "candidates",
    "compare",
    "compile",
    "disambiguate",
    "edit",
    "explain",
    "explore",
    "extend",
    "fold",
    "formats",
    "gimple_pass",
    "load",
    "load_machine",
    "pipeline",
    "record_profile",
    "reproduce",
    "rewriting",
    "rtl_pass",
    "step",
    "sweep",
    "tune",
]

# Each name is imported when first used, so that `isalab --help` waits for none of them.
_HOMES = {
    "CompileError": "diagnostics.CompileError",
    "InputError": "diagnostics.InputError",
    "Instruction": "targets.invention.instruction.Instruction",
    "blame": "bisection.blame",
    "caches": "ui.caches.CacheView",
    "candidates": "invention.pairs.candidates",
    "compare": "driver.comparison.compare",
    "compile": "driver.compile",
    "disambiguate": "ui.alias.AliasView",
    "edit": "ui.editing.EditView",
    "explain": "invention.explanation.explain",
    "explore": "ui.explorer.explore",
    "extend": "targets.invention.extension.extend",
    "fold": "ui.folding.FoldingView",
    "gimple_pass": "compiler.own_passes.gimple_pass",
    "formats": "targets.invention.extension.formats",
    "load": "driver.load",
    "load_machine": "sim.load_machine",
    "pipeline": "ui.pipeline.PipelineView",
    "reproduce": "studies.reproduction.reproduce",
    "record_profile": "driver.training.record_profile",
    "rewriting": "ui.postlink.PostlinkView",
    "rtl_pass": "compiler.own_passes.rtl_pass",
    "step": "ui.stepper.Stepping",
    "sweep": "studies.sweeps.sweep",
    "tune": "studies.search.tuning.tune",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("alias", "cache", "course", "postlink", "profiles", "sim"):
            return import_module(f"isalab.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'isalab' has no attribute '{name}'")
        module, _, attribute = _HOMES[name].rpartition(".")
        return getattr(import_module(f"isalab.{module}"), attribute)


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: Any) -> None:
    """Add the `%%isalab` cell magic. Importing isalab in a notebook does this too."""

    def isalab(line: str, cell: str) -> object:
        """Explore the C in this cell. The first line takes the flags of `isalab run`."""
        return import_module("isalab.ui.magic").run_cell(line, cell)

    shell.register_magic_function(isalab, "cell")


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
