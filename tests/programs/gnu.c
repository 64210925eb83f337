/* GNU C: statement expressions, typeof, attributes and built-in functions. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX(a, b) ({ __typeof__(a) x_ = (a); __auto_type y_ = (b); x_ > y_ ? x_ : y_; })
#define OVERFLOW(op, type, a, b) { \
    type r; int o = __builtin_##op##_overflow(a, b, &r); printf("%d:%lld ", o, (long long)r); }

struct point { int x, y; };
struct empty {};
__attribute__((noreturn, cold)) static void finish(void) { puts("done"); exit(0); }
static __inline__ __attribute__((always_inline)) int one(void) { return 1; }
int __attribute__((weak, noinline)) fallback(const char *__restrict s __attribute__((unused))) {
    return 2;
}
unsigned bits = 0x00f0a000;
long most = LONG_MAX, least = LONG_MIN;

int main(void) {
    int i = 3, zero = 0;
    double larger = MAX(i++, 2.5);
    printf("%g %d ", larger, i);
    printf("%d %d ", zero ?: 7, i++ ?: 9);
    struct point p = ({ struct point t = {y: 2, x: 1}; t.y += i; t; });
    typeof(int[2]) pair = {p.x, p.y};
    __extension__ long long sum = ({ int s = 0; for (int k = 0;; k++) { if (k > 3) break; s += k; } s; });
    printf("%d %lld %zu %zu\n", pair[1], sum, sizeof(struct empty), __alignof__(sum));
    printf("%d ", ({ ({ i + 1; }); }));
    __asm__ __volatile__("" ::: "memory");
    printf("%d %d %d %d %d\n", __builtin_clz(bits), __builtin_ctzl(bits), __builtin_popcountll(most),
           __builtin_ffs(bits), __builtin_parity(bits));
    printf("%x %x %lx\n", __builtin_bswap16(bits), __builtin_bswap32(bits), __builtin_bswap64(bits));
    static const int folded[] = {__builtin_clzl(5), __builtin_ctz(48), __builtin_bswap16(0x1234),
                                 __builtin_ffs(0), __builtin_constant_p(1 + 2),
                                 __builtin_types_compatible_p(const int, typeof(i)),
                                 __builtin_choose_expr(0, 1.5, 4)};
    for (int k = 0; k < 7; k++) printf("%d ", folded[k]);
    OVERFLOW(add, long, most, 1) OVERFLOW(add, unsigned long, most, most) OVERFLOW(add, char, i, 127)
    OVERFLOW(sub, unsigned, i, 6) OVERFLOW(sub, long, least, -1) OVERFLOW(sub, long, -1, -1UL)
    OVERFLOW(mul, long, least, -1) OVERFLOW(mul, unsigned long, least, -1) OVERFLOW(mul, int, i, -9)
    OVERFLOW(mul, long, -1UL, -1UL) OVERFLOW(smul, int, bits, bits) OVERFLOW(uaddl, unsigned long, -1, i)
    char text[4];
    __builtin_memcpy(text, "abc", 4);
    __builtin_prefetch(text + i++ - 5);
    if (__builtin_expect(__builtin_strlen(text) == 3, 1)) printf("%d\n", one() + fallback(text) + i);
    switch (i) {
    case 6: i++; __attribute__((fallthrough));
    case 7: finish();
    default: __builtin_unreachable();
    }
}
