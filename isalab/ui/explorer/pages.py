"""The explorer's tabs, in order. The larger views are imported only when opened."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from isalab.ui.explorer.console import Console
from isalab.ui.explorer.figures import CyclesView
from isalab.ui.explorer.gains import GainsView
from isalab.ui.explorer.graph import GraphView
from isalab.ui.explorer.keeping import SaveView
from isalab.ui.explorer.reasons import AddressView, RemarksView
from isalab.ui.explorer.registers import RegistersView
from isalab.ui.explorer.switchboard import Switchboard
from isalab.ui.explorer.tabs import Page
from isalab.ui.selection import Selection

if TYPE_CHECKING:
    from isalab.ui.explorer.view import Explorer


def pages(explorer: "Explorer") -> list[Page]:
    controls = explorer.controls
    graph = partial(GraphView, slider_stage=explorer.slider.stage_name)
    switches = partial(Switchboard, controls.switches, controls.reset)
    pipeline = partial(_imported, "pipeline", "PipelineView")
    cache = partial(_imported, "caches", "CacheView")
    layout = partial(_imported, "explorer.layout", "LayoutView")
    edit = partial(
        _imported, "explorer.edit", "EditTabView", slider_stage=explorer.slider.stage_name
    )
    step = partial(_imported, "stepper.view", "StepperView")
    pairs = partial(_imported, "explorer.pairs", "PairsView", use=explorer.use_target)
    return [
        Page("Output", lambda _: Console(controls), "trial", "What the program read and printed"),
        Page("Step", step, "trial", "Run the program a step at a time, forwards or backwards"),
        Page("Switches", lambda _: switches(), "setup", "Every option of the compiler"),
        Page("Remarks", RemarksView, "build", "What each pass did, or why it declined", True),
        Page("Addresses", AddressView, "build", "How each indexed access became instructions"),
        Page("Flow graph", graph, "outcome", "A function's blocks and loops"),
        Page("Registers", RegistersView, "outcome", "Which register holds each value, and when"),
        Page("Edit", edit, "trial", "Change the slider's stage by hand, and go on from there"),
        Page("Cycles", CyclesView, "trial", "Where the time went, by cause and function", True),
        Page("Gains", GainsView, "trial", "What each optimisation buys"),
        Page("Pipeline", pipeline, "result", "Each instruction's way through the processor"),
        Page("Cache", cache, "result", "Misses by line, variable and set"),
        Page("Layout", layout, "trial", "How the code falls on the instruction cache"),
        Page("Pairs", pairs, "trial", "Candidates for an instruction of your own"),
        Page("Save", lambda _: SaveView(explorer), "setup", "Keep, open or repeat your work", True),
    ]


def _imported(module: str, name: str, selection: Selection, **more: Any) -> Any:
    return getattr(import_module(f"isalab.ui.{module}"), name)(selection=selection, **more)
