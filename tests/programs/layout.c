/* Packing and alignment, by attribute, pragma and _Alignas. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct pair { int a; long b; };
struct __attribute__((packed)) header { char kind; int size; double when; short list[2]; struct pair pair; };
struct one { char c; long l __attribute__((packed)); int i __attribute__((aligned(16))); };
typedef struct { char c : 3; unsigned long bits : 63; int rest : 20; } __attribute__((packed)) tight;
#pragma pack(push, 2)
struct two { char c; long l; int bits : 30; char d; };
#pragma pack(pop)
struct after { char c; _Alignas(long) char d; } __attribute__((aligned(32)));
enum __attribute__((packed)) small { ONE = 1, MANY = 200 };
typedef uint32_t __attribute__((aligned(1), may_alias)) loose;

#define SHOW(type) printf(#type ": %zu %zu\n", sizeof(type), _Alignof(type))

struct header headers[2] = {{1, 2, 3.5, {4, 5}, {6, 7}}};
_Alignas(64) char line[3];

long total(struct pair p) { return p.a + p.b; }

int main(void) {
    SHOW(struct header); SHOW(struct one); SHOW(tight); SHOW(struct two); SHOW(struct after);
    SHOW(enum small);
    printf("%zu %zu %zu\n", offsetof(struct header, list[1]), offsetof(struct one, i),
           offsetof(struct two, d));
    struct header *h = &headers[1];
    *h = headers[0];
    for (int i = 0; i < 2; i++) h->list[i] -= 300;
    h->size *= -70000, h->when /= 2, h->pair.b <<= 40;
    printf("%d %g %d %ld\n", h->size, h->when, h->list[1], total(h->pair));
    tight t = {-2, 0x7123456789abcdef, -12345};
    t.bits ^= 0xff;
    printf("%d %lx %d\n", t.c, (unsigned long)t.bits, t.rest);
    struct two two = {1, -2, 3, 4};
    printf("%ld %d\n", two.l + two.bits, two.d);
    unsigned char bytes[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    *(loose *)(bytes + 1) += 0x10000010;
    printf("%x %x\n", *(loose *)(bytes + 3), bytes[1]);
    _Alignas(128) int local = 5;
    struct after after = {1, 2};
    volatile uintptr_t places[] = {(uintptr_t)line, (uintptr_t)&local, (uintptr_t)&after};
    printf("%lu %lu %lu %d\n", places[0] % 64, places[1] % 128, places[2] % 32, local + after.d);
    return 0;
}
