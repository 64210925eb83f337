/* For memcpy and memset on the 3A: 64 bytes a turn, in accesses of 16.
 * `to` is a multiple of 16. Each gives the number of words that it has done. */

static inline size_t fill_quads(word *to, word pattern, size_t count)
{
    for (word *end = to + (count & -8); to != end; to += 8)
        __asm__("gssq %1,%1,0(%0)\n gssq %1,%1,16(%0)\n gssq %1,%1,32(%0)\n gssq %1,%1,48(%0)"
                : : "r"(to), "r"(pattern) : "memory");
    return count & -8;
}

#define LOAD_QUAD(low, high, from, offset) \
    __asm__("gslq %1,%0,%3(%2)" : "=r"(low), "=r"(high) : "r"(from), "i"(offset) : "memory")
#define STORE_QUAD(low, high, to, offset) \
    __asm__("gssq %1,%0,%3(%2)" : : "r"(low), "r"(high), "r"(to), "i"(offset) : "memory")
#define LOAD_WORDS(low, high, from, offset) low = from[offset / 8], high = from[offset / 8 + 1]

#define COPY_QUADS(LOAD)                                              \
    for (; to != end; to += 8, from += 8) {                           \
        word a, b, c, d, e, f, g, h;                                  \
        LOAD(a, b, from, 0); LOAD(c, d, from, 16);                    \
        LOAD(e, f, from, 32); LOAD(g, h, from, 48);                   \
        STORE_QUAD(a, b, to, 0); STORE_QUAD(c, d, to, 16);            \
        STORE_QUAD(e, f, to, 32); STORE_QUAD(g, h, to, 48);           \
    }

static inline size_t copy_quads(word *to, const word *from, size_t count)
{
    word *end = to + (count & -8);
    if ((size_t)from & 8)
        COPY_QUADS(LOAD_WORDS)
    else
        COPY_QUADS(LOAD_QUAD)
    return count & -8;
}
