/* A plucked string, by the wave equation. The arrays have 1024 cells, so they are whole pages
 * apart, and a check that trusts only page offsets cannot tell them from one array. */
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 1024 };

static float even[CELLS], odd[CELLS];

__attribute__((noinline)) static void step(float *older, const float *now, int n)
{
    for (int i = 1; i < n - 1; i++)
        older[i] = now[i - 1] + now[i + 1] - older[i];
}

int main(int argc, char **argv)
{
    int steps = 12 * (argc > 1 ? atoi(argv[1]) : 1) % 400, wrong = 0;
    even[99] = odd[100] = 1; /* a pulse that moves one cell to the right in each step */
    for (int t = 0; t < steps; t++) {
        step(even, odd, CELLS);
        step(odd, even, CELLS);
    }
    for (int i = 0; i < CELLS; i++)
        wrong += odd[i] != (i == 100 + 2 * steps);
    printf("%d cells wrong\n", wrong);
    return wrong != 0;
}
