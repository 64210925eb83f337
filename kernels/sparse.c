/* Conjugate gradients with a sparse matrix in compressed rows. Each product gathers
 * x[column[k]]; the rest is dot products and sums of vectors. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 18, N = SIDE * SIDE };

static int row_start[N + 1], column[5 * N], entries;
static double value[5 * N];

static void add_entry(int at, double x)
{
    column[entries] = at;
    value[entries++] = x;
}

/* A grid of springs, each node also tied to the ground. */
static void make_matrix(void)
{
    for (int row = 0; row < N; row++) {
        if (row >= SIDE)
            add_entry(row - SIDE, -1);
        if (row % SIDE > 0)
            add_entry(row - 1, -1);
        add_entry(row, 4.5);
        if (row % SIDE < SIDE - 1)
            add_entry(row + 1, -1);
        if (row < N - SIDE)
            add_entry(row + SIDE, -1);
        row_start[row + 1] = entries;
    }
}

static void multiply(const double *x, double *y)
{
    for (int row = 0; row < N; row++) {
        double sum = 0;
        for (int k = row_start[row]; k < row_start[row + 1]; k++)
            sum += value[k] * x[column[k]];
        y[row] = sum;
    }
}

static double dot(const double *x, const double *y)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += x[i] * y[i];
    return sum;
}

static void add_scaled(double *result, const double *x, double factor, const double *y)
{
    for (int i = 0; i < N; i++)
        result[i] = x[i] + factor * y[i];
}

/* Solves A x = b. Returns the number of iterations. */
static int solve(const double *b, double *x)
{
    static double residual[N], direction[N], image[N];
    for (int i = 0; i < N; i++) {
        x[i] = 0;
        residual[i] = direction[i] = b[i];
    }
    int iterations = 0;
    for (double error = dot(b, b); error > 1e-12 && iterations < N; iterations++) {
        multiply(direction, image);
        double step = error / dot(direction, image), previous = error;
        add_scaled(x, x, step, direction);
        add_scaled(residual, residual, -step, image);
        error = dot(residual, residual);
        add_scaled(direction, residual, error / previous, direction);
    }
    return iterations;
}

int main(int argc, char **argv)
{
    static double wanted[N], b[N], x[N];
    int rounds = argc > 1 ? atoi(argv[1]) : 1;
    long iterations = 0;
    make_matrix();
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < N; i++)
            wanted[i] = (i * i + round) % 17 - 8;
        multiply(wanted, b);
        iterations += solve(b, x);
        for (int i = 0; i < N; i++)
            if (!(fabs(x[i] - wanted[i]) < 1e-5))
                return 1;
    }
    printf("%d entries, %ld iterations, x[1] = %.12f\n", entries, iterations, x[1]);
    return 0;
}
