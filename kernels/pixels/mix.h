/* Mixing pixels: each channel becomes (top * weight + bottom * (256 - weight)) / 256.
 *
 * A product needs 16 bits, so the even and the odd channels are worked on apart. Plain C does two
 * channels at once in this way, and the built-ins four. (Unpacking the bytes instead would take
 * punpcklbh, which is slow on the 3A, and packushb, which QEMU gets wrong.) */

static inline pixel mix(pixel top, pixel bottom, uint32_t weight)
{
    uint32_t rest = 256 - weight;
    uint32_t even = (top & 0x00ff00ff) * weight + (bottom & 0x00ff00ff) * rest;
    uint32_t odd = (top >> 8 & 0x00ff00ff) * weight + (bottom >> 8 & 0x00ff00ff) * rest;
    return (even >> 8 & 0x00ff00ff) | (odd & 0xff00ff00);
}

#ifdef MMI
static inline uint16x4_t times(uint16x4_t a, uint16x4_t b)
{
    return (uint16x4_t)pmullh((int16x4_t)a, (int16x4_t)b);
}

static inline uint16x4_t mix_two(uint16x4_t top, uint16x4_t bottom, uint16x4_t weight)
{
    uint16x4_t rest = psubh_u((uint16x4_t){256, 256, 256, 256}, weight);
    uint16x4_t even = paddh_u(times(top & 0xff, weight), times(bottom & 0xff, rest));
    uint16x4_t odd = paddh_u(times(psrlh_u(top, 8), weight), times(psrlh_u(bottom, 8), rest));
    return psrlh_u(even, 8) | (odd & 0xff00);
}
#endif
