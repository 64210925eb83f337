/* Heat along a rod: a three-point stencil between two arrays from malloc, which swap roles. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void step(double *next, const double *now, int n)
{
    for (int i = 1; i < n - 1; i++)
        next[i] = 0.25 * (now[i - 1] + now[i + 1]) + 0.5 * now[i];
}

int main(int argc, char **argv)
{
    int n = 601, steps = 40 * (argc > 1 ? atoi(argv[1]) : 1);
    double *now = calloc(n, sizeof *now), *next = calloc(n, sizeof *next), middle = 1;
    now[n / 2] = 1;
    for (int t = 1; t <= steps; t++) {
        step(next, now, n);
        double *old = now;
        now = next;
        next = old;
        middle *= (2.0 * t - 1) / (2 * t); /* a spike spreads into the binomial distribution */
    }
    printf("in the middle %.9f\n", now[n / 2]);
    return !(fabs(now[n / 2] - middle) < 1e-6);
}
