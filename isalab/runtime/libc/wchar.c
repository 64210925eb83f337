/* Wide strings, and their conversion to and from UTF-8. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>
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

/* ---- Conversions that can stop in the middle of a character ---- */

static mbstate_t own_state;

size_t mbrtowc(wchar_t *result, const char *bytes, size_t limit, mbstate_t *state)
{
    state = state ? state : &own_state;
    if (!bytes)
        result = NULL, bytes = "", limit = 1;
    for (size_t used = 1; used <= limit; used++) {
        unsigned char next = state->__bytes[state->__count++] = *bytes++, first = state->__bytes[0];
        int size = first < 0xc2 || first > 0xf4 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
        if (state->__count == size || (state->__count > 1 && (next & 0xc0) != 0x80)) {
            int outcome = mbtowc(result, state->__bytes, state->__count);
            state->__count = 0;
            return outcome > 0 ? used : (size_t)outcome;
        }
    }
    return (size_t)-2;
}

size_t wcrtomb(char *bytes, wchar_t c, mbstate_t *state) { return bytes ? wctomb(bytes, c) : 1; }
size_t c32rtomb(char *bytes, char32_t c, mbstate_t *state) { return wcrtomb(bytes, c, state); }
size_t mbrlen(const char *bytes, size_t n, mbstate_t *state) { return mbrtowc(0, bytes, n, state); }
int mbsinit(const mbstate_t *state) { return !state || !(state->__count || state->__half); }
int wctob(wint_t c) { return c < 0x80 ? (int)c : -1; }
wint_t btowc(int c) { return (unsigned)c < 0x80 ? c : WEOF; }

size_t mbrtoc32(char32_t *result, const char *bytes, size_t limit, mbstate_t *state)
{
    return mbrtowc((wchar_t *)result, bytes, limit, state);
}

size_t mbrtoc16(char16_t *result, const char *bytes, size_t limit, mbstate_t *state)
{
    state = state ? state : &own_state;
    wchar_t c = state->__half;
    size_t used = c ? (size_t)-3 : mbrtowc(&c, bytes, limit, state);
    state->__half = c > 0xffff ? 0xdc00 | (c & 0x3ff) : 0;
    if (result && bytes && used != (size_t)-1 && used != (size_t)-2)
        *result = c > 0xffff ? 0xd800 + ((c - 0x10000) >> 10) : c;
    return used;
}

size_t c16rtomb(char *bytes, char16_t c, mbstate_t *state)
{
    state = state ? state : &own_state;
    wchar_t first = state->__half;
    state->__half = bytes && !first && (c & 0xfc00) == 0xd800 ? c : 0;
    if (state->__half)
        return 0;
    if (bytes && first && (c & 0xfc00) != 0xdc00)
        return illegal();
    return wcrtomb(bytes, first ? 0x10000 + ((first & 0x3ff) << 10 | (c & 0x3ff)) : c, state);
}

/* ---- Wide strings ---- */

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

wchar_t *wcsrchr(const wchar_t *text, wchar_t c)
{
    for (size_t i = wcslen(text) + 1; i-- > 0;)
        if (text[i] == c)
            return (wchar_t *)text + i;
    return NULL;
}

wchar_t *wmemchr(const wchar_t *text, wchar_t c, size_t count)
{
    while (count && *text != c)
        text++, count--;
    return count ? (wchar_t *)text : NULL;
}

wchar_t *wcsstr(const wchar_t *text, const wchar_t *part)
{
    for (size_t length = wcslen(part); wcsncmp(text, part, length) != 0; text++)
        if (!*text)
            return NULL;
    return (wchar_t *)text;
}

wchar_t *wcsncat(wchar_t *to, const wchar_t *from, size_t limit)
{
    wchar_t *end = to + wcslen(to);
    for (; limit && *from; limit--)
        *end++ = *from++;
    *end = 0;
    return to;
}
