/* Classes of characters, and the one locale that they belong to. */
#include <ctype.h>
#include <limits.h>
#include <locale.h>
#include <string.h>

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
