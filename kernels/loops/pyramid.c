/* A pyramid of sums: each level has half the cells of the one below, and follows it in memory.
 * Loads advance twice as fast as stores. */
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 2048 };

static void halve(int *to, const int *from, int n)
{
    for (int i = 0; i < n; i++)
        to[i] = from[2 * i] + from[2 * i + 1];
}

int main(int argc, char **argv)
{
    int rounds = 16 * (argc > 1 ? atoi(argv[1]) : 1), wrong = 0, total = 0;
    int *cells = malloc(2 * CELLS * sizeof *cells);
    for (int i = 0; i < CELLS; i++)
        total += cells[i] = i * i % 97;
    for (int round = 0; round < rounds; round++) {
        int *level = cells;
        cells[round % CELLS]++;
        for (int n = CELLS; n > 1; level += n, n /= 2)
            halve(level + n, level, n / 2);
        wrong += *level != ++total;
    }
    printf("sum %d, %d wrong\n", total, wrong);
    return wrong != 0;
}
