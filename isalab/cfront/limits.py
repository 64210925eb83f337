"""What the front end refuses to go beyond, so that no input can hang it or exhaust memory."""

INCLUDE_DEPTH = 200
INCLUDES = 20_000  # in all, for one file
TOKENS = 4_000_000  # read from files, and again made by macros
MACRO_DEPTH = 1_000
BRACKET_DEPTH = 1_000
DECLARATOR_DEPTH = 1_000  # pointers, arrays and functions in one type
# Chains such as `else if` and `a + b + ...` nest without brackets. Since Python 3.11 a call from
# Python to Python uses no C stack, so the limit on frames can safely be this high. A call with
# `*args`, or through a generator or `map`, does use it: such chains must not recurse in those ways.
PYTHON_FRAMES = 250_000
OBJECT_BYTES = (1 << 31) - 1
INITIALISED_BYTES = 256 << 20
INITIALISERS = 2_000_000  # for one object, once ranges are spread out
WARNINGS = 100  # that are shown
ALIGNMENT = 1 << 16
