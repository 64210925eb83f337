/* The circular functions and their inverses. */
#include "libm.h"

/* pi / 2 to 33 bits, so that a multiple below 2**20 is exact, and the next 53. */
#define QUARTER_HEAD 0x1.921fb544p0
#define QUARTER_TAIL 0x1.0b4611a626331p-34

enum { LIMBS = 6 };

/* The 32 bits of the table that start at a position. */
static unsigned long bits_of_two_over_pi(int position)
{
    const unsigned *word = &__two_over_pi[position >> 5];
    return (unsigned)(((unsigned long)word[0] << 32 | word[1]) >> (32 - (position & 31)));
}

/* Payne and Hanek: x is an integer times 2**e, so in x * (2 / pi) the early bits of 2 / pi make
 * only whole turns and the late ones nothing that matters. We multiply by the 192 in between,
 * and get 2 bits of quarter turns and 190 of fraction. */
static pair reduce_exactly(double x, long *quarter_turns)
{
    int exponent;
    unsigned long mantissa = (long)(__fraction(x, &exponent) * 0x1p53), carry = 0;
    unsigned product[LIMBS];
    for (int i = 0; i < LIMBS; i++) {
        unsigned long limb = bits_of_two_over_pi(exponent + 9 + 32 * (LIMBS - 1 - i));
        unsigned long low = limb * (unsigned)mantissa + (unsigned)carry;
        product[i] = (unsigned)low;
        carry = (carry >> 32) + (low >> 32) + limb * (mantissa >> 32);
    }
    unsigned top = product[LIMBS - 1];
    *quarter_turns = (top + (1U << 29)) >> 30;
    double weight = 0x1p-30;
    pair fraction = PAIR(((int)(top << 2) >> 2) * weight); /* signed: the nearest quarter turn */
    for (int i = LIMBS - 2; i > 0; i--) {
        weight *= 0x1p-32;
        fraction = __add(fraction, PAIR(product[i] * weight));
    }
    return __multiply(fraction, __half_pi);
}

/* Takes whole quarter turns from a finite x >= 0, leaving at most about pi / 4 either way. */
static pair reduce(double x, long *quarter_turns)
{
    double turns = NEAREST(x * M_2_PI);
    double near = x - turns * QUARTER_HEAD, correction = -turns * QUARTER_TAIL;
    if (x > 0x1p20 || ABS(near) < x * 0x1p-22) /* large, or too many bits have cancelled */
        return reduce_exactly(x, quarter_turns);
    *quarter_turns = (long)turns;
    double sum = near + correction;
    return (pair){sum, LOST(sum, near, correction)};
}

/* sin(x + tail + quarter_turns * pi / 2), for a reduced x. With a from the table, and f for sin
 * or cos, f(a + d) = f(a) cos(d) + f'(a) sin(d), where |d| <= 1/32. */
pair __sine(double x, double tail, long quarter_turns)
{
    if (x < 0) { /* sin is odd, and cos is even */
        x = -x, tail = -tail;
        quarter_turns += quarter_turns & 1 ? 0 : 2;
    }
    double sixteenths = NEAREST(x * 16), d = x - sixteenths * (1.0 / 16);
    const pair *value = &__sin_table[(long)sixteenths], *slope = &__cos_table[(long)sixteenths];
    if (quarter_turns & 1) { /* the slope of cos is -sin, which is to go the other way */
        const pair *sine = value;
        value = slope, slope = sine;
        d = -d, tail = -tail;
    }
    double z = d * d, head = HEAD(d, 27);
    double sin_rest = (d - head + tail)
                      - d * z * (1.0 / 6 - z * (1.0 / 120 - z * (1.0 / 5040 - z * (1.0 / 362880))));
    double cos_rest = -d * tail - z * (0.5 - z * (1.0 / 24 - z * (1.0 / 720 - z * (1.0 / 40320))));
    double linear = slope->hi * head, large = value->hi + linear;
    double small = LOST(large, value->hi, linear) + value->lo + slope->lo * (head + sin_rest)
                   + slope->hi * sin_rest + (value->hi + value->lo) * cos_rest;
    double sum = large + small, lost = LOST(sum, large, small);
    return quarter_turns & 2 ? (pair){-sum, -lost} : (pair){sum, lost};
}

static double special_angle(double x) { return IS_NAN(x) ? x : __domain_error(); }

static double shifted_sine(double x, long shift)
{
    if (!IS_FINITE(x))
        return special_angle(x);
    long quarter_turns;
    pair rest = reduce(ABS(x), &quarter_turns);
    return __sine(rest.hi, rest.lo, quarter_turns + shift).hi;
}

double sin(double x) { return ABS(x) < 0x1p-28 ? x : shifted_sine(x, x < 0 ? 2 : 0); }
double cos(double x) { return shifted_sine(x, 1); }

double tan(double x)
{
    if (!IS_FINITE(x))
        return special_angle(x);
    if (ABS(x) < 0x1p-28)
        return x;
    long turns;
    pair rest = reduce(ABS(x), &turns);
    pair ratio = __divide(__sine(rest.hi, rest.lo, turns), __sine(rest.hi, rest.lo, turns + 1));
    return x < 0 ? -ratio.hi : ratio.hi;
}

/* ---- Inverses ---- */

/* quarter_turns * pi / 2 + sign * atan(t + tail), for t from 0 to 1. With c from the table,
 * atan(t) = atan(c) + atan(u), where u = (t - c) / (1 + t c). Up to 1/8, c is 0 and u is exact. */
static double arctangent(double t, double tail, double quarter_turns, double sign)
{
    double j = t < 0.125 ? 0 : NEAREST(t * 32), c = j * (1.0 / 32);
    double u = (t - c) / (1 + t * c), z = u * u;
    double series = u * z * (1.0 / 3 - z * (1.0 / 5 - z * (1.0 / 7 - z * (1.0 / 9 - z * (1.0 / 11
                    - z * (1.0 / 13 - z * (1.0 / 15 - z * (1.0 / 17 - z * (1.0 / 19)))))))));
    const pair *near = &__atan_table[(long)j];
    double large = near->hi + u;
    double small = LOST(large, near->hi, u) + near->lo + tail / (1 + t * t) - series;
    double base = quarter_turns * __half_pi.hi, sum = base + sign * large;
    return sum + (LOST(sum, base, sign * large) + quarter_turns * __half_pi.lo + sign * small);
}

/* The angle from 0 to pi of the point (x, y), or of (-x, y) if mirrored. Neither is negative. */
static double angle(pair y, pair x, int mirrored)
{
    int steep = y.hi > x.hi;
    pair less = steep ? x : y, more = steep ? y : x, t = PAIR(less.hi / more.hi);
    if (t.hi > 0x1p-100) /* any less, and the rounded quotient is good enough */
        t = __divide(less, more);
    return arctangent(t.hi, t.lo, steep ? 1 : 2 * mirrored, steep == mirrored ? 1 : -1);
}

/* sqrt(1 - x * x) */
static pair other_side(double x) { return __root(__add(PAIR(1), __product(x, -x))); }

double asin(double x)
{
    return ABS(x) <= 1 ? WITH_SIGN_OF(x, angle(PAIR(ABS(x)), other_side(x), 0)) : special_angle(x);
}

double acos(double x)
{
    return ABS(x) <= 1 ? angle(other_side(x), PAIR(ABS(x)), x < 0) : special_angle(x);
}

double atan(double x)
{
    if (IS_NAN(x))
        return x;
    double size = ABS(x) <= 1 ? arctangent(ABS(x), 0, 0, 1) : angle(PAIR(ABS(x)), PAIR(1), 0);
    return WITH_SIGN_OF(x, size);
}

double atan2(double y, double x)
{
    if (IS_NAN(x) || IS_NAN(y))
        return x + y;
    double up = ABS(y), across = ABS(x), size = up + across;
    if (up == across) /* 0 / 0 and infinity / infinity have angles too */
        up = up != 0, across = 1;
    else if (size < 0x1p-500)
        up *= 0x1p600, across *= 0x1p600;
    else if (up > 0x1p500 && across > 0x1p500)
        up *= 0x1p-600, across *= 0x1p-600;
    return WITH_SIGN_OF(y, angle(PAIR(up), PAIR(across), IS_NEGATIVE(x)));
}
