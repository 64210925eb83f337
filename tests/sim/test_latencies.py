"""Dependent chains and independent streams must give each machine's published table.

The figures here are typed in from the sources that the machine files name, not read from the files.
"""

import pytest

from tests.sim.support import assembled, assembled_by_gnu, run

UNROLLED, TRIPS = 120, 100

# An instruction with {d} for its result and {s} for the source that a chain goes through.
MIPS = {
    "alu": "daddu ${d},${s},$20",
    "shift": "dsll ${d},${s},1",
    "load": "ld ${d},0(${s})",
    "mul": "gsdmult ${d},${s},$20",
    "div32": "gsdiv ${d},${s},$20",
    "div64": "gsddiv ${d},${s},$20",
    "fadd": "add.d $f{d},$f{s},$f20",
    "fmul": "mul.d $f{d},$f{s},$f20",
    "fmul32": "mul.s $f{d},$f{s},$f20",
    "fmove": "neg.d $f{d},$f{s}",
    "fconvert": "cvt.d.l $f{d},$f{s}",
    "fdiv32": "div.s $f{d},$f{s},$f20",
    "fdiv64": "div.d $f{d},$f{s},$f20",
    "fsqrt32": "sqrt.s $f{d},$f{s}",
    "fsqrt64": "sqrt.d $f{d},$f{s}",
    "fma": "madd.d $f{d},$f20,$f{s},$f20",
    "transfer": "dmtc1 ${s},$f{d}; dmfc1 ${d},$f{d}",
    "hilo": "dmult ${s},$20; mflo ${d}",
    "mult": "dmult ${s},$20",
    "store": "sd $20,8(${s})",
}
SW64 = {
    "alu": "s8addl ${s},$20,${d}",
    "shift": "sll ${s},1,${d}",
    "select": "selne $20,${s},$20,${d}",
    "load": "ldl ${d},0(${s})",
    "mul": "mull ${s},$20,${d}",
    "fadd": "faddd $f{s},$f20,$f{d}",
    "fmul": "fmuld $f{s},$f20,$f{d}",
    "fma": "fmad $f{s},$f20,$f20,$f{d}",
    "fconvert": "fcvtld $f{s},$f{d}",
    "fselect": "fselne $f20,$f{s},$f20,$f{d}",
    "fdiv32": "fdivs $f{s},$f20,$f{d}",
    "fdiv64": "fdivd $f{s},$f20,$f{d}",
    "fsqrt32": "fsqrts $f{s},$f{d}",
    "fsqrt64": "fsqrtd $f{s},$f{d}",
    "transfer": "ifmovd ${s},$f{d}; fimovd $f{d},${d}",
    "store": "stl $20,8(${s})",
}


def table(text):
    return {name: float(cycles) for name, cycles in (item.split("=") for item in text.split())}


# Cycles for each link of a chain, and cycles for each instruction of a stream.
TABLES = {
    "gs464": (
        "alu=2 shift=2 load=5 mul=5 div32=12 div64=25 fadd=7 fmul=7 fma=7 fmove=3 fconvert=5 "
        "fdiv32=11 fdiv64=18 fsqrt32=17 fsqrt64=32 transfer=10",
        "alu=.5 shift=.5 load=1 store=1 mul=1 div64=25 fadd=.5 fma=.5 fmove=1 fdiv64=18",
    ),
    "godson2e": (
        "alu=2 load=5 mul=5 hilo=7 div32=20 div64=20 fadd=7 fmul=7 fma=7 fmove=3 fconvert=5 "
        "fdiv32=9 fdiv64=9 fsqrt32=15 fsqrt64=15",
        "alu=.5 load=1 mul=2 mult=2 fadd=.5 fmul=.5",
    ),
    "godson2c": ("alu=2 load=5 fadd=5 fmul=6", "alu=.5 load=1 fadd=1 fmul=1"),
    "gs464e": (
        "alu=1 load=4 mul=5 hilo=8 div32=12 div64=25 fadd=4 fmul=4 fma=4 fmove=2 fconvert=4 "
        "fdiv32=12 fdiv64=19 fsqrt32=12 fsqrt64=19 transfer=10",
        "alu=.5 load=.5 store=.5 mul=.5 fma=.5",
    ),
    "mips5kc": (
        "alu=1 load=2 mul=4 hilo=11 div32=34 div64=66 fadd=4 fmul=5 fmul32=4 fmove=4 fconvert=4 "
        "fdiv32=17 fdiv64=32 fsqrt32=17 fsqrt64=32",
        "alu=1 load=1 mul=2 mult=2 fadd=1 fmul=2 fmul32=1",
    ),
    "sw3231": (
        "alu=1 shift=1 select=1 load=4 mul=4 fadd=6 fmul=6 fma=6 fconvert=4 fselect=2 "
        "fdiv32=19 fdiv64=34 fsqrt32=19 fsqrt64=33 transfer=8",
        "alu=.3333 shift=.5 select=1 load=.5 store=1 mul=1 fma=.5 fconvert=1 fdiv64=34",
    ),
    "inorder4": (
        "alu=1 load=4 mul=4 fadd=6 fmul=6 fconvert=6",
        "alu=.25 load=.5 store=.5 fadd=.5",
    ),
}
LOOPS = {
    "loongson": "dla $4,cell\nli $20,1\nli $21,{trips}\n.p2align 7\n1:\n{body}\n"
    "daddiu $21,$21,-1\nbnez $21,1b\nnop\n",
    "sw64": "br $29,0f\n0: ldgp $29,0($29)\nldi $4,cell\nldi $20,1\nldi $21,{trips}\n"
    ".p2align 7\n1:\n{body}\nsubl $21,1,$21\nbne $21,1b\n",
}


def section(target, pattern, is_chain, count):
    """A loop over `count` copies."""
    copies = (pattern.format(s=4, d=4 if is_chain else 5 + n % 15) for n in range(count))
    return LOOPS[target].format(trips=TRIPS, body="\n".join(copies).replace("; ", "\n"))


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """For each target, one program with a short and a long loop for every measurement."""

    def build(target):
        if target not in built:
            parts = [
                f"{name}_{is_chain}_{count}: .type {name}_{is_chain}_{count},@function\n"
                + section(target, pattern, is_chain, count)
                for name, pattern in (SW64 if target == "sw64" else MIPS).items()
                for is_chain in (True, False)
                for count in (UNROLLED, 2 * UNROLLED)
            ]
            text, data = "".join(parts) + "end: .type end,@function\n", "cell: .quad cell, 0"
            built[target] = (
                assembled(target, text, data)
                if target == "sw64"
                else assembled_by_gnu(tmp_path_factory.mktemp("gnu"), text, data)
            )
        return built[target]

    built = {}
    return build


def measure(programs, machine, changes=None):
    """Cycles for each copy: the long loop less the short one, which takes away the loop's own."""
    target = "sw64" if machine in ("sw3231", "inorder4") else "loongson"
    no_misses = {"memory.latency": 0, "l2.latency": 0, "l3.latency": 0}
    result = run(target, programs(target), machine, no_misses | (changes or {}))
    assert result.exit_code == 0, result.fault
    costs = result.by_function()

    def cycles(name, is_chain):
        short, long = (costs[f"{name}_{is_chain}_{n}"].cycles for n in (UNROLLED, 2 * UNROLLED))
        return (long - short) / (UNROLLED * TRIPS)

    return cycles


@pytest.mark.parametrize("machine", TABLES)
def test_latencies_and_throughputs(programs, machine):
    cycles = measure(programs, machine)
    for is_chain, expected in zip((True, False), map(table, TABLES[machine]), strict=True):
        measured = {name: cycles(name, is_chain) for name in expected}
        assert measured == pytest.approx(expected, rel=0.03)


def test_gs464_makes_users_of_hi_and_lo_wait(programs):
    renamed = measure(programs, "gs464", {"core.hilo": "renamed"})
    assert renamed("hilo", True) == pytest.approx(5 + 2, rel=0.03)
    assert renamed("mult", False) == pytest.approx(2, rel=0.03)
    # Each multiply now waits for the last one's 5 cycles, its commit, and a cycle to hear of it.
    assert measure(programs, "gs464")("mult", False) == pytest.approx(7, rel=0.03)
