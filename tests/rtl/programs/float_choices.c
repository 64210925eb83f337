/* Choices by a comparison of floats become conditional moves, which must heed NaN and -0.0. */
#include <math.h>
#include <stdio.h>

#define CHOICES(type, name, test) \
    __attribute__((noinline)) type name(type a, type b) { return test ? a : b; } \
    __attribute__((noinline)) int name##_int(type a, type b, int x) { return test ? x : -7; } \
    __attribute__((noinline)) type name##_swap(type a, type b) \
    { type low = a, high = b; if (test) { low = b; high = -a; } return low - 2 * high; }
#define SHOW(name) \
    printf("%g %d %g ", plain(name(a, b)), name##_int(a, b, 5), plain(name##_swap(a, b)))

CHOICES(double, lt, a < b)
CHOICES(double, not_ge, !(a >= b))
CHOICES(double, ne, a != b)
CHOICES(float, le, a <= b)
CHOICES(float, eq, a == b)

static double plain(double x) { return isnan(x) ? 999 : x; }

int main(void)
{
    double values[] = {-1.5, -0.0, 0.0, 2, INFINITY, NAN};
    for (int i = 0; i < 36; i++) {
        double a = values[i / 6], b = values[i % 6];
        SHOW(lt), SHOW(not_ge), SHOW(ne), SHOW(le), SHOW(eq);
        puts("");
    }
}
