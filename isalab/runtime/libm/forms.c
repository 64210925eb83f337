/* The float and long double forms. long double is double. A float result is worked out in
 * double and rounded, which leaves it within a hair of half a unit in the last place. */
#include "libm.h"

static float narrow(double x)
{
    float rounded = (float)x;
    if ((rounded == 0 || !IS_FINITE(rounded)) && x != 0 && IS_FINITE(x))
        errno = ERANGE;
    return rounded;
}

#define UNARY(name)                                                \
    float name##f(float x) { return narrow(name(x)); }             \
    long double name##l(long double x) { return name(x); }

#define BINARY(name)                                               \
    float name##f(float x, float y) { return narrow(name(x, y)); } \
    long double name##l(long double x, long double y) { return name(x, y); }

#define WITH_SECOND(name, type)                                    \
    float name##f(float x, type y) { return narrow(name(x, y)); }  \
    long double name##l(long double x, type y) { return name(x, y); }

#define TO_INTEGER(name, type)                                     \
    type name##f(float x) { return name(x); }                      \
    type name##l(long double x) { return name(x); }

UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(ceil)
UNARY(cos) UNARY(cosh) UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(floor)
UNARY(lgamma) UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(logb) UNARY(nearbyint)
UNARY(rint) UNARY(sin) UNARY(sinh) UNARY(tan) UNARY(tanh) UNARY(tgamma) UNARY(trunc)
BINARY(atan2) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(pow)
BINARY(remainder)
WITH_SECOND(frexp, int *) WITH_SECOND(ldexp, int) WITH_SECOND(scalbn, int)
WITH_SECOND(scalbln, long)
TO_INTEGER(ilogb, int) TO_INTEGER(lrint, long) TO_INTEGER(llrint, long long)
TO_INTEGER(lround, long) TO_INTEGER(llround, long long)

/* As doubles, the squares are exact and in range. */
float hypotf(float x, float y)
{
    double squares = (double)x * x + (double)y * y;
    return ABS(x) == INF || ABS(y) == INF ? INF : narrow(__builtin_sqrt(squares));
}
long double hypotl(long double x, long double y) { return hypot(x, y); }

float fabsf(float x) { return __builtin_fabsf(x); }
float sqrtf(float x) { return x < 0 ? (float)__domain_error() : __builtin_sqrtf(x); }
float nanf(const char *payload) { return __builtin_nanf(""); }
float nextafterf(float x, float toward) { return nexttowardf(x, toward); }
float remquof(float x, float y, int *low_bits) { return (float)remquo(x, y, low_bits); }
double nexttoward(double x, long double toward) { return nextafter(x, toward); }

float modff(float x, float *whole)
{
    double wide, fraction = modf(x, &wide);
    *whole = (float)wide;
    return (float)fraction;
}

long double fabsl(long double x) { return ABS((double)x); }
long double sqrtl(long double x) { return sqrt(x); }
long double nanl(const char *payload) { return __builtin_nan(""); }
long double nextafterl(long double x, long double toward) { return nextafter(x, toward); }
long double nexttowardl(long double x, long double toward) { return nextafter(x, toward); }
long double remquol(long double x, long double y, int *low_bits) { return remquo(x, y, low_bits); }
long double fmal(long double x, long double y, long double z) { return fma(x, y, z); }

long double modfl(long double x, long double *whole)
{
    double wide, fraction = modf(x, &wide);
    *whole = wide;
    return fraction;
}
