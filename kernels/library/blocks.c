/* memset and memcpy on blocks of a few hundred to a few thousand bytes, aligned to 16 or to 8.
 * Nearly all its time is the library's: compare it with and without -frebuild-runtime. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 8192 };

static _Alignas(16) unsigned char first[SIZE + 32], second[SIZE + 32];

int main(int argc, char **argv)
{
    long rounds = 400L * (argc > 1 ? atoi(argv[1]) : 1), bytes = 0;
    for (long round = 0; round < rounds; round++) {
        size_t size = (SIZE >> round % 6) - round % 7, offset = round % 4 == 3 ? 8 : 0;
        unsigned char value = (unsigned char)(round % 255 + 1);
        memset(first, value, size);
        second[offset + size] = 0;
        memcpy(second + offset, first, size);
        unsigned char *copy = second + offset;
        if (copy[0] != value || copy[size / 2] != value || copy[size - 1] != value || copy[size])
            return 1;
        bytes += (long)size;
    }
    printf("%ld bytes set and copied\n", bytes);
}
