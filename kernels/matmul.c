/* A product of matrices by three nested loops: one operand is read along its rows and the other
 * down its columns, and each sum is a chain of dependent floating-point adds. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 48 };

static double a[N][N], b[N][N], c[N][N];

static void multiply(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            double sum = 0;
            for (int k = 0; k < N; k++)
                sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
}

/* The sum of all of c must be a's column sums times b's row sums. Quarters add up exactly. */
static double expected_total(void)
{
    double total = 0;
    for (int k = 0; k < N; k++) {
        double column = 0, row = 0;
        for (int i = 0; i < N; i++) {
            column += a[i][k];
            row += b[k][i];
        }
        total += column * row;
    }
    return total;
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 1;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            a[i][j] = ((i * 7 + j * 3) & 15) * 0.25;
            b[i][j] = ((i * j + 5) & 7) * 0.25 - 0.5;
        }
    for (int round = 0; round < rounds; round++)
        multiply();
    double total = 0, trace = 0;
    for (int i = 0; i < N; i++) {
        trace += c[i][i];
        for (int j = 0; j < N; j++)
            total += c[i][j];
    }
    printf("trace %.4f, total %.4f\n", trace, total);
    return total != expected_total();
}
