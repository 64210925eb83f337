"""The rows of everything.py.

shell, calls, notebooks, browser, peers   each lists its `cases`, and can `measure` some of them
views                                     what `browser` opens and presses
inputs, cases, report                     the programs, a row and its clock, and the table

A process starts with its parent's peak memory. So none of these imports the compiler.
"""
