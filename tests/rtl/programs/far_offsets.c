/* Constant parts of addresses that no offset field can hold, though the whole is in bounds. */
#include <stdio.h>
#define APART __attribute__((noinline))

long global[4] = {1, 2, 3, 4};

#define CASE(name, K)                                                    \
    APART long name(long i, char *bytes)                                 \
    {                                                                    \
        long local[4] = {5, 6, 7, 8}, sum = bytes[i - K];                \
        local[i - K] += global[i - K];                                   \
        for (long j = i; j < i + 2; j++)                                 \
            sum += global[j - K] * local[j - K];                         \
        return sum;                                                      \
    }                                                                    \
    volatile long name##_index = K + 1;

CASE(a, 4096L)
CASE(b, 32769L)
CASE(c, 0x10000000L)
CASE(d, 0x7fffffffL)
CASE(e, -0x7fff8000L)
CASE(f, 0x123456789abL)

int main(void)
{
    printf("%ld %ld %ld\n", a(a_index, "ab"), b(b_index, "ab"), c(c_index, "ab"));
    printf("%ld %ld %ld\n", d(d_index, "ab"), e(e_index, "ab"), f(f_index, "ab"));
    return 0;
}
