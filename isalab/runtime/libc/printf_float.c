/* %f, %e, %g and %a, correctly rounded at any precision.
 *
 * A double is an integer times a power of two, so its decimal expansion ends. We work out as
 * many of those exact digits as are wanted, note whether any more follow, and round that. */
#include <string.h>

#include "format.h"

enum { GROUP = 9, BILLION = 1000000000 }; /* digits are made nine at a time */

/* The number 0.DIGITS times 10 to the power point. Digits beyond count are zeros. */
struct decimal {
    long count, point;
    char digits[800]; /* a double has at most 767 significant ones */
};

static void append_group(struct decimal *d, unsigned long group)
{
    char text[GROUP], *end = text + GROUP, *first = __decimal(end, group);
    if (d->count) {
        while (first != text)
            *--first = '0';
    } else {
        d->point -= first - text; /* leading zeros only move the point */
    }
    while (first != end)
        d->digits[d->count++] = *first++;
}

/* Starts d with n * 2**shift, by doubling a number held in base one billion. */
static void expand_integer(struct decimal *d, unsigned long n, int shift)
{
    unsigned groups[35];
    int used = 0;
    for (; n; n /= BILLION)
        groups[used++] = n % BILLION;
    for (; shift > 0; shift -= 29) {
        unsigned long carry = 0;
        for (int i = 0; i < used; i++) {
            carry += (unsigned long)groups[i] << (shift < 29 ? shift : 29);
            groups[i] = carry % BILLION;
            carry /= BILLION;
        }
        if (carry)
            groups[used++] = (unsigned)carry;
    }
    d->count = 0;
    d->point = GROUP * used;
    while (used)
        append_group(d, groups[--used]);
}

/* How many digits survive rounding: places after the point if fixed, else places in all. */
static long kept_digits(const struct decimal *d, long places, int fixed)
{
    return fixed ? d->point + places : places;
}

/* Appends n / 2**bits, a fraction. Each time that it is multiplied by a billion, nine digits
 * overflow out of it. Returns whether anything is left once there are enough to round. */
static int expand_fraction(struct decimal *d, unsigned long n, int bits, long places, int fixed)
{
    unsigned limbs[36];
    int size = (bits + 31) / 32, shift = 32 * size - bits, low = 0;
    limbs[0] = (unsigned)(n << shift);
    n >>= 32 - shift;
    for (int i = 1; i < size; i++, n >>= 32)
        limbs[i] = (unsigned)n;
    for (;;) {
        while (low < size && !limbs[low])
            low++;
        if (low == size || d->count > kept_digits(d, places, fixed))
            return low < size;
        unsigned long carry = 0;
        for (int i = low; i < size; i++, carry >>= 32) {
            carry += (unsigned long)limbs[i] * BILLION;
            limbs[i] = (unsigned)carry;
        }
        append_group(d, carry);
    }
}

static void drop_trailing(struct decimal *d, char digit)
{
    while (d->count > 0 && d->digits[d->count - 1] == digit)
        d->count--;
}

/* To nearest, and to even on a tie. more says that something non-zero follows the digits. */
static void round_to(struct decimal *d, long keep, int more)
{
    drop_trailing(d, '0');
    if (keep >= d->count)
        return;
    char next = keep < 0 ? '0' : d->digits[keep];
    int odd = keep > 0 && d->digits[keep - 1] & 1;
    int up = next > '5' || (next == '5' && (more || d->count > keep + 1 || odd));
    d->count = keep < 0 ? 0 : keep;
    drop_trailing(d, up ? '9' : '0');
    if (up && d->count) {
        d->digits[d->count - 1]++;
    } else if (up) {
        d->digits[d->count++] = '1';
        d->point++;
    }
}

/* Rounds mantissa * 2**exponent to so many places. */
static void to_decimal(struct decimal *d, unsigned long mantissa, int exponent, long places,
                       int fixed)
{
    int more = 0;
    if (exponent >= 0) {
        expand_integer(d, mantissa, exponent);
    } else {
        int bits = -exponent;
        unsigned long whole = bits < 64 ? mantissa >> bits : 0;
        expand_integer(d, whole, 0);
        unsigned long fraction = whole ? mantissa - (whole << bits) : mantissa;
        more = expand_fraction(d, fraction, bits, places, fixed);
    }
    round_to(d, kept_digits(d, places, fixed), more);
    if (!d->count)
        d->point = 1;
}

/* Prints the digits at positions from..to-1, which may reach past either end of those stored. */
static void print_digits(struct printer *p, const struct decimal *d, long from, long to)
{
    long start = from > 0 ? from : to < 0 ? to : 0;
    long end = to < d->count ? to : d->count;
    end = end > start ? end : start;
    __repeat(p, '0', start - from);
    if (end > start)
        __print(p, d->digits + start, end - start);
    __repeat(p, '0', to - end);
}

/* Prints d with its point ahead of the digit at position point, and then the suffix. */
static void print_number(struct printer *p, const char *prefix, const struct decimal *d,
                         long point, long places, const char *suffix)
{
    long first = point > 0 ? 0 : point - 1, suffix_length = strlen(suffix);
    int dot = places > 0 || p->flags & ALTERNATE;
    long spaces = __open_field(p, prefix, point - first + dot + places + suffix_length);
    print_digits(p, d, first, point);
    __print(p, ".", dot);
    print_digits(p, d, point, point + places);
    __print(p, suffix, suffix_length);
    __repeat(p, ' ', spaces);
}

/* Writes such as "e+05" into the end of text, and returns its start. */
static const char *exponent_suffix(char text[8], char letter, long exponent, int min_digits)
{
    char *end = text + 7, *first = __decimal(end, exponent < 0 ? -exponent : exponent);
    *end = '\0';
    while (end - first < min_digits)
        *--first = '0';
    *--first = exponent < 0 ? '-' : '+';
    *--first = letter;
    return first;
}

static void print_hexadecimal(struct printer *p, const char *sign, unsigned long mantissa,
                              int exponent, int upper_case)
{
    char prefix[4], suffix[8];
    strcat(strcpy(prefix, sign), upper_case ? "0X" : "0x");
    exponent = mantissa ? exponent + 52 : 0;
    if (p->precision >= 0 && p->precision < 13) {
        unsigned long unit = 1UL << (52 - 4 * p->precision);
        mantissa = (mantissa + unit / 2 - !(mantissa & unit)) & -unit;
    }
    struct decimal d;
    d.count = 14;
    memset(d.digits, '0', d.count);
    __binary_digits(d.digits + d.count, mantissa, 4, upper_case);
    drop_trailing(&d, '0');
    long places = p->precision >= 0 ? p->precision : d.count ? d.count - 1 : 0;
    print_number(p, prefix, &d, 1, places,
                 exponent_suffix(suffix, upper_case ? 'P' : 'p', exponent, 1));
}

static void print_decimal(struct printer *p, const char *sign, unsigned long mantissa,
                          int exponent, char style, int upper_case)
{
    struct decimal d;
    char suffix[8];
    long places = p->precision < 0 ? 6 : p->precision;
    if (style == 'g' && places > 0)
        places--; /* its precision counts the digit ahead of the point too */
    to_decimal(&d, mantissa, exponent, style == 'f' ? places : places + 1, style == 'f');
    int fixed = style == 'f' || (style == 'g' && d.point > -4 && d.point <= places + 1);
    long point = fixed ? d.point : 1;
    if (style == 'g') {
        long shown = p->flags & ALTERNATE ? places + 1 : d.count;
        places = shown > point ? shown - point : 0;
    }
    print_number(p, sign, &d, point, places,
                 fixed ? "" : exponent_suffix(suffix, upper_case ? 'E' : 'e', d.point - 1, 2));
}

void __print_double(struct printer *p, double x, char conversion)
{
    union { double value; unsigned long bits; } u = {x};
    unsigned long fraction = u.bits & ((1UL << 52) - 1);
    int biased = u.bits >> 52 & 0x7ff, upper_case = conversion < 'a';
    const char *sign = __sign(p, u.bits >> 63);
    if (biased == 0x7ff) {
        p->flags &= ~ZEROS;
        long spaces = __open_field(p, sign, 3);
        __print(p, fraction ? (upper_case ? "NAN" : "nan") : (upper_case ? "INF" : "inf"), 3);
        __repeat(p, ' ', spaces);
        return;
    }
    unsigned long mantissa = biased ? fraction | 1UL << 52 : fraction;
    int exponent = !mantissa ? 0 : biased ? biased - 1075 : -1074;
    char style = upper_case ? conversion - 'A' + 'a' : conversion;
    if (style == 'a')
        print_hexadecimal(p, sign, mantissa, exponent, upper_case);
    else
        print_decimal(p, sign, mantissa, exponent, style, upper_case);
}
