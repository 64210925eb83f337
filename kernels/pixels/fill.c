/* Solid rectangles, as a window system fills them. The built-ins store two pixels at once. */
#include "image.h"

#ifdef MMI
static void fill_span(pixel *to, pixel *end, pixel colour)
{
    uint32x2_t one = (uint32x2_t)(uint64_t)colour, two = punpcklwd_u(one, one);
    if ((uintptr_t)to & 4)
        *to++ = colour;
    for (pixel *last = end - 1; to < last; to += 2)
        *(uint32x2_t *)to = two;
    if (to < end)
        *to = colour;
}
#else
static void fill_span(pixel *to, pixel *end, pixel colour)
{
    while (to < end)
        *to++ = colour;
}
#endif

static const struct rectangle { int x, y, width, height; pixel colour; } rectangles[] = {
    {0, 0, WIDTH, HEIGHT, 0xff1d2b3a}, {5, 4, 56, 30, 0xffe8e8e8}, {5, 4, 56, 5, 0xff0072b2},
    {9, 13, 33, 2, 0xff808080},        {9, 18, 41, 2, 0xff808080}, {36, 22, 55, 22, 0xfff0e442},
    {36, 22, 55, 5, 0xffd55e00},       {67, 35, 19, 6, 0xff009e73},
};

static void prepare(void) {}

static void draw(void)
{
    for (size_t i = 0; i < sizeof rectangles / sizeof *rectangles; i++) {
        struct rectangle box = rectangles[i];
        pixel *row = image + box.y * WIDTH + box.x;
        for (int y = 0; y < box.height; y++, row += WIDTH)
            fill_span(row, row + box.width, box.colour);
    }
}

static uint32_t expected_checksum(void) { return 0xc4efda14; }
