/* A vector library, used on vectors of three. The loops are too short to repay any check. */
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 200, SIZE = 3 };

__attribute__((noinline)) void add(double *sum, const double *a, const double *b, int n)
{
    for (int i = 0; i < n; i++)
        sum[i] = a[i] + b[i];
}

int main(int argc, char **argv)
{
    int rounds = 20 * (argc > 1 ? atoi(argv[1]) : 1), wrong = 0;
    double (*points)[SIZE] = calloc(POINTS, sizeof *points), shift[SIZE] = {1, -2, 0.5};
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < POINTS; i++)
            add(points[i], points[i], shift, SIZE);
    for (int i = 0; i < POINTS; i++)
        for (int k = 0; k < SIZE; k++)
            wrong += points[i][k] != rounds * shift[k];
    printf("%d wrong\n", wrong);
    return wrong != 0;
}
