/* Structs that are huge, empty, packed or over-aligned, as arguments and as results. */
#include <stdarg.h>
#include <stdio.h>
#define APART __attribute__((noinline))

struct words { long a[5000]; } words = {{[4999] = 3}};
struct bytes { char a[70001]; } bytes = {{[70000] = 4}};
struct empty {} empty;
struct __attribute__((packed)) packed { char c; long l; double d; } packed[2] = {{0}, {4, 5, 6}};
struct aligned { _Alignas(32) long x; int y; } aligned = {1, 2};

APART long sum(int x, struct words w, double d, struct bytes b, long y, float z)
{
    return x + w.a[4999] + d + b.a[70000] + y + z;
}

APART struct bytes bump(struct bytes b, int n) { b.a[70000] += n; return b; }
APART struct packed twice(struct empty e, int n, struct packed p) { p.d *= n; return p; }
APART struct aligned offset(int n, struct aligned a) { a.y += n + (long)&a % 32; return a; }

APART long unnamed(int n, ...)
{
    va_list list;
    va_start(list, n);
    long total = va_arg(list, struct words).a[4999];
    total += va_arg(list, double);
    va_arg(list, struct empty);
    total += va_arg(list, struct packed).l;
    total += va_arg(list, long);
    va_end(list);
    return total;
}

int main(void)
{
    printf("%ld\n", sum(1, words, 2.5, bump(bump(bytes, 1), 2), 100, 7));
    printf("%ld\n", unnamed(1, words, 2.0, empty, packed[1], 9L));
    printf("%g %d\n", twice(empty, 2, packed[1]).d, offset(3, aligned).y);
    return 0;
}
