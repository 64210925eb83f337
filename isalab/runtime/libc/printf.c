/* printf and its relatives. Floating-point conversions are in printf_float.c. */
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "format.h"

void __print(struct printer *p, const char *text, long length)
{
    FILE *stream = p->stream;
    unsigned char *to = stream->next;
    p->count += length;
    if (length > 16 || (long)stream->write_end - (long)to < length) {
        __put(stream, text, length);
        return;
    }
    stream->next = to + length; /* most pieces are too short to repay a call */
    for (const char *end = text + length; text != end;)
        *to++ = *text++;
}

void __repeat(struct printer *p, char c, long count)
{
    for (; count > 0; count -= 16)
        __print(p, c == ' ' ? "                " : "0000000000000000", count < 16 ? count : 16);
}

long __open_field(struct printer *p, const char *prefix, long length)
{
    long prefix_length = 0;
    while (prefix[prefix_length])
        prefix_length++;
    long padding = p->width - prefix_length - length;
    int style = padding > 0 ? p->flags & (LEFT | ZEROS) : LEFT;
    if (!style)
        __repeat(p, ' ', padding);
    if (prefix_length)
        __print(p, prefix, prefix_length);
    if (style == ZEROS)
        __repeat(p, '0', padding);
    return style & LEFT ? padding : 0;
}

const char *__sign(const struct printer *p, int negative)
{
    return negative ? "-" : p->flags & PLUS ? "+" : p->flags & SPACE ? " " : "";
}

char *__decimal(char *end, unsigned long n)
{
    for (; n; n /= 10)
        *--end = (char)('0' + n % 10);
    return end;
}

char *__binary_digits(char *end, unsigned long n, int bits_per_digit, int upper_case)
{
    const char *digits = upper_case ? "0123456789ABCDEF" : "0123456789abcdef";
    for (; n; n >>= bits_per_digit)
        *--end = digits[n & ((1 << bits_per_digit) - 1)];
    return end;
}

/* ---- One conversion ---- */

static void print_field(struct printer *p, const char *prefix, long zeros, const char *text,
                        long length)
{
    long spaces = p->width || *prefix ? __open_field(p, prefix, zeros + length) : 0;
    if (zeros)
        __repeat(p, '0', zeros);
    __print(p, text, length);
    if (spaces > 0)
        __repeat(p, ' ', spaces);
}

static void print_integer(struct printer *p, unsigned long n, const char *prefix, char conversion)
{
    char digits[64], *end = digits + sizeof digits, *first;
    int bits = conversion == 'o' ? 3 : conversion == 'b' ? 1 : 4;
    if (conversion == 'd' || conversion == 'u')
        first = __decimal(end, n);
    else
        first = __binary_digits(end, n, bits, conversion == 'X');
    long zeros = (p->precision < 0 ? 1 : p->precision) - (end - first);
    if (p->flags & ALTERNATE) {
        if (conversion == 'o' && zeros < 1)
            zeros = 1;
        else if (n && conversion != 'o' && conversion != 'd' && conversion != 'u')
            prefix = conversion == 'x' ? "0x" : conversion == 'X' ? "0X" : "0b";
    }
    if (p->precision >= 0)
        p->flags &= ~ZEROS;
    print_field(p, prefix, zeros > 0 ? zeros : 0, first, end - first);
}

static void print_text(struct printer *p, const char *text, long length)
{
    p->flags &= ~ZEROS;
    print_field(p, "", 0, text, length);
}

static void print_string(struct printer *p, const char *text)
{
    if (!text)
        text = p->precision < 0 || p->precision >= 6 ? "(null)" : "";
    const char *end = p->precision < 0 ? text + strlen(text) : memchr(text, '\0', p->precision);
    print_text(p, text, end ? end - text : p->precision);
}

/* The precision counts bytes, and no character is cut in two. Returns 0 for a bad character. */
static int print_wide_string(struct printer *p, const wchar_t *text)
{
    char bytes[MB_LEN_MAX];
    long length = 0, count = 0;
    for (; length != p->precision && text[count]; count++) {
        int size = wctomb(bytes, text[count]);
        if (size < 0)
            return 0;
        if (p->precision >= 0 && length + size > p->precision)
            break;
        length += size;
    }
    p->flags &= ~ZEROS;
    long spaces = __open_field(p, "", length);
    for (long i = 0; i < count; i++)
        __print(p, bytes, wctomb(bytes, text[i]));
    __repeat(p, ' ', spaces);
    return 1;
}

/* size is that of an integer argument, in bytes. Returns 0 if the conversion fails. */
static int convert(struct printer *p, char conversion, int size, va_list *arguments)
{
    int unused = 64 - 8 * size;
    char bytes[MB_LEN_MAX];
    switch (conversion) {
    case 'd': case 'i': {
        long n = size == 8 ? va_arg(*arguments, long) : va_arg(*arguments, int);
        n = (long)((unsigned long)n << unused) >> unused;
        print_integer(p, n < 0 ? -(unsigned long)n : (unsigned long)n, __sign(p, n < 0), 'd');
        return 1;
    }
    case 'u': case 'x': case 'X': case 'o': case 'b': {
        unsigned long n = size == 8 ? va_arg(*arguments, long) : va_arg(*arguments, int);
        print_integer(p, n << unused >> unused, "", conversion);
        return 1;
    }
    case 'f': case 'e': case 'g': case 'a': case 'F': case 'E': case 'G': case 'A':
        __print_double(p, va_arg(*arguments, double), conversion);
        return 1;
    case 's': {
        const void *text = va_arg(*arguments, void *);
        if (size == 8 && text)
            return print_wide_string(p, text);
        print_string(p, text);
        return 1;
    }
    case 'c': {
        int c = va_arg(*arguments, int);
        bytes[0] = (char)c;
        int length = size == 8 ? wctomb(bytes, c) : 1;
        if (length > 0)
            print_text(p, bytes, length);
        return length > 0;
    }
    case 'p': {
        void *pointer = va_arg(*arguments, void *);
        if (pointer)
            print_integer(p, (unsigned long)pointer, "0x", 'x');
        else
            print_text(p, "(nil)", 5);
        return 1;
    }
    case 'n':
        memcpy(va_arg(*arguments, void *), &p->count, size); /* the low bytes come first */
        return 1;
    case '%':
        __print(p, "%", 1);
        return 1;
    }
    return -1;
}

/* ---- The format ---- */

static int flag_of(char c)
{
    return c == '-' ? LEFT : c == '0' ? ZEROS : c == '+' ? PLUS : c == ' ' ? SPACE
         : c == '#' ? ALTERNATE : 0;
}

static const char *parse_number(const char *at, long *number, struct arguments *arguments)
{
    if (*at == '*') {
        struct arguments elsewhere = *arguments;
        const char *end = __seek_argument(at + 1, &elsewhere);
        va_list *from = end == at + 1 ? &arguments->next : &elsewhere.next;
        *number = va_arg(*from, int);
        return end;
    }
    long n = 0;
    for (; *at >= '0' && *at <= '9'; at++)
        n = n > INT_MAX ? n : 10 * n + (*at - '0');
    *number = n;
    return at;
}

/* Reads any position, flags, width and precision. The flag ' groups digits, but not in the C
 * locale. */
static const char *parse_layout(struct printer *p, const char *at, struct arguments *arguments)
{
    at = __seek_argument(at, arguments);
    for (; *at <= '0' && (flag_of(*at) || *at == '\''); at++)
        p->flags |= flag_of(*at);
    at = parse_number(at, &p->width, arguments);
    if (p->width < 0) {
        p->width = -p->width;
        p->flags |= LEFT;
    }
    if (*at == '.')
        at = parse_number(at + 1, &p->precision, arguments);
    if (p->precision < 0)
        p->precision = -1;
    return at;
}

/* Prints the conversion that starts at a %. Returns what follows it, or null if it fails. */
static const char *print_conversion(struct printer *p, const char *percent,
                                    struct arguments *arguments)
{
    const char *at = percent + 1;
    p->flags = 0, p->width = 0, p->precision = -1;
    if (*at <= '9')
        at = parse_layout(p, at, arguments);
    int size = sizeof(int);
    for (; *at == 'h' && size > 1; at++)
        size /= 2;
    for (; *at == 'l' || *at == 'z' || *at == 'j' || *at == 't' || *at == 'L' || *at == 'q'; at++)
        size = sizeof(long);
    if (!*at || p->width > INT_MAX || p->precision > INT_MAX) {
        errno = *at ? EOVERFLOW : EINVAL;
        return NULL;
    }
    int outcome = convert(p, *at++, size, &arguments->next);
    if (outcome < 0) /* no such conversion: show it as it was written */
        __print(p, percent, at - percent);
    return outcome ? at : NULL;
}

int vfprintf(FILE *stream, const char *format, va_list list)
{
    struct printer p;
    p.stream = stream, p.count = 0;
    int failed_before = stream->flags & FAILED;
    stream->flags &= ~FAILED;
    struct arguments arguments;
    va_copy(arguments.all, list);
    va_copy(arguments.next, list);
    while (format && *format) {
        const char *plain = format;
        while (*format && *format != '%')
            format++;
        if (format != plain)
            __print(&p, plain, format - plain);
        if (*format)
            format = print_conversion(&p, format, &arguments);
    }
    va_end(arguments.all);
    va_end(arguments.next);
    int failed = END_CALL(stream) || stream->flags & FAILED || !format || p.count > INT_MAX;
    stream->flags |= failed_before;
    return failed ? -1 : (int)p.count;
}

/* A string is a stream whose buffer cannot be drained. */
int vsnprintf(char *text, size_t size, const char *format, va_list list)
{
    unsigned char nowhere, *start = size ? (unsigned char *)text : &nowhere;
    size_t room = size > INT_MAX ? INT_MAX : size ? size - 1 : 0;
    FILE stream = {.next = start, .write_end = start + room};
    int count = vfprintf(&stream, format, list);
    *stream.next = '\0';
    return count;
}

int vprintf(const char *format, va_list list) { return vfprintf(stdout, format, list); }

int vsprintf(char *text, const char *format, va_list list)
{
    return vsnprintf(text, (size_t)-1, format, list);
}

int printf(const char *format, ...) { FORWARD(vfprintf(stdout, format, list)); }
int fprintf(FILE *stream, const char *format, ...) { FORWARD(vfprintf(stream, format, list)); }
int sprintf(char *text, const char *format, ...) { FORWARD(vsprintf(text, format, list)); }

int snprintf(char *text, size_t size, const char *format, ...)
{
    FORWARD(vsnprintf(text, size, format, list));
}

static int print_to_heap(char **text, const char *format, va_list list)
{
    int length = vsnprintf(NULL, 0, format, list); /* vfprintf reads only a copy of the list */
    *text = length < 0 ? NULL : malloc(length + 1L);
    return *text ? vsprintf(*text, format, list) : -1;
}

int vasprintf(char **text, const char *format, va_list list)
{
    return print_to_heap(text, format, list);
}

int asprintf(char **text, const char *format, ...) { FORWARD(print_to_heap(text, format, list)); }
