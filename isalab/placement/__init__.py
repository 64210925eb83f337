"""Where code should go: orders for blocks and functions, over any nodes that have sizes and counts.

Each algorithm takes a list as `steps`, if the caller wants to see how it reached its answer.
"""

from isalab.placement.c3 import call_chain_order
from isalab.placement.ext_tsp import ext_tsp_chains, ext_tsp_score
from isalab.placement.graph import Graph, Merge
from isalab.placement.pettis_hansen import block_chains, procedure_order
from isalab.placement.two_ended import Placing, two_ended_order

__all__ = [
    "Graph",
    "Merge",
    "Placing",
    "block_chains",
    "call_chain_order",
    "ext_tsp_chains",
    "ext_tsp_score",
    "procedure_order",
    "two_ended_order",
]
