/* A loop that does little but call one function of libm: `isalab run -DFUNCTION=floor ...`. */
#include <math.h>
#include <stdio.h>

#ifndef FUNCTION
#define FUNCTION sqrt
#endif

#define N 256

double in[N], out[N];

int main(void)
{
    /* Both signs, if the function takes both. */
    double lowest = isnan((double)FUNCTION(-1.0)) ? 0 : -50, sum = 0;
    for (int i = 0; i < N; i++)
        in[i] = lowest + i * 97 % N * 0.390625;
    for (int pass = 0; pass < 40; pass++)
        for (int i = 0; i < N; i++)
            out[i] = FUNCTION(in[i]);
    for (int i = 0; i < N; i++)
        sum += out[i];
    printf("%ld\n", (long)(1000 * sum));
    return 0;
}
