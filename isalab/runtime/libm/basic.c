/* The functions whose results are exact, or rounded just once: signs, exponents, rounding to
 * integers, remainders, sqrt and fma. */
#include <limits.h>

#include "libm.h"

double __range_error(double result)
{
    errno = ERANGE;
    return result;
}

double __domain_error(void)
{
    errno = EDOM;
    return __builtin_nan("");
}

/* ---- What the macros of math.h call ---- */

int __classify(double x, double least_normal)
{
    double size = ABS(x);
    if (!(size < INF))
        return size == INF ? FP_INFINITE : FP_NAN;
    return size >= least_normal ? FP_NORMAL : size ? FP_SUBNORMAL : FP_ZERO;
}

int __isinf(double x) { return (x == INF) - (x == -INF); }
int __signbit(double x) { return IS_NEGATIVE(x); }
int __order(double x, double y) { return x < y ? -1 : x > y ? 1 : x == y ? 0 : 2; }

/* ---- Signs and comparisons ---- */

double fabs(double x) { return ABS(x); }
double sqrt(double x) { return x < 0 ? __domain_error() : __builtin_sqrt(x); }
double copysign(double x, double sign) { return WITH_SIGN_OF(sign, x); }
double nan(const char *payload) { return __builtin_nan(""); }
double fdim(double x, double y) { return x <= y ? 0 : x - y; }
double fmax(double x, double y) { return x > y || IS_NAN(y) || (x == y && !BITS(x)) ? x : y; }
double fmin(double x, double y) { return x < y || IS_NAN(y) || (x == y && BITS(x)) ? x : y; }

/* Numbers of one sign are in the order of their bits, so a neighbour differs by 1. */
double nextafter(double x, double toward)
{
    if (!(x < toward || x > toward))
        return x == toward ? toward : x + toward;
    if (x == 0)
        return WITH_SIGN_OF(toward, 0x1p-1074);
    double next = FROM_BITS(BITS(x) + ((x < toward) == (x > 0) ? 1 : -1));
    return __classify(next, 0x1p-1022) == FP_NORMAL ? next : __range_error(next);
}

float nexttowardf(float x, long double toward)
{
    if (!(x < toward || x > toward))
        return (float)(x == toward ? toward : x + toward);
    if (x == 0)
        return toward < 0 ? -0x1p-149f : 0x1p-149f;
    union { float value; int bits; } next = {x};
    next.bits += (x < toward) == (x > 0) ? 1 : -1;
    return __classify(next.value, 0x1p-126) == FP_NORMAL ? next.value : __range_error(next.value);
}

/* ---- Exponents ---- */

double __fraction(double x, int *exponent)
{
    *exponent = 0;
    if (x == 0 || !IS_FINITE(x))
        return x;
    int boost = ABS(x) < 0x1p-1022 ? 64 : 0;
    unsigned long bits = BITS(boost ? x * 0x1p64 : x);
    *exponent = (int)(bits >> 52 & 0x7ff) - 1022 - boost;
    return FROM_BITS((bits & ~(0x7ffUL << 52)) | 1022UL << 52);
}

double __scale(double x, long exponent)
{
    int own;
    x = __fraction(x, &own);
    if (x == 0 || !IS_FINITE(x))
        return x;
    if (exponent > 1024 - own || exponent < -1074 - own)
        return __range_error(x * (exponent > 0 ? INF : 0));
    long total = exponent + own;
    x = x * POWER_OF_TWO(total / 2) * POWER_OF_TWO(total - total / 2); /* only the last rounds */
    return x == 0 ? __range_error(x) : x;
}

double frexp(double x, int *exponent) { return __fraction(x, exponent); }
double ldexp(double x, int exponent) { return __scale(x, exponent); }
double scalbn(double x, int exponent) { return __scale(x, exponent); }
double scalbln(double x, long exponent) { return __scale(x, exponent); }

static int exponent_of(double x)
{
    int exponent;
    __fraction(x, &exponent);
    return exponent - 1;
}

double logb(double x) { return x == 0 ? -INF : IS_FINITE(x) ? exponent_of(x) : ABS(x); }

int ilogb(double x)
{
    if (x != 0 && IS_FINITE(x))
        return exponent_of(x);
    errno = EDOM;
    return x == 0 ? FP_ILOGB0 : INT_MAX;
}

/* ---- Rounding to an integer. From 2**52 up, every double is one already. ---- */

double __truncate(double x) { return ABS(x) < 0x1p52 ? WITH_SIGN_OF(x, (double)(long)x) : x; }

double __round_even(double x)
{
    return ABS(x) < 0x1p52 ? WITH_SIGN_OF(x, ABS(x) + 0x1p52 - 0x1p52) : x;
}

/* Adding a whole half would round the largest double below 0.5 up to 1. */
static double round_away(double x) { return __truncate(x + WITH_SIGN_OF(x, 0x1.fffffffffffffp-2)); }

double floor(double x)
{
    double whole = __truncate(x);
    return whole > x ? whole - 1 : whole;
}

double ceil(double x)
{
    double whole = __truncate(x);
    return whole < x ? whole + 1 : whole;
}

double modf(double x, double *whole)
{
    *whole = __truncate(x);
    return WITH_SIGN_OF(x, x == *whole ? 0 : x - *whole);
}

double trunc(double x) { return __truncate(x); }
double rint(double x) { return __round_even(x); }
double nearbyint(double x) { return __round_even(x); }
long lrint(double x) { return (long)__round_even(x); }
long long llrint(double x) { return (long)__round_even(x); }
long lround(double x) { return (long)round_away(x); }
long long llround(double x) { return (long)round_away(x); }

/* Many programs define a round of their own, so its other forms do not call it. */
double round(double x) { return round_away(x); }
float roundf(float x) { return (float)round_away(x); }
long double roundl(long double x) { return round_away(x); }

/* ---- Remainders ---- */

/* |x| mod |y|, by long division of the mantissas. Also gives the quotient's low bits. */
static double modulo(double x, double y, unsigned long *quotient)
{
    *quotient = 0;
    if (IS_NAN(x) || IS_NAN(y))
        return x + y;
    if (y == 0 || !IS_FINITE(x))
        return __domain_error();
    if (ABS(x) < ABS(y))
        return ABS(x);
    int x_exponent, y_exponent;
    unsigned long rest = (long)(__fraction(ABS(x), &x_exponent) * 0x1p53);
    unsigned long divisor = (long)(__fraction(ABS(y), &y_exponent) * 0x1p53);
    int left = x_exponent - y_exponent;
    do {
        int step = left < 11 ? left : 11; /* as many bits as fit above the 53 */
        unsigned long digit = (rest << step) / divisor;
        rest = (rest << step) - digit * divisor;
        *quotient = (*quotient << step) + digit;
        left -= step;
    } while (left);
    return __scale((double)(long)rest, y_exponent - 53);
}

double fmod(double x, double y)
{
    unsigned long quotient;
    double rest = modulo(x, y, &quotient);
    return IS_NAN(rest) ? rest : WITH_SIGN_OF(x, rest);
}

static double nearest_remainder(double x, double y, int *low_bits)
{
    unsigned long quotient;
    double rest = modulo(x, y, &quotient), beyond = ABS(y) - rest;
    if (rest > beyond || (rest == beyond && quotient & 1)) {
        rest = -beyond;
        quotient++;
    }
    *low_bits = (int)(quotient & 7) * (IS_NEGATIVE(x) == IS_NEGATIVE(y) ? 1 : -1);
    return IS_NEGATIVE(x) && !IS_NAN(rest) ? -rest : rest;
}

double remquo(double x, double y, int *low_bits) { return nearest_remainder(x, y, low_bits); }
double remainder(double x, double y) { return nearest_remainder(x, y, &(int){0}); }

/* ---- x * y + z, rounded once ---- */

/* a + b, with the last bit set if the sum is inexact. Unlike a sum rounded to nearest, this can
 * be rounded again to fewer bits with no harm (Boldo and Melquiond). */
static double sum_rounded_to_odd(double a, double b)
{
    pair sum = __sum(a, b);
    unsigned long bits = BITS(sum.hi);
    if (sum.lo != 0 && !(bits & 1))
        bits += (sum.lo > 0) == (sum.hi > 0) ? 1 : -1;
    return FROM_BITS(bits);
}

float fmaf(float x, float y, float z)
{
    double product = (double)x * y; /* exact */
    return (float)(IS_FINITE(product + z) ? sum_rounded_to_odd(product, z) : product + z);
}

/* (hi + lo) * 2**exponent. A subnormal result is rounded twice, so lo must settle a tie. */
static double scale_pair(pair x, long exponent)
{
    double result = __scale(x.hi, exponent);
    if (ABS(result) > 0x1p-1022 || x.lo == 0 || exponent < -1200)
        return result;
    double dropped = x.hi - __scale(result, -exponent);
    int tie = ABS(dropped) == __scale(1, -1075 - exponent);
    if (tie && (dropped > 0) == (x.lo > 0))
        return WITH_SIGN_OF(x.hi, result + WITH_SIGN_OF(dropped, 0x1p-1074));
    return result;
}

double fma(double x, double y, double z)
{
    if (x == 0 || y == 0 || !IS_FINITE(x) || !IS_FINITE(y))
        return x * y + z;
    if (z == 0 || !IS_FINITE(z))
        return z == 0 ? x * y : z;
    int x_exponent, y_exponent, z_exponent;
    pair product = __product(__fraction(x, &x_exponent), __fraction(y, &y_exponent));
    double addend = __fraction(z, &z_exponent);
    int exponent = x_exponent + y_exponent, gap = z_exponent - exponent;
    if (gap > 60)
        return z;
    pair sum = __sum(product.hi, addend * POWER_OF_TWO(gap < -200 ? -200 : gap));
    return scale_pair(__sum(sum.hi, sum_rounded_to_odd(sum.lo, product.lo)), exponent);
}
