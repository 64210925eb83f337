/* Reading integers from text. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "input.h"

int __look(struct input *in)
{
    if (in->taken == in->limit)
        return EOF;
    if (in->stream)
        return in->peek(in->stream);
    return in->text[in->taken] ? in->text[in->taken] : EOF;
}

int __advance(struct input *in)
{
    in->taken++;
    if (in->stream)
        in->stream->next++;
    return __look(in);
}

int __skip_space(struct input *in)
{
    int c = __look(in);
    while (c == ' ' || (c >= '\t' && c <= '\r'))
        c = __advance(in);
    return c;
}

int __read_sign(struct input *in)
{
    int c = __look(in);
    if (c == '+' || c == '-')
        __advance(in);
    return c == '-';
}

unsigned __digit_value(int c)
{
    unsigned digit = c - '0', letter = (c | 0x20) - 'a';
    return digit < 10 ? digit : letter < 26 ? letter + 10 : 99;
}

/* Consumes a leading 0 or 0x where the base allows it, and returns the base to use. */
static unsigned read_base(struct input *in, unsigned base)
{
    if ((base && base != 16) || __look(in) != '0')
        return base ? base : 10;
    int c = __advance(in);
    in->matched = in->taken;
    if (c != 'x' && c != 'X')
        return base ? base : 8;
    __advance(in);
    return 16;
}

unsigned long __read_integer(struct input *in, unsigned base, int is_signed)
{
    __skip_space(in);
    int negative = __read_sign(in), overflow = 0;
    base = read_base(in, base);
    unsigned long n = 0;
    for (unsigned digit = __digit_value(__look(in)); digit < base;) {
        if (n >> 58 && n > (ULONG_MAX - digit) / base) /* a smaller n needs no division */
            overflow = 1;
        n = n * base + digit;
        digit = __digit_value(__advance(in));
        in->matched = in->taken;
    }
    unsigned long largest = is_signed ? (unsigned long)LONG_MAX + negative : ULONG_MAX;
    if (overflow || n > largest) {
        errno = ERANGE;
        return largest;
    }
    return negative ? -n : n;
}

static unsigned long parse(const char *text, char **end, int base, int is_signed)
{
    struct input in = STRING_INPUT(text);
    unsigned long n = 0;
    if (base == 0 || (base >= 2 && base <= 36))
        n = __read_integer(&in, base, is_signed);
    else
        errno = EINVAL;
    if (end)
        *end = (char *)text + in.matched;
    return n;
}

long strtol(const char *text, char **end, int base) { return parse(text, end, base, 1); }
long long strtoll(const char *text, char **end, int base) { return parse(text, end, base, 1); }
intmax_t strtoimax(const char *text, char **end, int base) { return parse(text, end, base, 1); }
unsigned long strtoul(const char *text, char **end, int base) { return parse(text, end, base, 0); }
unsigned long long strtoull(const char *s, char **end, int base) { return parse(s, end, base, 0); }
uintmax_t strtoumax(const char *text, char **end, int base) { return parse(text, end, base, 0); }
int atoi(const char *text) { return (int)parse(text, NULL, 10, 1); }
long atol(const char *text) { return parse(text, NULL, 10, 1); }
long long atoll(const char *text) { return parse(text, NULL, 10, 1); }
