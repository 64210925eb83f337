"""Random formulas, and graphs to colour, near the density at which they stop having solutions."""

from itertools import combinations

from isalab.studies.inputs.dice import Dice

Clauses = list[list[int]]


def generate(dice: Dice, scale: int) -> str:
    lines = []
    for make in [_random_clauses, _colouring] * scale:
        clauses = make(dice)
        variables = max(abs(literal) for clause in clauses for literal in clause)
        lines += [f"c {make.__name__[1:]}", f"p cnf {variables} {len(clauses)}"]
        lines += [" ".join(map(str, [*clause, 0])) for clause in clauses]
    return "\n".join(lines) + "\n"


def _random_clauses(dice: Dice) -> Clauses:
    count = dice.between(65, 85)
    return [
        [dice.pick((1, -1)) * variable for variable in dice.shuffled(range(1, count + 1))[:3]]
        for _ in range(count * 17 // 4)
    ]


def _colouring(dice: Dice) -> Clauses:
    """Each node has a variable for each of four colours. The first node's is given."""
    nodes = [range(4 * n + 1, 4 * n + 5) for n in range(dice.between(24, 32))]
    edges = dice.shuffled(list(combinations(nodes, 2)))[: len(nodes) * 15 // 4]
    clashes = [[-x, -y] for a, b in edges for x, y in zip(a, b, strict=True)]
    return [[1], *map(list, nodes), *clashes]
