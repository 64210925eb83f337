/* scanf and its relatives. */
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "input.h"

enum outcome { MATCHED, MISMATCH, NO_INPUT };

struct conversion {
    char letter;
    int size;          /* of an integer, in bytes; 8 also means double, or wchar_t */
    size_t width;      /* 0 if none was given */
    void *destination; /* null after a * */
    char set[256];     /* for %[, whether each character belongs */
};

/* Reads what follows "%[". Returns the closing bracket, or null if there is none. */
static const unsigned char *parse_set(const unsigned char *at, char *set)
{
    int negated = *at == '^';
    const unsigned char *first = at += negated;
    memset(set, negated, 256);
    for (; *at != ']' || at == first; at++) {
        if (!*at)
            return NULL;
        if (*at == '-' && at != first && at[1] != ']' && at[-1] <= at[1])
            memset(set + at[-1], !negated, at[1] - at[-1]);
        else
            set[*at] = !negated;
    }
    return at;
}

/* Reads what follows a %. Returns its last character, or null if it is cut short. */
static const unsigned char *parse_conversion(const unsigned char *at, struct conversion *v,
                                             struct arguments *arguments)
{
    at = (const unsigned char *)__seek_argument((const char *)at, arguments);
    int suppressed = *at == '*';
    v->width = 0, v->size = sizeof(int);
    for (at += suppressed; isdigit(*at); at++)
        v->width = 10 * v->width + (*at - '0');
    for (; *at == 'h' && v->size > 1; at++)
        v->size /= 2;
    for (; *at == 'l' || *at == 'z' || *at == 'j' || *at == 't' || *at == 'L'; at++)
        v->size = sizeof(long);
    v->letter = (char)*at;
    if (!*at)
        return NULL;
    v->destination = suppressed || *at == '%' ? NULL : va_arg(arguments->next, void *);
    return *at == '[' ? parse_set(at + 1, v->set) : at;
}

static void store_integer(const struct conversion *v, unsigned long n)
{
    if (v->destination) /* the low bytes come first */
        memcpy(v->destination, &n, v->letter == 'p' ? sizeof(void *) : v->size);
}

static enum outcome scan_integer(struct input *in, const struct conversion *v, unsigned base)
{
    unsigned long n = __read_integer(in, base, v->letter == 'd' || v->letter == 'i');
    if (!in->matched)
        return MISMATCH;
    store_integer(v, n);
    return MATCHED;
}

static enum outcome scan_double(struct input *in, const struct conversion *v)
{
    double x = __read_double(in, v->size != 8);
    if (!in->matched)
        return MISMATCH;
    if (v->destination && v->size == 8)
        *(double *)v->destination = x;
    else if (v->destination)
        *(float *)v->destination = (float)x;
    return MATCHED;
}

/* %c, %s and %[. For wide characters, bytes are held back until they make up a whole one. */
static enum outcome scan_characters(struct input *in, const struct conversion *v)
{
    char *narrow = v->size == 8 ? NULL : v->destination, held[MB_CUR_MAX];
    wchar_t *wide = v->size == 8 ? v->destination : NULL;
    size_t start = in->taken, held_count = 0;
    for (int c = __look(in); c != EOF; c = __advance(in)) {
        if (v->letter == 's' ? isspace(c) : v->letter == '[' && !v->set[c])
            break;
        if (narrow)
            *narrow++ = (char)c;
        if (!wide)
            continue;
        held[held_count++] = (char)c;
        if (mbtowc(wide, held, held_count) >= 0)
            wide++, held_count = 0;
        else if (held_count == sizeof held)
            return NO_INPUT;
        else
            in->limit += in->limit != (size_t)-1; /* the width counts characters, not bytes */
    }
    if (in->taken == start)
        return MISMATCH;
    if (narrow && v->letter != 'c')
        *narrow = '\0';
    if (wide && v->letter != 'c')
        *wide = 0;
    return MATCHED;
}

static enum outcome scan_literal(struct input *in, int expected)
{
    int c = __look(in);
    if (c != expected)
        return c == EOF ? NO_INPUT : MISMATCH;
    in->limit = in->taken + 1; /* do not wait for input that nothing has asked for */
    __advance(in);
    return MATCHED;
}

static enum outcome convert(struct input *in, const struct conversion *v)
{
    if (v->letter == 'n') {
        store_integer(v, in->taken);
        return MATCHED;
    }
    if ((v->letter == 'c' || v->letter == '[' ? __look(in) : __skip_space(in)) == EOF)
        return NO_INPUT;
    if (v->width || v->letter == 'c')
        in->limit = in->taken + (v->width ? v->width : 1);
    in->matched = 0;
    switch (v->letter) {
    case 'd': case 'u':
        return scan_integer(in, v, 10);
    case 'x': case 'X': case 'p':
        return scan_integer(in, v, 16);
    case 'o':
        return scan_integer(in, v, 8);
    case 'i':
        return scan_integer(in, v, 0);
    case 'f': case 'e': case 'g': case 'a': case 'F': case 'E': case 'G': case 'A':
        return scan_double(in, v);
    case 'c': case 's': case '[':
        return scan_characters(in, v);
    case '%':
        return scan_literal(in, '%');
    }
    return MISMATCH;
}

static int scan(struct input *in, const char *format, va_list list)
{
    struct arguments arguments;
    va_copy(arguments.all, list);
    va_copy(arguments.next, list);
    enum outcome outcome = MATCHED;
    int assigned = 0;
    for (const unsigned char *at = (const unsigned char *)format; *at; at++) {
        struct conversion v;
        in->limit = (size_t)-1;
        if (isspace(*at)) {
            __skip_space(in);
        } else if (*at != '%') {
            outcome = scan_literal(in, *at);
        } else {
            at = parse_conversion(at + 1, &v, &arguments);
            outcome = at ? convert(in, &v) : MISMATCH;
            assigned += outcome == MATCHED && v.destination && v.letter != 'n';
        }
        if (outcome != MATCHED)
            break;
    }
    va_end(arguments.all);
    va_end(arguments.next);
    return outcome == NO_INPUT && !assigned ? EOF : assigned;
}

int vfscanf(FILE *stream, const char *format, va_list list)
{
    struct input in = {.stream = stream, .peek = __peek};
    return scan(&in, format, list);
}

int vsscanf(const char *text, const char *format, va_list list)
{
    struct input in = STRING_INPUT(text);
    return scan(&in, format, list);
}

int vscanf(const char *format, va_list list) { return vfscanf(stdin, format, list); }
int scanf(const char *format, ...) { FORWARD(vfscanf(stdin, format, list)); }
int fscanf(FILE *stream, const char *format, ...) { FORWARD(vfscanf(stream, format, list)); }
int sscanf(const char *text, const char *format, ...) { FORWARD(vsscanf(text, format, list)); }
