/* Variable arguments of every kind, past the end of the argument registers. */
#include <stdarg.h>
#include <stdio.h>

struct small { char a, b, c; };
struct large { double d; long l[3]; };

static void vshow(const char *kinds, va_list *ap) {
    for (; *kinds; kinds++) switch (*kinds) {
        case 'i': printf("%d ", va_arg(*ap, int)); break;
        case 'u': printf("%lu ", (unsigned long)va_arg(*ap, unsigned)); break;
        case 'l': printf("%ld ", va_arg(*ap, long)); break;
        case 'd': printf("%g ", va_arg(*ap, double)); break;
        case 's': printf("%s ", va_arg(*ap, char *)); break;
        case 'S': printf("%d ", va_arg(*ap, struct small).c); break;
        case 'L': { struct large x = va_arg(*ap, struct large); printf("%g:%ld ", x.d, x.l[2]); }
    }
    puts("");
}

static void twice(double scale, const char *kinds, ...) {
    va_list ap, again;
    va_start(ap, kinds);
    va_copy(again, ap);
    printf("%g ", scale);
    vshow(kinds, &ap);
    vshow(kinds, &again);
    va_end(ap);
    va_end(again);
}

static void say(const char *format, ...) {
    va_list ap;
    va_start(ap, format);
    vprintf(format, ap);
    va_end(ap);
}

int main(void) {
    struct small s = {1, 2, 3};
    struct large l = {0.5, {4, 5, 6}};
    twice(1, "iiduls", (char)-1, (unsigned short)-1, 1.5f, -1u, -5000000000, "text");
    twice(2, "dddddddddidid", 1., 2., 3., 4., 5., 6., 7., 8., 9., 10, 11., 12, 13.);
    twice(3, "SLdLSi", s, l, 2.5, l, s, 7);
    void (*indirect)(const char *, ...) = say;
    indirect("%s %.1f %c\n", "indirect", 2.0, 'x');
    return 0;
}
