"""Our ELF files as GNU tools and QEMU see them, and GCC's as we do."""

import re
from random import Random

import pytest

from isalab.binary import disassemble, read_elf, write_elf
from isalab.diagnostics import InputError, Origin
from tests.binary.gnu import run
from tests.isa.engines import LOONGSON, SW64, build, on_qemu

DATA = """
    .section .rodata
    .type text,@object; .size text,3
    text: .ascii "hi\\n"
    .data
    count: .8byte 3
    .comm zeros,100000
"""
LINES = """
    .file 1 "src/main.c"; .file 2 "other.h"
    .loc 1 300 5; nop
    .loc 2 7 200; nop
    .loc 0 0; nop
    .loc 1 2 1
"""
CODE = {
    LOONGSON: "li $4,1; la $5,text; ld $6,count; li $2,5001; syscall"
    "; lbu $4,zeros+99999; addiu $4,42; li $2,5205; syscall",
    SW64: "ldi $1,text; ldl $1,count; ldl $1,zeros; bsr _start",
}
BOTH = pytest.mark.parametrize("dialect", [SW64, LOONGSON], ids=lambda dialect: dialect.isa.name)


def sample(dialect):
    return build(LINES + CODE[dialect] + DATA, dialect)


def saved(dialect, folder):
    (folder / "a.out").write_bytes(write_elf(sample(dialect), dialect))
    return folder / "a.out"


def test_qemu_runs_it(tmp_path):
    assert on_qemu(sample(LOONGSON), tmp_path) == (b"hi\n", 42)
    only_bss = build("lw $4,z; li $2,5205; syscall; .comm z,8", LOONGSON)
    assert on_qemu(only_bss, tmp_path) == (b"", 0)


@BOTH
def test_readelf_has_no_complaint(dialect, tmp_path):
    done = run("readelf", "--all", "--wide", "--lint", "--debug-dump", saved(dialect, tmp_path))
    assert done.stderr == ""
    assert re.search(r"\.bss +NOBITS", done.stdout)
    assert re.search(
        r" 100000 OBJECT +GLOBAL +DEFAULT +4 zeros|0x186a0 OBJECT +GLOBAL", done.stdout
    )
    assert re.search(r" 3 OBJECT +LOCAL +DEFAULT +2 text", done.stdout)
    assert "Set column to 200" in done.stdout


def test_addr2line_finds_the_lines(tmp_path):
    addresses = [hex(LOONGSON.base + offset) for offset in (0, 4, 16)]
    done = run("addr2line", "-fe", saved(LOONGSON, tmp_path), *addresses)
    assert done.stdout.split()[::2] == ["_start"] * 3
    assert done.stdout.split()[1::2] == ["src/main.c:300", "other.h:7", "src/main.c:2"]


@BOTH
def test_reading_undoes_writing(dialect):
    written = sample(dialect)
    read = read_elf(write_elf(written, dialect), "a.out")
    for name in "machine", "entry", "segments", "code", "lines":
        assert getattr(read, name) == getattr(written, name)
    assert sorted(read.symbols) == sorted(written.symbols)
    assert read.origin_at(read.entry + 4) == Origin("other.h", 7, 200)


def test_disassembly():
    executable = build("f: beq $2,$3,g\n.4byte 0x7b000000\ng: j f+4", LOONGSON)
    lines = list(disassemble(executable, LOONGSON.isa))
    assert [line.text for line in lines] == [
        "0000000010000000 <_start>:",
        "    10000000:  10430002  beq $2,$3,0x1000000c <g>",
        "    10000004:  00000000  sll $0,$0,0",
        "    10000008:  7b000000  .4byte 0x7b000000",
        "",
        "000000001000000c <g>:",
        "    1000000c:  08000001  j 0x10000004 <_start+0x4>",
        "    10000010:  00000000  sll $0,$0,0",
    ]
    assert lines[-1].origin == Origin("test.s", 5, 4)


@pytest.fixture(scope="module")
def gcc_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gcc")
    source = '#include <stdio.h>\nint main(int n, char **v) {\n  return printf("%f", n / 3.0);\n}\n'
    (folder / "m.c").write_text(source)
    run("gcc", "-g", "-c", "m.c", folder=folder)
    for name, option in ("static", "-static"), ("dynamic", "-no-pie"), ("pie", "-pie"):
        run("gcc", option, "m.o", "-o", name, folder=folder)
    return folder


def test_a_static_glibc_executable_reads_as_objdump_has_it(gcc_folder):
    executable = read_elf((gcc_folder / "static").read_bytes(), "static")
    options = ["-dz", "-Mno-aliases", "static"]
    listing = run("objdump", *options, folder=gcc_folder).stdout
    rows = re.findall(r"^ +(\w+):\t(\w{8}) \t(\S+)", listing, re.MULTILINE)
    assert list(executable.words()) == [(int(a, 16), int(word, 16)) for a, word, _ in rows]
    same = {"negu": "subu", "dnegu": "dsubu", "ror": "rotr", "dror": "drotr"}
    same |= dict.fromkeys(["dextu", "dextm"], "dext") | dict.fromkeys(["dinsu", "dinsm"], "dins")
    for word, theirs in {(word, name) for _, word, name in rows}:
        ours = LOONGSON.isa.decode(int(word, 16), 0)[0].mnemonic
        loads_constant = theirs == "dli" and ours in ("daddiu", "ori")
        assert loads_constant or same.get(ours, ours) == same.get(theirs, theirs), word
    main = next(symbol for symbol in executable.functions if symbol.name == "main")
    assert f"{main.address:016x} <main>:" in listing
    assert executable.origin_at(main.address) == Origin("m.c", 2, 27)
    assert executable.program_headers[0] == executable.segments[0].address + 64


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("dynamic", "a dynamically linked executable; link it with -static"),
        ("pie", "position-independent executable; link it with -static"),
        ("m.o", "an object file"),
        ("m.c", "not an ELF file"),
    ],
)
def test_other_kinds_of_file_are_refused(gcc_folder, name, message):
    with pytest.raises(InputError, match=f"^{name}: .*{message}"):
        read_elf((gcc_folder / name).read_bytes(), name)


def test_other_classes_and_truncated_files_are_refused():
    data = write_elf(sample(SW64), SW64)
    cases = [(data[:4] + b"\1" + data[5:], "32-bit"), (data[:5] + b"\2" + data[6:], "big-endian")]
    cases += [(data[:length], "truncated") for length in (5, 63, 100, 9000, len(data) - 1)]
    for damaged, message in cases:
        with pytest.raises(InputError, match=message):
            read_elf(damaged, "a.out")


def test_damaged_files_end_in_a_result_or_a_clear_error():
    rng, good, endings = Random(11), write_elf(sample(SW64), SW64), set()
    places = [*range(300), *range(len(good) - 1200, len(good))]  # the headers and the tables
    for _ in range(600):
        data = bytearray(good)
        for place in rng.sample(places, rng.randint(1, 4)):
            data[place] = rng.choice([0, 1, 0x7F, 0xFF, rng.randrange(256)])
        try:
            endings.add(type(list(disassemble(read_elf(bytes(data), "fuzz"), SW64.isa))))
        except InputError as error:
            assert str(error).startswith("fuzz: ")
            endings.add(InputError)
    assert endings == {list, InputError}
