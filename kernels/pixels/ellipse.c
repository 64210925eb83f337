/* Translucent ellipses. Integer steps find the ends of each row, and the span between is blended. */
#include "image.h"
#include "mix.h"

enum { WEIGHT = 150 };

static void blend_span(pixel *to, pixel *end, pixel colour)
{
#ifdef MMI
    uint16x4_t two = (uint16x4_t)(uint32x2_t){colour, colour};
    if ((uintptr_t)to & 4)
        *to = mix(colour, *to, WEIGHT), to++;
    for (pixel *last = end - 1; to < last; to += 2)
        *(uint16x4_t *)to =
            mix_two(two, *(uint16x4_t *)to, (uint16x4_t){WEIGHT, WEIGHT, WEIGHT, WEIGHT});
#endif
    for (; to < end; to++)
        *to = mix(colour, *to, WEIGHT);
}

/* The pixels with (x / a)^2 + (y / b)^2 <= 1. `excess` is how far the row's last one is outside. */
static void ellipse(int centre_x, int centre_y, long a, long b, pixel colour)
{
    pixel *centre = image + centre_y * WIDTH + centre_x;
    long x = a, excess = 0;
    for (long y = 0; y <= b; excess += a * a * (2 * y + 1), y++) {
        for (; excess > 0; x--)
            excess -= b * b * (2 * x - 1);
        blend_span(centre + y * WIDTH - x, centre + y * WIDTH + x + 1, colour);
        if (y > 0)
            blend_span(centre - y * WIDTH - x, centre - y * WIDTH + x + 1, colour);
    }
}

static void prepare(void) {}

static void draw(void)
{
    memset(image, 0xf4, sizeof image);
    ellipse(35, 19, 32, 16, 0xff0072b2);
    ellipse(61, 27, 31, 18, 0xffe69f00);
    ellipse(46, 24, 13, 22, 0xff009e73);
    ellipse(40, 36, 36, 7, 0xffcc79a7);
}

static uint32_t expected_checksum(void) { return 0x76131cd7; }
