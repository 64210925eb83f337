"""Passes explain themselves at the source line, when they decline too."""

import re

import isalab

# A comment is `switch outcome: part of the remark`.
SOURCE = """
#include <string.h>
void use(int x) {}
void (*volatile call)(int) = use;
int sparse(int x) {
    switch (x) { // switch-tables missed: 9001 entries // jump-tables missed: too far apart
    case 0: return 5; case 90: return 1; case 900: return 7;
    case 2000: return 2; case 5000: return 9; case 9000: return 4; }
    return 0;
}
void dense(int x) {
    switch (x) { // switch-tables missed: do more than // jump-tables applied: 6 cases
    case 0: call(3); case 1: call(1); case 2: call(4); case 3: call(7); case 4: call(5);
    case 5: call(9); }
}
void few(int x) {
    switch (x) { // switch-tables missed: fewer than 4 // jump-tables missed: fewer than 6
    case 0: call(3); case 1: call(1); case 7: call(4); }
}
void copy(char *a, char *b, long n) { memcpy(a, b, n); } // builtins missed: constant size
int ratio(int x, int y) { return x / y; } // divide-by-constants missed: not a constant
double third(double x) { return x / 3; } // divide-by-constants missed: round differently
double sum(double x) { return x + 1.5 + 2.5; } // reassociate missed: keeps its order
int twice(int *p, int *q) {
    *p = 1; // dead-stores missed: line 26 may read it
    int x = *q; // schedule missed: store of line 25
    *p = 2;
    return x; // delay-slots applied: fills the slot
}
int depth(int n) { return n ? depth(n - 1) ^ n : 0; } // tail-recursion missed: work left
void last(int x) { call(x); } // tail-calls applied: became a jump
void ones(int *a, int n) {
    for (int i = 0; i < n; i++) // unroll-completely missed: within 16 trips
        a[i] = 1; // loop-idioms missed: only with 0
}
void either(int x) { if (x == 1 || x == 5) call(x); } // merge-tests missed: not one range
void carry(int *a, int *b, int n) {
    for (int i = 1; i < n; i++) {
        a[i] = a[i - 1] + 1; // load-pre missed: line 40 may have overwritten
        b[i] = 0;
    }
}
int two(int a, int b) { // shrink-wrap missed: set up on entry
    if (a) { call(a); return 7; }
    if (b) { call(b); return 9; }
    return 1;
}
void flag(int x, volatile int *p) {
    int is_set = 0;
    if (x) { call(x); is_set = 1; }
    p[0] = p[1] = p[2] = p[3] = p[4] = p[5] = p[6] = x;
    if (is_set) call(2); // thread-jumps missed: the limit is 6
}
long swap(long a, long b, int n) {
    while (n--) { long t = a; a = b; b = t; }
    return a;
}
int main(void) { return 0; }
"""


def test_remarks_at_their_lines():
    remarks = isalab.compile(SOURCE, target="loongson").remarks
    absent = []
    for number, line in enumerate(SOURCE.splitlines(), 1):
        made = [r for r in remarks if r.origin[:2] == ("main.c", number)]
        for name, kind, text in re.findall(r"// (\S+) (\w+): ([^/]*[^/ ])", line):
            if not any((r.pass_name, r.kind) == (name, kind) and text in r.message for r in made):
                absent.append((number, name, text, list(map(str, made))))
    assert not absent
    assert {r.kind for r in remarks if r.pass_name == "coalesce"} == {"applied", "missed"}
