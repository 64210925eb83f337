/* Alpha blending: a picture whose pixels each have their own opacity, over a chequerboard. */
#include "image.h"
#include "mix.h"

static _Alignas(8) pixel picture[PIXELS], board[PIXELS];

static void prepare(void)
{
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 0; x < WIDTH; x++) {
            uint32_t alpha = x * 255 / (WIDTH - 1);
            picture[y * WIDTH + x] = alpha << 24 | 5 * y << 16 | (114 + x) << 8 | (240 - 5 * y);
            board[y * WIDTH + x] = (x ^ y) & 8 ? 0xff303030 : 0xffe0e0e0;
        }
}

/* An alpha of 0 to 255 is stretched to a weight of 0 to 256. */
#ifdef MMI
static void draw(void)
{
    for (int i = 0; i < PIXELS; i += 2) {
        uint16x4_t top = *(uint16x4_t *)&picture[i], odd = psrlh_u(top, 8);
        uint16x4_t alpha = pshufh_u(odd, odd, 0xf5); /* halves 1, 1, 3, 3 */
        uint16x4_t weight = paddh_u(alpha, psrlh_u(alpha, 7));
        *(uint16x4_t *)&image[i] = mix_two(top, *(uint16x4_t *)&board[i], weight);
    }
}
#else
static void draw(void)
{
    for (int i = 0; i < PIXELS; i++) {
        uint32_t alpha = picture[i] >> 24;
        image[i] = mix(picture[i], board[i], alpha + (alpha >> 7));
    }
}
#endif

static uint32_t expected_checksum(void) { return 0x9eb6a095; }
