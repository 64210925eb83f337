"""Which sections the linker takes, which definition wins, and what it says when it cannot link."""

import pytest

from isalab.binary import assemble, link
from isalab.diagnostics import CompileError, Origin
from tests.isa.engines import LOONGSON, SW64, on_evaluator


def function(name, body, binding="globl"):
    return f".section .text.{name}\n.{binding} {name}\n.type {name},@function\n{name}: {body}\n"


def returns(name, value, binding="globl"):
    return function(name, f"li $2,{value}; jr $31", binding)


START = function("_start", "jal main; move $4,$2; li $2,5205; syscall")
LIBRARY = START + returns("unused", 1) + returns("helper", 2) + function("wrapper", "j helper")


def program(*texts, library=LIBRARY, dialect=LOONGSON):
    objects = [assemble(text, f"{'abc'[n]}.s", dialect) for n, text in enumerate(texts)]
    return link(objects, [assemble(library, "libc.s", dialect)], dialect)


def status(*texts):
    return on_evaluator(program(*texts), LOONGSON)[1]


def failure(*texts, **options):
    with pytest.raises(CompileError) as caught:
        program(*texts, **options)
    return caught.value.diagnostic


def test_only_what_is_reached_is_linked_and_the_user_s_code_comes_first():
    first = returns("z", 0) + function("main", "jal y; j wrapper") + function("dead", "j nowhere")
    executable = program(first, function("y", "j z"))
    assert [f.name for f in executable.functions] == [
        "z",
        "main",
        "y",
        "_start",
        "helper",
        "wrapper",
    ]
    assert executable.functions[0].address == LOONGSON.base
    assert executable.function_at(executable.entry).name == "_start"


def test_data_keeps_alive_what_it_points_to():
    table = ".section .rodata.table\ntable: .dword 0, target\n"
    assert status(function("main", "ld $25,table+8; jr $25") + table + returns("target", 7)) == 7


def test_the_user_s_definition_of_a_library_name_is_for_the_user_s_code():
    assert status(function("main", "j wrapper")) == 2
    assert status(function("main", "j wrapper") + returns("helper", 3)) == 2
    assert status(function("main", "j helper") + returns("helper", 3)) == 3
    assert status(function("main", "j helper") + returns("helper", 4, "weak")) == 4
    assert status(function("main", "j wrapper") + returns("helper", 5, "local")) == 2


def test_weak_symbols():
    main = function("main", "j f") + returns("f", 1, "weak")
    assert status(main) == 1
    assert status(main, returns("f", 2)) == status(returns("f", 2), main) == 2
    assert status(main, returns("f", 3, "weak")) == 1
    assert status(function("main", ".weak absent; la $2,absent+6; jr $31")) == 6


def test_aliases_and_constants_cross_files():
    other = returns("f", 8) + ".globl g, n\ng = f\nn = 9"
    assert status(function("main", "j g"), other) == 8
    assert status(function("main", "la $2,n; jr $31"), other) == 9


def test_common_symbols_merge_into_the_largest_unless_one_has_a_value():
    main = function("main", "lw $2,c; jr $31") + ".comm c,4"
    assert [s.size for s in program(main, ".comm c,400").symbols if s.name == "c"] == [400]
    assert status(main, ".data; .globl c; c: .word 5") == 5


def test_segments_are_aligned_and_protected():
    data = ".section .rodata\nr: .byte 1\n.data\nd: .byte 2\n.bss\n.p2align 16\nb: .zero 9"
    executable = program(function("main", "la $2,r; la $2,d; la $2,b") + data)
    assert [s[3:] for s in executable.segments] == [(False, True), (False, False), (True, False)]
    assert all(s.address % LOONGSON.page_size == 0 for s in executable.segments)
    addresses = {symbol.name: symbol.address for symbol in executable.symbols}
    assert addresses["b"] % 65536 == 0 and addresses["_end"] == addresses["b"] + 9


def test_the_gaps_between_functions_hold_nops():
    text = function("_start", "br f") + function("f", ".p2align 4; ret")
    words = [word for _, word in program(text, library="", dialect=SW64).words()]
    assert words[1:4] == [0x43FF075F] * 3


def test_a_huge_bss_is_never_stored():
    main = function("main", "li $3,4; sb $3,big+(1<<30)-1; lb $2,big+(1<<30)-1; jr $31")
    executable = program(main + ".bss\nbig: .zero 1<<30")
    assert executable.segments[-1][1:3] == (b"", 1 << 30)
    assert on_evaluator(executable, LOONGSON)[1] == 4


def test_an_undefined_symbol_is_reported_at_its_use():
    body = '.file 1 "m.c"\n.loc 1 3 1\nnop\n.loc 1 4 12\njal helpr\n.loc 1 5 1\nnop'
    diagnostic = failure(function("main", body))
    assert diagnostic.origin == Origin("m.c", 4, 12)
    assert diagnostic.message == "undefined reference to 'helpr'; did you mean 'helper'?"
    assert failure(function("main", "la $2,p") + ".data\np: .dword q").origin == ("a.s", 6, 4)


def test_a_missing_main_is_the_user_s_problem():
    assert str(failure(returns("mian", 0))) == (
        "a.s: error: undefined reference to 'main', which start-up needs; did you mean 'mian'?"
    )
    assert "a.s has one, but it is static, or lacks a .globl" in failure("main: nop").message
    assert "'_start'" in failure("nop", library="").message
    assert "must label an instruction" in failure(".data; .globl _start; _start: .word 0").message


def test_a_duplicate_names_both_places():
    diagnostic = failure(returns("main", 0), "\n" + returns("main", 1))
    assert diagnostic.message == "multiple definition of 'main'"
    assert (diagnostic.origin, diagnostic.notes[0].origin) == (("b.s", 5, 7), ("a.s", 4, 7))


def test_what_is_out_of_reach_is_refused():
    far = failure(function("main", "b far\n.space 200000") + returns("far", 0))
    assert far.origin == ("a.s", 4, 7)
    assert "cannot reach 'far' from here: the target is 200008 bytes away" in far.message
    huge = failure(function("main", "la $2,big") + ".comm big,1<<32")
    assert "takes 4096 MiB, most of all for '.bss.big'" in huge.message
    for body, message in (
        (".long _start", "does not fit in 4 bytes"),
        ("ldi $1,_end+(1<<32)", "_gp"),
    ):
        assert message in failure(function("_start", body), library="", dialect=SW64).message
