/* Arithmetic on pairs of doubles. Every result has hi equal to hi + lo rounded, so taking hi is
 * how a function rounds its answer. Operands must be far from overflow and underflow. */
#include "libm.h"

static pair normalised(double large, double small)
{
    double sum = large + small;
    return (pair){sum, LOST(sum, large, small)};
}

/* Knuth's way, which need not know which operand is larger. */
pair __sum(double a, double b)
{
    double sum = a + b, from_b = sum - a;
    return (pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

/* Long multiplication of halves, each product of which is exact. */
pair __product(double a, double b)
{
    double a1 = HEAD(a, 27), a2 = a - a1, b1 = HEAD(b, 27), b2 = b - b1, product = a * b;
    return (pair){product, a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2};
}

pair __add(pair a, pair b)
{
    pair sum = __sum(a.hi, b.hi);
    return normalised(sum.hi, sum.lo + (a.lo + b.lo));
}

pair __multiply(pair a, pair b)
{
    pair product = __product(a.hi, b.hi);
    return normalised(product.hi, product.lo + (a.hi * b.lo + a.lo * b.hi));
}

/* A first quotient, corrected by dividing what it leaves. */
pair __divide(pair a, pair b)
{
    double quotient = a.hi / b.hi;
    pair back = __product(quotient, b.hi);
    return normalised(quotient, (a.hi - back.hi - back.lo + a.lo - quotient * b.lo) / b.hi);
}

/* One step of Newton's method from the hardware's root. */
pair __root(pair a)
{
    double root = __builtin_sqrt(a.hi);
    pair back = __product(root, root);
    return normalised(root, root ? (a.hi - back.hi - back.lo + a.lo) / (2 * root) : 0);
}
