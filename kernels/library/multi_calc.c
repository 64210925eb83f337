/* 32 functions of the mathematical library, in double and in float, each summed over 128 points.
 * Nearly all its time is the library's: compare it with and without -frebuild-runtime.
 *
 * Names as arguments, such as sin or sinf, choose functions. A number multiplies the work, and
 * -x prints the sums exactly. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { POINTS = 128, ROUNDS = 2 };

/* A function, its arguments for x in (0, 1), and the true sum, worked out with mpmath. */
#define FUNCTIONS(F)                            \
    F(sin, (9 * x - 3), -27.741362664379075)    \
    F(cos, (9 * x - 3), -1.9672744140878577)    \
    F(tan, (x), 78.79939868419861)              \
    F(asin, (x), 73.05464295208289)             \
    F(acos, (x), 128.0072868776639)             \
    F(atan, (9 * x - 3), 57.35249350844008)     \
    F(sinh, (9 * x - 3), 2725.0986887448503)    \
    F(cosh, (9 * x - 3), 3010.66557635324)      \
    F(tanh, (9 * x - 3), 42.63157312259951)     \
    F(asinh, (9 * x - 3), 93.50949180394211)    \
    F(acosh, (x + 1), 115.44614002120207)       \
    F(atanh, (x), 88.54979645607149)            \
    F(exp, (9 * x - 3), 5735.76426509809)       \
    F(exp2, (9 * x - 3), 1310.4785926505815)    \
    F(expm1, (x), 91.93951470722081)            \
    F(log, (8 * x), 138.5147654056246)          \
    F(log2, (8 * x), 199.83456514059276)        \
    F(log10, (8 * x), 60.1561982777862)         \
    F(log1p, (x), 49.44584098274858)            \
    F(pow, (x + 1, 2.5f), 377.18556569903535)   \
    F(sqrt, (8 * x), 241.37387640604067)        \
    F(cbrt, (9 * x - 3), 70.02870527321768)     \
    F(hypot, (x, 1 - x), 103.88576432383118)    \
    F(atan2, (x, 0.5f - x), 169.55613205415713) \
    F(erf, (9 * x - 3), 42.66661935658816)      \
    F(fmod, (64 * x, 0.75f), 31.75)             \
    F(fabs, (9 * x - 3), 319.9921875)           \
    F(floor, (9 * x - 3), 128.0)                \
    F(ceil, (9 * x - 3), 256.0)                 \
    F(trunc, (9 * x - 3), 171.0)                \
    F(round, (9 * x - 3), 192.0)                \
    F(lround, (9 * x - 3), 192.0)

/* Every x, and every argument made from it, is exact in a float. */
static double double_points[POINTS];
static float float_points[POINTS];

/* Each loop calls its function by name, so that the compiler may put instructions in its place. */
#define LOOP(name, type, arguments)                  \
    static double sum_##name(void)                   \
    {                                                \
        double sum = 0;                              \
        for (int i = 0; i < POINTS; i++) {           \
            type x = type##_points[i];               \
            sum += name arguments;                   \
        }                                            \
        return sum;                                  \
    }
#define LOOPS(name, arguments, sum) LOOP(name, double, arguments) LOOP(name##f, float, arguments)
FUNCTIONS(LOOPS)

#define ENTRIES(name, arguments, sum) \
    {#name, sum_##name, sum, 1e-13}, {#name "f", sum_##name##f, sum, 1e-6},
static const struct function {
    const char *name;
    double (*sum)(void), expected, tolerance;
} functions[] = {FUNCTIONS(ENTRIES)};
enum { COUNT = sizeof functions / sizeof *functions };

static int find(const char *name)
{
    for (int n = 0; n < COUNT; n++)
        if (strcmp(functions[n].name, name) == 0)
            return n;
    fprintf(stderr, "there is no function '%s'; with or without an f, there are:\n", name);
    for (int n = 0; n < COUNT; n += 2)
        fprintf(stderr, "%s%c", functions[n].name, n + 2 < COUNT ? ' ' : '\n');
    exit(2);
}

int main(int argc, char **argv)
{
    char is_chosen[COUNT] = {0};
    int factor = 1, does_all = 1, is_exact = 0, is_wrong = 0;
    for (int i = 1; i < argc; i++)
        if (atoi(argv[i]) > 0)
            factor = atoi(argv[i]);
        else if (strcmp(argv[i], "-x") == 0)
            is_exact = 1;
        else
            is_chosen[find(argv[i])] = 1, does_all = 0;
    for (int i = 0; i < POINTS; i++)
        double_points[i] = float_points[i] = (2 * i + 1) / (2.0f * POINTS);
    for (int n = 0; n < COUNT; n++) {
        if (!does_all && !is_chosen[n])
            continue;
        const struct function *function = &functions[n];
        double sum = 0;
        for (long round = 0; round < (long)ROUNDS * factor; round++)
            sum = function->sum();
        double error = sum - function->expected, size = function->expected;
        is_wrong |= !(fabs(error) <= function->tolerance * (fabs(size) + POINTS));
        if (is_exact)
            printf("%s %a\n", function->name, sum);
        else
            printf("%s %ld\n", function->name, (long)(sum + 0.25));
    }
    return is_wrong;
}
