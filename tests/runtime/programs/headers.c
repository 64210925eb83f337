/* What the headers say about types and limits. */
#include <float.h>
#include <inttypes.h>
#include <iso646.h>
#include <limits.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <tgmath.h>

#define TYPE(x)                                                                           \
    _Generic((x), int: "int", unsigned: "unsigned", long: "long", unsigned long: "ulong", \
             long long: "llong", unsigned long long: "ullong", float: "float",            \
             double: "double", long double: "ldouble", default: "narrow")
#define INTEGER(x) printf("%s %s %jx\n", #x, TYPE(x), (uintmax_t)(x));
#define REAL(x) printf("%s %s %a\n", #x, TYPE(x), (double)(x));
#define RANGE(name) INTEGER(name##_MIN) INTEGER(name##_MAX) INTEGER(U##name##_MAX)
#define WIDTH(n, kind, KIND)                                                              \
    RANGE(INT##KIND##n) INTEGER((int##kind##n##_t)-1) INTEGER((uint##kind##n##_t)-1)
#define WIDTHS(n)                                                                         \
    WIDTH(n, , ) WIDTH(n, _least, _LEAST) WIDTH(n, _fast, _FAST)                          \
    INTEGER(INT##n##_C(1)) INTEGER(UINT##n##_C(1))                                        \
    puts(PRId##n PRIuLEAST##n PRIXFAST##n SCNi##n SCNoLEAST##n SCNxFAST##n);
#define FORMAT(f)                                                                         \
    REAL(f##_MIN) REAL(f##_MAX) REAL(f##_EPSILON) REAL(f##_TRUE_MIN)                      \
    INTEGER(f##_MANT_DIG) INTEGER(f##_DIG) INTEGER(f##_DECIMAL_DIG)                       \
    INTEGER(f##_MIN_EXP) INTEGER(f##_MAX_EXP) INTEGER(f##_MIN_10_EXP) INTEGER(f##_MAX_10_EXP)

int main(void)
{
    WIDTHS(8) WIDTHS(16) WIDTHS(32) WIDTHS(64)
    RANGE(CHAR) RANGE(SHRT) RANGE(INT) RANGE(LONG) RANGE(LLONG) RANGE(INTPTR) RANGE(INTMAX)
    INTEGER(SIZE_MAX) INTEGER(PTRDIFF_MIN) INTEGER(WCHAR_MAX) INTEGER(alignof(max_align_t))
    INTEGER(not false and compl 5 bitand 6)
    FORMAT(FLT) FORMAT(DBL)
    REAL(M_E) REAL(M_LOG2E) REAL(M_LOG10E) REAL(M_LN2) REAL(M_LN10) REAL(M_PI) REAL(M_PI_2)
    REAL(M_PI_4) REAL(M_1_PI) REAL(M_2_PI) REAL(M_2_SQRTPI) REAL(M_SQRT2) REAL(M_SQRT1_2)
    REAL(HUGE_VAL) REAL(INFINITY) REAL(NAN)
    REAL(sqrt(2.0f)) REAL(sqrt(2)) REAL(floor(2.5L)) REAL(pow(2.0f, 3.0f)) REAL(pow(2.0f, 3))
    REAL(ldexp(1.0f, 3)) REAL(fma(2.0f, 3.0f, 1.0L)) INTEGER(lround(2.5f))
    INTEGER(!isnan(NAN)) INTEGER(isinf(-INFINITY)) INTEGER(!isnormal(1e-40f))
    INTEGER(!signbit(-0.0)) INTEGER(isunordered(1.0, NAN))
    INTEGER(islessgreater(1.0, 2.0)) INTEGER(islessgreater(1.0, NAN))
    return 0;
}
