/* The string functions that go a byte at a time. The word-wise ones are in memory.c. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

typedef unsigned char byte;

static size_t length_within(const char *text, size_t limit)
{
    const char *end = memchr(text, '\0', limit);
    return end ? (size_t)(end - text) : limit;
}

/* Copies length characters and ends the string. */
static char *copy_prefix(char *to, const char *from, size_t length)
{
    to[length] = '\0';
    return memcpy(to, from, length);
}

size_t strnlen(const char *text, size_t limit) { return length_within(text, limit); }

char *stpcpy(char *to, const char *from) { return strcpy(to, from) + strlen(from); }

char *strncpy(char *to, const char *from, size_t size)
{
    size_t length = length_within(from, size);
    memset(to + length, 0, size - length);
    return memcpy(to, from, length);
}

char *strcat(char *to, const char *from)
{
    strcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *to, const char *from, size_t limit)
{
    copy_prefix(to + strlen(to), from, length_within(from, limit));
    return to;
}

static char *duplicate(const char *text, size_t length)
{
    char *copy = malloc(length + 1);
    return copy ? copy_prefix(copy, text, length) : NULL;
}

char *strdup(const char *text) { return duplicate(text, strlen(text)); }
char *strndup(const char *text, size_t n) { return duplicate(text, length_within(text, n)); }

/* ---- Comparing ---- */

int strncmp(const char *a, const char *b, size_t limit)
{
    for (; limit; limit--, a++, b++)
        if (*a != *b || !*a)
            return (byte)*a - (byte)*b;
    return 0;
}

static int compare_folded(const char *a, const char *b, size_t limit)
{
    for (; limit; limit--, a++, b++) {
        int difference = tolower((byte)*a) - tolower((byte)*b);
        if (difference || !*a)
            return difference;
    }
    return 0;
}

int strcasecmp(const char *a, const char *b) { return compare_folded(a, b, (size_t)-1); }
int strncasecmp(const char *a, const char *b, size_t n) { return compare_folded(a, b, n); }
int strcoll(const char *a, const char *b) { return strcmp(a, b); }

size_t strxfrm(char *to, const char *from, size_t size)
{
    size_t length = strlen(from);
    if (length < size)
        strcpy(to, from);
    return length;
}

/* ---- Searching ---- */

char *strchr(const char *text, int c)
{
    for (; *text != (char)c; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

char *strrchr(const char *text, int c)
{
    const char *last = NULL;
    do
        if (*text == (char)c)
            last = text;
    while (*text++);
    return (char *)last;
}

char *strstr(const char *text, const char *wanted)
{
    if (!*wanted)
        return (char *)text;
    for (; (text = strchr(text, *wanted)) != NULL; text++) {
        size_t same = 1;
        while (wanted[same] && text[same] == wanted[same])
            same++;
        if (!wanted[same])
            return (char *)text;
        if (!text[same])
            break; /* what is left of the text is too short */
    }
    return NULL;
}

/* How many characters at the start of text are in the set (inside is 1), or not in it (0). */
static size_t span(const char *text, const char *set, unsigned long inside)
{
    unsigned long members[4] = {0};
    for (const byte *c = (const byte *)set; *c; c++)
        members[*c / 64] |= 1UL << *c % 64;
    const byte *at = (const byte *)text;
    while (*at && (members[*at / 64] >> *at % 64 & 1) == inside)
        at++;
    return (const char *)at - text;
}

size_t strspn(const char *text, const char *set) { return span(text, set, 1); }
size_t strcspn(const char *text, const char *set) { return span(text, set, 0); }

char *strpbrk(const char *text, const char *set)
{
    text += span(text, set, 0);
    return *text ? (char *)text : NULL;
}

/* Cuts *rest at its first separator, and moves *rest past that, or to null if there is none. */
static char *cut_field(char **rest, const char *separators)
{
    char *field = *rest;
    if (field && (*rest = strpbrk(field, separators)) != NULL)
        *(*rest)++ = '\0';
    return field;
}

static char *cut_token(char *text, const char *separators, char **rest)
{
    if (text)
        *rest = text;
    if (!*rest)
        return NULL;
    *rest += span(*rest, separators, 1);
    return **rest ? cut_field(rest, separators) : NULL;
}

char *strsep(char **rest, const char *separators) { return cut_field(rest, separators); }
char *strtok_r(char *text, const char *set, char **rest) { return cut_token(text, set, rest); }

char *strtok(char *text, const char *separators)
{
    static char *rest;
    return cut_token(text, separators, &rest);
}

/* ---- BSD's names ---- */

int bcmp(const void *a, const void *b, size_t size) { return memcmp(a, b, size); }
void bcopy(const void *from, void *to, size_t size) { memmove(to, from, size); }
void bzero(void *block, size_t size) { memset(block, 0, size); }
char *index(const char *text, int c) { return strchr(text, c); }
char *rindex(const char *text, int c) { return strrchr(text, c); }

/* The customary wording, since people search for it. */
char *strerror(int number)
{
    static const struct {
        int number;
        const char *text;
    } errors[] = {
        {0, "Success"},
        {EPERM, "Operation not permitted"},
        {ENOENT, "No such file or directory"},
        {ESRCH, "No such process"},
        {EINTR, "Interrupted system call"},
        {EIO, "Input/output error"},
        {ENXIO, "No such device or address"},
        {E2BIG, "Argument list too long"},
        {ENOEXEC, "Exec format error"},
        {EBADF, "Bad file descriptor"},
        {ECHILD, "No child processes"},
        {EAGAIN, "Resource temporarily unavailable"},
        {ENOMEM, "Cannot allocate memory"},
        {EACCES, "Permission denied"},
        {EFAULT, "Bad address"},
        {EBUSY, "Device or resource busy"},
        {EEXIST, "File exists"},
        {EXDEV, "Invalid cross-device link"},
        {ENODEV, "No such device"},
        {ENOTDIR, "Not a directory"},
        {EISDIR, "Is a directory"},
        {EINVAL, "Invalid argument"},
        {ENFILE, "Too many open files in system"},
        {EMFILE, "Too many open files"},
        {ENOTTY, "Inappropriate ioctl for device"},
        {EFBIG, "File too large"},
        {ENOSPC, "No space left on device"},
        {ESPIPE, "Illegal seek"},
        {EROFS, "Read-only file system"},
        {EMLINK, "Too many links"},
        {EPIPE, "Broken pipe"},
        {EDOM, "Numerical argument out of domain"},
        {ERANGE, "Numerical result out of range"},
        {ELOOP, "Too many levels of symbolic links"},
        {ENAMETOOLONG, "File name too long"},
        {ENOTEMPTY, "Directory not empty"},
        {ENOSYS, "Function not implemented"},
        {EOVERFLOW, "Value too large for defined data type"},
        {EILSEQ, "Invalid or incomplete multibyte or wide character"},
    };
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        if (errors[i].number == number)
            return (char *)errors[i].text;
    return "Unknown error";
}
