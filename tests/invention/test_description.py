"""Encodings, and what a user is told of each mistake."""

import random
import re
from pathlib import Path

import pytest

import isalab
from isalab import InputError, Instruction, targets
from isalab.binary import assemble, link_whole
from tests.invention.menu import everything


def refusal(syntax="new ra,rb,rc", target="sw64", **parts):
    with pytest.raises(InputError) as error:
        isalab.extend(target, Instruction(syntax, **{"meaning": "rc = ra + rb"} | parts))
    return str(error.value)


def test_the_word_is_as_its_fields_say():
    new = Instruction("new ra,rb,rc", meaning="rc = ra + rb", encoding="OP op=0x10 fn=0x0e")
    dialect = isalab.extend("sw64", new).dialect
    ((_, word),) = link_whole(assemble("new $1,$2,$3", "x.s", dialect), dialect).words()
    assert word == 0b010000_00001_00010_000_00001110_00011
    assert targets.load("sw64").isa.decode(word, 0) is None


@pytest.mark.parametrize("op", [0x10, 0x11, 0x18, 0x20, 0x0D])
def test_a_code_clashes_just_if_the_disassembler_knows_one_of_its_words(op):
    isa = targets.load("sw64").isa
    for fn in range(0, 128, 1 if op == 0x10 else 5):
        # Rows fix unused registers at 0 or 31, or repeat one; these are all the kinds of word.
        words = [
            op << 26 | a << 21 | b << 16 | fn << 5 | c
            for a in (0, 1, 31)
            for b in (0, 1, 31)
            for c in (0, 1, 31)
        ]
        known = {found[0].syntax for word in words if (found := isa.decode(word, 0))}
        encoding = f"OP op={op} fn={fn}"
        if known:
            message = refusal(encoding=encoding)
            assert re.search("clashes with '(.*?)'", message)[1] in known
            encoding = re.search("nearest free encoding is '(.*)'", message)[1]
        isalab.extend("sw64", Instruction("new ra,rb,rc", meaning="rc = ra+rb", encoding=encoding))


def test_the_manual_shows_the_real_message():
    manual = (Path(__file__).parents[2] / "docs/own-instruction.md").read_text()
    assert refusal("s16addl ra,rb,rc", encoding="OP op=0x10 fn=0x0c") in manual


@pytest.mark.parametrize("name", targets.NAMES)
def test_chosen_codes_take_no_word_from_another_instruction(name):
    target, choose = everything(name), random.Random(1)
    for row in target.isa.own_rows:
        for _ in range(50):
            word = row.match | choose.getrandbits(32) & ~row.mask
            assert target.isa.decode(word, 0)[0] is row
            assert target.built_in.isa.decode(word, 0) is None


def test_the_codes_shown_as_free_are():
    formats = isalab.formats("loongson")
    meanings = {"REG": ("rd,rs,rt,sa", "rd = rs + rt + sa"), "FLOAT": ("fd,fs,ft", "fd = fs ^ ft")}
    for name, (operands, meaning) in meanings.items():
        free = [
            f"{name} {rest} fn={fn}" for rest, fns in formats.free_codes(name).items() for fn in fns
        ]
        assert len(free) > 20
        for encoding in free + [f"{name} op={op}" for op in formats.free_opcodes]:
            isalab.extend(
                "loongson", Instruction(f"new {operands}", meaning=meaning, encoding=encoding)
            )


@pytest.mark.parametrize(
    ("parts", "place", "cause"),
    [
        ({"syntax": "addl ra,rb,rc"}, "syntax", "name is taken: sw64 has 'addl ra,rb,rc'"),
        ({"syntax": "mov ra,rb,rc"}, "syntax", "name is taken"),
        ({"syntax": "New ra,rb,rc"}, "syntax", "lower-case"),
        ({"syntax": ""}, "syntax", "starts with a name"),
        ({"syntax": "new ra rb rc"}, "syntax", "between commas"),
        ({"syntax": "new ra,rb,"}, "syntax", "between commas"),
        ({"syntax": "new $1,rb,rc"}, "syntax", "between commas"),
        ({"syntax": "new ra,ra,rc"}, "syntax", "'ra' is an operand twice"),
        ({"syntax": "new rd,rs,rt"}, "syntax", "no format of sw64 has fields named rd, rs, rt"),
        ({"syntax": "new ra,lit,rc", "encoding": "OP"}, "syntax", "the format OPI has all"),
        ({"syntax": "new ra,fa,rc"}, "syntax", "'fa' and 'ra' are the same bits"),
        ({"syntax": "new ra,rb(disp)"}, "syntax", "only registers stand in parentheses"),
        ({"syntax": "new ra,target", "encoding": "like beq"}, "syntax", "or a plain number"),
        ({"encoding": "like s8adl"}, "encoding", "did you mean 's8addl'"),
        ({"encoding": "s8addl"}, "encoding", "did you mean 'like s8addl'"),
        ({"encoding": "like"}, "encoding", "give a format and its codes"),
        ({"encoding": "OP fn=0x100"}, "encoding", "'fn' has 8 bits, which hold 0 to 0xff"),
        ({"encoding": "OP fn=-1"}, "encoding", "does not fit"),
        ({"encoding": "OP fn=0e"}, "encoding", "'0e' is no number"),
        ({"encoding": "OP funct=1"}, "encoding", "'funct' is no field"),
        ({"encoding": "OP ra=1"}, "encoding", "hold the operand 'ra' already"),
        ({"encoding": "op:6 ra:r5 rb:r5 rc:r5 fn:12"}, "encoding", "take 33 bits"),
        ({"encoding": "op:6 ra:r6 rb:r5 rc:r5 fn:10"}, "encoding", "'ra:r6' is no field"),
        ({"encoding": "ra:r5 op:6 rb:r5 rc:r5 fn:11"}, "encoding", "starts with the opcode"),
        ({"encoding": 0x10}, "encoding", "must be text"),
        ({"meaning": ""}, "meaning", "no effect"),
        ({"meaning": "ra + rb"}, "meaning", "'destination = value'"),
        ({"meaning": "rc = ra > rb ? ra : rb"}, "meaning", "`a if test else b`"),
        ({"meaning": "rc = ra +* rb"}, "meaning", "invalid syntax"),
        ({"meaning": "t = ra\nrc = t + rx"}, "meaning", "rb, rc)\n    rc = t + rx\n             ^"),
        ({"meaning": "rd = ra + rb"}, "meaning", "'rd' is no operand or register"),
        ({"meaning": "rc = ra / rb"}, "meaning", "write div(a, b)"),
        ({"meaning": "rc = mx(ra, rb)"}, "meaning", "did you mean 'max'"),
        ({"meaning": "rc = ra"}, "meaning", "never uses the operand 'rb'"),
        ({"meaning": "rc = ra; rc = rc + rb"}, "meaning", "'rc' is set twice"),
        ({"meaning": "if ra: t = rb\nrc = t"}, "meaning", "cannot be set under an 'if'"),
        ({"meaning": "rc = ra; goto(rb)"}, "meaning", "cannot branch"),
        ({"meaning": "rc = ra \N{MINUS SIGN} rb"}, "meaning", "not a printable ASCII character"),
        ({"meaning": "t = ra + rb;" + "t = t + t;" * 60 + "rc = t"}, "meaning", "limit of 200"),
        ({"meaning": "rc = " + "-" * 1900 + "ra"}, "meaning", "limit of 200"),
        ({"meaning": "rc = ra" + "".join(f"+mem8[rb+{n}]" for n in range(5))}, "meaning", "over 4"),
        ({"syntax": "new ra,lit", "meaning": "lit = ra"}, "meaning", "cannot be set"),
        ({"syntax": "new fa,fb,fc", "meaning": "fc = fa * fb"}, "meaning", "write fmul64(a, b)"),
        *(({"latency": bad}, "latency", "from 1 to 100") for bad in (0, -1, 101, 1.0, "2", True)),
        ({"timing": "mult"}, "timing", "did you mean 'mul'"),
        ({"timing": "alu", "meaning": "rc = mem8[ra + rb]"}, "timing", "its class is 'load'"),
    ],
)
def test_mistakes(parts, place, cause):
    message = refusal(**parts)
    assert message.startswith(f"error: in the {place} of '") and cause in message


def test_ones_own_instructions_clash_too():
    first = Instruction("one ra,rb,rc", meaning="rc = ra + rb", encoding="OP op=0x10 fn=0x0e")
    target = isalab.extend("sw64", first)
    assert "clashes with 'one ra,rb,rc'" in refusal(target=target, encoding=first.encoding)
    assert "taken by your 'one ra,rb,rc'" in refusal("one ra,rb,rc", target)


def test_any_slip_of_the_keyboard_gives_a_message_or_a_working_target():
    choose, pieces = random.Random(1), [*" ,()=:|*0x9_[]-", "ra", "op", "fn", "pc", "lock", "if"]
    layout = "op:6 ra:r5 rb:r5 rc:r5 n:s8*4 fn:3 op=7"
    starts = [
        {"syntax": "new rc,n(ra,rb)", "meaning": "rc = mem32[ra + rb + n]", "encoding": layout},
        {"syntax": "new ra,lit,rc", "meaning": "rc = min(ra << 2, lit)", "encoding": "like addl"},
    ]
    outcomes = []
    for _ in range(600):
        parts = dict(choose.choice(starts))
        part = choose.choice(list(parts))
        at = choose.randrange(len(text := parts[part]))
        parts[part] = text[:at] + choose.choice(pieces) + text[at + choose.randrange(3) :]
        try:
            target = isalab.extend("sw64", Instruction(**parts))
        except InputError:
            outcomes.append(False)
            continue
        outcomes.append(
            targets.load(target.portable) is target and "bits 31-26" in target._repr_html_()
        )
        isalab.compile("int main(int n, int *p) { return p[n] < 9 ? n << 2 : 9; }", target)
        assert outcomes[-1]
    assert 20 < sum(outcomes) < 400


def test_text_stays_text_in_a_notebook():
    new = Instruction("new ra,rb,rc", meaning="rc = ra < rb  # <script>", encoding="like cmplt")
    html = new._repr_html_()
    assert "<script>" not in html and "&lt;script&gt;" in html and "010000" in html
    assert eval(repr(new)) == new
