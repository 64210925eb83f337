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
    return [
        Page("Output", lambda _: Console(controls), "trial"),
        Page("Switches", lambda _: Switchboard(controls.switches, controls.reset), "setup"),
        Page("Remarks", RemarksView, "build"),
        Page("Addresses", AddressView, "build"),
        Page("Cycles", CyclesView, "trial"),
        Page("Gains", GainsView, "trial"),
        Page("Flow graph", graph, "outcome"),
        Page("Registers", RegistersView, "outcome"),
        Page("Pipeline", partial(_imported, "pipeline", "PipelineView"), "result"),
        Page("Cache", partial(_imported, "caches", "CacheView"), "result"),
        Page("Layout", partial(_imported, "explorer.layout", "LayoutView"), "trial"),
        Page("Save", lambda _: SaveView(explorer), "setup"),
    ]


def _imported(module: str, name: str, selection: Selection) -> Any:
    return getattr(import_module(f"isalab.ui.{module}"), name)(selection=selection)
