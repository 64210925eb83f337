/* Applies the function that each request names to its arguments. See test_math.py. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define BOTH(name) {#name, name, name##f}

static const struct {
    const char *name;
    double (*wide)(double);
    float (*narrow)(float);
} unary[] = {
    BOTH(acos), BOTH(acosh), BOTH(asin), BOTH(asinh), BOTH(atan), BOTH(atanh), BOTH(cbrt),
    BOTH(ceil), BOTH(cos), BOTH(cosh), BOTH(erf), BOTH(erfc), BOTH(exp), BOTH(exp2), BOTH(expm1),
    BOTH(fabs), BOTH(floor), BOTH(lgamma), BOTH(log), BOTH(log10), BOTH(log1p), BOTH(log2),
    BOTH(logb), BOTH(nearbyint), BOTH(rint), BOTH(round), BOTH(sin), BOTH(sinh), BOTH(sqrt),
    BOTH(tan), BOTH(tanh), BOTH(tgamma), BOTH(trunc), {0},
};

static const struct {
    const char *name;
    double (*wide)(double, double);
    float (*narrow)(float, float);
} binary[] = {
    BOTH(atan2), BOTH(copysign), BOTH(fdim), BOTH(fmax), BOTH(fmin), BOTH(fmod), BOTH(hypot),
    BOTH(nextafter), BOTH(pow), BOTH(remainder), {0},
};

static struct { char name[15], single; double x, y, z; } request;

#define IS(wanted) (strcmp(request.name, wanted) == 0)
#define EITHER(name, ...) (request.single ? name##f(__VA_ARGS__) : name(__VA_ARGS__))

static double apply(double x, double y, double z, double *second)
{
    for (int i = 0; unary[i].name; i++)
        if (IS(unary[i].name))
            return request.single ? unary[i].narrow(x) : unary[i].wide(x);
    for (int i = 0; binary[i].name; i++)
        if (IS(binary[i].name))
            return request.single ? binary[i].narrow(x, y) : binary[i].wide(x, y);
    int n = 0;
    float whole = 0;
    double result = IS("fma") ? EITHER(fma, x, y, z)
                  : IS("ldexp") ? EITHER(ldexp, x, (int)y)
                  : IS("frexp") ? EITHER(frexp, x, &n)
                  : IS("remquo") ? EITHER(remquo, x, y, &n)
                  : IS("lround") ? (double)EITHER(lround, x)
                  : IS("lrint") ? (double)EITHER(lrint, x)
                  : IS("modf") ? (request.single ? modff(x, &whole) : modf(x, second))
                  : request.single ? fpclassify((float)x) : fpclassify(x);
    if (!IS("modf") || request.single)
        *second = IS("modf") ? whole : n % 8;
    return result;
}

int main(void)
{
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    while (fread(&request, sizeof request, 1, stdin)) {
        double answer[3] = {0};
        errno = 0;
        answer[0] = apply(request.x, request.y, request.z, &answer[1]);
        answer[2] = errno;
        fwrite(answer, sizeof answer, 1, stdout);
    }
    return 0;
}
