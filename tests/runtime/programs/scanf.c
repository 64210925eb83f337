#include <wchar.h>

#include "seeded.h"

/* Scans into a block of known bytes, and prints all of them: a store of the wrong size shows. */
static void show(const char *text, const char *conversion)
{
    union { unsigned char bytes[96]; long aligned; } block;
    char format[40];
    int used = -1;
    memset(&block, 0xee, sizeof block);
    sprintf(format, "%s%%n", conversion);
    int result = sscanf(text, format, &block, &used);
    printf("[%s] %s: %d %d ", text, conversion, result, used);
    int length = sizeof block;
    while (length && block.bytes[length - 1] == 0xee)
        length--;
    for (int i = 0; i < length; i++)
        printf("%02x", block.bytes[i]);
    putchar('\n');
}

int main(int argc, char **argv)
{
    static const char *const conversions[] = {
        "%d", "%hhd", "%hu", "%ld", "%llu", "%i", "%li", "%x", "%lx", "%o", "%3d", "%1d", "%4x",
        "%f", "%lf", "%lg", "%le", "%s", "%3s", "%c", "%1c", " %c", "%[0-9]", "%[^ ]", "%2[-+0-9]",
        "%[]a-c]", "%[^]1-]", "%*d%d", "%*s %s", "-%d", "%%%d", "%ls",
    };
    static const char *const texts[] = {
        "", " ", "12", "  -12 34", "+7x", "0", "010", "0x1fz", "-", "abc def", "]ab-", "1.5e3 2",
        ".25", "-.", "% 5", "99999999999999999999", "-inf", "\n\t9",
    };
    for (size_t i = 0; i < COUNT(conversions); i++)
        for (size_t j = 0; j < COUNT(texts); j++)
            show(texts[j], conversions[i]);
    for (int i = 0; i < CASES(100); i++) {
        char text[40];
        if (below(2))
            sprintf(text, "%.12g", any_double());
        else
            sprintf(text, "%ld", any_long());
        show(text, PICK(conversions));
    }

    int a = 0, b = 0, count;
    char word[20], c;
    double x;
    count = sscanf("1 , 2", "%d ,%d", &a, &b);
    printf("%d %d %d\n", count, a, b);
    printf("%d %d\n", sscanf("1;2", "%d,%d", &a, &b), sscanf("1", "%d %d", &a, &b));
    while ((count = scanf("%d %19[a-z]%c%lf", &a, word, &c, &x)) == 4)
        printf("%d %s %c %g\n", a, word, c, x);
    printf("%d then %c\n", count, getchar());
    count = scanf("%*s %d", &a);
    printf("%d %d\n", count, feof(stdin));
    return 0;
}
