"""The rule that values are kept in even floating registers only.

Under O32 with FR=0 a double fills an even register and the odd one after it. Here the rule binds
only the allocator: the calling convention is unchanged, and still passes values in odd ones.
"""

from isalab.isa.expr import FIRST_FLOAT, Reg
from isalab.options import Options
from isalab.rtl.backend import Backend

SWITCH = "odd-fp-registers"  # a target to which the rule can apply declares it


def assignable(backend: Backend, options: Options) -> list[Reg]:
    """The registers that values may be given, in the order of preference."""
    allows_odd = options.get(SWITCH, True)
    return [
        reg
        for reg in backend.allocatable
        if allows_odd or reg.bank != "float" or (reg.number - FIRST_FLOAT) % 2 == 0
    ]
