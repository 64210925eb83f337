/* A table-driven CRC-32. Each table index depends on the load before it: one long chain, in which
 * every cycle of address arithmetic shows. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 8192 };

static uint32_t table[256];
static unsigned char message[SIZE + 4];

static void make_table(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 1 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
        table[byte] = crc;
    }
}

static uint32_t crc32(const unsigned char *data, size_t size)
{
    uint32_t crc = 0xffffffff;
    for (size_t i = 0; i < size; i++)
        crc = table[(crc ^ data[i]) & 0xff] ^ crc >> 8;
    return ~crc;
}

int main(int argc, char **argv)
{
    int rounds = 4 * (argc > 1 ? atoi(argv[1]) : 1);
    uint32_t crc = 0;
    make_table();
    for (int i = 0; i < SIZE; i++)
        message[i] = (unsigned char)(i * i >> 3);
    for (int round = 0; round < rounds; round++) {
        message[round % SIZE]++;
        crc = crc32(message, SIZE);
        for (int i = 0; i < 4; i++)
            message[SIZE + i] = (unsigned char)(crc >> 8 * i);
        if (crc32(message, SIZE + 4) != 0x2144df1c) /* true of any message followed by its CRC */
            return 1;
    }
    printf("crc %08x\n", (unsigned)crc);
    return crc32((const unsigned char *)"123456789", 9) != 0xcbf43926;
}
