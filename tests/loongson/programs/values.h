/* Seeded values, and a checksum of results. */
#include <stdio.h>

#define OPAQUE __attribute__((noinline))

static unsigned long seed = 1, sum;

static unsigned long next(void)
{
    seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17;
    return seed;
}

static OPAQUE void note(unsigned long value) { sum = (sum ^ value ^ sum >> 29) * 0x100000001b3; }

static void report(const char *what)
{
    printf("%s %016lx\n", what, sum);
    sum = 0;
}
