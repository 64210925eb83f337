"""The verifier and the allocation checker each catch code that has been broken on purpose."""

import pytest

from isalab import driver
from isalab.diagnostics import InternalError
from isalab.isa.expr import Sym
from isalab.rtl.allocate.check import check_allocation
from isalab.rtl.allocate.graph import Graph
from isalab.rtl.allocate.spill import save_around_calls
from isalab.rtl.ir import Block, Pseudo
from isalab.rtl.parser import parse
from isalab.rtl.verify import verify

SOUND = """;; Function f
.Lf_2: ;; goes to .Lf_4 .Lf_3
  (set (reg:SI 100) (reg $4)) {or r100,$4,$0}
  (set (reg:SI 101) (sign_extend:SI (plus (reg:SI 100) (const_int 1)))) {addiu r101,r100,1}
  {or r102,r101,$0}
  {blez r100,.Lf_4}
.Lf_3: ;; goes to .Lf_4
  {jal g; call; uses=$sp}
  {daddu r102,r102,r101}
.Lf_4:
  {or $2,r102,$0}
  {jr $31; return; uses=$2,$sp}
"""
WIDE_SUM = "(plus (reg:SI 100) (const_int 1))) {daddiu"
PRODUCT = "{dmult r100,r100}\n(set (reg:SI 103) (reg lo)) {mflo r103}\n{or r102,"


def read(text):
    (fn,) = parse(text, driver.configure("loongson").backend())
    return fn


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(sign_extend:SI (plus (reg:SI 100) (const_int 1)))) {addiu", WIDE_SUM, "sign-extended"),
        ("{or r102,", PRODUCT, "sign-extended"),
        ("{or r102,r101,$0}", "", "register 102 may be read before it is set"),
        ("{blez r100,.Lf_4}", "", "several successors and no branch"),
        ("r100,.Lf_4", "r100,.Lf_3", "first successor"),
        ("{or r102,", "{blez r100,.Lf_4}\n{or r102,", "in the middle of its block"),
    ],
)
def test_the_verifier_refuses(old, new, message):
    verify(read(SOUND))
    with pytest.raises(InternalError, match=message):
        verify(read(SOUND.replace(old, new)))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("imm", 0x8000, "does not fit"),
        ("imm", Sym("whole"), "does not fit"),
        ("rs", 3, "must be a register"),
        ("rs", Pseudo(200, "float", "", "DF"), "int bank"),
    ],
)
def test_the_verifier_refuses_an_operand(name, value, message):
    fn = read(SOUND)
    fn.blocks[0].insns[1].operands[name] = value
    with pytest.raises(InternalError, match=message):
        verify(fn)


def test_the_verifier_refuses_a_lost_block():
    fn = read(SOUND)
    fn.blocks[1].successors = [Block(".Lf_9")]
    with pytest.raises(InternalError, match="not in the function"):
        verify(fn)


def test_the_verifier_follows_a_value_through_lo():
    narrowed = """{andi r106,r100,255}
        {dmult r106,r106}
        {mflo r107}
        (set (reg:SI 108) (reg:DI 107)) {or r108,r107,$0}
        {or r102,"""
    verify(read(SOUND.replace("{or r102,", narrowed)))


def test_the_verifier_knows_a_constant_that_is_made_in_halves():
    halves = """{lui r106,16384}
        {ori r107,r106,1}
        (set (reg:SI 108) (plus (reg:DI 107) (const_int 1))) {daddiu r108,r107,1}
        {or r102,"""
    verify(read(SOUND.replace("{or r102,", halves)))


def allocate(*names):
    fn = read(SOUND)
    pseudos = dict.fromkeys(r for i in fn.insns() for r in i.defs if isinstance(r, Pseudo))
    check_allocation(fn, dict(zip(pseudos, map(fn.backend.isa.register, names), strict=True)))


def test_the_checker_accepts():
    allocate("$4", "$16", "$17")
    allocate("$4", "$16", "$16")  # a copy may share with its source, while they are equal


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["$16", "$16", "$17"], r"\$16 does not hold register 100"),  # both are live
        (["$4", "$5", "$17"], r"\$5 does not hold register 101"),  # the call overwrites it
        (["$4", "$16", "$4"], r"\$4 does not hold register 100"),  # a copy overwrites it
    ],
)
def test_the_checker_refuses(names, message):
    with pytest.raises(InternalError, match=message):
        allocate(*names)


def test_a_copy_still_shares_its_register_after_both_are_saved_around_a_call():
    fn = read(SOUND)
    nodes = Graph(fn, dict.fromkeys(fn.blocks, 1.0)).nodes
    registers = dict(zip(nodes, map(fn.backend.isa.register, ["$4", "$12", "$12"]), strict=True))
    save_around_calls(fn, [nodes[101], nodes[102]], registers)
    check_allocation(fn, {nodes[number].reg: reg for number, reg in registers.items()})
    assert sum(bool(insn.shape.loads) for insn in fn.insns()) == 1
