/* The text that a number is read from: a string or a stream, seen one character ahead.
 * strtol, strtod and scanf all parse through this. */
#include "stream.h"

struct input {
    const unsigned char *text;
    FILE *stream;            /* used instead of text, if there is one */
    int (*peek)(FILE *);     /* a pointer, so that atoi does not link the code for streams */
    size_t taken, limit;     /* characters so far, and where the field ends */
    size_t matched;          /* where the longest prefix that was a whole number ended */
};

#define STRING_INPUT(string) {.text = (const unsigned char *)(string), .limit = (size_t)-1}

/* The next character, or EOF. */
int __look(struct input *in);

/* Consumes that character, and looks at the one after it. */
int __advance(struct input *in);

/* Skips white space, and looks at what follows. */
int __skip_space(struct input *in);

/* Consumes + or - if it is next. Returns whether it was a minus. */
int __read_sign(struct input *in);

/* The value of a digit in any base up to 36, or more than that. */
unsigned __digit_value(int c);

/* Out of range, these set errno and return the nearest value. single asks for a float. */
unsigned long __read_integer(struct input *in, unsigned base, int is_signed);
double __read_double(struct input *in, int single);
