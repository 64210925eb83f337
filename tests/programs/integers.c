/* Integer types: promotion, conversion, wrapping, and the types of constants. */
#include <limits.h>
#include <stdio.h>

#define TYPE(x) _Generic((x), _Bool: "bool", char: "char", int: "int", unsigned: "unsigned", \
    long: "long", unsigned long: "ulong", long long: "llong", unsigned long long: "ullong", \
    default: "other")
#define SHOW(x) printf("%s = %s %lld\n", #x, TYPE(x), (long long)(x))

signed char sc = -100;
unsigned char uc = 200;
short ss = -30000;
unsigned short us = 60000;
int si = -2000000000;
unsigned ui = 4000000000u;
long sl = -9000000000000000000;
unsigned long ul = 18000000000000000000u;

int main(void) {
    SHOW(2147483647); SHOW(2147483648); SHOW(0x80000000); SHOW(0x100000000); SHOW(037777777777);
    SHOW(0xffffffffffffffff); SHOW(1ll); SHOW(1LLU); SHOW(0b101); SHOW('\377'); SHOW(L'\xffff');
    SHOW(-2147483648); SHOW(INT_MIN); SHOW(sizeof 'a'); SHOW(-7 / 2); SHOW(-7 % 2); SHOW(-1 < 1u);
    SHOW(sc + uc); SHOW(sc * us); SHOW(si + ui); SHOW(ui + sl); SHOW(1ll + ul); SHOW(-uc); SHOW(~us);
    SHOW(si / 7); SHOW(si % 7); SHOW(ui / 7); SHOW(ul % 1000003); SHOW(sl / si); SHOW(-ui);
    SHOW(si >> 4); SHOW(ui >> 4); SHOW(uc << 20L); SHOW(sl >> 60); SHOW(ul >> 60); SHOW(ui << 4);
    SHOW(si < ui); SHOW(sl < ui); SHOW(sl < ul); SHOW(sc == (signed char)156); SHOW(!sl);
    SHOW((char)uc); SHOW((unsigned short)sc); SHOW((int)ul); SHOW((unsigned long)si);
    SHOW((long)(unsigned)sl); SHOW((_Bool)256); SHOW((_Bool)(ul << 32)); SHOW(sc ? uc : ui);
    SHOW(uc += 100); SHOW(sc -= 100); SHOW(us *= 3); SHOW(ss /= -7u); SHOW(ui <<= 3); SHOW(si %= 1000L);
    uc = 255, sc = 127;
    SHOW(uc++); SHOW(uc); SHOW(++sc); SHOW(--uc); SHOW(uc >>= 3); SHOW(sl ^= ui); SHOW(si |= 0x55);
    _Bool flag = 0.25;
    SHOW(flag); SHOW(++flag); SHOW(flag--); SHOW(--flag); SHOW(flag += 2); SHOW(flag &= 2);
    return 0;
}
