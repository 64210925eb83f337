#include <errno.h>
#include <math.h>

#include "seeded.h"

static void show(const char *text)
{
    char *end, *float_end;
    errno = 0;
    double x = strtod(text, &end);
    int range = errno == ERANGE;
    float y = strtof(text, &float_end);
    printf("%.60s: %a %td %d %a %td\n", text, x, end - text, range, y, float_end - text);
}

/* The exact midpoint of two neighbouring doubles, and the texts just either side of it. */
static void show_midpoint(void)
{
    static char low[1500], high[1500];
    union { unsigned long bits; double value; } u = {bits() % 0x7fe0000000000000};
    int length = sprintf(low, "%01400.1080f", u.value), carry = 0;
    u.bits++;
    sprintf(high, "%01400.1080f", u.value);
    for (int i = length - 1; i >= 0; i--)
        if (low[i] != '.') {
            carry += low[i] + high[i] - 2 * '0';
            low[i] = '0' + carry % 10;
            carry /= 10;
        }
    for (int i = 0; i < length; i++)
        if (low[i] != '.') {
            carry = 10 * carry + low[i] - '0';
            low[i] = '0' + carry / 2;
            carry %= 2;
        }
    show(low);
    low[length - 1] = '1';
    show(low);
    for (low[--length] = '0'; low[length] == '0' || low[length] == '.'; length--)
        low[length] = low[length] == '.' ? '.' : '9';
    low[length]--;
    show(low);
}

int main(int argc, char **argv)
{
    static const char *const texts[] = {
        "", " ", "-", "+.", ".", "-.e1", "1.", ".5", "1e", "1e+", "1e+x", "1.2.3", "  \t-0",
        "00012", "0x", "0xg", "0x.p1", "0x.8", "0x1p", "0X1.8P+1", "0e99", "0x1p-1074", "0x1p-1075",
        "0x1.000001p-1075", "0x1.fffffffffffff8p1023", "0x1.00000000000008p0",
        "0x1.000000000000080000000001p0", "0x1p99999999999999999999", "0x1p-99999999999999999999",
        "inf", "-INFINITY", "infin", "in", "-i", "nan", "NaN", "nan(a_1)", "nan(", "nan(-)", "na",
        "1e308", "1.7976931348623158e308", "1.7976931348623159e308", "1e309", "1e-323", "1e-400",
        "2.4703282292062327e-324", "2.4703282292062328e-324", "2.2250738585072011e-308",
        "9007199254740993", "9007199254740993.0000001", "1e23", "8.5e22", "3.4028235e38",
        "3.4028236e38", "1.4e-45", "7e-46", "7.1e-46", "16777217",
        "1.00000005960464477539062500001", "1e99999999999999999999",
        "0.000000000000000000000000000000000000001e39",
    };
    char text[100];
    for (size_t i = 0; i < COUNT(texts); i++)
        show(texts[i]);
    for (int i = 0; i < CASES(200); i++) {
        int places = below(25), scale = below(2) ? 30 : 340;
        const char *format = below(5) ? "%.*e" : "%.*a";
        sprintf(text, format, places, any_double());
        show(text);
        long digits = any_long();
        sprintf(text, "%lde%d", digits, (int)below(2 * scale) - scale);
        show(text);
    }
    for (int i = 0; i < CASES(4); i++)
        show_midpoint();
    return 0;
}
