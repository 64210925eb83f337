/* fabs and sqrt without their instructions. -fno-hardware-math sends every use of them here. */
#include "libm.h"

double __fabs_in_c(double x) { return FROM_BITS(BITS(x) & ~SIGN_BIT); }

float __fabsf_in_c(float x)
{
    union { float value; unsigned bits; } size = {x};
    size.bits &= 0x7fffffff;
    return size.value;
}

/* The root of a positive number to this many bits, found one at a time as in long division. */
static double root_of(double x, int precision)
{
    long exponent = -1023;
    if (x < 0x1p-1022)
        x *= 0x1p54, exponent -= 54;
    exponent += BITS(x) >> 52;
    /* With the exponent made even, the top two bits hold a number from 1 to 3. */
    unsigned long digits = (BITS(x) << 11 | SIGN_BIT) >> (exponent & 1 ? 0 : 1);
    unsigned long root = 0, rest = 0;
    for (int found = 0; found <= precision; found++) {
        rest = rest << 2 | digits >> 62;
        digits <<= 2;
        unsigned long trial = root << 2 | 1, fits = rest >= trial;
        rest -= trial & -fits;
        root = root << 1 | fits;
    }
    /* The extra bit decides the rounding alone, as no root is exactly half way. */
    return (double)(long)((root + 1) >> 1) * POWER_OF_TWO((exponent >> 1) - precision + 1);
}

double __sqrt_in_c(double x)
{
    return x > 0 && x < INF ? root_of(x, 53) : x < 0 ? __domain_error() : x;
}

float __sqrtf_in_c(float x)
{
    return x > 0 && x < INF ? (float)root_of(x, 24) : x < 0 ? (float)__domain_error() : x;
}
