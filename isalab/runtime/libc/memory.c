/* Blocks of memory, and the string functions that are worth doing eight bytes at a time.
 *
 * A misaligned access faults, so each goes by bytes until its pointers are aligned. An aligned
 * word never straddles two pages: if one of its bytes may be read, all of them may. */
#include <string.h>

/* may_alias: these words overlay objects of any type, which C otherwise allows only to char. */
typedef unsigned long __attribute__((may_alias)) word;
typedef unsigned char byte;

#define ONES 0x0101010101010101UL
#define MISALIGNMENT(pointer) ((size_t)(pointer) & 7)

/* Subtracting 1 turns a byte's top bit from clear to set only by a borrow from a zero byte. */
#define HAS_ZERO_BYTE(w) (((w) - ONES) & ~(w) & ONES << 7)

/* The 3A moves 16 bytes at once through its floating-point unit, which a kernel keeps off. */
#if defined __mips_loongson_ext && !defined __KERNEL_MODE__
#define QUADS
#include <bits/quads.h>
#endif

static void copy_words(word *to, const word *from, size_t count)
{
#ifdef QUADS
    if (count > 8) {
        if ((size_t)to & 8)
            *to++ = *from++, count--;
        size_t done = copy_quads(to, from, count);
        to += done, from += done, count -= done;
    }
#endif
    for (; count >= 4; count -= 4, to += 4, from += 4) {
        word a = from[0], b = from[1], c = from[2], d = from[3];
        to[0] = a, to[1] = b, to[2] = c, to[3] = d;
    }
    for (; count; count--)
        *to++ = *from++;
}

/* From a misaligned source: each word is joined from the two aligned words that hold it. */
static void copy_shifted_words(word *to, const byte *from, size_t count)
{
    size_t shift = 8 * MISALIGNMENT(from);
    const word *source = (const word *)(from - MISALIGNMENT(from));
    word low = *source;
    for (word *end = to + count; to != end; to++) {
        word high = *++source;
        *to = low >> shift | high << (64 - shift);
        low = high;
    }
}

/* Lowest address first, which is also right for a move down into an overlapping block. */
static void *copy_forward(void *destination, const void *source, size_t size)
{
    byte *to = destination, *end = to + size;
    const byte *from = source;
    if (size >= 8) {
        while (MISALIGNMENT(to))
            *to++ = *from++;
        size_t words = (size_t)(end - to) / 8;
        if (MISALIGNMENT(from))
            copy_shifted_words((word *)to, from, words);
        else
            copy_words((word *)to, (const word *)from, words);
        to += 8 * words;
        from += 8 * words;
    }
    while (to != end)
        *to++ = *from++;
    return destination;
}

void *memcpy(void *destination, const void *source, size_t size)
{
    return copy_forward(destination, source, size);
}

void *memmove(void *destination, const void *source, size_t size)
{
    if ((size_t)destination - (size_t)source >= size)
        return copy_forward(destination, source, size);
    byte *start = destination, *to = start + size;
    const byte *from = (const byte *)source + size;
    if (MISALIGNMENT(to) == MISALIGNMENT(from)) {
        while (MISALIGNMENT(to) && to != start)
            *--to = *--from;
        while (to - start >= 8) {
            to -= 8, from -= 8;
            *(word *)to = *(const word *)from;
        }
    }
    while (to != start)
        *--to = *--from;
    return destination;
}

void *memset(void *destination, int value, size_t size)
{
    byte *to = destination, *end = to + size;
    if (size >= 8) {
        word pattern = (byte)value * ONES;
        while (MISALIGNMENT(to))
            *to++ = (byte)value;
#ifdef QUADS
        if (end - to >= 72) {
            *(word *)to = pattern;
            to += (size_t)to & 8;
            to += 8 * fill_quads((word *)to, pattern, (size_t)(end - to) / 8);
        }
#endif
        for (byte *stop = to + ((end - to) & -32); to != stop; to += 32) {
            word *words = (word *)to;
            words[0] = words[1] = words[2] = words[3] = pattern;
        }
        for (; end - to >= 8; to += 8)
            *(word *)to = pattern;
    }
    while (to != end)
        *to++ = (byte)value;
    return destination;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const byte *a = left, *b = right;
    if (!MISALIGNMENT((size_t)a | (size_t)b))
        for (; size >= 8 && *(const word *)a == *(const word *)b; size -= 8)
            a += 8, b += 8;
    for (; size; size--, a++, b++)
        if (*a != *b)
            return *a - *b;
    return 0;
}

void *memchr(const void *block, int value, size_t size)
{
    const byte *at = block;
    for (; size && MISALIGNMENT(at); size--, at++)
        if (*at == (byte)value)
            return (void *)at;
    for (word pattern = (byte)value * ONES; size >= 8; size -= 8, at += 8) {
        word differences = *(const word *)at ^ pattern;
        if (HAS_ZERO_BYTE(differences))
            break;
    }
    for (; size; size--, at++)
        if (*at == (byte)value)
            return (void *)at;
    return NULL;
}

size_t strlen(const char *text)
{
    const char *at = text;
    for (; MISALIGNMENT(at); at++)
        if (!*at)
            return at - text;
    for (word w; w = *(const word *)at, !HAS_ZERO_BYTE(w);)
        at += 8;
    while (*at)
        at++;
    return at - text;
}

int strcmp(const char *left, const char *right)
{
    const byte *a = (const byte *)left, *b = (const byte *)right;
    if (*a == *b && !MISALIGNMENT((size_t)a | (size_t)b))
        for (word w; w = *(const word *)a, w == *(const word *)b && !HAS_ZERO_BYTE(w);)
            a += 8, b += 8;
    while (*a == *b && *a)
        a++, b++;
    return *a - *b;
}

char *strcpy(char *destination, const char *from)
{
    char *to = destination;
    if (!MISALIGNMENT((size_t)to | (size_t)from))
        for (word w; w = *(const word *)from, !HAS_ZERO_BYTE(w); to += 8, from += 8)
            *(word *)to = w;
    while ((*to++ = *from++) != '\0')
        continue;
    return destination;
}
