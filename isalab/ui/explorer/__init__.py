"""The explorer: C, each stage of its lowering, the assembly and the simulated run, all linked.

opening, view, answering     `explore`, the whole, and the job that answers a change
trial, controls, examples    what is asked for, and what sets that
source_pane, slider, assembly_pane, heat    the three panes, which are built on `ui.panes`
tabs, pages                  the tabs; their views are in console, switchboard, reasons, graph,
                             registers, edit, figures, gains, layout, pairs and keeping
state, repeating, drafts     keeping work
"""

from isalab.ui.explorer.opening import explore
from isalab.ui.explorer.view import Explorer

__all__ = ["Explorer", "explore"]
