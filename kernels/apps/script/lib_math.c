/* The modules math and random. */
#include <math.h>

#include "script.h"

#define OF_ONE_REAL(function)                                                                      \
    static value math_##function(value *args)                                                      \
    {                                                                                              \
        return real(function(args[0].real));                                                       \
    }

OF_ONE_REAL(sqrt)
OF_ONE_REAL(exp)
OF_ONE_REAL(log)
OF_ONE_REAL(sin)
OF_ONE_REAL(cos)
OF_ONE_REAL(tan)
OF_ONE_REAL(asin)
OF_ONE_REAL(acos)
OF_ONE_REAL(floor)
OF_ONE_REAL(ceil)
OF_ONE_REAL(round)

static value math_atan2(value *args)
{
    return real(atan2(args[0].real, args[1].real));
}

static value math_hypot(value *args)
{
    return real(hypot(args[0].real, args[1].real));
}

static value math_close(value *args)
{
    double a = args[0].real, b = args[1].real;
    double tolerance = args[2].type == NIL ? 1e-9 : args[2].real;
    return boolean(fabs(a - b) <= tolerance * fmax(1, fmax(fabs(a), fabs(b))));
}

static value whole(value v)
{
    if (!is_whole(v))
        fail("expected an integer, not a %s", type_name(v));
    return v;
}

static value math_gcd(value *args)
{
    value a = whole(args[0]), b = whole(args[1]);
    while (big_sign(b)) {
        value rest = binary(OP_REMAINDER, a, b);
        a = b;
        b = rest;
    }
    return big_sign(a) < 0 ? negate(a) : a;
}

static value math_power_mod(value *args)
{
    value base = whole(args[0]), exponent = whole(args[1]), modulus = whole(args[2]);
    value result = binary(OP_REMAINDER, integer(1), modulus);
    if (big_sign(exponent) < 0)
        fail("an exponent is negative");
    for (; big_sign(exponent); exponent = binary(OP_SHIFT_RIGHT, exponent, integer(1))) {
        if (big_sign(binary(OP_REMAINDER, exponent, integer(2))))
            result = binary(OP_REMAINDER, binary(OP_MULTIPLY, result, base), modulus);
        base = binary(OP_REMAINDER, binary(OP_MULTIPLY, base, base), modulus);
    }
    return result;
}

/* ---- Random numbers, from a linear congruential generator's high bits ---- */

static uint64_t state;

static double fraction(void)
{
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (double)(state >> 11) * 0x1p-53;
}

static value random_seed(value *args)
{
    state = (uint64_t)args[0].integer;
    return nil();
}

static value random_real(value *args)
{
    (void)args;
    return real(fraction());
}

static value random_below(value *args)
{
    if (args[0].integer < 1)
        fail("there is nothing to choose from");
    return integer((int64_t)(fraction() * (double)args[0].integer));
}

static value random_choice(value *args)
{
    value count = integer(args[0].list->count);
    return get_index(args[0], random_below(&count));
}

static value random_shuffled(value *args)
{
    struct list *result = list_of(args[0].list->items, args[0].list->count);
    for (int i = 1; i < result->count; i++) {
        int other = (int)(fraction() * (i + 1));
        result->items[i] = result->items[other];
        result->items[other] = args[0].list->items[i];
    }
    return object(result);
}

/* Marsaglia's polar method. */
static value random_normal(value *args)
{
    for (;;) {
        double x = 2 * fraction() - 1, y = 2 * fraction() - 1, square = x * x + y * y;
        if (square > 0 && square < 1)
            return real(args[0].real + args[1].real * x * sqrt(-2 * log(square) / square));
    }
}

void open_math(void)
{
    static const struct native math[] = {
        {"sqrt", "r", math_sqrt},      {"exp", "r", math_exp},      {"log", "r", math_log},
        {"sin", "r", math_sin},        {"cos", "r", math_cos},      {"tan", "r", math_tan},
        {"asin", "r", math_asin},      {"acos", "r", math_acos},    {"atan2", "rr", math_atan2},
        {"floor", "r", math_floor},    {"ceil", "r", math_ceil},    {"round", "r", math_round},
        {"close", "rr|r", math_close}, {"hypot", "rr", math_hypot}, {"gcd", "..", math_gcd},
        {"power_mod", "...", math_power_mod}, {0},
    };
    static const struct native random[] = {
        {"seed", "i", random_seed},         {"real", "", random_real},
        {"below", "i", random_below},       {"choice", "q", random_choice},
        {"shuffled", "q", random_shuffled}, {"normal", "rr", random_normal},
        {0},
    };
    struct table *module = define_module("math", math);
    table_put(module, object(name("pi")), real(3.14159265358979323846));
    table_put(module, object(name("infinity")), real(INFINITY));
    define_module("random", random);
}
