"""GCC's static glibc executables, against QEMU."""

import subprocess
from signal import SIGFPE, SIGTRAP

import pytest

from isalab.binary import read_elf
from isalab.paths import KERNELS
from tests.references import qemu
from tests.sim.support import gcc, run

LIBRARY_TOUR = r"""
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <errno.h>
static __thread int own = 7;
static jmp_buf back;
static int by_value(const void *a, const void *b) { return *(int *)a - *(int *)b; }
int main(int argc, char **argv) {
    int numbers[500], count = 0;
    char line[80];
    while (scanf("%d", &numbers[count]) == 1) count++;
    qsort(numbers, count, sizeof *numbers, by_value);
    printf("%d %d %d %s %d\n", count, numbers[0], numbers[count - 1], argv[argc - 1], own++);
    printf("%.17g %a %g %.9f\n", sin(count), pow(1.5, count), sqrt(-count), expf(argc) / 3.0f);

    char *big = calloc(1 << 22, 1);               /* large blocks come from mmap and mremap */
    memset(big + 3, 'x', 1000001);
    big = realloc(big, 1 << 24);
    printf("%zu\n", strlen(big + 3));
    free(big);
    big = calloc(1 << 24, 1);
    printf("%d\n", big[500] + big[1000000]);

    FILE *file = fopen("notes.txt", "w+");
    fprintf(file, "first\nsecond %d\n", count);
    fseek(file, 6, SEEK_SET);
    printf("%s", fgets(line, sizeof line, file));
    fseek(file, 0, SEEK_END);
    printf("%ld\n", ftell(file));
    fclose(file);
    printf("%d", rename("notes.txt", "old.txt"));
    printf("%d\n", remove("old.txt"));
    if (!fopen("old.txt", "r")) fprintf(stderr, "%s\n", strerror(errno));
    if (!setjmp(back)) longjmp(back, 1);
    return 42;
}
"""


def both(path, args=(), stdin=b""):
    theirs = subprocess.run([*qemu(), path, *args], input=stdin, capture_output=True)
    executable = read_elf(path.read_bytes(), path.name)
    ours = run("loongson", executable, "gs464", args=args, stdin=stdin, writable=[path.parent])
    # For a trap with code 7 Linux sends SIGFPE, where QEMU 7.2 sends SIGTRAP.
    status = {-SIGTRAP: -SIGFPE}.get(theirs.returncode, theirs.returncode)
    status = status if status >= 0 else 128 - status
    assert (ours.stdout, ours.exit_code) == (theirs.stdout, status)
    return ours, theirs


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_tour_of_the_library(tmp_path, level):
    numbers = " ".join(str(n * 7919 % 1009 - 500) for n in range(300)).encode()
    ours, theirs = both(gcc(tmp_path, "tour.c", LIBRARY_TOUR, level), ["a", "b c"], numbers)
    assert ours.exit_code == 42
    assert ours.stderr == theirs.stderr == b"No such file or directory\n"


@pytest.mark.parametrize("name", ["blocksort", "bytecode", "avltree", "nbody", "stencil"])
def test_kernels(tmp_path, name):
    text = (KERNELS / f"{name}.c").read_text()
    ours, _ = both(gcc(tmp_path, "kernel.c", text, "-O3", "-mbranch-likely"))
    assert ours.exit_code == 0


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("abort()", "abort"),
        ("*(volatile int *)0 = 1", "bad address"),
        ('printf("%d", 7 / (argc - 1))', "division by zero"),
    ],
)
def test_faults(tmp_path, statement, cause):
    text = (
        f"#include <stdio.h>\n#include <stdlib.h>\nint main(int argc, char **v) {{\n{statement};}}"
    )
    ours, _ = both(gcc(tmp_path, "fault.c", text, "-g"))
    assert (ours.fault.cause, ours.fault.origin.line) == (cause, 4)
    assert ours.fault.stack[-1].function == "main"
