"""Several addresses for one page: memfd_create and mmap, against QEMU."""

import subprocess
from functools import cache

import numpy as np
import pytest

import isalab
from tests.references import qemu
from tests.sim.support import TARGETS

PROGRAM = r"""#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
enum { BOTH = PROT_READ | PROT_WRITE };
int main(int argc, char **argv) {
    int page = getpagesize(), file = memfd_create("pages", 0);
    char *whole = mmap(0, 3 * page, BOTH, MAP_SHARED, file, 0);  /* before the file has pages */
    ftruncate(file, 2 * page);
    volatile long *second = mmap(0, page, BOTH, MAP_SHARED, file, page);
    char *fixed = mmap(0, page, PROT_READ, MAP_SHARED, file, 0);
    switch (argc > 1 ? *argv[1] : 0) {
    case 'e': return whole[2 * page];
    case 'r': return *fixed = 1;
    case 'u': munmap(whole, page); return *whole;
    case 't': for (int n = 0; n < 500; n++) *(volatile long *)(whole + page) = *second + 1;
              return *second != 500;
    case 'm': for (int n = 0; n < 40; n++) {  /* more than a guest has, unless it is given back */
                  int big = memfd_create("big", 0);
                  if (ftruncate(big, 48 << 20)) return 1;
                  munmap(mmap(0, page, BOTH, MAP_SHARED, big, 0), page);
                  close(big);
              }
              return 0;
    }
    second[1] = -2;
    whole[page] = 7;
    printf("%ld %d %d\n", *second, *(short *)(whole + page + 8), (unsigned char)whole[page + 8]);

    char *ring = mmap(0, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int half = 0; half < 2; half++)
        mmap(ring + half * page, page, BOTH, MAP_SHARED | MAP_FIXED, file, 0);
    read(0, ring + page - 3, 8);  /* system calls cross from one view to the next */
    printf("%s", fixed);
    write(1, ring + page - 3, 8);

    ftruncate(file, 2);
    ftruncate(file, 2 * page);
    printf("%s %ld\n", fixed, *second);
    printf("%d ", mmap(0, page, BOTH, MAP_SHARED, file, 1) == MAP_FAILED && errno == EINVAL);
    printf("%d ", ftruncate(file, -1) < 0 && errno == EINVAL);
    close(file);
    printf("%d\n", mmap(0, page, BOTH, MAP_SHARED, file, 0) == MAP_FAILED && errno == EBADF);
    munmap(whole, 3 * page);
    mprotect(fixed, page, BOTH);
    strcpy(fixed, "kept");
    char *fresh = mmap(0, page, BOTH, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    printf("%s %d\n", ring, *fresh);
}
"""
TYPED = b"wrapped\n"
PRINTED = b"7 -2 254\npped\nwrapped\npp 0\n1 1 1\nkept 0\n"


@cache
def program(target):
    return isalab.compile({"p.c": PROGRAM}, target=target, opt=1)


@pytest.mark.parametrize("target", TARGETS)
def test_views_share_their_bytes(target):
    result = program(target).run(stdin=TYPED)
    assert (result.stdout, result.exit_code) == (PRINTED, 0)
    assert result.window(result.instructions - 1, 1).commit[0] + 1 == result.cycles


def test_qemu_agrees(tmp_path):
    path = tmp_path / "p"
    path.write_bytes(program("loongson").elf)
    path.chmod(0o755)
    assert subprocess.run([*qemu(), path], input=TYPED, capture_output=True).stdout == PRINTED


@pytest.mark.parametrize(
    ("how", "status", "words"),
    [("e", 135, "past the end of its file"), ("r", 139, "read-only"), ("u", 139, "outside")],
)
def test_faults(how, status, words):
    result = program("sw64").run(args=[how])
    assert result.exit_code == status
    assert words in result.fault.detail


def test_a_load_waits_for_a_store_through_another_view():
    result = program("sw64").run(args=["t"])
    window = result.window(result.instructions - 1500, 1000)
    loads = np.flatnonzero((window.data_size > 0) & ~window.is_store)
    assert result.exit_code == 0
    assert all("earlier store" in window.explain(load) for load in loads)
    assert len(loads) > 50


def test_a_file_that_is_closed_and_unmapped_is_freed():
    assert program("sw64").run(args=["m"], timing=False).exit_code == 0
