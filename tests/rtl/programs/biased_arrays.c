/* A constant in an index may put an array's supposed start far from any address of the program. */
#include <stdio.h>

#define FAR (1L << 40)
#define EDGE 2147483600L

static char bytes[64] = {1, 2, 3, 4};
static volatile long far = FAR, edge = EDGE, never = 0;

int main(void) {
    char local[64] = {5, 6, 7, 8};
    long sum = 0;
    for (long i = edge, end = edge + 4; i < end; i++) sum += bytes[i - EDGE] * local[i - EDGE];
    for (long i = -edge, end = 4 - edge; i < end; i++) sum += bytes[i + EDGE] * local[i + EDGE];
    for (long i = far, end = far + 4; i < end; i++) sum += bytes[i - FAR] * local[i - FAR];
    printf("%ld\n", sum);
    printf("%d %d\n", (bytes - FAR)[far + 1], (local - FAR)[far + 2]);
    char *volatile ahead = bytes + FAR, *volatile behind = local - FAR;
    printf("%ld %ld\n", (long)ahead - (long)bytes, (long)behind - (long)local);
    return never ? bytes[FAR] + local[FAR] : 0;
}
