/* What release 2 does in one instruction, and near misses that it must leave alone. */
#include "values.h"

typedef unsigned long u64;
typedef union { double value; u64 bits; } double_bits;

#define MASK(type, size) (((type)1 << ((size) - 1) << 1) - 1)
#define FIELD(type, at, size)                                                \
    note((type)x >> at & MASK(type, size));                                  \
    note(((type)x & ~(MASK(type, size) << at)) | ((type)y & MASK(type, size)) << at); \
    note(((type)y << at & MASK(type, size) << at) | ((type)x & ~(MASK(type, size) << at))); \
    note(((type)x & ~(MASK(type, size) << at)) | (type)y << at);             \
    note(((type)x & ~(MASK(type, size) << at)) | (type)(unsigned char)y << at);

static OPAQUE void words(u64 x, u64 y)
{
    FIELD(unsigned, 0, 8) FIELD(unsigned, 0, 31) FIELD(unsigned, 5, 7) FIELD(unsigned, 23, 8)
    FIELD(unsigned, 24, 8) FIELD(unsigned, 31, 1) FIELD(unsigned, 1, 31)
    note((int)x >> 8 & 0xff), note((int)x >> 20 & 0xffffff), note((int)x >> 1 & 0x7fffffff);
    note(((int)x & ~0xff0) | ((int)y & 0xff) << 4), note((x & ~0xff00UL) | (y & 0xff) << 9);
    note((x & ~0xff000000UL) | (long)(int)((unsigned)(unsigned char)y << 24));
    note((x & ~0xff000000UL) | ((unsigned)y << 24 & 0xff000000UL));
    note((signed char)x), note((short)y);
    note((unsigned)x << 5 | (unsigned)x >> 27), note(x >> 9 | x << 55);
}

static OPAQUE void longs(u64 x, u64 y)
{
    FIELD(u64, 0, 32) FIELD(u64, 0, 40) FIELD(u64, 24, 8) FIELD(u64, 20, 30) FIELD(u64, 31, 33)
    FIELD(u64, 32, 8) FIELD(u64, 32, 32) FIELD(u64, 56, 8) FIELD(u64, 63, 1) FIELD(u64, 1, 63)
    note((long)x >> 40 & 0xffffff), note((long)x >> 41 & 0xffffff), note((int)(x >> 32));
}

static OPAQUE int high(double x) { return (double_bits){x}.bits >> 32; }
static OPAQUE long high_signed(double x) { return (long)(double_bits){x}.bits >> 32; }
static OPAQUE u64 high_unsigned(double x) { return (double_bits){x}.bits >> 32; }
static OPAQUE double joined(int high, unsigned low)
{
    return (double_bits){.bits = (u64)high << 32 | low}.value;
}
static OPAQUE double with_high(double x, u64 high)
{
    return (double_bits){.bits = ((double_bits){x}.bits & 0xffffffff) | high << 32}.value;
}

static struct { unsigned a : 3, b : 17; int c : 12; u64 d : 20, e : 30; long f : 14; } packed;

static OPAQUE void assign(u64 x)
{
    packed.b = x, packed.e = x >> 3, packed.c = x >> 9, packed.a = x >> 40, packed.f = x >> 44;
}

int main(void)
{
    for (int i = 0; i < 50; i++) {
        u64 x = next(), y = next();
        words(x, y), longs(x, y), assign(x);
        note(packed.a), note(packed.b), note(packed.c), note(packed.d), note(packed.e), note(packed.f);
        double some = (double_bits){.bits = x & ~(1UL << 62)}.value;
        note(high(some)), note(high_signed(some)), note(high_unsigned(some));
        note((double_bits){joined(high(some), y)}.bits);
        note((double_bits){with_high(some, y & ~(1UL << 30))}.bits);
    }
    report("fields");
    return 0;
}
