"""Widgets and plots. They only read what the compiler and the simulator made.

Each view has a package: explorer, editing, stepper, pipeline, caches, folding, alias and postlink.
`app` serves the explorer as a page, and `magic` opens it on a cell. The rest is what they share:

theme, export, work, selection    a view's outermost box, its long work, and its link to the others
controls, transfer, panes, plot   the widgets inside it
markup, shapes, graphviz          HTML and SVG, as text
drawn                             the base of a widget that has a script of its own
runs                              what views ask of a run

A script lies beside the Python that it serves, and only draws what that sends it.
"""
