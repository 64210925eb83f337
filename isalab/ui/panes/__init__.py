"""The panes that views of code are put together from.

editor           text that the user types in
listing          GIMPLE, RTL or assembly, lit by the selection
sheet            any HTML, with parts that can be picked
changes, syntax  what differs between two listings, and their colours
"""

from pathlib import Path

CSS = Path(__file__).with_name("panes.css").read_text(encoding="utf-8")
