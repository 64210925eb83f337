/* A store gives allocated memory a new type, so no access may cross it, whatever its own type. */
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline))

APART void two_stores(long *whole, double *real, long n)
{
    *whole = n * n * n * n;
    *real = 1.0;
}

APART long load_then_store(long ***whole, double *real, double x)
{
    long old = ***whole;
    *real = x;
    return old;
}

APART long load_used_later(long *whole, double *real, int n)
{
    long old = *whole;
    *real = 2.0;
    return n ? old + rand() * 0 : 0;
}

int main(int argc, char **argv)
{
    void *memory = malloc(16);
    long *whole = memory, **indirect = &whole;
    two_stores(memory, memory, argc);
    printf("%g\n", *(double *)memory);
    *whole = 5;
    printf("%ld\n", load_then_store(&indirect, memory, argc));
    *whole = 6;
    printf("%ld\n", load_used_later(memory, memory, argc));
    return 0;
}
