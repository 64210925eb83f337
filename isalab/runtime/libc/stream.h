/* The inside of a FILE.
 *
 * A stream has one buffer, and is reading, writing or idle. The end for the other direction is
 * null, so the common case of getc or putc is one comparison. */
#include <stdarg.h>
#include <stdio.h>

#include "system.h"

enum {
    CAN_READ = 1,
    CAN_WRITE = 2,
    AT_END = 4,
    FAILED = 8,
    WRITE_THROUGH = 16, /* emptied at the end of every call, so that a fault loses no output */
    APPENDING = 32,
    ALLOCATED = 64,
};

enum { PUSHBACK = 8 }; /* bytes left free ahead of what is read, for ungetc */

struct __file {
    unsigned char *next;      /* the next byte to read or write */
    unsigned char *read_end;  /* while reading: the end of the bytes in the buffer */
    unsigned char *write_end; /* while writing: the end of the buffer */
    unsigned char *buffer;    /* of BUFSIZ + PUSHBACK bytes; null for sprintf's stream */
    int descriptor, flags;
    FILE *link; /* the next open stream */
};

/* Writes what is waiting in the buffer. Returns 0 or EOF. */
int __drain(FILE *stream);

/* Appends to the buffer, draining it whenever it is full. Returns how many bytes were taken. */
size_t __put(FILE *stream, const void *bytes, size_t size);

/* Ends a call that wrote. Returns 0 or EOF. */
#define END_CALL(stream) ((stream)->flags & WRITE_THROUGH ? __drain(stream) : 0)

/* The next byte, which is left unread, or EOF. */
int __peek(FILE *stream);

/* The arguments of printf or scanf: all of them, and those still to come. */
struct arguments { va_list all, next; };

/* If the text at `at` is a number and a $, as in %2$d, goes to that argument and returns what
 * follows. On both targets an argument of any scalar type takes one place, so the types of those
 * that are passed over do not matter. */
static inline const char *__seek_argument(const char *at, struct arguments *arguments)
{
    const char *end = at;
    unsigned position = 0;
    for (; *end >= '0' && *end <= '9'; end++)
        position = 10 * position + (*end - '0');
    if (*end != '$' || !position)
        return at;
    va_copy(arguments->next, arguments->all);
    while (--position)
        (void)va_arg(arguments->next, long);
    return end + 1;
}

/* The body of a function such as printf: hands the arguments after format to call, as list. */
#define FORWARD(call)       \
    va_list list;           \
    va_start(list, format); \
    int result = call;      \
    va_end(list);           \
    return result
