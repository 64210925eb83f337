/* Mathematics, in double, float (names ending in f) and long double (in l). */
#ifndef _MATH_H
#define _MATH_H
typedef float float_t;
typedef double double_t;

#define HUGE_VAL __builtin_inf()
#define HUGE_VALF __builtin_inff()
#define HUGE_VALL ((long double)__builtin_inf())
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling MATH_ERRNO
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN 2147483647
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

int __classify(double, double), __isinf(double), __signbit(double), __order(double, double);
#define fpclassify(x) __classify(x, sizeof(x) == sizeof(float) ? 0x1p-126 : 0x1p-1022)
#define isnan(x) (fpclassify(x) == FP_NAN)
#define isinf(x) __isinf(x)
#define isfinite(x) (fpclassify(x) > FP_INFINITE)
#define isnormal(x) (fpclassify(x) == FP_NORMAL)
#define signbit(x) __signbit(x)
#define isgreater(x, y) ((x) > (y))
#define isgreaterequal(x, y) ((x) >= (y))
#define isless(x, y) ((x) < (y))
#define islessequal(x, y) ((x) <= (y))
#define islessgreater(x, y) (__order(x, y) & 1)
#define isunordered(x, y) (__order(x, y) == 2)

double acos(double), acosh(double), asin(double), asinh(double), atan(double), atanh(double),
    cbrt(double), ceil(double), cos(double), cosh(double), erf(double), erfc(double),
    exp(double), exp2(double), expm1(double), fabs(double), floor(double), lgamma(double),
    log(double), log10(double), log1p(double), log2(double), logb(double), nearbyint(double),
    rint(double), round(double), sin(double), sinh(double), sqrt(double), tan(double),
    tanh(double), tgamma(double), trunc(double),
    atan2(double, double), copysign(double, double), fdim(double, double), fmax(double, double),
    fmin(double, double), fmod(double, double), hypot(double, double), nextafter(double, double),
    nexttoward(double, long double), pow(double, double), remainder(double, double),
    fma(double, double, double), frexp(double, int *), ldexp(double, int), modf(double, double *),
    nan(const char *), remquo(double, double, int *), scalbln(double, long), scalbn(double, int);

float acosf(float), acoshf(float), asinf(float), asinhf(float), atanf(float), atanhf(float),
    cbrtf(float), ceilf(float), cosf(float), coshf(float), erff(float), erfcf(float),
    expf(float), exp2f(float), expm1f(float), fabsf(float), floorf(float), lgammaf(float),
    logf(float), log10f(float), log1pf(float), log2f(float), logbf(float), nearbyintf(float),
    rintf(float), roundf(float), sinf(float), sinhf(float), sqrtf(float), tanf(float),
    tanhf(float), tgammaf(float), truncf(float),
    atan2f(float, float), copysignf(float, float), fdimf(float, float), fmaxf(float, float),
    fminf(float, float), fmodf(float, float), hypotf(float, float), nextafterf(float, float),
    nexttowardf(float, long double), powf(float, float), remainderf(float, float),
    fmaf(float, float, float), frexpf(float, int *), ldexpf(float, int), modff(float, float *),
    nanf(const char *), remquof(float, float, int *), scalblnf(float, long), scalbnf(float, int);

typedef long double __ld;
__ld acosl(__ld), acoshl(__ld), asinl(__ld), asinhl(__ld), atanl(__ld), atanhl(__ld),
    cbrtl(__ld), ceill(__ld), cosl(__ld), coshl(__ld), erfl(__ld), erfcl(__ld),
    expl(__ld), exp2l(__ld), expm1l(__ld), fabsl(__ld), floorl(__ld), lgammal(__ld),
    logl(__ld), log10l(__ld), log1pl(__ld), log2l(__ld), logbl(__ld), nearbyintl(__ld),
    rintl(__ld), roundl(__ld), sinl(__ld), sinhl(__ld), sqrtl(__ld), tanl(__ld),
    tanhl(__ld), tgammal(__ld), truncl(__ld),
    atan2l(__ld, __ld), copysignl(__ld, __ld), fdiml(__ld, __ld), fmaxl(__ld, __ld),
    fminl(__ld, __ld), fmodl(__ld, __ld), hypotl(__ld, __ld), nextafterl(__ld, __ld),
    nexttowardl(__ld, __ld), powl(__ld, __ld), remainderl(__ld, __ld),
    fmal(__ld, __ld, __ld), frexpl(__ld, int *), ldexpl(__ld, int), modfl(__ld, __ld *),
    nanl(const char *), remquol(__ld, __ld, int *), scalblnl(__ld, long), scalbnl(__ld, int);

int ilogb(double), ilogbf(float), ilogbl(__ld);
long lrint(double), lrintf(float), lrintl(__ld), lround(double), lroundf(float), lroundl(__ld);
long long llrint(double), llrintf(float), llrintl(__ld), llround(double), llroundf(float),
    llroundl(__ld);
#endif
