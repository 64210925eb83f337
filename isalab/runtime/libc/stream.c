/* Reading and writing bytes and lines. Opening and seeking are in file.c. */
#include <stdlib.h>
#include <string.h>

#include "stream.h"

static unsigned char in_buffer[BUFSIZ + PUSHBACK], out_buffer[BUFSIZ + PUSHBACK];
static unsigned char error_buffer[BUFSIZ + PUSHBACK];
static FILE in = {.buffer = in_buffer, .descriptor = 0, .flags = CAN_READ};
static FILE out = {.buffer = out_buffer, .descriptor = 1, .flags = CAN_WRITE | WRITE_THROUGH};
static FILE error = {.buffer = error_buffer, .descriptor = 2, .flags = CAN_WRITE | WRITE_THROUGH};
FILE *stdin = &in, *stdout = &out, *stderr = &error;

static int fail(FILE *stream)
{
    stream->flags |= FAILED;
    return EOF;
}

static int refuse(FILE *stream)
{
    errno = EBADF;
    return fail(stream);
}

/* ---- Writing ---- */

int __drain(FILE *stream)
{
    if (!stream->write_end)
        return 0;
    unsigned char *from = stream->buffer, *end = stream->next;
    stream->next = from;
    while (from != end) {
        long done = __system(__SYS_write, stream->descriptor, (long)from, end - from, 0);
        if (done <= 0)
            return fail(stream);
        from += done;
    }
    return 0;
}

/* Makes the whole buffer ready for writing. */
static int make_room(FILE *stream)
{
    if (!stream->buffer)
        return EOF; /* snprintf's string is full */
    if (!(stream->flags & CAN_WRITE))
        return refuse(stream);
    if (stream->next < stream->read_end) /* the file is ahead of the reader */
        __system(__SYS_lseek, stream->descriptor, stream->next - stream->read_end, SEEK_CUR, 0);
    if (__drain(stream))
        return EOF;
    stream->read_end = NULL;
    stream->next = stream->buffer;
    stream->write_end = stream->buffer + BUFSIZ;
    return 0;
}

size_t __put(FILE *stream, const void *bytes, size_t size)
{
    size_t done = 0;
    while (done < size && (stream->next < stream->write_end || make_room(stream) == 0)) {
        size_t room = stream->write_end - stream->next;
        size_t part = size - done < room ? size - done : room;
        memcpy(stream->next, (const char *)bytes + done, part);
        stream->next += part;
        done += part;
    }
    return done;
}

int fputc(int c, FILE *stream)
{
    if (stream->next >= stream->write_end && make_room(stream))
        return EOF;
    *stream->next++ = (unsigned char)c;
    return END_CALL(stream) ? EOF : (unsigned char)c;
}

int putc(int c, FILE *stream) { return fputc(c, stream); }
int putchar(int c) { return fputc(c, stdout); }

size_t fwrite(const void *items, size_t size, size_t count, FILE *stream)
{
    size_t done = __put(stream, items, size * count);
    if (END_CALL(stream) || !done)
        return 0;
    return done == size * count ? count : done / size;
}

int fputs(const char *text, FILE *stream)
{
    size_t length = strlen(text);
    return __put(stream, text, length) < length || END_CALL(stream) ? EOF : 1;
}

int puts(const char *text)
{
    size_t length = strlen(text);
    return __put(stdout, text, length) < length || fputc('\n', stdout) == EOF ? EOF : length + 1;
}

void perror(const char *prefix)
{
    const char *reason = strerror(errno);
    if (prefix && *prefix) {
        __put(stderr, prefix, strlen(prefix));
        __put(stderr, ": ", 2);
    }
    __put(stderr, reason, strlen(reason));
    fputc('\n', stderr);
}

/* ---- Reading ---- */

/* Turns the stream to reading, with an empty buffer. */
static int start_reading(FILE *stream)
{
    if (!(stream->flags & CAN_READ))
        return refuse(stream);
    if (__drain(stream))
        return EOF;
    stream->write_end = NULL;
    stream->next = stream->read_end = stream->buffer + PUSHBACK;
    return 0;
}

static int refill(FILE *stream)
{
    if (stream->flags & AT_END || start_reading(stream))
        return EOF;
    long size = __system(__SYS_read, stream->descriptor, (long)stream->next, BUFSIZ, 0);
    if (size <= 0) {
        stream->flags |= size ? FAILED : AT_END;
        return EOF;
    }
    stream->read_end += size;
    return *stream->next;
}

int __peek(FILE *stream)
{
    return stream->next < stream->read_end ? *stream->next : refill(stream);
}

int fgetc(FILE *stream)
{
    return stream->next < stream->read_end || refill(stream) != EOF ? *stream->next++ : EOF;
}

int getc(FILE *stream) { return fgetc(stream); }
int getchar(void) { return fgetc(stdin); }

int ungetc(int c, FILE *stream)
{
    if (c == EOF || (!stream->read_end && start_reading(stream)) || stream->next == stream->buffer)
        return EOF;
    stream->flags &= ~AT_END;
    return *--stream->next = (unsigned char)c;
}

/* Reads up to size bytes, but none after the delimiter, unless that is EOF. */
static size_t get(FILE *stream, void *bytes, size_t size, int delimiter)
{
    size_t done = 0;
    unsigned char *found = NULL;
    while (done < size && !found && __peek(stream) != EOF) {
        size_t ready = stream->read_end - stream->next;
        size_t part = size - done < ready ? size - done : ready;
        if (delimiter != EOF && (found = memchr(stream->next, delimiter, part)) != NULL)
            part = found + 1 - stream->next;
        memcpy((char *)bytes + done, stream->next, part);
        stream->next += part;
        done += part;
    }
    return done;
}

size_t fread(void *items, size_t size, size_t count, FILE *stream)
{
    size_t done = get(stream, items, size * count, EOF);
    return !done ? 0 : done == size * count ? count : done / size;
}

char *fgets(char *line, int size, FILE *stream)
{
    size_t length = size > 1 ? get(stream, line, size - 1, '\n') : 0;
    if (!length && size != 1)
        return NULL;
    line[length] = '\0';
    return line;
}

/* Gone from C11, since nothing limits what it writes, but old textbooks use it. */
char *gets(char *line)
{
    size_t length = get(stdin, line, (size_t)-1, '\n');
    if (!length)
        return NULL;
    line[length - (line[length - 1] == '\n')] = '\0';
    return line;
}

static ssize_t get_growing(char **line, size_t *capacity, int delimiter, FILE *stream)
{
    size_t length = 0, part;
    do {
        if (!*line || *capacity < length + 2) {
            char *larger = realloc(*line, 2 * length + 120);
            if (!larger)
                return fail(stream);
            *line = larger;
            *capacity = 2 * length + 120;
        }
        part = get(stream, *line + length, *capacity - length - 1, (unsigned char)delimiter);
        length += part;
    } while (part && (*line)[length - 1] != (char)delimiter);
    (*line)[length] = '\0';
    return length ? (ssize_t)length : -1;
}

ssize_t getline(char **line, size_t *capacity, FILE *stream)
{
    return get_growing(line, capacity, '\n', stream);
}

ssize_t getdelim(char **line, size_t *capacity, int delimiter, FILE *stream)
{
    return get_growing(line, capacity, delimiter, stream);
}

int feof(FILE *stream) { return (stream->flags & AT_END) != 0; }
int ferror(FILE *stream) { return (stream->flags & FAILED) != 0; }
void clearerr(FILE *stream) { stream->flags &= ~(AT_END | FAILED); }
int fileno(FILE *stream) { return stream->descriptor; }
