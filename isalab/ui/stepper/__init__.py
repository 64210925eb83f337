"""The stepper's view.

view        the whole: what the user asks for, done in turn on a thread
code_panes  the source and the disassembly
data_panes  the registers, the instruction, variables, the stack, memory and output
board.js    draws them
"""

from isalab.ui.stepper.view import StepperView, Stepping

__all__ = ["StepperView", "Stepping"]
