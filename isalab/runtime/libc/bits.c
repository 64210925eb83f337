/* Routines that the compiler calls for built-ins such as __builtin_popcount. */
#include <strings.h>

/* Counts in every pair of bits at once, then every four, then every byte. The product sums the
 * bytes into the top one. */
int __popcountdi2(unsigned long x)
{
    x -= x >> 1 & 0x5555555555555555;
    x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
    x = (x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f;
    return (int)(x * 0x0101010101010101 >> 56);
}

/* Smears the highest one over every bit below it. The zeros that remain are the leading ones. */
int __clzdi2(unsigned long x)
{
    x |= x >> 1, x |= x >> 2, x |= x >> 4, x |= x >> 8, x |= x >> 16, x |= x >> 32;
    return __popcountdi2(~x);
}

int __ctzdi2(unsigned long x) { return __popcountdi2(~x & (x - 1)); }
int __ffsdi2(unsigned long x) { return x ? __ctzdi2(x) + 1 : 0; }
int __paritydi2(unsigned long x) { return __popcountdi2(x) & 1; }

unsigned __bswapsi2(unsigned x)
{
    return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
}

unsigned long __bswapdi2(unsigned long x)
{
    return (unsigned long)__bswapsi2((unsigned)x) << 32 | __bswapsi2((unsigned)(x >> 32));
}

int __popcountsi2(unsigned x) { return __popcountdi2(x); }
int __clzsi2(unsigned x) { return __clzdi2(x) - 32; }
int __ctzsi2(unsigned x) { return __ctzdi2(x | 1UL << 32); }
int __ffssi2(unsigned x) { return __ffsdi2(x); }
int __paritysi2(unsigned x) { return __paritydi2(x); }
int ffs(int x) { return __ffsdi2((unsigned)x); }
