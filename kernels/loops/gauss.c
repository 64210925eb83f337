/* Gaussian elimination. One row is added to another of the same matrix, and the rows get short. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void add_row(double *to, const double *from, double factor, int n)
{
    for (int i = 0; i < n; i++)
        to[i] += factor * from[i];
}

static double error_of_solving(double *m, int n)
{
    int width = n + 1;
    double error = 0;
    for (int y = 0; y < n; y++) { /* the solution is 1, 2, 3 and so on */
        m[y * width + n] = 0;
        for (int x = 0; x < n; x++) {
            m[y * width + x] = x == y ? 9 * n : (7 * x + 3 * y) % 10;
            m[y * width + n] += m[y * width + x] * (x + 1);
        }
    }
    for (int k = 0; k < n; k++)
        for (int y = 0; y < n; y++) {
            double *pivot = m + k * width + k, *row = m + y * width + k;
            if (y != k)
                add_row(row, pivot, -*row / *pivot, width - k);
        }
    for (int y = 0; y < n; y++)
        error += fabs(m[y * width + n] / m[y * width + y] - (y + 1));
    return error;
}

int main(int argc, char **argv)
{
    int n = 40, rounds = argc > 1 ? atoi(argv[1]) : 1;
    double *m = malloc(n * (n + 1) * sizeof *m), error = 0;
    for (int round = 0; round < rounds; round++)
        error += error_of_solving(m, n);
    printf("%s\n", error < 1e-6 ? "solved" : "wrong");
    return !(error < 1e-6);
}
