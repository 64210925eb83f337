"""C leaves type punning undefined, but it works in GCC where the object is in plain sight."""

import pytest

import isalab

SOURCE = """
float g[4];
#define APART __attribute__((noinline)) float
APART local(float y) { int *p = (int *)&y; *p += 1 << 23; return y; }
APART global(int i, int j) { int *p = (int *)g; g[j] = 2; p[i] += 1 << 23; return g[j]; }
APART pointed(float *q, float y) { int *p = (int *)q; *q = y * y; *p += 1 << 23; return *q; }
int main(void) { return (local(1) != 2) | (global(1, 1) != 4) << 1 | (pointed(g, 2) != 8) << 2; }
"""


@pytest.mark.parametrize("target", ["sw64", "loongson"])
def test_one_object_is_read_as_two_types(target):
    assert isalab.compile(SOURCE, target).run(timing=False).exit_code == 0
