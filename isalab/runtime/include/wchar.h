/* Wide strings. Their multibyte form is UTF-8. There are no wide streams. */
#ifndef _WCHAR_H
#define _WCHAR_H
#include <stdint.h>
#include <stddef.h>
typedef unsigned wint_t;
#define WEOF 0xffffffffU
size_t wcslen(const wchar_t *);
int wcscmp(const wchar_t *, const wchar_t *), wcsncmp(const wchar_t *, const wchar_t *, size_t),
    wmemcmp(const wchar_t *, const wchar_t *, size_t);
wchar_t *wcscpy(wchar_t *, const wchar_t *), *wcsncpy(wchar_t *, const wchar_t *, size_t),
    *wcscat(wchar_t *, const wchar_t *), *wcschr(const wchar_t *, wchar_t),
    *wmemcpy(wchar_t *, const wchar_t *, size_t), *wmemmove(wchar_t *, const wchar_t *, size_t),
    *wmemset(wchar_t *, wchar_t, size_t);
wchar_t *wcsrchr(const wchar_t *, wchar_t), *wcsstr(const wchar_t *, const wchar_t *),
    *wcsncat(wchar_t *, const wchar_t *, size_t), *wmemchr(const wchar_t *, wchar_t, size_t);

/* The bytes of a character that is not yet whole, or the other half of a UTF-16 pair. */
typedef struct { char __bytes[4]; unsigned short __count, __half; } mbstate_t;
size_t mbrtowc(wchar_t *, const char *, size_t, mbstate_t *), wcrtomb(char *, wchar_t, mbstate_t *),
    mbrlen(const char *, size_t, mbstate_t *);
int mbsinit(const mbstate_t *), wctob(wint_t);
wint_t btowc(int);
#endif
