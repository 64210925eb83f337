/* Classes of characters, and the one locale that they belong to. */
#include <ctype.h>
#include <limits.h>
#include <locale.h>
#include <string.h>
#include <wctype.h>

/* One unsigned comparison tests both ends of a range. */
#define WITHIN(c, first, last) ((unsigned)(c) - (first) <= (unsigned)(last) - (first))

/* In ASCII the two cases of a letter differ in one bit. */
#define CASE_BIT 0x20
#define IS_LETTER(c) WITHIN((c) | CASE_BIT, 'a', 'z')
#define IS_DIGIT(c) WITHIN(c, '0', '9')

int isalnum(int c) { return IS_LETTER(c) || IS_DIGIT(c); }
int isalpha(int c) { return IS_LETTER(c); }
int isascii(int c) { return WITHIN(c, 0, 127); }
int isblank(int c) { return c == ' ' || c == '\t'; }
int iscntrl(int c) { return WITHIN(c, 0, 31) || c == 127; }
int isdigit(int c) { return IS_DIGIT(c); }
int isgraph(int c) { return WITHIN(c, '!', '~'); }
int islower(int c) { return WITHIN(c, 'a', 'z'); }
int isprint(int c) { return WITHIN(c, ' ', '~'); }
int ispunct(int c) { return WITHIN(c, '!', '~') && !IS_LETTER(c) && !IS_DIGIT(c); }
int isspace(int c) { return c == ' ' || WITHIN(c, '\t', '\r'); }
int isupper(int c) { return WITHIN(c, 'A', 'Z'); }
int isxdigit(int c) { return IS_DIGIT(c) || WITHIN(c | CASE_BIT, 'a', 'f'); }
int toascii(int c) { return c & 127; }
int tolower(int c) { return WITHIN(c, 'A', 'Z') ? c | CASE_BIT : c; }
int toupper(int c) { return WITHIN(c, 'a', 'z') ? c & ~CASE_BIT : c; }

/* The functions above take any int, so they serve for wide characters too. */
#define CLASSES(EACH)                                                                   \
    EACH(alnum) EACH(alpha) EACH(blank) EACH(cntrl) EACH(digit) EACH(graph) EACH(lower) \
    EACH(print) EACH(punct) EACH(space) EACH(upper) EACH(xdigit)
#define WIDE_FORM(class) int isw##class(wint_t c) { return is##class(c); }
#define IF_NAMED(class) strcmp(name, #class) == 0 ? is##class :

CLASSES(WIDE_FORM)
wint_t towlower(wint_t c) { return tolower(c); }
wint_t towupper(wint_t c) { return toupper(c); }
wctype_t wctype(const char *name) { return CLASSES(IF_NAMED) NULL; }
int iswctype(wint_t c, wctype_t test) { return test && test(c); }
wint_t towctrans(wint_t c, wctrans_t change) { return change ? change(c) : c; }

wctrans_t wctrans(const char *name)
{
    return strcmp(name, "tolower") == 0 ? tolower : strcmp(name, "toupper") == 0 ? toupper : NULL;
}

char *setlocale(int category, const char *name)
{
    int known = !name || !*name || strcmp(name, "C") == 0 || strcmp(name, "POSIX") == 0;
    return known && WITHIN(category, 0, LC_ALL) ? "C" : NULL;
}

struct lconv *localeconv(void)
{
    enum { NONE = CHAR_MAX };
    static struct lconv conventions = {
        ".", "", "", "", "", "", "", "", "", "",
        NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,
    };
    return &conventions;
}
