/* What the pixel kernels share: an image, and a main that draws it, checks it and may write it out.
 *
 * Each kernel is plain C, or uses Loongson's multimedia built-ins if compiled with -DMMI.
 * A number as an argument multiplies the work, and `ppm` writes the image to standard output. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef MMI
#include <loongson-mmiintrin.h>
#endif

enum { WIDTH = 96, HEIGHT = 48, PIXELS = WIDTH * HEIGHT, ROUNDS = 12 };

typedef uint32_t pixel; /* 0xAARRGGBB */

static _Alignas(8) pixel image[PIXELS];

static void prepare(void);
static void draw(void); /* the same picture every time */
static uint32_t expected_checksum(void);

static uint32_t checksum(void)
{
    uint32_t sum = 0;
    for (int i = 0; i < PIXELS; i++)
        sum = (sum << 5) + (sum >> 27) + image[i];
    return sum;
}

static void write_ppm(void)
{
    static unsigned char bytes[3 * PIXELS];
    for (int i = 0; i < 3 * PIXELS; i++)
        bytes[i] = (unsigned char)(image[i / 3] >> (16 - 8 * (i % 3)));
    printf("P6\n%d %d\n255\n", WIDTH, HEIGHT);
    fwrite(bytes, 1, sizeof bytes, stdout);
}

int main(int argc, char **argv)
{
    int factor = 1, wants_ppm = 0;
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "ppm") == 0)
            wants_ppm = 1;
        else if ((factor = atoi(argv[i])) < 1) {
            fputs("the arguments are a number, which multiplies the work, and ppm\n", stderr);
            return 2;
        }
    prepare();
    for (long round = 0; round < (long)ROUNDS * factor; round++)
        draw();
    uint32_t sum = checksum();
    if (wants_ppm)
        write_ppm();
    else
        printf("checksum %08x\n", (unsigned)sum);
    return sum != expected_checksum();
}
