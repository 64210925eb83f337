#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <strings.h>
#include <wchar.h>

#include "seeded.h"

static _Alignas(8) char a[160], b[160];

static int sign(int n) { return (n > 0) - (n < 0); }
static long offset(const void *found) { return found ? (const char *)found - a : -1; }

static unsigned hash(void)
{
    unsigned h = 0;
    for (size_t i = 0; i < sizeof a; i++)
        h = 31 * h + (unsigned char)a[i];
    return h;
}

/* Two strings that agree for a while, at any alignments. */
static void one_case(void)
{
    static const char letters[] = {'a', 'b', 'A', ',', ' ', 1, (char)0x80, (char)0xff};
    int aligned = below(2);
    char *x = a + (aligned ? 8 : below(16)), *y = b + (aligned ? 16 : below(16));
    size_t length = below(60), n = below(70), shift = below(20);
    for (size_t i = 0; i < sizeof a; i++)
        a[i] = b[i] = PICK(letters);
    for (size_t i = 0; i < length; i++)
        y[i] = x[i];
    x[length] = y[length] = '\0';
    if (below(2)) {
        size_t at = below(length + 1);
        y[at] = PICK(letters);
        y[length + 1] = '\0';
    }
    int c = below(6) ? PICK(letters) : 0;
    const char *tail = y + strlen(y) - below(strlen(y) < 4 ? strlen(y) + 1 : 4);
    printf("%zu %zu %d %d %d %d %d ", strlen(x), strnlen(x, n), sign(strcmp(x, y)),
           sign(strncmp(x, y, n)), sign(memcmp(x, y, n)), sign(strcasecmp(x, y)),
           sign(strncasecmp(x, y, n)));
    printf("%ld %ld %ld %ld %ld %zu %zu ", offset(strchr(x, c)), offset(strrchr(x, c)),
           offset(memchr(x, c, n)), offset(strstr(x, tail)), offset(strpbrk(x, tail)),
           strspn(x, tail), strcspn(x, tail));
    void *result;
    switch (below(10)) {
    case 0: result = memcpy(x, y, n); break;
    case 1: result = memmove(x + shift, x, n); break;
    case 2: result = memmove(x, x + shift, n); break;
    case 3: result = memset(x, c, n); break;
    case 4: result = strcpy(x, y); break;
    case 5: result = strncpy(x, y, n); break;
    case 6: result = strcat(x, y); break;
    case 7: result = strncat(x, y, n); break;
    case 8: result = stpcpy(x, y); break;
    default:
        for (char *token = result = strtok(x, ", "); token; token = strtok(NULL, ", "))
            printf("%ld,", offset(token));
    }
    printf("%ld %x\n", offset(result), hash());
}

int main(int argc, char **argv)
{
    for (int i = 0; i < CASES(400); i++)
        one_case();
    int (*classes[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
                             islower, isprint, ispunct, isspace, isupper, isxdigit};
    for (int c = EOF; c <= UCHAR_MAX; c++) {
        int mask = 0;
        for (size_t i = 0; i < COUNT(classes); i++)
            mask = 2 * mask + !!classes[i](c);
        printf("%d %x %d %d\n", c, mask, tolower(c), toupper(c));
    }
    char *fields = strdup("a,,b c"), *field;
    while ((field = strsep(&fields, ", ")) != NULL)
        printf("<%s>", field);
    printf("%s %d %s\n", strndup("abcdef", 4), ffs(48), rindex("a.b.c", '.'));
    printf("%s|%s|%s|%s\n", strerror(ENOENT), strerror(ERANGE), strerror(EILSEQ), strerror(EAGAIN));
    printf("%s %s\n", setlocale(LC_ALL, NULL), localeconv()->decimal_point);

    wchar_t wide[20];
    wcscat(wcscpy(wide, L"wide "), L"text");
    printf("%ls %zu %ls ", wide, wcslen(wide), wcschr(wide, L't'));
    printf("%d %d\n", sign(wcscmp(wide, L"wider")), wcsncmp(wide, L"wider", 4));

    if (!setlocale(LC_ALL, "C.UTF-8") && MB_CUR_MAX == 1)
        return 1;
    size_t count = mbstowcs(wide, "a\xc3\xa9\xe9\xbe\x99\xf0\x9f\x98\x80", COUNT(wide));
    printf("%zu %x %x %x %zu %ls %.4ls\n", count, wide[1], wide[2], wide[3],
           wcstombs(NULL, wide, 0), wide, wide);
    printf("%d %d %d\n", mblen("\x80", 1), mblen("\xc0\x80", 2), mblen("\xed\xa0\x80", 3));
    return 0;
}
