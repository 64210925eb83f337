/* What printf.c and printf_float.c share. */
#include "stream.h"

enum { LEFT = 1, PLUS = 2, SPACE = 4, ALTERNATE = 8, ZEROS = 16 };

/* One call of printf, and the conversion that it is working on. */
struct printer {
    FILE *stream;
    long count; /* characters so far, those that did not fit in a string included */
    int flags;
    long width, precision; /* the precision is -1 if none was given */
};

void __print(struct printer *p, const char *text, long length);

/* Prints c count times. A negative count prints nothing. */
void __repeat(struct printer *p, char c, long count);

/* Prints the padding and the prefix (a sign, 0x) that go ahead of length more characters.
 * Returns how many spaces must follow them. */
long __open_field(struct printer *p, const char *prefix, long length);

const char *__sign(const struct printer *p, int negative);

/* Write the digits of n so that they stop short of end, and return the first. Zero has none. */
char *__decimal(char *end, unsigned long n);
char *__binary_digits(char *end, unsigned long n, int bits_per_digit, int upper_case);

void __print_double(struct printer *p, double x, char conversion);
