/* A binomial blur of a grey image, across and then down. Bytes may alias anything. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void blur(unsigned char *to, const unsigned char *from, int width, int height, int stride)
{
    for (int y = 1; y < height - 1; y++)
        for (int x = 1; x < width - 1; x++) {
            int at = y * width + x;
            to[at] = (from[at - stride] + 2 * from[at] + from[at + stride] + 2) >> 2;
        }
}

int main(int argc, char **argv)
{
    int width = 100, height = 60, passes = 3 * (argc > 1 ? atoi(argv[1]) : 1), wrong = 0;
    unsigned char *image = malloc(width * height), *half = malloc(width * height);
    for (int at = 0; at < width * height; at++)
        image[at] = at % width + 2 * (at / width);
    memcpy(half, image, width * height);
    for (int pass = 0; pass < passes; pass++) {
        blur(half, image, width, height, 1);
        blur(image, half, width, height, width);
    }
    for (int at = 0; at < width * height; at++) /* blurring leaves a ramp as it is */
        wrong += image[at] != at % width + 2 * (at / width);
    printf("%d pixels changed\n", wrong);
    return wrong != 0;
}
