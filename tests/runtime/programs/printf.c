#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>

#include "seeded.h"

static char *layout(char *at, const char *flags)
{
    *at++ = '%';
    for (; *flags; flags++)
        if (!below(4))
            *at++ = *flags;
    if (below(2))
        at += sprintf(at, "%u", 1 + below(25));
    if (below(2))
        at += below(8) ? sprintf(at, ".%u", below(below(8) ? 20 : 70)) : sprintf(at, ".");
    return at;
}

static void show(const char *format, ...)
{
    char text[1500];
    va_list list;
    va_start(list, format);
    int length = vsnprintf(text, sizeof text, format, list);
    va_end(list);
    printf("%s [%s] %d\n", format, text, length);
}

int main(int argc, char **argv)
{
    static const char *const lengths[] = {"hh", "h", "", "l", "ll", "z", "j", "t"};
    static const char *const words[] = {"", "a", "word", "a rather longer piece of text"};
    static const double edges[] = {0, -0.0, 0.5, 1.5, 2.5, 9.5, 0.05, 0.95, 99.5, 999999.7, 1e-5,
        0.0001, 0.00009999995, 1e15, 1e22, 1e23, 0.1, 100000, 1e6, DBL_MAX, DBL_MIN, 0x1p-1074,
        0x1.08p0, 0x1.18p0, 0x1.fffffp0, 0x1.8p0, INFINITY, -INFINITY, NAN};
    char format[40];
    for (int i = 0; i < CASES(400); i++) {
        unsigned length = below(COUNT(lengths));
        char letter = "diuxXo"[below(6)];
        sprintf(layout(format, letter == 'd' ? "-+ 0" : "-+ 0#"), "%s%c", lengths[length], letter);
        long n = below(8) ? any_long() : 0;
        length < 3 ? show(format, (int)n) : show(format, n);
        letter = "feEgGaAF"[below(8)];
        /* glibc's %#g loses its zeros when rounding carries, so that is tested apart. */
        sprintf(layout(format, (letter | 0x20) == 'g' ? "-+ 0" : "-+ 0#"), "%c", letter);
        show(format, any_double());
        show(format, PICK(edges));
        strcpy(layout(format, "-"), "s");
        show(format, PICK(words));
    }
    show("%.1074f", 0x1p-1074);
    show("%.800e", 0x1.fffffffffffffp-1022);
    show("%f", DBL_MAX);
    show("%*d|%-*d|%*d|%.*f|%.*f|%*.*s|", 5, 1, 5, 2, -5, 3, 2, 0.125, -2, 0.5, 6, 2, "text");
    show("%c%5c%-5c|%%|%p %p %10p", 'a', 'b', 'c', (void *)0, (void *)0x1234, (void *)0xab);
    show("%ld %lu %d %" PRIx64 " %" PRId8, LONG_MIN, ULONG_MAX, INT_MIN, UINT64_MAX, INT8_MIN);
    show("%ls %lc %5.2ls| %y", L"wide", L'w', L"wide");
    show("%d %f %d %f %d %f %d %f %d %f %d %f %d %f %d %f %d %f", 1, 1., 2, 2., 3, 3., 4, 4., 5, 5.,
         6, 6., 7, 7., 8, 8., 9, 9.);
    show("%Lf %Lg", 1.25L, 1e10L);

    signed char tiny[2] = {-1, -1};
    int count;
    long wide = -1;
    printf("abc%hhnde%nf%ln\n", tiny, &count, &wide);
    printf("%d %d %d %ld\n", tiny[0], tiny[1], count, wide);
    for (size_t size = 0; size < 9; size++) {
        char text[10] = "#########";
        count = snprintf(text, size, "%s%3d", "abc", 7);
        printf("%d %s %s\n", count, text, text + size);
    }
    printf("%d\n", snprintf(NULL, 0, "%10000d%s", 1, "end"));
    count = printf("%9000d|%-5000s|\n", 1, "longer than the buffer");
    printf("%d\n", count);
    return 0;
}
