"""What the assembler records, and what it says about faulty input."""

import pickle
from random import Random

import pytest

from isalab.binary import assemble, assemble_words, write_elf
from isalab.binary.linker import link_whole
from isalab.diagnostics import NOWHERE, CompileError, Origin
from tests.binary.test_against_gnu import SOURCES
from tests.isa.engines import LOONGSON, SW64

# The caret must be where the ‸ is.
LOONGSON_ERRORS = [
    ("  ‸dadiu $2,$2,1", "loongson has no instruction 'dadiu'; did you mean 'daddiu'?"),
    ("daddiu $2,$2,‸40000", "40000 is out of range: -32768 to 32767"),
    ("andi $2,$2,‸-1", "-1 is out of range: 0 to 65535"),
    ("sll $2,$2,‸32", "32 is out of range: 0 to 31"),
    ("li $2,‸0x100000000", "out of range: -2147483648 to 4294967295"),
    ("ext ‸$2,$3,20,20", "needs pos + size <= 32"),
    ("nop; x: move $2,‸$t10", "loongson has no register '$t10'"),
    ("add.d ‸$f0,$f1,$2", "these operands do not suit 'add.d fd,fs,ft'"),
    ("‸move $2,", "an operand is missing"),
    ("x: addiu $2,$2,‸x", "'x' is not a constant"),
    ("ld $2,‸%got_hi(x)($28)", "'%got_hi' is not supported; there are %lo, %hi"),
    ("sll $2,$2,‸%lo(x)", "needs a 16-bit immediate field"),
    ("b ‸.+200000", "the target is 200000 bytes away; -131068 to 131072 is in reach"),
    ("b ‸.+2", "not a multiple of 4"),
    ("b ‸1f", "there is no label '1:' after this line"),
    ("b ‸1b\n1:", "there is no label '1:' before this line"),
    ("b ‸.L3", "'.L3' is not defined in this file"),
    ("x: nop\n‸x: nop", "'x' is already defined"),
    (".set noat\n‸blt $2,$3,.", "this macro needs $at"),
    ("x: ‸sw $1,x", "this macro overwrites $at"),
    (".set noreorder\njr $31\n‸li $2,0x12345", "a delay slot holds one"),
    (".set ‸norreorder", "did you mean 'noreorder'?"),
    (".set ‸mips16", "the setting 'mips16' is not supported"),
    ("‸.macro twice", "the directive '.macro' is not supported"),
    (".section ‸.tbss", "thread-local storage (.tbss) is not supported"),
    (".data\n\t‸nop", "'.data' is not for instructions"),
    ('.bss\n‸.ascii "a"', "can only hold zeros"),
    (".byte 1,‸256", "256 is out of range: -128 to 255"),
    (".byte ‸y-x\nx: .space 300\ny:", "300 is out of range"),
    ("x: .half ‸x", "an address does not fit in 16 bits"),
    ("x: .word ‸x*2", "an address can only have a constant added"),
    ("‸.word 1/0", "division by zero"),
    (".word ‸(1+2", "this '(' has no ')'"),
    (".word ‸09", "expected a number or a symbol, not '09'"),
    (".quad ‸0x1ffffffffffffffff", "does not fit in 64 bits"),
    ('.ascii ‸"open', "expected a string in double quotes"),
    ("nop ‸/* open\nnop", "this comment has no end"),
    (".space ‸n\nn = 4", "must be a constant that is known by this line"),
    ("‸.space 1<<40", "a file may hold 256 MiB of initialised data"),
    (".align ‸60", "60 is out of range: 0 to 20"),
    (".balign ‸12", "not a power of two"),
    ('.word ‸x\n.section .mine,"w"\nx:', "'x' is in the section '.mine', which is not loaded"),
    (".loc ‸4 1 1", "no .file directive has given the number 4"),
    ("a = ‸b + 1\nb = a", "is defined in terms of itself"),
    ("1: li $2,‸(2f-1b-8)*0x4001\n2:", "depends on the length of the code that uses it"),
]
SW64_ERRORS = [
    ("addl $1,‸256,$2", "256 is out of range: 0 to 255"),
    ("lldl $1,‸2048($2)", "2048 is out of range: -2048 to 2047"),
    ("‸vaddw $f1,$f2,$f3", "sw64 has no instruction 'vaddw'"),
    ("ldl $27,puts($29) ‸!literal!1", "'!literal!1' is not supported"),
    ("ldi $1,‸%lo(x)($2)", "'%lo' is not supported"),
    ("addl $1,$2,$3 ‸!gprellow", "needs an address to apply to"),
]


@pytest.mark.parametrize(
    ("dialect", "marked", "message"),
    [(LOONGSON, *case) for case in LOONGSON_ERRORS] + [(SW64, *case) for case in SW64_ERRORS],
    ids=lambda value: value if isinstance(value, str) and "‸" in value else "",
)
def test_errors_name_the_place_and_the_cause(dialect, marked, message):
    text, before = marked.replace("‸", ""), marked[: marked.index("‸")].split("\n")
    with pytest.raises(CompileError) as caught:
        assemble(text, "bad.s", dialect)
    diagnostic = caught.value.diagnostic
    assert message in diagnostic.message
    assert diagnostic.origin == Origin("bad.s", len(before), len(before[-1]) + 1)
    assert diagnostic.source_line == text.split("\n")[len(before) - 1]


def origins(text):
    executable = link_whole(assemble(text, "a.s", LOONGSON), LOONGSON)
    return [executable.origin_at(address) for address, _ in executable.words()]


def test_without_loc_instructions_come_from_their_own_lines():
    lines = [origin[1:] for origin in origins("nop\n\n  f: li $2,0x12345; jr $31\r\nnop")]
    assert lines == [(1, 1), (3, 6), (3, 6), (3, 21), (3, 21), (4, 1)]


def test_loc_holds_until_the_next_one_or_the_end_of_the_section():
    text = """
        nop
        .file 3 "dir/\\303\\251.c"
        .loc 3 7 9 is_stmt 0
        nop; nop
        .loc 0 0
        nop
        .loc 3 8
        .section .text.g
        nop
        .section .text.h
        nop
    """
    first, second = Origin("dir/é.c", 7, 9), Origin("dir/é.c", 8, 0)
    assert origins(text) == [NOWHERE, first, first, NOWHERE, second, NOWHERE]


def test_a_constant_defined_later_may_need_a_long_sequence():
    late, early = "li $2,n; b 1f; 1: n = 0x12345", "li $2,0x12345; b 1f; 1:"
    assert assemble_words(late, "a.s", LOONGSON) == assemble_words(early, "a.s", LOONGSON)


def test_what_is_only_a_macro_until_its_constant_is_known_is_no_error():
    text = ".set noat; .set noreorder; jr $31; sw $1,n($sp); n = 8"
    assert assemble_words(text, "a.s", LOONGSON) == [0x03E00008, 0xAFA10008]


def test_a_line_means_the_same_whatever_was_assembled_before():
    words = [assemble_words(f"n = {n}\nli $2,n\nli $3,n+1", "a.s", LOONGSON) for n in (1, 2)]
    assert words == [[0x24020001, 0x24030002], [0x24020002, 0x24030003]]
    assert [len(origins(f".set {mode}\njr $31")) for mode in ("reorder", "noreorder")] == [2, 1]


def test_a_file_from_a_windows_editor():
    assert assemble_words("\ufeffnop\r\n.word 5 # five\r\n", "a.s", LOONGSON) == [0, 5]


def test_a_word_is_as_wide_as_on_the_target():
    assert assemble_words(".word 1,2", "a.s", SW64) == [0x00020001]


def test_objects_survive_pickling():
    file = assemble(SOURCES["equates"], "a.s", LOONGSON)
    assert pickle.loads(pickle.dumps(file)) == file


SW64_SOURCE = """
    .globl f; .weak w; .comm c,8,8; .type f,@function; .file 1 "f.c"; .ent f
f:  br $29,1f
1:  ldgp $29,0($29)
    .loc 1 2 3
    ldih $1,c+8($29) !gprelhigh
    ldl $1,c+8($1) !gprellow
    ldi $2,0x123456789; seleq $1,4,$2,$3; fmad $f1,$f2,$f3,$f4; bne $1,1b; stl $1,c; ret
    .end f; .size f,.-f; .lcomm l,4
    .section .rodata.x,"a",@progbits
    .quad f, w
"""
SPLINTERS = [
    *"$%!().,:;=#'\"\\-+*/<>~01 \n\0é²\udc80",
    "<<",
    "/*",
    "1f",
    "0x",
    "9" * 30,
    "1<<62",
    "(" * 500,
]


@pytest.mark.parametrize("dialect", [SW64, LOONGSON], ids=lambda dialect: dialect.isa.name)
def test_damaged_text_ends_in_a_result_or_a_clear_error(dialect):
    rng, endings = Random(10), set()
    sources = [SW64_SOURCE] if dialect is SW64 else list(SOURCES.values())
    words = " ".join(sources).replace(",", " ").split()
    for _ in range(2500):
        text = rng.choice(sources)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            insert = rng.choice(["", rng.choice(SPLINTERS), rng.choice(words)])
            text = text[:at] + insert + text[at + rng.choice([0, 1, 1, 4]) :]
        try:
            executable = link_whole(assemble(text, "fuzz.s", dialect), dialect)
            endings.add(type(write_elf(executable, dialect)))
        except CompileError as error:
            assert error.diagnostic.origin.file and error.diagnostic.message
            endings.add(CompileError)
    assert endings == {bytes, CompileError}
