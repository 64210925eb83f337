/* What the mathematical functions share.
 *
 * Most follow one plan. A table gives the function at a nearby point, a short Taylor series
 * covers the remaining distance, and the leading terms are added without error. The answer is
 * then known to about 60 bits, so rounding it to 53 is almost the only error.
 *
 * All of it relies on each operation being rounded as written: none fused, none reordered. */
#include <errno.h>
#include <math.h>

/* The unevaluated sum hi + lo, where lo is far smaller: about twice a double's precision. */
typedef struct { double hi, lo; } pair;

typedef union { double value; unsigned long bits; } double_bits;
#define BITS(x) (((double_bits){.value = (x)}).bits)
#define FROM_BITS(n) (((double_bits){.bits = (n)}).value)
#define SIGN_BIT (1UL << 63)

#define ABS(x) __builtin_fabs(x)
#define INF __builtin_inf()
#define IS_NAN(x) ((x) != (x))
#define IS_FINITE(x) (ABS(x) < INF)
#define IS_NEGATIVE(x) ((long)BITS(x) < 0)
#define WITH_SIGN_OF(x, magnitude) FROM_BITS(BITS(ABS(magnitude)) | (BITS(x) & SIGN_BIT))
#define POWER_OF_TWO(n) FROM_BITS((unsigned long)((n) + 1023) << 52)

/* The integer nearest to x, if |x| < 2**51: the sum has no room for a fraction. */
#define NEAREST(x) (((x) + 0x1.8p52) - 0x1.8p52)

/* x rounded to 53 - n bits (Veltkamp). The product of two 26-bit heads is exact. */
#define HEAD(x, n) ((x) * (0x1p##n + 1) - ((x) * (0x1p##n + 1) - (x)))

/* What rounding lost from sum = large + small, where |large| >= |small| (Dekker). */
#define LOST(sum, large, small) (((large) - (sum)) + (small))

/* pair.c. The first two are exact. */
pair __sum(double a, double b), __product(double a, double b);
pair __add(pair a, pair b), __multiply(pair a, pair b), __divide(pair a, pair b), __root(pair a);
#define PAIR(x) ((pair){(x), 0})
#define MINUS(p) ((pair){-(p).hi, -(p).lo})

/* basic.c. The first two set errno, and __scale does on overflow and underflow. */
double __domain_error(void), __range_error(double result);
double __scale(double x, long exponent);  /* x * 2**exponent */
double __fraction(double x, int *exponent); /* frexp */
double __truncate(double x), __round_even(double x);

/* exp.c and trig.c */
pair __exp_parts(double x, double tail, long *exponent); /* e**(x + tail) / 2**exponent */
double __exp(double x, double tail);
pair __log(double x), __log_pair(pair x);
pair __sine(double x, double tail, long quarter_turns);

/* tables.c */
struct log_entry { double inverse; pair log; };
extern const pair __half_pi, __ln2, __log2_e, __log10_e, __erf_slope, __log_pi, __stirling, __euler;
extern const pair __exp_table[32], __sin_table[14], __cos_table[14], __atan_table[33];
extern const pair __erfc_table[25];
extern const struct log_entry __log_table[47];
struct gamma_zero { double x; pair log; };
extern const struct gamma_zero __gamma_zeros[31];
extern const double __zeta_minus_one[9];
extern const unsigned __two_over_pi[40];
