"""Programs that several tests step through."""

from functools import cache

import isalab

TARGETS = ("sw64", "loongson")

CALLS = r"""#include <stdio.h>
int total;
int fact(int n)
{
    if (n < 2)
        return 1;
    return n * fact(n - 1);
}
int main(void)
{
    int parts[4];
    for (int i = 0; i < 4; i++) {
        parts[i] = fact(i + 1);
        total += parts[i];
    }
    printf("%d\n", total);
    return total;
}
"""

# The heap grows and shrinks, memory is mapped, shared and unmapped, and there is input and output.
BUSY = r"""
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
static jmp_buf back;
static int by_value(const void *a, const void *b) { return *(int *)a - *(int *)b; }
static void leave(int n) { if (n) leave(n - 1); longjmp(back, 1); }
int main(void) {
    int numbers[8], count = 0;
    while (scanf("%d", &numbers[count]) == 1) count++;
    qsort(numbers, count, sizeof *numbers, by_value);
    for (int round = 0; round < 3; round++) {
        char *big = calloc(1 << 21, 1);
        printf("%d %d %g\n", numbers[round], big[5000], count / 7.0);
        memset(big + 4000, 'x', 2000);
        big = realloc(big, 1 << 22);
        fprintf(stderr, "%c %ld\n", big[5000], (long)clock());
        free(big);
    }
    if (!setjmp(back)) leave(3);
    return 7;
}
"""


@cache
def compiled(source, target="sw64", opt=0):
    return isalab.compile(source, target=target, opt=opt)
