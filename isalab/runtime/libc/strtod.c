/* Reading floating-point numbers from text, correctly rounded.
 *
 * The digits are gathered into a long integer. Ten is five times two: the fives are multiplied
 * in or divided out exactly, and the twos go to the exponent. The result is rounded once. */
#include <stdlib.h>

#include "input.h"

/* Halfway between two doubles lie at most 768 digits. Of any more, only "not all zero" counts. */
enum { MAX_DIGITS = 800, LIMBS = 112 };

/* limbs * 2**twos * 5**fives, and a little more if inexact. */
struct number {
    long twos, fives;
    int digits, inexact, size;
    unsigned limbs[LIMBS]; /* least significant first */
};

int __clzsi2(unsigned);

static void multiply_add(struct number *n, unsigned long factor, unsigned long carry)
{
    for (int i = 0; i < n->size; i++, carry >>= 32) {
        carry += n->limbs[i] * factor;
        n->limbs[i] = (unsigned)carry;
    }
    if (carry)
        n->limbs[n->size++] = (unsigned)carry;
}

static void divide(struct number *n, unsigned long divisor)
{
    unsigned long rest = 0;
    for (int i = n->size - 1; i >= 0; i--) {
        rest = rest << 32 | n->limbs[i];
        n->limbs[i] = (unsigned)(rest / divisor);
        rest -= n->limbs[i] * divisor;
    }
    n->inexact |= rest != 0;
    n->size -= !n->limbs[n->size - 1];
}

/* Doubles n until it has at least so many limbs. */
static void widen(struct number *n, long size)
{
    for (; n->size < size; n->twos -= 32)
        multiply_add(n, 1UL << 32, 0);
}

static void remove_fives(struct number *n)
{
    if (n->fives < 0) /* each five takes away less than 7/3 bits, and three limbs must be left */
        widen(n, 4 + -n->fives * 7 / 96 + 1);
    while (n->fives) {
        unsigned long power = 1;
        int step = n->fives > 0 ? 1 : -1;
        for (int i = 0; i < 13 && n->fives; i++, n->fives -= step) /* 5**13 fits in a limb */
            power *= 5;
        if (step > 0)
            multiply_add(n, power, 0);
        else
            divide(n, power);
    }
}

static double power_of_two(long exponent)
{
    union { unsigned long bits; double value; } u = {(unsigned long)(exponent + 1023) << 52};
    return u.value;
}

static double out_of_range(double value)
{
    errno = ERANGE;
    return value;
}

/* Rounds limbs * 2**twos to the nearest float or double, and to even on a tie. */
static double round_binary(struct number *n, int single)
{
    int precision = single ? 24 : 53, max_exponent = single ? 127 : 1023;
    widen(n, 3);
    int shift = __clzsi2(n->limbs[n->size - 1]);
    multiply_add(n, 1UL << shift, 0);
    unsigned long top = (unsigned long)n->limbs[n->size - 1] << 32 | n->limbs[n->size - 2];
    for (int i = 0; i < n->size - 2; i++)
        n->inexact |= n->limbs[i] != 0;
    long exponent = n->twos - shift + 32 * n->size - 1; /* of the leading bit */
    int subnormal = exponent < 1 - max_exponent;
    long kept = subnormal ? precision - (1 - max_exponent - exponent) : precision;
    if (kept < 0)
        return out_of_range(0);
    unsigned long mantissa = top >> 1 >> (63 - kept), dropped = top << kept | n->inexact;
    mantissa += dropped > 1UL << 63 || (dropped == 1UL << 63 && mantissa & 1);
    if (exponent + (long)(mantissa >> kept) > max_exponent)
        return out_of_range(__builtin_inf());
    long scale = exponent + 1 - kept; /* applied in halves, as 2**scale may be no normal double */
    double value = (long)mantissa * power_of_two(scale / 2) * power_of_two(scale - scale / 2);
    return subnormal && dropped ? out_of_range(value) : value;
}

static double decimal_value(struct number *n, int single)
{
    long tens = n->fives;
    if (tens + n->digits > 310 || tens + n->digits < -325)
        return out_of_range(tens + n->digits > 0 ? __builtin_inf() : 0);
    if (n->digits <= (single ? 7 : 15) && labs(tens) <= (single ? 10 : 22)) {
        /* Both operands are exact, so the hardware's one rounding is the right one. */
        double whole = (long)(n->size == 2 ? (unsigned long)n->limbs[1] << 32 : 0) + n->limbs[0];
        double power = 1;
        for (long i = labs(tens); i > 0; i--)
            power *= 10;
        return tens < 0 ? whole / power : whole * power;
    }
    n->twos = tens;
    remove_fives(n);
    return round_binary(n, single);
}

/* ---- The syntax ---- */

/* Reads digits with at most one point. Returns the power of the base that scales them. */
static long read_digits(struct input *in, struct number *n, unsigned base, int *any)
{
    long scale = 0;
    int after_point = 0;
    for (int c = __look(in);; c = __advance(in)) {
        unsigned digit = __digit_value(c);
        if (*any)
            in->matched = in->taken;
        if (c == '.' && !after_point) {
            after_point = 1;
        } else if (digit >= base) {
            return scale;
        } else if (n->digits < MAX_DIGITS) {
            multiply_add(n, base, digit);
            n->digits += n->size > 0;
            scale -= after_point;
            *any = 1;
        } else {
            n->inexact |= digit != 0;
            scale += !after_point;
        }
    }
}

static long read_exponent(struct input *in, char letter)
{
    if ((__look(in) | 0x20) != letter)
        return 0;
    __advance(in);
    int negative = __read_sign(in);
    long exponent = 0;
    for (unsigned digit = __digit_value(__look(in)); digit < 10;) {
        exponent = exponent >> 40 ? exponent : 10 * exponent + digit;
        digit = __digit_value(__advance(in));
        in->matched = in->taken;
    }
    return negative ? -exponent : exponent;
}

static double read_finite(struct input *in, int single)
{
    struct number n;
    n.twos = n.fives = n.digits = n.inexact = n.size = 0;
    int any = __look(in) == '0', hexadecimal = any && (__advance(in) | 0x20) == 'x';
    if (hexadecimal) {
        in->matched = in->taken;
        __advance(in);
        any = 0;
    }
    long scale = read_digits(in, &n, hexadecimal ? 16 : 10, &any);
    long exponent = any ? read_exponent(in, hexadecimal ? 'p' : 'e') : 0;
    if (!n.size)
        return 0;
    if (hexadecimal) {
        n.twos = 4 * scale + exponent;
        return round_binary(&n, single);
    }
    n.fives = scale + exponent;
    return decimal_value(&n, single);
}

/* Consumes as much of a lower-case word as is there. Returns whether that was all of it. */
static int read_word(struct input *in, const char *word)
{
    for (int c = __look(in); *word && (c | 0x20) == *word; word++)
        c = __advance(in);
    if (!*word)
        in->matched = in->taken;
    return !*word;
}

static void read_nan_payload(struct input *in)
{
    int c = __look(in);
    if (c != '(')
        return;
    do
        c = __advance(in);
    while (__digit_value(c) < 36 || c == '_');
    if (c == ')')
        read_word(in, ")");
}

double __read_double(struct input *in, int single)
{
    size_t matched_before = in->matched;
    __skip_space(in);
    int negative = __read_sign(in), first = __look(in) | 0x20;
    double value = 0;
    if (first != 'i' && first != 'n') {
        value = read_finite(in, single);
    } else if (first == 'i' && read_word(in, "inf")) {
        read_word(in, "inity");
        value = __builtin_inf();
    } else if (first == 'n' && read_word(in, "nan")) {
        read_nan_payload(in);
        value = __builtin_nan("");
    }
    return negative && in->matched != matched_before ? -value : value;
}

static double parse(const char *text, char **end, int single)
{
    struct input in = STRING_INPUT(text);
    double value = __read_double(&in, single);
    if (end)
        *end = (char *)text + in.matched;
    return value;
}

double strtod(const char *text, char **end) { return parse(text, end, 0); }
float strtof(const char *text, char **end) { return (float)parse(text, end, 1); }
long double strtold(const char *text, char **end) { return parse(text, end, 0); }
double atof(const char *text) { return parse(text, NULL, 0); }
