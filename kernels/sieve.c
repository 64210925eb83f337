/* The sieve of Eratosthenes: byte stores at a stride that grows with each prime. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LIMIT = 50000, PRIMES_BELOW_LIMIT = 5133 };

static char composite[LIMIT];

static int sieve(int *largest)
{
    int count = 0;
    memset(composite, 0, sizeof composite);
    for (int n = 2; n < LIMIT; n++) {
        if (composite[n])
            continue;
        count++;
        *largest = n;
        for (int multiple = 2 * n; multiple < LIMIT; multiple += n)
            composite[multiple] = 1;
    }
    return count;
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 1, count = 0, largest = 0;
    for (int round = 0; round < rounds; round++)
        count = sieve(&largest);
    printf("%d primes below %d, the largest %d\n", count, LIMIT, largest);
    return count != PRIMES_BELOW_LIMIT;
}
