/* The last call gives the address of the result, not the result, so it is no tail call. */
#include <stdio.h>

typedef struct { long a, b; } pair;
pair kept = {3, 4};

__attribute__((noinline)) pair *make(void) { return &kept; }
__attribute__((noinline)) pair get(pair *p) { return *(p ? p : make()); }

int main(void)
{
    pair r = get(0);
    printf("%ld %ld\n", r.a, r.b);
}
