/* Bit-fields: layout, signs, promotion, and the value of an assignment. */
#include <stdio.h>
#include <string.h>

struct flags { unsigned a : 3; int b : 5; _Bool c : 1; unsigned : 0; unsigned d : 32; signed e : 1; };
struct wide { char lead; long x : 40; unsigned long y : 30; short z : 9; char tail; };
enum colour { RED, GREEN, BLUE };
struct gaps { int : 4; enum colour colour : 2; int : 7; unsigned char last : 7; };
union overlay { unsigned low : 4; unsigned whole; };

struct flags global = {9 & 7, -3, 1, 0xdeadbeef, -1};
struct wide wide = {'L', -5, 1000000000, -200, 'T'};

static void dump(const void *object, size_t size) {
    for (size_t i = 0; i < size; i++) printf("%02x", ((const unsigned char *)object)[i]);
    puts("");
}

int main(void) {
    static struct gaps gaps = {BLUE, 100};
    dump(&global, sizeof global);
    dump(&wide, sizeof wide);
    dump(&gaps, sizeof gaps);
    printf("%zu %zu %d\n", _Alignof(struct gaps), _Alignof(struct wide), gaps.colour);
    struct flags f = {.b = 15, .a = 7};
    int twelve = 12;
    printf("%d %d %d %d\n", f.a - 8 < 0, f.d - 1 < 0, (unsigned)f.a - 8 < 0, (0, f.a) - 8 < 0);
    printf("%d ", f.a = twelve);
    printf("%d ", ++f.b);
    printf("%d ", f.b--);
    printf("%d ", (f.a += twelve) - 1 < 0);
    printf("%d ", f.c = twelve);
    printf("%d\n", f.a /= -1);
    printf("%d %d %d %u %d\n", f.a, f.b, f.c, f.d, f.e);
    wide.x *= 1000000, wide.y += 100000000, wide.z >>= 2;
    printf("%c %ld %lu %d %c\n", wide.lead, (long)wide.x, (unsigned long)wide.y, wide.z, wide.tail);
    union overlay o = {.whole = 0xabcd};
    o.low = 1;
    printf("%x\n", o.whole);
    return 0;
}
