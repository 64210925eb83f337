/* Stores to a[i*i], an array of longs. The address is a + 8 * (i*i): a shift and an add, or on
 * SW64 with -fscaled-address the single instruction s8addl. */
#include <stdio.h>
#include <stdlib.h>

long a[64 * 64];

void fill(long n, long value)
{
    for (long i = 0; i < n; i++)
        a[i * i] = value + i;
}

int main(int argc, char **argv)
{
    long rounds = 100 * (argc > 1 ? atol(argv[1]) : 1);
    for (long round = 1; round <= rounds; round++)
        fill(64, round);
    printf("a[63*63] = %ld\n", a[63 * 63]);
    return a[63 * 63] != rounds + 63;
}
