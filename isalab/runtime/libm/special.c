/* The error function and the gamma function. */
#include "libm.h"

/* g(x) = erfc(x) exp(x * x) varies slowly. It obeys g' = 2 x g - 2 / sqrt(pi), which gives each
 * Taylor coefficient from the two before. Far out, Laplace's continued fraction is quicker. */
static pair scaled_erfc(double x)
{
    if (x > 6) {
        double rest = 0;
        for (int n = 20; n > 0; n--)
            rest = 0.5 * n / (x + rest);
        return __divide(__erf_slope, __sum(2 * x, 2 * rest));
    }
    double a = NEAREST(x * 4) / 4, d = x - a;
    pair value = __erfc_table[(long)(a * 4)];
    pair slope = __add(__multiply(PAIR(2 * a), value), MINUS(__erf_slope));
    pair linear = __multiply(slope, PAIR(d));
    double before = value.hi, term = linear.hi, rest = 0;
    for (int n = 2; n <= 18; n++) {
        double next = 2 * d * (a * term + d * before) / n;
        before = term, term = next;
        rest += next;
    }
    return __add(__add(value, linear), PAIR(rest));
}

/* erfc(x) / 2**exponent, for x from 0 to 28. */
static pair erfc_parts(double x, long *exponent)
{
    pair square = __product(x, -x);
    return __multiply(__exp_parts(square.hi, square.lo, exponent), scaled_erfc(x));
}

/* whole - erfc(x) */
static double less_erfc(double whole, double x)
{
    long exponent;
    pair part = erfc_parts(x < 7 ? x : 7, &exponent);
    return __add(PAIR(whole), __multiply(part, PAIR(-POWER_OF_TWO(exponent)))).hi;
}

double erf(double x)
{
    if (x == 0 || IS_NAN(x))
        return x;
    if (ABS(x) > 0.25)
        return WITH_SIGN_OF(x, less_erfc(1, ABS(x)));
    double scaled = x * 0x1p200, series = 0; /* scaled, as a pair must not underflow */
    for (int n = 10; n > 0; n--)
        series = -x * x / n * (1.0 / (2 * n + 1) + series);
    return __multiply(__erf_slope, __sum(scaled, scaled * series)).hi * 0x1p-200;
}

double erfc(double x)
{
    if (!(x < 28))
        return IS_NAN(x) ? x : x == INF ? 0 : __range_error(0);
    if (x < 0)
        return less_erfc(2, -x);
    long exponent;
    double value = erfc_parts(x, &exponent).hi;
    return __scale(value, exponent);
}

/* ---- Gamma ---- */

/* log(gamma(1 + d)), or of 2 + d, for a small d. Both are near zero, so they need a series of
 * their own: -euler d + zeta(2) d**2 / 2 - ..., with 1 taken from each constant in the second. */
static pair log_gamma_near_zero(double d, int near_two)
{
    double series = 0;
    for (int k = 10; k >= 2; k--)
        series = (__zeta_minus_one[k - 2] + !near_two) / k - d * series;
    return __add(__multiply(__add(PAIR(near_two), MINUS(__euler)), PAIR(d)), PAIR(d * d * series));
}

/* Stirling's series, after gamma(x) = gamma(x + 1) / x has raised x to 12. Its coefficients
 * are B(2n) / (2n (2n - 1)), with B the Bernoulli numbers. */
static pair log_gamma_positive(double x)
{
    if (ABS(x - 1) < 0x1p-7 || ABS(x - 2) < 0x1p-7)
        return log_gamma_near_zero(x - NEAREST(x), x > 1.5);
    pair y = PAIR(x), passed = PAIR(1);
    for (; y.hi < 12; y = __add(y, PAIR(1)))
        passed = __multiply(passed, y);
    double z = 1 / (y.hi * y.hi);
    double series = -z * (1.0 / 360 - z * (1.0 / 1260 - z * (1.0 / 1680 - z * (1.0 / 1188
                    - z * (691.0 / 360360 - z * (1.0 / 156 - z * (3617.0 / 122400
                    - z * (43867.0 / 244188 - z * (174611.0 / 125400)))))))));
    pair correction = __divide(__add(__divide(PAIR(1), PAIR(12)), PAIR(series)), y);
    pair sum = __add(__multiply(__add(y, PAIR(-0.5)), __log_pair(y)), MINUS(y));
    pair divisor = __log_pair(passed);
    return __add(__add(sum, MINUS(divisor)), __add(__stirling, correction));
}

/* log|gamma(x)|, where gamma(x) gamma(-x) = -pi / (x sin(pi x)) reflects a negative x. */
static pair log_gamma(double x, int *negative)
{
    *negative = 0;
    if (x > 0)
        return log_gamma_positive(x);
    double halves = __round_even(2 * x);
    pair rest = __multiply(PAIR(2 * x - halves), __half_pi);
    pair sine = __sine(rest.hi, rest.lo, (long)halves);
    *negative = sine.hi < 0;
    pair divisor = __add(__log_pair(__multiply(sine, PAIR(*negative ? x : -x))),
                         log_gamma_positive(-x));
    return __add(__log_pi, MINUS(divisor));
}

/* log(1 + e), to the relative precision of e. */
static pair log_one_plus(pair e)
{
    return ABS(e.hi) < 0x1p-30 ? __add(e, PAIR(-0.5 * e.hi * e.hi)) : __log_pair(__add(PAIR(1), e));
}

/* Near a zero the terms of the reflection cancel. So go from a point at which the value is known,
 * raising both arguments until Stirling's series holds, with every term a multiple of d. */
static pair log_gamma_from(const struct gamma_zero *known, double x)
{
    pair d = PAIR(x - known->x), from = PAIR(known->x), excess = PAIR(0);
    for (; from.hi < 40; from = __add(from, PAIR(1))) { /* the product of 1 + d / from, less 1 */
        pair ratio = __divide(d, from);
        excess = __add(__add(excess, ratio), __multiply(excess, ratio));
    }
    pair to = __add(from, d), passed = log_one_plus(excess);
    static const double stirling[] = {1.0 / 12, 0, -1.0 / 360, 0, 1.0 / 1260, 0, -1.0 / 1680};
    double u = 1 / to.hi, v = 1 / from.hi, power = 1, quotient = 0, series = 0;
    for (int k = 0; k < 7; k++, power *= v) {
        quotient = u * quotient + power; /* (u**(k + 1) - v**(k + 1)) / (u - v) */
        series += stirling[k] * quotient;
    }
    pair slope = __add(__log_pair(to), __sum(-1, -u * v * series));
    pair rise = __multiply(__add(from, PAIR(-0.5)), log_one_plus(__divide(d, from)));
    return __add(known->log, __add(__add(rise, __multiply(d, slope)), MINUS(passed)));
}

static int is_pole(double x) { return x <= 0 && __truncate(x) == x; }

double lgamma(double x)
{
    if (!IS_FINITE(x))
        return ABS(x);
    if (is_pole(x))
        return __range_error(INF);
    if (ABS(x) < 0x1p-64)
        return -__log(ABS(x)).hi;
    if (x > 0x1p64) /* x (log(x) - 1) is all that shows */
        return __scale(__multiply(PAIR(x * 0x1p-64), __add(__log(x), PAIR(-1))).hi, 64);
    double result = log_gamma(x, &(int){0}).hi;
    if (x < -2 && x > -17.5 && ABS(result) < 0.5) /* further out, no double is near a zero */
        return log_gamma_from(&__gamma_zeros[(long)(-2 * x) - 4], x).hi;
    return result;
}

double tgamma(double x)
{
    if (ABS(x) < 0x1p-64)
        return ABS(x) > 0x1p-1024 ? 1 / x : __range_error(WITH_SIGN_OF(x, INF));
    if (is_pole(x))
        return __domain_error();
    if (!(x < 200))
        return IS_FINITE(x) ? __range_error(INF) : x;
    int negative;
    pair logarithm = log_gamma(x, &negative);
    double size = __exp(logarithm.hi, logarithm.lo);
    return negative ? -size : size;
}
