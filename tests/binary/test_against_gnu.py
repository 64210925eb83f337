"""Macros, directives and GCC's own output assemble to the bytes that GNU as gives."""

import re
from random import Random

import pytest

from isalab.binary import assemble, link
from isalab.binary.linker import link_whole
from isalab.isa.table import OPERAND_NAME
from tests.binary.gnu import gnu_sections, gnu_words, run
from tests.isa.engines import LOONGSON, on_qemu, run_elf

CONSTANTS = [1, 5, 31, -1, -9, 32767, 32768, -32768, -32769, 65535, 65536, 0x12345678, -0x10000]
CHOICES = {
    "value": CONSTANTS,
    "address": ["x", "x+40000", "x-8", "0x12340", "-8", "%lo(x)"],
    "target": ["back", ".+64"],
    "count": [0, 7, 31],
    "code": [7, 1023],
}
# GNU as has shorter sequences for some of these operands. `test_macros.py` checks their results.
OUR_OWN_WAY = re.compile(r"s(eq|ne|geu?) rd,rs,value|d?(div|rem) rd,rs,value|la .*")


def our_sections(text):
    segments = link_whole(assemble(text, "test.s", LOONGSON), LOONGSON).segments
    return {".text" if s.is_executable else ".data": s.data for s in segments}


def uses(rng, syntax):
    mnemonic, _, pattern = syntax.partition(" ")
    choices = dict(CHOICES, pos=[0, 20, 32, 40], size=[1, 13, 24])
    if re.fullmatch(r"d(sll|srl|sra|rotr|ror)", mnemonic):
        choices["count"] = [0, 31, 32, 63]
    if re.fullmatch(r"t.*|d?addiu?|sltiu?", mnemonic):
        choices["value"] = [0, -32768, 32767]
    elif mnemonic in ("andi", "ori", "xori"):
        choices["value"] = [0, 65535]
    elif re.fullmatch(r"d?(div|rem)u", mnemonic):
        choices["value"] = CONSTANTS[1:]
    elif mnemonic[0] == "b":  # GNU as has special cases for -1 and 1, and for x < 0 when unsigned
        choices["value"] = [0] * (mnemonic[1:4] not in ("ltu", "geu")) + CONSTANTS[4:]

    def operand(name):
        if name[0] in choices:
            return str(rng.choice(choices[name[0]]))
        return f"$f{rng.randrange(32)}" if name[0][0] == "f" else f"${registers.pop()}"

    for _ in range(25 if pattern else 1):
        registers = rng.sample(range(2, 28), 3)
        yield f"{mnemonic} {OPERAND_NAME.sub(operand, pattern)}"


def test_macros(tmp_path):
    rng = Random(8)
    lines = [use for s in LOONGSON.macros if not OUR_OWN_WAY.fullmatch(s) for use in uses(rng, s)]
    lines = list(dict.fromkeys(lines))
    separator = 0x0000_CAFE  # no macro expands to this word
    text = "".join(
        f"back{n}: {line.replace('back', f'back{n}')}\n.word {separator}\n"
        for n, line in enumerate(lines)
    )
    text += ".data\n.space 48\nx: .word 0\n"

    def expansions(words):
        parts = " ".join(f"{word:08x}" for word in words).split(f"{separator:08x}")
        return dict(zip(lines, map(str.split, parts), strict=False))

    code = our_sections(text)[".text"]
    ours = expansions(int.from_bytes(code[i : i + 4], "little") for i in range(0, len(code), 4))
    theirs = expansions(gnu_words(text, tmp_path))
    assert len(ours) > 2000
    assert {line: (ours[line], theirs[line]) for line in lines if ours[line] != theirs[line]} == {}


SOURCES = {
    "numbers": r"""
        .data
        .byte 1, -1, 255, 0x10, 0b101, 017, 'a', 'b, '\n', '#', ';', ',', '\''
        .byte 1+2*3, 1+2<<3, 6-2|1, 7&3^1, -7/2, -7%4, ~5, -(1+2), - -3, 10-3-2, 0xff>>4
        .8byte -1>>60, 0xffffffffffffffff, 1<<63
        .float 1.5, -0.1, 3e38, 1e-45, inf
        .double 3.141592653589793, -0.0, 1e308, 5
    """,
    "alignment": """
        .data
        .byte 1
    a:  .half 2
        .byte 3
    b:
    c:  .word 4
        .byte 5
    d:  .dword a, b, c, d, e, f, g, h
        .byte 6
    e:  .2byte 7; .4byte 8; .8byte 9
    f:  .align 3
        .byte 1
    g:  .p2align 2, 0xee
        .byte 1; .balign 8,,3; .byte 2; .balign 4,,3; .short 1; .long 2; .int 3; .quad 4; .hword 5
        .byte 1
        .align 0
    h:  .word 5
        .text
        nop; .align 4; li $2,1
    """,
    "strings": r"""
        .data
        .ascii "a#b;c,d/*e*/", "\t\n\\\"\0\101\x41\7"
        .asciz "one", "two"
        .string "é"
        .asciiz ""
        .zero 3; .space 2, 7; .skip 1; .fill 2, 2, 0x1234; .fill 2, 8, -1; .fill 3
    """,
    "labels": """
    1:  b 1f
    1:  b 1b
    10: bnez $2,1b ; beqz $3,10b  # a comment; with a semicolon
        /* one that
           spans lines */ j 2f /* and one at the end */
    2:  jal later
    $L3: .L4: b $L3
    later: b .
        .data
        .word later, 2b, .L4+4, ., .-here, 1f-., (1f-here)/4
    here: .dword later-1b
    1:  .byte 0
    """,
    "equates": """
        .set N, 5
        li $2,N
        .set N, N+0x10000
        li $2,N
        .equ M, N*2
        addiu $2,$2,length
        lw $3,alias
        lui $4,%hi(0x12348765); addiu $4,$4,%lo(0x12348765)
        lui $2,%highest(text+8); daddiu $2,$2,%higher(text+8); ld $2,%lo(text+8)($2)
        .data
    text: .ascii "hello"
    length = . - text
    alias = text + 4
        .word M, length, alias, total
    total = last - text
    last: .space length
    """,
    "settings": """
        beq $2,$3,1f
        .set push
        .set noreorder
    1:  jr $ra
        move $v0,$a0
        .set pop
        jr $31
        .data
        .word 1
        .section .text
        ADDU $t0, $t1 , $a4
        .previous
        .word 2
        .pushsection .text
        lw $s8, ( $sp ); sw $gp, 4 * 2 ( $t9 ); ld $k0,(8)($k1)
        .popsection
        .word 3
    """,
}


@pytest.mark.parametrize("name", SOURCES)
def test_directives_and_expressions(name, tmp_path):
    ours, theirs = our_sections(SOURCES[name]), gnu_sections(SOURCES[name], tmp_path)
    for section in ".text", ".data":
        assert ours.get(section, b"").hex(" ", -4) == theirs.get(section, b"").hex(" ", -4)


C_PROGRAM = r"""
static int counter;
long table[50];
const char *const names[] = {"zero", "one", "two", "three", "four", "five"};
double scale = 1.25;
struct __attribute__((packed)) { char tag; long value; unsigned bits : 5; } odd = {1, -2, 3};
static void put(const char *s, long n) {
    register long v0 __asm__("$2") = 5001, a0 __asm__("$4") = 1, a2 __asm__("$6") = n;
    register const char *a1 __asm__("$5") = s;
    __asm__ volatile("syscall" : "+r"(v0) : "r"(a0), "r"(a1), "r"(a2) : "$3", "$7", "memory");
}
__attribute__((noinline)) long step(int x, float y) {
    switch (x % 7) {
    case 0: return counter++ * 0x123456789abcL;
    case 1: return table[x] = odd.value-- / (x + 1);
    case 2: return y * scale > 9 ? y : -y;
    case 3: put(names[x % 6], 3); return odd.bits += x;
    case 4: return (unsigned)x << 27 | (unsigned)x >> 5;
    case 5: return (unsigned long)(y * 1e9);
    }
    return x < counter ? 70000 : -70000;
}
void _start(void) {
    for (int i = 0; i < 50; i++) table[49 - i] += step(i, i / 3.0f);
    put((char *)table, sizeof table);
    __asm__ volatile("li $4,0; li $2,5205; syscall");
}
"""


@pytest.mark.parametrize("options", ["-O0", "-O2 -g", "-O3 -msym32 -fdata-sections -fcommon"])
def test_gcc_output_runs_as_it_does_from_gnu_tools(options, tmp_path):
    (tmp_path / "p.c").write_text(C_PROGRAM)
    flags = [*options.split(), "-mno-abicalls", "-fno-pic", "-G0", "p.c"]
    run("gcc", "-S", *flags, folder=tmp_path)
    run(
        "gcc",
        "-nostdlib",
        "-static",
        "-e_start",
        "-otheirs",
        "-Wl,-Ttext-segment=0x10000000",
        *flags,
        folder=tmp_path,
    )
    executable = link([assemble((tmp_path / "p.s").read_text(), "p.s", LOONGSON)], [], LOONGSON)
    expected = run_elf(tmp_path / "theirs")
    assert len(expected[0]) > 400
    assert on_qemu(executable, tmp_path) == expected
