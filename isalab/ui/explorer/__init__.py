"""The explorer: C, each stage of its lowering, the assembly and the simulated run, all linked.

view, trial, controls, switchboard           the whole, what it shows, and what sets that
source_pane, listing_pane, assembly_pane, slider, changes, heat, syntax    the three panes
tabs, console, reasons, figures, gains, graph, registers, layout, keeping  what is below them
widgets, glue/                               the little that runs in the browser
"""

from isalab.ui.explorer.opening import explore
from isalab.ui.explorer.view import Explorer

__all__ = ["Explorer", "explore"]
