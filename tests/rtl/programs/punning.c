/* This breaks C's aliasing rule, which -fno-strict-aliasing allows. */
#include <stdio.h>

__attribute__((noinline)) int cube_of_half(int *whole, short *half, int n)
{
    *whole = n * n * n;
    int low = *half;
    return low * low * low;
}

int main(void)
{
    int cell = 0;
    printf("%d\n", cube_of_half(&cell, (short *)&cell, 2));
    return 0;
}
