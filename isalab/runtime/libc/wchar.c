/* Wide strings, and their conversion to and from UTF-8. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static int illegal(void)
{
    errno = EILSEQ;
    return -1;
}

/* How many bytes UTF-8 takes for c, or 0 if c is no character. */
static int encoded_size(unsigned c)
{
    if (c > 0x10ffff || (c >= 0xd800 && c < 0xe000))
        return 0;
    return c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
}

/* The first of several bytes starts with that many ones. The others carry six bits each. */
int wctomb(char *bytes, wchar_t c)
{
    if (!bytes)
        return 0;
    int size = encoded_size(c);
    if (!size)
        return illegal();
    for (int i = size - 1; i > 0; i--, c >>= 6)
        bytes[i] = (char)(0x80 | (c & 0x3f));
    bytes[0] = (char)(size == 1 ? c : 0xff00 >> size | c);
    return size;
}

int mbtowc(wchar_t *result, const char *bytes, size_t limit)
{
    if (!bytes)
        return 0;
    if (!limit)
        return illegal();
    int ones = 0, size = 1;
    while ((unsigned char)bytes[0] << ones & 0x80)
        ones++;
    unsigned c = bytes[0] & 0x7f >> ones;
    for (; size < ones && (size_t)size < limit && (bytes[size] & 0xc0) == 0x80; size++)
        c = c << 6 | (bytes[size] & 0x3f);
    if (ones == 1 || size < ones || size != encoded_size(c))
        return illegal();
    if (result)
        *result = (wchar_t)c;
    return c ? size : 0;
}

int mblen(const char *bytes, size_t limit) { return mbtowc(NULL, bytes, limit); }

size_t mbstowcs(wchar_t *to, const char *from, size_t limit)
{
    size_t count = 0;
    for (int size; !to || count < limit; count++, from += size)
        if ((size = mbtowc(to ? to + count : NULL, from, MB_CUR_MAX)) <= 0)
            return size ? (size_t)-1 : count;
    return count;
}

size_t wcstombs(char *to, const wchar_t *from, size_t limit)
{
    for (size_t length = 0;; from++) {
        char bytes[MB_CUR_MAX];
        int size = wctomb(bytes, *from);
        if (size < 0)
            return (size_t)-1;
        if (to && length + size > limit)
            return length;
        if (to)
            memcpy(to + length, bytes, size);
        if (!*from)
            return length;
        length += size;
    }
}

size_t wcslen(const wchar_t *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

static int compare(const wchar_t *a, const wchar_t *b, size_t limit, int stop_at_null)
{
    for (; limit && *a == *b && (*a || !stop_at_null); limit--)
        a++, b++;
    return limit ? (*a > *b) - (*a < *b) : 0;
}

int wcscmp(const wchar_t *a, const wchar_t *b) { return compare(a, b, (size_t)-1, 1); }
int wcsncmp(const wchar_t *a, const wchar_t *b, size_t n) { return compare(a, b, n, 1); }
int wmemcmp(const wchar_t *a, const wchar_t *b, size_t n) { return compare(a, b, n, 0); }

wchar_t *wmemcpy(wchar_t *to, const wchar_t *from, size_t n) { return wmemmove(to, from, n); }
wchar_t *wcscpy(wchar_t *to, const wchar_t *from) { return wmemmove(to, from, wcslen(from) + 1); }

wchar_t *wmemmove(wchar_t *to, const wchar_t *from, size_t count)
{
    return memmove(to, from, count * sizeof *to);
}

wchar_t *wmemset(wchar_t *to, wchar_t c, size_t count)
{
    while (count)
        to[--count] = c;
    return to;
}

wchar_t *wcsncpy(wchar_t *to, const wchar_t *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = *from ? *from++ : 0;
    return to;
}

wchar_t *wcscat(wchar_t *to, const wchar_t *from)
{
    wcscpy(to + wcslen(to), from);
    return to;
}

wchar_t *wcschr(const wchar_t *text, wchar_t c)
{
    while (*text && *text != c)
        text++;
    return *text == c ? (wchar_t *)text : NULL;
}
