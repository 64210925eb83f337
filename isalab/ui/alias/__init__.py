"""The disambiguation view: which distances each run-time check accepts, and why.

view                    the whole, and the one job that solves and draws
source, fields          what the user gives: a C loop, the table of accesses, and sliders
methods, ring, trips    what comes of it: each method's answer, its arcs, and the bytes at one d
picture                 the widget that shows those, and hears clicks on them
"""

from isalab.ui.alias.view import AliasView

__all__ = ["AliasView"]
