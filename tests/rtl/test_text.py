"""RTL prints, and reads back as the same thing."""

import random
import re

import pytest

from isalab import cfront, driver
from isalab.compiler import manager
from isalab.diagnostics import CompileError
from isalab.paths import KERNELS
from isalab.rtl.parser import parse
from isalab.rtl.printer import print_function
from isalab.rtl.verify import verify
from tests.rtl import generators
from tests.runtime.harness import each_target

SOURCES = {
    **{path.stem: path.read_text() for path in sorted(KERNELS.glob("*.c"))[::12]},
    "frames": generators.frames(1, count=1),
    "floats": generators.floats(0, count=10),
    "switches": generators.switches(0, count=4),
    "names": generators.names(0),
}
SUM = """;; Function f
.Lf_2:
  (set (reg:SI 97 [n]) (reg $16)) {bis $16,$31,r97}
  (set (reg $0) (sign_extend:SI (plus (reg:SI 97 [n]) (const_int 1)))) {addw r97,1,$0}
  (return) {ret $31,$26,1; return; uses=$0,$30}
"""


def text_of(fn):
    return "\n".join(line.text for line in print_function(fn))


def every_stage(source, target):
    settings, record = driver.configure(target), manager.Record(False)
    unit = cfront.translate("test.c", source, settings.environment()).unit
    list(manager.optimise(unit, settings.options, record))
    for fn in unit.functions.values():
        yield from manager.generate(fn, settings.backend(), settings.options, record)


def facts(insn):
    registers = (insn.uses, insn.defs, insn.overwrites)
    return insn.row, insn.is_move, insn.memory, [[r.number for r in each] for each in registers]


@each_target
@pytest.mark.parametrize("name", SOURCES)
def test_round_trip_at_every_stage(name, target):
    previous = ""
    for stage, fn in every_stage(SOURCES[name], target):
        if (text := text_of(fn)) != previous:
            (twin,) = parse(text, fn.backend)
            assert text_of(twin) == text, stage
            assert list(map(facts, twin.insns())) == list(map(facts, fn.insns())), stage
            verify(twin)
            set_here = {reg for insn in fn.insns() for reg in insn.defs}
            constants = {r.number: c for r, c in fn.constants.items() if r in set_here}
            assert constants.items() <= {r.number: c for r, c in twin.constants.items()}.items()
        previous = text


def test_a_changed_insn_is_printed_afresh():
    (fn,) = parse(SUM, driver.configure().backend())
    assert text_of(fn) == SUM
    fn.blocks[0].insns[1].operands["lit"] = 2
    assert text_of(fn) == SUM.replace("int 1", "int 2").replace("r97,1", "r97,2")


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("(const_int 1)", "(const_int 2)", 4, "disagrees with the braces, which say (set (reg $0)"),
        ("(plus (reg:SI", "(plus (reg:DI", 4, "disagrees with the braces"),
        ("addw", "addww", 4, "sw64 has no instruction 'addww'; did you mean 'addw'?"),
        ("r97,1,", "r97,256,", 4, "<lit: 0 to 255>"),
        ("r97,1,", "r97,", 4, "the operands do not fit"),
        ("$31,r97", "$f31,r97", 3, "<int register>"),
        ("uses=$0", "uses=$32", 5, "no register '$32'"),
        ("uses=", "usess=", 5, "unknown note 'usess'; did you mean 'uses'?"),
        ("1,$0}", "1,$0; call}", 4, "'addw' does not jump"),
        (" {bis $16,$31,r97}", "", 3, "in braces"),
        ("{bis $16,$31,r97}", "{ldl r97,low:@x,$30}", 3, "no '@x' in the frame"),
        (".Lf_2:", ".Lf_2: ;; goes to .Lf_3", 2, "there is no block '.Lf_3'"),
        (".Lf_2:", ".Lf_2:\n.Lf_2:", 3, "already a block"),
        (".Lf_2:", "", 3, "must follow a label"),
        (";; Function f", "", 2, "expected ';; Function NAME'"),
    ],
)
def test_a_mistake_is_named_at_its_line(old, new, line, message):
    with pytest.raises(CompileError, match=re.escape(message)) as caught:
        parse(SUM.replace(old, new), driver.configure().backend(), "f.rtl")
    assert str(caught.value).startswith(f"f.rtl:{line}:")


@each_target
def test_damaged_text_is_read_or_refused(target):
    source = "long g(long); long t[9]; long f(int n) { long a[2] = {n}; return t[n] + g((long)a); }"
    dumps = [(text_of(fn), fn.backend) for _, fn in every_stage(source, target)]
    choose, refused = random.Random(0), 0
    for _ in range(400):
        text, backend = choose.choice(dumps)
        text = re.sub(r"\(.*\) ", "", text) if choose.random() < 0.7 else text
        words = re.split(r"(\W)", text)
        words[choose.randrange(len(words))] = choose.choice(words)
        try:
            parse("".join(words), backend)
        except CompileError:
            refused += 1
    assert 100 < refused < 400
