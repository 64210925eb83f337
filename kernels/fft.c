/* A fast Fourier transform and its inverse. The strides are powers of two, and each butterfly
 * has several independent multiplies for a wide core to overlap. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1024, TONE = 8 };

typedef struct { double re, im; } number;

static number roots[N / 2], data[N];

static number times(number a, number b)
{
    return (number){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* The roots of unity, by halving angles: square roots give the same bits on every machine. */
static void make_roots(void)
{
    number turn = {0, -1};
    roots[0] = (number){1, 0};
    for (int step = N / 4; step > 0; step /= 2) {
        for (int i = 0; i < N / 2; i += 2 * step)
            roots[i + step] = times(roots[i], turn);
        double cosine = sqrt((1 + turn.re) / 2);
        turn = (number){cosine, turn.im / (2 * cosine)};
    }
}

static void reverse_bits(number *x)
{
    for (int i = 1, j = 0; i < N; i++) {
        int bit = N / 2;
        for (; j & bit; bit /= 2)
            j ^= bit;
        j |= bit;
        if (i < j) {
            number other = x[i];
            x[i] = x[j];
            x[j] = other;
        }
    }
}

static void transform(number *x)
{
    reverse_bits(x);
    for (int half = 1, stride = N / 2; half < N; half *= 2, stride /= 2)
        for (int start = 0; start < N; start += 2 * half)
            for (int k = 0; k < half; k++) {
                number a = x[start + k], b = times(x[start + k + half], roots[k * stride]);
                x[start + k] = (number){a.re + b.re, a.im + b.im};
                x[start + k + half] = (number){a.re - b.re, a.im - b.im};
            }
}

/* A sawtooth that repeats TONE times. */
static double sample(int i) { return i % (N / TONE) * (1.0 * TONE / N); }

int main(int argc, char **argv)
{
    int rounds = 2 * (argc > 1 ? atoi(argv[1]) : 1);
    number tone = {0, 0};
    make_roots();
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < N; i++)
            data[i] = (number){sample(i), 0};
        transform(data);
        tone = data[TONE];
        transform(data); /* twice gives the samples back, reversed and N times as large */
        for (int i = 0; i < N; i++)
            if (!(fabs(data[(N - i) % N].re / N - sample(i)) < 1e-12))
                return 1;
    }
    printf("bin %d holds %.9f %+.9fi\n", TONE, tone.re, tone.im);
    return 0;
}
