"""The C library against the host's glibc, and the promises that it makes beyond C's."""

import re

import pytest

import isalab
from isalab.binary import read_elf
from isalab.paths import PACKAGE
from tests.runtime.harness import PROGRAMS, each_target, on_host, on_qemu, simulate

COMPARED = sorted({path.stem for path in PROGRAMS.glob("*.c")} - {"mathematics"})
each_program = pytest.mark.parametrize("name", COMPARED)
STDIN = b"1 one,1.5\n 22 two;-2e3 3 X rest\n"
INCLUDE = PACKAGE / "runtime/include"
HEADERS = sorted(str(path.relative_to(INCLUDE)) for path in INCLUDE.rglob("*.h"))
SIGABRT, SIGSEGV, SIGTERM = 6, 11, 15


def lines(status, output):
    return status, output.split(b"\n")


@each_target
@each_program
def test_same_as_glibc(name, target, tmp_path):
    source, args = PROGRAMS / f"{name}.c", ["1", str(tmp_path)]
    expected = on_host(source, args, STDIN)
    result = simulate(source, target, args=args, stdin=STDIN, writable=[tmp_path])
    assert lines(result.exit_code, result.stdout) == lines(*expected)


@each_program
def test_same_as_glibc_under_qemu_on_more_cases(name, tmp_path):
    source, args = PROGRAMS / f"{name}.c", ["20", str(tmp_path)]
    assert lines(*on_qemu(source, args=args, stdin=STDIN)) == lines(*on_host(source, args, STDIN))


def program(body, headers="stdio.h stdlib.h", outside=""):
    includes = "".join(f"#include <{header}>\n" for header in headers.split())
    return f"{includes}{outside}\nint main(int argc, char **argv) {{ {body} }}\n"


def test_alternate_g_keeps_its_zeros_when_rounding_carries():
    """glibc drops them, against the standard, so Python is the reference."""
    cases = [(6, 999999.7), (2, 99.5), (3, 0.00009996), (1, 0.0), (4, 12.5), (0, 250.0)]
    body = "".join(f'printf("%#.{places}g ", {x});' for places, x in cases)
    expected = [f"{x:#.{places}g}" for places, x in cases]
    assert simulate(program(body), "sw64").stdout.decode().split() == expected


@each_target
@pytest.mark.parametrize(
    ("statement", "signal", "complaint"),
    [
        ("*(volatile int *)0 = 1;", SIGSEGV, b""),
        ("abort();", SIGABRT, b""),
        ("signal(SIGABRT, SIG_IGN); abort();", SIGABRT, b""),
        ("raise(SIGTERM);", SIGTERM, b""),
        ("assert(argc == 5);", SIGABRT, b":6: main: Assertion `argc == 5' failed."),
        ("char *p = malloc(9); free(p); free(p);", SIGABRT, b"already free"),
        ("char *p = malloc(9), *q = malloc(9); free(p); free(p); puts(q);", SIGABRT, b"already"),
        ("free(argv);", SIGABRT, b"did not come from malloc"),
    ],
)
def test_output_survives_a_sudden_end(target, statement, signal, complaint):
    body = f'printf("%d", 1); putchar(\'2\'); fputs("3", stdout); perror("e"); {statement}'
    result = simulate(program(body, "assert.h signal.h stdio.h stdlib.h"), target)
    assert (result.stdout, result.exit_code) == (b"123", 128 + signal)
    assert result.stderr.startswith(b"e: Success\n")
    assert complaint in result.stderr


@each_target
def test_exit_flushes_files_and_tmpfile_leaves_none(target, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    body = """FILE *scratch = tmpfile(); char line[9];
              fputs("kept", scratch); rewind(scratch);
              fputs(fgets(line, sizeof line, scratch), fopen("out", "w"));"""
    assert simulate(program(body), target, writable=[tmp_path]).exit_code == 0
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "kept"}


def test_qsort_works_when_memory_has_run_out():
    outside = """void *malloc(size_t size) { return 0; }
                 int order(const void *a, const void *b) { return *(int *)a - *(int *)b; }"""
    body = """static int a[1009];
              for (int i = 0; i < 1009; i++) a[i] = i * 37 % 1009;
              qsort(a, 1009, sizeof *a, order);
              for (int i = 0; i < 1009; i++) printf("%d ", a[i]);"""
    printed = simulate(program(body, outside=outside), "sw64").stdout
    assert list(map(int, printed.split())) == list(range(1009))


def linked_names(source, target="sw64"):
    executable = read_elf(isalab.compile(source, target=target).elf, "program")
    return {symbol.name for symbol in executable.symbols}


def test_a_program_links_only_what_it_uses():
    with_puts = linked_names(program('puts("hello");'))
    assert "puts" in with_puts
    assert not with_puts & {"vfprintf", "malloc", "fopen", "__peek", "atexit"}
    assert not linked_names(program('printf("%d", atoi(argv[0]));')) & {"malloc", "__peek"}


@each_target
def test_a_program_may_use_names_that_c_does_not_reserve(target, tmp_path):
    outside = """int read, write, open, close, index, y1, stat, sbrk, getpid, unlink, lseek;
                 int getline(char *line, int limit) { return 1; }
                 double round(double x) { return 2; }"""
    body = """char line[9]; FILE *file = fopen(argv[1], "w+");
              fputs(fgets(line, sizeof line, stdin), file); rewind(file); putchar(getc(file));
              fclose(file); remove(argv[1]);
              printf(" %d %g %ld %g", getline(line, 0), round(argc), lround(argc + 4.5),
                     roundf(argc + 5.5f));"""
    source = program(body, "math.h stdio.h stdlib.h string.h", outside)
    result = simulate(source, target, args=[str(tmp_path / "f")], stdin=b"x", writable=[tmp_path])
    assert result.stdout == b"x 1 2 7 8"


@each_target
def test_the_library_keeps_its_own_functions_but_shares_the_allocator(target):
    outside = """int exit = 4, calls;
                 int strlen(const char *text) { return 1; }
                 void *malloc(unsigned long size) { static long pool[9]; calls++; return pool; }
                 char *strdup(const char *);"""
    body = """char *copy = strdup("abc");
              printf("%s %d %d", copy, strlen(argv[0]), calls); return exit;"""
    result = simulate(program(body, "stdio.h", outside), target, 0)
    assert (result.stdout, result.exit_code) == (b"abc 1 1", 4)


def declared_functions():
    text = "\n".join((INCLUDE / header).read_text() for header in HEADERS)
    text = re.sub(r"/\*.*?\*/|^#[^\n]*", "", text, flags=re.S | re.M)
    return sorted(set(re.findall(r"\b(\w+)\(", text)) - {"_Alignas", "__attribute__"})


@each_target
def test_every_declared_function_links(target):
    names = declared_functions()
    assert {"printf", "sinl", "signal", "setjmp"} < set(names)
    table = f"void *all[] = {{{', '.join(f'(void *){name}' for name in names)}}};"
    source = "#define _GNU_SOURCE\n" + program("return !all[argc];", " ".join(HEADERS), table)
    assert set(names) <= linked_names(source, target)


@pytest.mark.parametrize("header", HEADERS)
def test_each_header_stands_alone_and_can_be_repeated(header):
    assert simulate(program("return 5;", f"{header} {header}"), "sw64", 0).exit_code == 5
