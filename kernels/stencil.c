/* Heat spreading over a plate: a five-point stencil in float. The iterations are independent,
 * but the compiler cannot tell, since the two grids arrive as pointers that might overlap. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 50 }; /* with a border of one cell */

static float plate[N * N], scratch[N * N];

/* The border mirrors the cells beside it, so no heat leaves. */
static void insulate(float *grid, int n)
{
    for (int i = 1; i < n - 1; i++) {
        grid[i] = grid[n + i];
        grid[(n - 1) * n + i] = grid[(n - 2) * n + i];
        grid[i * n] = grid[i * n + 1];
        grid[i * n + n - 1] = grid[i * n + n - 2];
    }
}

static void spread(float *from, float *to, int n)
{
    insulate(from, n);
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) {
            int at = y * n + x;
            float around = from[at - 1] + from[at + 1] + from[at - n] + from[at + n];
            to[at] = 0.5f * from[at] + 0.125f * around;
        }
}

static double heat(const float *grid)
{
    double total = 0;
    for (int y = 1; y < N - 1; y++)
        for (int x = 1; x < N - 1; x++)
            total += grid[y * N + x];
    return total;
}

int main(int argc, char **argv)
{
    int steps = 16 * (argc > 1 ? atoi(argv[1]) : 1);
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            plate[y * N + x] = x < 10 && y < 20 ? 100 : 20;
    double before = heat(plate);
    for (int step = 0; step < steps; step += 2) {
        spread(plate, scratch, N);
        spread(scratch, plate, N);
    }
    printf("at the edge of the hot patch %.5f, total heat %.2f\n", plate[10 * N + 10], heat(plate));
    return !(fabs(heat(plate) - before) < 1e-3 * before);
}
