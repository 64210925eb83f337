/* Seeded inputs for the programs that are compared with the host's C library. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) ((array)[below(COUNT(array))])

static unsigned long state = 0x9e3779b97f4a7c15;

static unsigned long bits(void)
{
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static unsigned below(unsigned limit) { return (bits() >> 32) * limit >> 32; }

/* Of any magnitude, not mostly large. */
static long any_long(void)
{
    long n = (long)bits();
    return n >> below(64);
}

static double any_double(void)
{
    union { unsigned long bits; double value; } u = {bits()};
    switch (below(5)) {
    case 0: return (u.bits >> 52 & 0x7ff) == 0x7ff ? 0 : u.value;
    case 1: return (long)u.bits % 100000 / 64.0; /* ties */
    case 2: return (long)u.bits % 1000000 / 1000.0;
    case 3: u.bits >>= 12 + below(52); return u.value; /* subnormal */
    default: return (double)any_long() * 0x1p-30;
    }
}

/* argv[1] multiplies the number of cases. */
#define CASES(n) ((n) * (argc > 1 ? atoi(argv[1]) : 1))
