"""Stepping through a program, forwards and backwards.

stepper             the moves and the breakpoints
inspection          all that can be looked at between two moves
history             checkpoints and replay, which reach any instruction of a run
process             the simulator's process, made to stop anywhere and to be put back
memory, tape        its memory and its outside world, which are put back with it
code                an executable's lines, functions and words
instruction         one instruction's bit fields, and its meaning with the values put in
registers           their names in the ABI
variables, homes    C's variables, and where a local is kept
values              how a value of each C type is read
"""

from isalab.stepping.inspection import Frame
from isalab.stepping.stepper import Stepper

__all__ = ["Frame", "Stepper"]
