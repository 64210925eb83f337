/* Writes random arithmetic expressions, and parses them back by recursive descent. Most of the
 * work is calls, returns and the saving of registers. */
#include <stdio.h>
#include <stdlib.h>

static char text[4096], *out;
static const char *in;

static unsigned seed = 1;

static unsigned next_random(void)
{
    seed = seed * 1664525 + 1013904223;
    return seed >> 8;
}

static unsigned apply(char symbol, unsigned left, unsigned right)
{
    return symbol == '+' ? left + right : symbol == '-' ? left - right : left * right;
}

/* Writes an expression, bracketed if it binds less tightly than its place needs. */
static unsigned write_expression(int depth, int tightness_needed)
{
    unsigned choice = next_random() >> 16;
    if (depth == 0 || choice < 20) {
        unsigned number = next_random() % 100;
        if (number >= 10)
            *out++ = (char)('0' + number / 10);
        *out++ = (char)('0' + number % 10);
        return number;
    }
    char symbol = "+-**"[choice & 3];
    int tightness = symbol == '*' ? 2 : 1;
    if (tightness < tightness_needed)
        *out++ = '(';
    unsigned left = write_expression(depth - 1, tightness);
    *out++ = symbol;
    unsigned right = write_expression(depth - 1, tightness + 1);
    if (tightness < tightness_needed)
        *out++ = ')';
    return apply(symbol, left, right);
}

static int accept(char c)
{
    if (*in != c)
        return 0;
    in++;
    return 1;
}

static unsigned sum(void);

static unsigned factor(void)
{
    unsigned value = 0;
    if (accept('(')) {
        value = sum();
        if (!accept(')'))
            exit(1);
    }
    while (*in >= '0' && *in <= '9')
        value = 10 * value + (*in++ - '0');
    return value;
}

static unsigned product(void)
{
    unsigned value = factor();
    while (accept('*'))
        value *= factor();
    return value;
}

static unsigned sum(void)
{
    unsigned value = product();
    while (*in == '+' || *in == '-') {
        char symbol = *in++;
        value = apply(symbol, value, product());
    }
    return value;
}

int main(int argc, char **argv)
{
    long count = 100 * (argc > 1 ? atol(argv[1]) : 1), characters = 0;
    unsigned checksum = 0;
    for (long i = 0; i < count; i++) {
        in = out = text;
        unsigned expected = write_expression(6, 1);
        *out = '\0';
        if (sum() != expected || in != out)
            return 1;
        characters += out - text;
        checksum ^= expected;
    }
    printf("%ld expressions, %ld characters, checksum %08x\n", count, characters, checksum);
    return 0;
}
