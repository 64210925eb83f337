"""The explorer's tabs, in order. The views that need Bokeh are imported only when opened."""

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
    graph = partial(GraphView, slider_stage=lambda: explorer.slider.stage.name)
    switches = partial(Switchboard, controls.switches, controls.reset)
    pipeline = partial(_imported, "pipeline", "PipelineView")
    cache = partial(_imported, "caches", "CacheView")
    layout = partial(_imported, "explorer.layout", "LayoutView")
    return [
        Page("Output", lambda _: Console(controls), "trial", "What the program read and printed"),
        Page("Switches", lambda _: switches(), "setup", "Every option of the compiler"),
        Page("Remarks", RemarksView, "build", "What each pass did, or why it declined", True),
        Page("Addresses", AddressView, "build", "How each indexed access became instructions"),
        Page("Flow graph", graph, "outcome", "A function's blocks and loops"),
        Page("Registers", RegistersView, "outcome", "Which register holds each value, and when"),
        Page("Cycles", CyclesView, "trial", "Where the time went, by cause and function", True),
        Page("Gains", GainsView, "trial", "What each optimisation buys"),
        Page("Pipeline", pipeline, "result", "Each instruction's way through the processor"),
        Page("Cache", cache, "result", "Misses by line, variable and set"),
        Page("Layout", layout, "trial", "How the code falls on the instruction cache"),
        Page("Save", lambda _: SaveView(explorer), "setup", "Keep, open or repeat your work", True),
    ]


def _imported(module: str, name: str, selection: Selection) -> Any:
    return getattr(import_module(f"isalab.ui.{module}"), name)(selection=selection)
