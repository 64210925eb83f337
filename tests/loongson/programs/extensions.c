/* Products, quotients, indexed accesses, prefetches, and registers saved across calls. */
#include "values.h"

static OPAQUE void arithmetic(long a, long b)
{
    int x = a, y = b | 1;
    note(a * (b >> 40)), note(a / b), note(a % (b + 2)), note(a / 10), note(x % 7);
    note((unsigned long)a / b), note((unsigned long)a % (b + 2));
    note(x / y), note(x % (y ^ 6)), note((unsigned)x / y), note((unsigned)x % (y ^ 6));
}

#define INDEXED(name, type)                                                \
    static type name##s[400];                                              \
    static OPAQUE void name(type *p, long i, int j)                        \
    {                                                                      \
        p[i + 1] = (signed char)next(), p[j - 1] = p[i + 1] / 2;           \
        note((long)(p[i] + p[j + 15] + p[i + 16] + p[j - 16] + p[i - 17])); \
        note((long)(p[j + 127] + p[i + 128] + p[j - 129] + name##s[j]));   \
    }
INDEXED(byte, signed char) INDEXED(unsigned_byte, unsigned char) INDEXED(half, short)
INDEXED(word, int) INDEXED(whole, long) INDEXED(single, float) INDEXED(real, double)

/* More values of each bank live across a call than there are registers to keep them in. */
#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11)
#define TAKE(n) long i##n = next(); double d##n = (int)next();
#define GIVE(n) note(i##n), note((long)d##n);

static OPAQUE void crowded(int depth)
{
    EACH(TAKE)
    for (int i = 0; i < depth; i++)
        crowded(depth - 1);
    EACH(GIVE)
}

static OPAQUE double odd_count(double x, int n)
{
    char scratch[n];
    double y = x * 3, z = x * 5;
    for (int i = 0; i < n; i++)
        scratch[i] = next(), note(scratch[i / 2]);
    return x + y * z;
}

typedef struct { long words[600]; } large;

static OPAQUE long last_of(large value) { return value.words[599] + value.words[3]; }

static OPAQUE void far_saves(long a, long b)
{
    static large value;
    value.words[599] = a;
    note(last_of(value)), note(a), note(b);
}

/* The requests run off the end of the array, and far off with a long stride. */
static OPAQUE long strided(const long *p, int n, long stride)
{
    long total = 0;
    for (int i = 0; i < n; i++)
        total += p[i] ^ p[i * stride];
    __builtin_prefetch(0), __builtin_prefetch((char *)p + (1L << 50), 1, 0);
    __builtin_prefetch((char *)p + (total++ & 7));
    return total;
}

int main(void)
{
    for (int n = 0; n < 100; n++) {
        long a = next(), b = (long)next() >> n % 56 | 4, i = next() % 60, j = next() % 60;
        arithmetic(a, b);
        byte(bytes + 150, i, j), unsigned_byte(unsigned_bytes + 150, i, j), half(halfs + 150, i, j);
        word(words + 150, i, j), whole(wholes + 150, i, j);
        single(singles + 150, i, j), real(reals + 150, i, j);
    }
    report("arithmetic and indices");
    crowded(3), note(odd_count(1.5, 9)), far_saves(5, 6);
    report("saves");
    note(strided(wholes, 400, 1)), note(strided(wholes + 399, 1, -(1L << 40)));
    report("prefetches");
    return 0;
}
