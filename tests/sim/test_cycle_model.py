"""The one-pass engine against a model that steps through every cycle."""

import random

import pytest

from isalab.paths import KERNELS
from tests.sim.cycle_model import CycleModel
from tests.sim.support import MACHINES, assembled, kernel, run

LRU = {f"{cache}.replace": "lru" for cache in ("l1i", "l1d", "l2", "l3")}
# Shorter misses leave the slow model more of its cycles for the pipeline itself.
QUICK = LRU | {"memory.latency": 30, "l3.latency": 15}
KERNEL_NAMES = sorted(path.stem for path in KERNELS.glob("*.c"))

# {r} and {f} are any integer and floating register, {o} an offset, and {skip} a label ahead.
FORMS = {
    "sw64": """addl {r},{r},{r}|s4addw {r},{r},{r}|xor {r},{r},{r}|srl {r},3,{r}|addl {r},77,{r}
        |mull {r},{r},{r}|selne {r},{r},{r},{r}|ldl {r},{o}($20)|ldw {r},{o}($20)|ldbu {r},{o}($21)
        |stl {r},{o}($20)|stb {r},{o}($20)|stw {r},{o}($21)|fldd {f},{o}($21)|fstd {f},{o}($20)
        |faddd {f},{f},{f}|fmuld {f},{f},{f}|fdivs {f},{f},{f}|ifmovd {r},{f}|fimovd {f},{r}
        |blbs {r},{skip}|bge {r},{skip}|bsr $26,leaf|zapnot {r},8,$19;addl $19,$31,{r}
        |and {r},248,$19;addl $19,$20,$19;stl {r},0($19)
        |and {r},248,$19;s8addl $19,$21,$19;ldl {r},0($19)""",
    "loongson": """daddu {r},{r},{r}|xor {r},{r},{r}|dsrl {r},{r},3|daddiu {r},{r},77
        |gsdmult {r},{r},{r}|gsddiv {r},{r},{r}|dmult {r},{r};mfhi {r}|movn {r},{r},{r}
        |ld {r},{o}($20)|lw {r},{o}($20)|lbu {r},{o}($21)|sd {r},{o}($20)|sb {r},{o}($20)
        |sw {r},{o}($21)|ldc1 {f},{o}($21)|sdc1 {f},{o}($20)|add.d {f},{f},{f}|mul.d {f},{f},{f}
        |div.s {f},{f},{f}|dmtc1 {r},{f}|dmfc1 {r},{f}|bgez {r},{skip};daddu {r},{r},{r}
        |bltzl {r},{skip};xor {r},{r},{r}|jal leaf;nop
        |andi $19,{r},248;daddu $19,$19,$20;sd {r},0($19)
        |andi $19,{r},2040;daddu $19,$19,$21;ld {r},0($19)""",
}
FRAMES = {
    "sw64": "br $29,0f\n0: ldgp $29,0($29)\nldi $20,data\nmov $20,$21\nldi $22,40\n"
    "br loop\nleaf: ret\nloop:\n{}\n"
    "ldi $21,200($21)\nsubl $22,1,$22\nbne $22,loop\n",
    "loongson": "dla $20,data\nmove $21,$20\nli $22,40\nb loop\nnop\nleaf: jr $31\nnop\nloop:\n{}\n"
    "daddiu $22,$22,-1\nbnez $22,loop\ndaddiu $21,$21,200\n",
}


class Blanks:
    def __init__(self, rng, place):
        self.rng, self.place = rng, place

    def __getitem__(self, key):
        number = self.rng.randint(1, 12)
        choices = {"r": f"${number}", "f": f"$f{number}", "o": 8 * number}
        return choices.get(key, f"at{self.place + 1 + number % 4}")


def random_program(rng, target):
    forms = [form.strip().replace(";", "\n") for form in FORMS[target].split("|")]
    weights = [rng.random() ** 2 for _ in forms]
    body = [*rng.choices(forms, weights, k=60), "", "", "", ""]
    lines = [f"at{n}:\n{form.format_map(Blanks(rng, n))}" for n, form in enumerate(body)]
    data = ",".join(str(rng.getrandbits(63) - 2**62) for _ in range(1400))
    return assembled(target, FRAMES[target].format("\n".join(lines)), f"data: .quad {data}")


def random_changes(rng):
    choices = {
        "fetch.width": [2, 3, 8],
        "fetch.taken_bubble": [0, 2],
        "fetch.one_branch": [True, False],
        "core.rename_width": [1, 3, 6],
        "core.issue_width": [2, 3],
        "core.commit_width": [1, 3, 5],
        "core.commit_stages": [0, 3],
        "core.hilo": ["renamed", "wait", "stall"],
        "registers.integer": [36, 48],
        "queues.reorder": [6, 20, 200],
        "queues.integer": [2, 5, 60],
        "queues.load": [2, 7],
        "queues.store": [0, 3],
        "queues.branch": [1, 3],
        "branch.predictor": ["static", "bimodal", "gshare", "tournament", "perfect"],
        "branch.returns": [0, 1],
        "memory.unknown_stores": ["wait"],
        "memory.merge_stores": [True],
    }
    return {key: rng.choice(choices[key]) for key in rng.sample(sorted(choices), 5)}


def assert_agrees(result, tolerance=0.02):
    model = CycleModel(result)
    assert result.cycles == pytest.approx(model.run(), rel=tolerance)
    assert result.branch_mispredicts == model.mispredicts


@pytest.mark.parametrize("name", KERNEL_NAMES)
def test_kernels(name):
    """Each on one machine, in turn; the model is too slow for more than their first stretch."""
    target, machine = MACHINES[KERNEL_NAMES.index(name) % len(MACHINES)]
    assert_agrees(kernel(name, target).run(machine, set=QUICK, max_instructions=10_000))


@pytest.mark.parametrize(("target", "machine"), MACHINES)
@pytest.mark.parametrize("seed", range(4))
def test_random_programs(target, machine, seed):
    rng = random.Random(f"{target} {machine} {seed}")
    changes = random_changes(rng) if seed else {}
    result = run(target, random_program(rng, target), machine, QUICK | changes)
    assert result.exit_code == 0, result.fault
    assert_agrees(result)
