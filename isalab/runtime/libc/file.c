/* Opening, closing and positioning streams. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "stream.h"

static FILE *opened; /* every open stream but the standard three */

static int flush_all(void)
{
    int result = __drain(stdin) | __drain(stdout) | __drain(stderr);
    for (FILE *stream = opened; stream; stream = stream->link)
        result |= __drain(stream);
    return result;
}

int fflush(FILE *stream) { return stream ? __drain(stream) : flush_all(); }

/* A stream keeps its own buffer, as C allows. Any mode but _IOFBF writes through. */
int setvbuf(FILE *stream, char *buffer, int mode, size_t size)
{
    if (mode != _IOFBF && mode != _IOLBF && mode != _IONBF)
        return EOF;
    stream->flags = (stream->flags & ~WRITE_THROUGH) | (mode == _IOFBF ? 0 : WRITE_THROUGH);
    __flush_all = flush_all;
    return __drain(stream);
}

void setbuf(FILE *stream, char *buffer) { setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, 0); }

/* ---- Opening and closing ---- */

static int open_file(const char *path, const char *mode)
{
    if (*mode != 'r' && *mode != 'w' && *mode != 'a') {
        errno = EINVAL;
        return -1;
    }
    int flags = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
    if (*mode != 'r')
        flags |= O_CREAT | (*mode == 'w' ? O_TRUNC : O_APPEND) | (strchr(mode, 'x') ? O_EXCL : 0);
    return (int)__system(__SYS_openat, AT_FDCWD, (long)path, flags, 0666);
}

static int close_file(int descriptor) { return (int)__system(__SYS_close, descriptor, 0, 0, 0); }

static FILE *attach(FILE *stream, int descriptor, const char *mode)
{
    int access = strchr(mode, '+') ? CAN_READ | CAN_WRITE : *mode == 'r' ? CAN_READ : CAN_WRITE;
    stream->flags &= ALLOCATED | WRITE_THROUGH;
    stream->flags |= access | (*mode == 'a' ? APPENDING : 0);
    stream->descriptor = descriptor;
    stream->next = stream->read_end = stream->write_end = NULL;
    if (*mode == 'a' && access == CAN_WRITE)
        __syscall(__SYS_lseek, descriptor, 0, SEEK_END, 0, 0, 0);
    __flush_all = flush_all;
    return stream;
}

static int detach(FILE *stream)
{
    int result = __drain(stream);
    result |= close_file(stream->descriptor);
    stream->flags &= ~(CAN_READ | CAN_WRITE);
    stream->descriptor = -1;
    stream->read_end = stream->write_end = NULL;
    return result;
}

static FILE *new_stream(int descriptor, const char *mode)
{
    FILE *stream = descriptor < 0 ? NULL : malloc(sizeof *stream + BUFSIZ + PUSHBACK);
    if (!stream)
        return NULL;
    stream->buffer = (unsigned char *)(stream + 1);
    stream->flags = ALLOCATED | (descriptor == 1 || descriptor == 2 ? WRITE_THROUGH : 0);
    stream->link = opened;
    opened = stream;
    return attach(stream, descriptor, mode);
}

FILE *fdopen(int descriptor, const char *mode) { return new_stream(descriptor, mode); }

FILE *fopen(const char *path, const char *mode)
{
    int descriptor = open_file(path, mode);
    FILE *stream = new_stream(descriptor, mode);
    if (!stream && descriptor >= 0)
        close_file(descriptor);
    return stream;
}

FILE *freopen(const char *path, const char *mode, FILE *stream)
{
    if (!path) /* only the mode changes, as from text to binary, which are the same here */
        return stream;
    detach(stream);
    int descriptor = open_file(path, mode);
    return descriptor < 0 ? NULL : attach(stream, descriptor, mode);
}

int fclose(FILE *stream)
{
    int result = detach(stream);
    if (stream->flags & ALLOCATED) {
        FILE **link = &opened;
        while (*link && *link != stream)
            link = &(*link)->link;
        if (*link)
            *link = stream->link;
        free(stream);
    }
    return result;
}

/* ---- Files by name ---- */

static int unlink_file(const char *path)
{
    return (int)__system(__SYS_unlink, (long)path, 0, 0, 0);
}

int remove(const char *path) { return unlink_file(path); }

int rename(const char *from, const char *to)
{
    return (int)__system(__SYS_rename, (long)from, (long)to, 0, 0);
}

/* Names are in the working folder, since a program sees no folder that it was not given. */
char *tmpnam(char *name)
{
    static char own[L_tmpnam];
    static int serial;
    name = name ? name : own;
    while (serial < TMP_MAX) {
        strcpy(name, "temporary-0000");
        for (int n = serial++, at = 13; n; n /= 10)
            name[at--] = (char)('0' + n % 10);
        int descriptor = open_file(name, "r");
        if (descriptor < 0)
            return name;
        close_file(descriptor);
    }
    return NULL;
}

FILE *tmpfile(void)
{
    char name[L_tmpnam];
    FILE *stream = tmpnam(name) ? fopen(name, "w+x") : NULL;
    if (stream)
        unlink_file(name); /* the file lives on until it is closed */
    return stream;
}

/* ---- Positions ---- */

/* How far the program's position is beyond the kernel's. */
static long buffered(const FILE *stream)
{
    if (stream->write_end)
        return stream->next - stream->buffer;
    return stream->read_end ? stream->next - stream->read_end : 0;
}

long ftell(FILE *stream)
{
    int origin = stream->flags & APPENDING && buffered(stream) > 0 ? SEEK_END : SEEK_CUR;
    long position = __system(__SYS_lseek, stream->descriptor, 0, origin, 0);
    return position < 0 ? -1 : position + buffered(stream);
}

int fseek(FILE *stream, long offset, int origin)
{
    if (__drain(stream))
        return -1;
    if (origin == SEEK_CUR)
        offset += buffered(stream);
    if (__system(__SYS_lseek, stream->descriptor, offset, origin, 0) < 0)
        return -1;
    stream->read_end = NULL;
    stream->flags &= ~AT_END;
    return 0;
}

void rewind(FILE *stream)
{
    fseek(stream, 0, SEEK_SET);
    clearerr(stream);
}

int fgetpos(FILE *stream, fpos_t *position) { return (*position = ftell(stream)) < 0 ? -1 : 0; }
int fsetpos(FILE *stream, const fpos_t *position) { return fseek(stream, *position, SEEK_SET); }
