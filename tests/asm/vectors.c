/* Vectors of 8 bytes as people use them, with the instructions' help or without. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#ifdef __mips_loongson_mmi
#include <loongson-mmiintrin.h>
#endif

typedef uint8_t bytes __attribute__((vector_size(8)));
typedef int16_t __attribute__((vector_size(8))) halves;
typedef unsigned words __attribute__((__vector_size__(2 * sizeof(int))));

static const bytes ramp = {1, 2, 3, 4, 5, 6, 7, 250};
static halves table[] = {{-1, -1, -1, -1}, {1, 2}, (halves){0, 0, 0, 0x7ff0}};
struct holder { char tag; words value; };

#define SHOW(v) printf("%s %016lx\n", #v, (unsigned long)(v))

__attribute__((noinline)) static halves sum(int count, ...)
{
    va_list rest;
    va_start(rest, count);
    halves total = {0};
    while (count--)
        total += va_arg(rest, halves);
    va_end(rest);
    return total;
}

int main(int argc, char **argv)
{
    bytes b = ramp + (uint8_t)argc;
    halves h = {argc, -300, 7 * argc, -1}, k = table[1] - 3;
    struct holder holder = {'x', {0xfff00000u, 0x7ff00000u + argc}};
    words w = holder.value;
    SHOW(b + b); SHOW(b - ramp * 3); SHOW(b >> 1); SHOW(b / ramp); SHOW(~b); SHOW(b == ramp + 1);
    SHOW(h * k); SHOW(h >> 2); SHOW(h << 3); SHOW(-h); SHOW(h % k); SHOW(h < k); SHOW(h & k);
    SHOW(h | table[2]); SHOW(h ^ table[0]); SHOW(1 - h); SHOW(h << (k & 3));
    SHOW(w >> argc); SHOW(w * w); SHOW(w + (words)b); SHOW(argc ? w : w + 1);
    SHOW((halves)0x7ff0000000000001); SHOW(sum(3, h, k, table[0]));
    h[argc] = 9, h[3]++, k <<= 1, k++;
    SHOW(h); SHOW(k);
    union { bytes whole; uint8_t part[8]; } both = {b};
    uint16_t plain[4] __attribute__((aligned(8))) = {1, 2, 3, 4};
    *(halves *)plain += h;
    printf("%d %d %d %d %d %zu\n", h[1], (h + k)[argc], b[7], both.part[2], plain[3], sizeof holder);
}
