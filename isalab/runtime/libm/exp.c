/* Exponentials, logarithms, powers and the hyperbolic functions. */
#include "libm.h"

/* log(2) as a head and a tail. Each head is a multiple of 2**-42, so that it can be multiplied
 * by an exponent exactly. The steps are log(2) / 32. */
#define LN2_HEAD 0x1.62e42fefa38p-1
#define LN2_TAIL 0x1.ef35793c7673p-45
#define STEP_HEAD 0x1.62e42fefap-6
#define STEP_TAIL 0x1.cf79abc9e3b3ap-45

/* x = n log(2) / 32 + r, so e**x = 2**(n / 32) e**r, where |r| < 0.011. Needs |x| < 800. */
pair __exp_parts(double x, double tail, long *exponent)
{
    double steps = NEAREST(x * (32 * M_LOG2E));
    double near = x - steps * STEP_HEAD, correction = tail - steps * STEP_TAIL;
    double r = near + correction, head = HEAD(near, 27);
    double rest = (near - head + correction) + r * r * (1.0 / 2 + r * (1.0 / 6 + r * (1.0 / 24
                  + r * (1.0 / 120 + r * (1.0 / 720 + r * (1.0 / 5040))))));
    long n = (long)steps;
    const pair *base = &__exp_table[n & 31];
    *exponent = n >> 5;

    /* base * (1 + head + rest), whose first two terms are exact */
    double linear = base->hi * head, large = base->hi + linear;
    double small = LOST(large, base->hi, linear) + base->hi * rest + base->lo * (1 + head + rest);
    double sum = large + small;
    return (pair){sum, LOST(sum, large, small)};
}

double __exp(double x, double tail)
{
    if (!(ABS(x) < 800))
        return IS_NAN(x) ? x : __range_error(x > 0 ? INF : 0);
    long exponent;
    double value = __exp_parts(x, tail, &exponent).hi;
    return ABS(x) < 700 ? value * POWER_OF_TWO(exponent) : __scale(value, exponent);
}

static pair exp_pair(double x)
{
    long exponent;
    pair value = __exp_parts(x, 0, &exponent);
    return (pair){value.hi * POWER_OF_TWO(exponent), value.lo * POWER_OF_TWO(exponent)};
}

static pair expm1_pair(double x)
{
    if (ABS(x) < 0x1p-20)
        return __sum(x, x * x * (1.0 / 2 + x * (1.0 / 6)));
    return __add(exp_pair(x), PAIR(-1));
}

static double plain_exp(double x) { return IS_FINITE(x) ? __exp(x, 0) : x < 0 ? 0 : x; }

double exp(double x) { return plain_exp(x); }

double exp2(double x)
{
    if (!(ABS(x) < 2000))
        return plain_exp(x);
    pair power = __multiply(PAIR(x), __ln2);
    return __exp(power.hi, power.lo);
}

double expm1(double x)
{
    if (!(ABS(x) < 100))
        return x < 0 ? -1 : plain_exp(x);
    return x == 0 ? x : expm1_pair(x).hi;
}

/* ---- Logarithms ---- */

/* x = 2**k m with m near 1, and m c = 1 + r for a c from the table, where |r| < 0.013. Then
 * log(x) = k log(2) - log(c) + log(1 + r). Needs a finite x > 0. */
pair __log(double x)
{
    int subnormal = x < 0x1p-1022;
    unsigned long bits = BITS(subnormal ? x * 0x1p64 : x);
    long k = (long)(bits - BITS(M_SQRT1_2)) >> 52;
    double m = FROM_BITS(bits - ((unsigned long)k << 52)), twos = subnormal ? k - 64 : k;
    const struct log_entry *entry = &__log_table[(long)(m * 64 + 0.5) - 45];

    /* r = r1 + r2 exactly, and r1 has so few bits that r1 - r1**2 / 2 is exact too. */
    double head = HEAD(m, 36), r1 = head * entry->inverse - 1, r2 = (m - head) * entry->inverse;
    double r = r1 + r2, leading = r1 - 0.5 * r1 * r1;
    double series = r * r * r * (1.0 / 3 - r * (1.0 / 4 - r * (1.0 / 5 - r * (1.0 / 6 - r * (1.0 / 7
                    - r * (1.0 / 8 - r * (1.0 / 9 - r * (1.0 / 10))))))));

    double base = twos * LN2_HEAD + entry->log.hi, partial = base + leading, large = partial + r2;
    double small = LOST(partial, base, leading) + LOST(large, partial, r2)
                   + (twos * LN2_TAIL + entry->log.lo) - r2 * (r1 + 0.5 * r2) + series;
    double sum = large + small;
    return (pair){sum, LOST(sum, large, small)};
}

pair __log_pair(pair x) { return __add(__log(x.hi), PAIR(x.lo / x.hi)); }

#define HAS_LOG(x) ((x) > 0 && (x) < INF)

static double special_log(double x)
{
    return x == 0 ? __range_error(-INF) : x < 0 ? __domain_error() : x;
}

double log(double x) { return HAS_LOG(x) ? __log(x).hi : special_log(x); }
double log2(double x) { return HAS_LOG(x) ? __multiply(__log(x), __log2_e).hi : special_log(x); }
double log10(double x) { return HAS_LOG(x) ? __multiply(__log(x), __log10_e).hi : special_log(x); }

double log1p(double x)
{
    if (ABS(x) < 0x1p-20)
        return x - x * x * (1.0 / 2 - x * (1.0 / 3));
    return HAS_LOG(1 + x) ? __log_pair(__sum(1, x)).hi : special_log(1 + x);
}

/* ---- Powers and roots ---- */

static double positive_power(double x, double y)
{
    if (x == 1)
        return 1;
    if (x == 0 && y < 0 && y > -INF)
        return __range_error(INF);
    if (x == 0 || x == INF || !IS_FINITE(y))
        return (x > 1) == (y > 0) ? INF : 0;
    pair logarithm = __log(x);
    if (ABS(y) > 0x1p64) /* out of range for any x, and too large to split */
        return __exp(y * logarithm.hi, 0);
    pair power = __product(y, logarithm.hi);
    return __exp(power.hi, power.lo + y * logarithm.lo);
}

double pow(double x, double y)
{
    if (y == 2 && ABS(x) < 0x1p500 && ABS(x) > 0x1p-500)
        return x * x;
    if (y == 0 || x == 1)
        return 1;
    if (IS_NAN(x) || IS_NAN(y))
        return x + y;
    if (!IS_NEGATIVE(x))
        return positive_power(x, y);
    if (__truncate(y) != y)
        return HAS_LOG(-x) ? __domain_error() : positive_power(-x, y);
    int odd = ABS(y) < 0x1p53 && (long)y & 1;
    return odd ? -positive_power(-x, y) : positive_power(-x, y);
}

double cbrt(double x)
{
    if (!HAS_LOG(ABS(x)))
        return x;
    pair third = __divide(__log(ABS(x)), PAIR(3));
    return WITH_SIGN_OF(x, __exp(third.hi, third.lo));
}

/* A plain root, then one step of Newton's method. That needs length**2 - x**2 - y**2 almost
 * exactly, and Borges (2019) gets it from how far the length is over one of the sides, a
 * difference that rounding does not touch. gimple/passes/hypot.py takes the same steps. */
static double diagonal(double x, double y)
{
    double length = __builtin_sqrt(x * x + y * y), excess;
    double large = x > y ? x : y, small = x > y ? y : x;
    if (length <= small * 2) {
        double over = length - small;
        excess = large * (over * 2 - large) + (over - (large - small) * 2) * over;
    } else {
        double over = length - large;
        excess = over * 2 * (large - small * 2) + ((over * 4 - small) * small + over * over);
    }
    return length - excess / (length * 2);
}

double hypot(double x, double y)
{
    x = ABS(x), y = ABS(y);
    if (x == INF || y == INF)
        return INF;
    if (!(x + y > 0))
        return x + y;
    double unit = x + y > 0x1p302 ? 0x1p700 : x + y < 0x1p-302 ? 0x1p-700 : 1;
    if (unit == 1)
        return diagonal(x, y);
    double length = diagonal(x / unit, y / unit) * unit; /* keeps the squares in range */
    return length == INF ? __range_error(INF) : length;
}

/* ---- Hyperbolic functions. Beyond FAR, e**-x is lost beside e**x. Below NEAR, x**3 is. ---- */

#define FAR 25
#define NEAR 0x1p-28

static double half_exp(double x)
{
    if (!(x < 800))
        return plain_exp(x);
    long exponent;
    double value = __exp_parts(x, 0, &exponent).hi;
    return __scale(value, exponent - 1);
}

double sinh(double x)
{
    if (!(ABS(x) < FAR))
        return WITH_SIGN_OF(x, half_exp(ABS(x)));
    if (ABS(x) < NEAR)
        return x;
    pair e = expm1_pair(ABS(x));
    return WITH_SIGN_OF(x, 0.5 * __add(e, __divide(e, __add(e, PAIR(1)))).hi);
}

double cosh(double x)
{
    if (!(ABS(x) < FAR))
        return half_exp(ABS(x));
    pair e = exp_pair(ABS(x));
    return 0.5 * __add(e, __divide(PAIR(1), e)).hi;
}

double tanh(double x)
{
    if (!(ABS(x) >= NEAR))
        return x;
    pair e = expm1_pair(2 * (ABS(x) < FAR ? ABS(x) : FAR));
    return WITH_SIGN_OF(x, __divide(e, __add(e, PAIR(2))).hi);
}

/* log(x + sqrt(x * x + offset)) */
static double area(double x, double offset)
{
    if (!(x < 0x1p32))
        return IS_FINITE(x) ? __add(__log(x), __ln2).hi : x;
    return __log_pair(__add(PAIR(x), __root(__add(__product(x, x), PAIR(offset))))).hi;
}

double asinh(double x) { return ABS(x) < NEAR ? x : WITH_SIGN_OF(x, area(ABS(x), 1)); }
double acosh(double x) { return x < 1 ? __domain_error() : area(x, -1); }

double atanh(double x)
{
    if (ABS(x) >= 1)
        return ABS(x) == 1 ? __range_error(x * INF) : __domain_error();
    return ABS(x) >= NEAR ? 0.5 * __log_pair(__divide(__sum(1, x), __sum(1, -x))).hi : x;
}
