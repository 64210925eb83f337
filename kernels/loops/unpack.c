/* LZ77 decoding. A match copies earlier output, and a near one reads what it has just written. */
#include <stdio.h>
#include <stdlib.h>

enum { MATCHES = 600, LITERALS = 256, LONGEST = 66 };

static struct { int back, length; } matches[MATCHES];

static void copy_match(unsigned char *to, const unsigned char *from, int length)
{
    while (length-- > 0)
        *to++ = *from++;
}

int main(int argc, char **argv)
{
    int rounds = 4 * (argc > 1 ? atoi(argv[1]) : 1), size = 0, wrong = 0;
    unsigned char *out = malloc(LITERALS + MATCHES * LONGEST);
    unsigned seed = 1;
    for (int i = 0; i < MATCHES; i++) { /* each doubling of the distance is as likely */
        seed = seed * 1664525 + 1013904223;
        matches[i].back = 1 + (seed >> 8) % (2 << (seed >> 29));
        matches[i].length = 3 + (seed >> 18) % (LONGEST - 2);
    }
    for (int round = 0; round < rounds; round++) {
        for (size = 0; size < LITERALS; size++)
            out[size] = size * 167 + round;
        for (int i = 0; i < MATCHES; size += matches[i++].length)
            copy_match(out + size, out + size - matches[i].back, matches[i].length);
    }
    for (int i = 0, at = LITERALS; i < MATCHES; i++)
        for (int end = at + matches[i].length; at < end; at++)
            wrong += out[at] != out[at - matches[i].back];
    printf("%d bytes, %d wrong\n", size, wrong);
    return wrong != 0;
}
