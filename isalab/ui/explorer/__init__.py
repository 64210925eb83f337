"""The explorer: C, each stage of its lowering, the assembly and the simulated run, all linked.

opening, view, answering     `explore`, the whole, and the job that answers a change
trial, controls, examples    what is asked for, and what sets that
editor, source_pane, listing_pane, assembly_pane, slider, changes, heat, syntax    the three panes
tabs, pages                  the tabs; their views are in console, switchboard, reasons, graph,
                             registers, edit, figures, gains, layout, pairs and keeping
state, repeating, drafts, transfer    keeping work
widgets, glue/               the little that runs in the browser
"""

from isalab.ui.explorer.opening import explore
from isalab.ui.explorer.view import Explorer

__all__ = ["Explorer", "explore"]
