/* The inside of a FILE.
 *
 * A stream has one buffer, and is reading, writing or idle. The end for the other direction is
 * null, so the common case of getc or putc is one comparison. */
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

/* The body of a function such as printf: hands the arguments after format to call, as list. */
#define FORWARD(call)       \
    va_list list;           \
    va_start(list, format); \
    int result = call;      \
    va_end(list);           \
    return result
