/* The bits that rounding, fabs, sqrt and hypot give, on edge values and seeded ones, and errno. */
#include <errno.h>
#include <float.h>
#include <math.h>

#include "values.h"

/* Which NaN comes out is up to the machine. */
static OPAQUE void note_float(double x)
{
    union { double value; unsigned long bits; } result = {x};
    note(x == x ? result.bits : 1);
}

static double (*volatile by_pointer)(double) = sqrt;

#define TRY(type, f)                                                                       \
    static OPAQUE void try_##type(type x)                                                  \
    {                                                                                      \
        note_float(floor##f(x)), note_float(ceil##f(x)), note_float(trunc##f(x));          \
        note_float(round##f(x)), note_float(fabs##f(x)), note_float(__builtin_fabs##f(x)); \
        if (x > -0x1p63 && x < 0x1p63) {                                                   \
            note(lround##f(x)), note(llround##f(-x));                                      \
            note((long)floor##f(-x)), note((long)ceil##f(-x)), note((long)trunc##f(-x));   \
        }                                                                                  \
        errno = 0, note_float(sqrt##f(x)), note(errno);                                    \
        errno = 0, note_float(sqrt##f(x * x + 1)), note(errno);                            \
        errno = 0, note_float(by_pointer(x)), note(errno);                                 \
        errno = 0, sqrt##f(-x), note(errno);                                               \
    }
TRY(double, ) TRY(float, f)

static void try_around(double x)
{
    for (int sign = -1; sign < 2; sign += 2) {
        double y = sign * x;
        try_double(y), try_double(nextafter(y, 0)), try_double(nextafter(y, y * 2));
        try_float(y), try_float(nextafterf(y, 0)), try_float(nextafterf(y, y * 2));
    }
}

/* Libraries differ in a length's last bit, so the inline code is held to its own library. */
static double (*volatile library_hypot)(double, double) = hypot;
static float (*volatile library_hypotf)(float, float) = hypotf;

static OPAQUE void try_lengths(double x, double y)
{
    errno = 0;
    double length = hypot(x, -y);
    note(errno), note(isinf(length) != 0), note(length == 0), note(length == library_hypot(y, x));
    errno = 0;
    float narrow = hypotf(-x, y);
    note(errno), note(isinf(narrow) != 0), note(narrow == 0), note(narrow == library_hypotf(y, x));
}

int main(void)
{
    static const double edges[] = {
        0, 0.3, 0.5, 1, 1.5, 2, 2.5, 4, 0x1p22 + 0.5, 0x1p23 - 0.5, 0x1p23, 0x1p24, 0x1p31, 0x1p32,
        0x1p51 + 0.5, 0x1p52 - 0.5, 0x1p52, 0x1p53, 0x1p63, 0x1p64, FLT_MAX, DBL_MAX, INFINITY, NAN,
        FLT_MIN, DBL_MIN, 0x1p-149, 0x1p-1074,
    };
    for (unsigned i = 0; i < sizeof edges / sizeof *edges; i++)
        try_around(edges[i]);
    report("edges");
    for (int i = 0; i < 300; i++) {
        union { unsigned long bits; double value; } any = {next() & ~(1UL << (52 + i % 11))};
        try_around(any.value);
        try_around((next() >> (11 + i % 53)) * 0.5);
        try_around((double)(next() >> 11) / (1L << i % 56));
    }
    report("seeded");
    for (unsigned i = 0; i < sizeof edges / sizeof *edges; i++)
        for (unsigned j = 0; j <= i; j++)
            try_lengths(edges[i], edges[j]);
    for (int i = 0; i < 3000; i++) {
        int exponent = i % 3 ? (int)(next() % 2000) - 1050 : i % 200 - 150;
        double x = ldexp(next() >> 11, exponent);
        try_lengths(x, ldexp(next() >> 11, exponent + i % 7 * (i % 11 - 5) / 2));
    }
    report("lengths");
    note_float(round(-0.3)), note_float(round(2.5)), note_float(round(0.49999999999999994));
    note_float(floor(-0.0)), note_float(ceilf(-0.5f)), note_float(trunc(1e300)), note(lround(-2.5));
    report("constants");
    return 0;
}
