"""The post-link view: what the optimiser was given, and how it laid the program out.

view        the controls, and one page at a time
file        the sections of the ELF file, before and after
graphs      a call graph or a function's blocks, laid out by Graphviz
chains      chains merging, a step at a time
ends        the two ends growing, a step at a time
reach       how far branches go, against the limit
"""

from isalab.ui.postlink.view import PostlinkView

__all__ = ["PostlinkView"]
