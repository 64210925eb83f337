/* The Lucas-Lehmer test, which shows that 2^521 - 1 is prime.

   The number is held as doubles, and squared with a Fourier transform. Weighting its digits, as
   Crandall and Fagin do, makes the product wrap round modulo 2^521 - 1 for nothing. Every digit of
   every square is then rounded to an integer, and its carry found with floor. */
#include <math.h>
#include <stdio.h>

#define P 521
#define N 32 /* digits, of 16 or 17 bits */

static double re[N], im[N], digit[N], base[N], per_base[N], weight[N], per_weight[N];
static double cosine[N / 2], sine[N / 2];

/* Leaves the result in bit-reversed order, which is the order that `inverse` takes. */
static void forward(void)
{
    for (int half = N / 2, stride = 1; half >= 1; half /= 2, stride *= 2)
        for (int start = 0; start < N; start += 2 * half)
            for (int a = start, k = 0; a < start + half; a++, k += stride) {
                double x = re[a] - re[a + half], y = im[a] - im[a + half];
                re[a] += re[a + half];
                im[a] += im[a + half];
                re[a + half] = x * cosine[k] + y * sine[k];
                im[a + half] = y * cosine[k] - x * sine[k];
            }
}

static void inverse(void)
{
    for (int half = 1, stride = N / 2; half < N; half *= 2, stride /= 2)
        for (int start = 0; start < N; start += 2 * half)
            for (int a = start, k = 0; a < start + half; a++, k += stride) {
                double x = re[a + half] * cosine[k] - im[a + half] * sine[k];
                double y = im[a + half] * cosine[k] + re[a + half] * sine[k];
                re[a + half] = re[a] - x;
                im[a + half] = im[a] - y;
                re[a] += x;
                im[a] += y;
            }
}

static void square_less_two(void)
{
    for (int i = 0; i < N; i++) {
        re[i] = digit[i] * weight[i];
        im[i] = 0;
    }
    forward();
    for (int i = 0; i < N; i++) {
        double x = re[i], y = im[i];
        re[i] = x * x - y * y;
        im[i] = 2 * x * y;
    }
    inverse();
    for (int i = 0; i < N; i++)
        digit[i] = round(re[i] * per_weight[i]);
    /* A carry out of the top digit comes in again at the bottom. */
    double carry = -2;
    for (int i = 0; i < N || carry != 0; i++) {
        double sum = digit[i % N] + carry;
        carry = floor(sum * per_base[i % N]);
        digit[i % N] = sum - carry * base[i % N];
    }
}

static int first_bit(int i) { return (P * i + N - 1) / N; }

int main(void)
{
    for (int i = 0; i < N; i++) {
        base[i] = 1 << (first_bit(i + 1) - first_bit(i));
        per_base[i] = 1 / base[i];
        weight[i] = exp2(first_bit(i) - (double)P * i / N);
        per_weight[i] = 1 / (N * weight[i]);
    }
    for (int k = 0; k < N / 2; k++) {
        cosine[k] = cos(2 * M_PI * k / N);
        sine[k] = sin(2 * M_PI * k / N);
    }
    digit[0] = 4;
    for (int step = 0; step < P - 2; step++)
        square_less_two();
    /* Zero is all zeros, or all ones. */
    int zeros = 0, ones = 0;
    for (int i = 0; i < N; i++) {
        zeros += digit[i] == 0;
        ones += digit[i] == base[i] - 1;
    }
    int is_prime = zeros == N || ones == N;
    printf("2^%d - 1 is %s\n", P, is_prime ? "prime" : "composite");
    return !is_prime;
}
