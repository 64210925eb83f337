"""The colours of every view and chart.

Marks use Okabe and Ito's palette, which stays distinct with any common colour blindness. Text
needs more contrast than marks do, so each theme has inks of its own.
"""

BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#009e73"
VERMILION = "#d55e00"
SKY = "#56b4e9"
PURPLE = "#cc79a7"
YELLOW = "#f0e442"
GREY = "#666666"  # legible on both white and black

PALETTE = (BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, YELLOW, GREY)
GOOD, BAD, SELECTED, HEAT = BLUE, VERMILION, SKY, ORANGE

LIGHT_INKS = {"faint": "#555555", "good-ink": "#005a8f", "bad-ink": "#a84300"}
DARK_INKS = {"faint": "#b4b4b4", "good-ink": "#6cc0f0", "bad-ink": "#ff9a52"}
