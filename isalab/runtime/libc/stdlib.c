/* Sorting, searching, random numbers and small arithmetic. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int abs(int n) { return n < 0 ? -n : n; }
long labs(long n) { return n < 0 ? -n : n; }
long long llabs(long long n) { return n < 0 ? -n : n; }
intmax_t imaxabs(intmax_t n) { return n < 0 ? -n : n; }
div_t div(int a, int b) { return (div_t){a / b, a % b}; }
ldiv_t ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }
lldiv_t lldiv(long long a, long long b) { return (lldiv_t){a / b, a % b}; }
imaxdiv_t imaxdiv(intmax_t a, intmax_t b) { return (imaxdiv_t){a / b, a % b}; }

/* ---- Sorting and searching ---- */

typedef int comparison(const void *, const void *);
typedef int __attribute__((may_alias)) four_bytes;
typedef long __attribute__((may_alias)) eight_bytes;

struct sort {
    comparison *compare;
    size_t size;
    size_t word;   /* the size again if every item is aligned to it, else 0 */
    char *scratch; /* room for half of the items */
};

static void merge_sort(const struct sort *s, char *items, size_t count)
{
    size_t size = s->size, half = count / 2;
    char *right = items + half * size, *end = items + count * size;
    if (half > 1)
        merge_sort(s, items, half);
    if (count - half > 1)
        merge_sort(s, right, count - half);
    char *left = memcpy(s->scratch, items, half * size), *left_end = left + half * size;
    for (; left != left_end && right != end; items += size) {
        const char *least = left;
        if (s->compare(left, right) <= 0)
            left += size;
        else
            least = right, right += size;
        if (s->word == 4)
            *(four_bytes *)items = *(const four_bytes *)least;
        else if (s->word == 8)
            *(eight_bytes *)items = *(const eight_bytes *)least;
        else
            memcpy(items, least, size);
    }
    memcpy(items, left, left_end - left); /* anything left on the right is in place already */
}

/* Shell's sort needs no memory. */
static void shell_sort(const struct sort *s, char *items, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : gap * 5 / 11;
        size_t stride = gap * s->size;
        for (char *next = items + stride; next < items + count * s->size; next += s->size)
            for (char *b = next; b >= items + stride && s->compare(b - stride, b) > 0; b -= stride)
                for (char *at = b; at < b + s->size; at++) {
                    char other = *(at - stride);
                    *(at - stride) = *at;
                    *at = other;
                }
    }
}

/* A merge sort, so equal items keep their order, and no input takes quadratic time. */
void qsort(void *items, size_t count, size_t size, comparison *compare)
{
    if (count < 2 || !size)
        return;
    _Alignas(16) char small[512];
    size_t needed = count / 2 * size;
    struct sort s = {compare, size, (size_t)items & (size - 1) ? 0 : size,
                     needed <= sizeof small ? small : malloc(needed)};
    if (s.scratch)
        merge_sort(&s, items, count);
    else
        shell_sort(&s, items, count);
    if (s.scratch != small)
        free(s.scratch);
}

void *bsearch(const void *key, const void *items, size_t count, size_t size, comparison *compare)
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        char *item = (char *)items + middle * size;
        int order = compare(key, item);
        if (order == 0)
            return item;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

/* ---- Random numbers ----
 *
 * r[i] = r[i - 3] + r[i - 31], seeded by Park and Miller's generator. That is the sequence of
 * Linux's usual C library, so a program prints here what it prints at home. */

enum { LONG_LAG = 31, SHORT_LAG = 3 };

static unsigned history[LONG_LAG];
static int oldest, recent; /* equal only before the first seeding */

static int step(void)
{
    unsigned sum = history[oldest] += history[recent];
    oldest = oldest == LONG_LAG - 1 ? 0 : oldest + 1;
    recent = recent == LONG_LAG - 1 ? 0 : recent + 1;
    return (int)(sum >> 1);
}

static void seed_history(unsigned seed)
{
    long value = seed ? (int)seed : 1;
    for (int i = 0; i < LONG_LAG; i++) {
        history[i] = (unsigned)value;
        value = value * 16807 % 2147483647;
        if (value < 0)
            value += 2147483647;
    }
    oldest = SHORT_LAG, recent = 0;
    for (int i = 0; i < 10 * LONG_LAG; i++)
        step();
}

int rand(void)
{
    if (oldest == recent)
        seed_history(1);
    return step();
}

void srand(unsigned seed) { seed_history(seed); }
void srandom(unsigned seed) { seed_history(seed); }
long random(void) { return rand(); }

/* Three steps of C's own example generator give 11, 10 and 10 bits. */
int rand_r(unsigned *seed)
{
    int result = 0;
    for (int i = 0; i < 3; i++) {
        *seed = *seed * 1103515245 + 12345;
        result = result << 10 | (*seed >> 16 & (i ? 1023 : 2047));
    }
    return result;
}

/* POSIX specifies this generator exactly. */
static long state48;

static long step48(void) { return state48 = (state48 * 0x5deece66dUL + 11) & ((1L << 48) - 1); }

void srand48(long seed) { state48 = (seed & 0xffffffff) << 16 | 0x330e; }
long lrand48(void) { return step48() >> 17; }
long mrand48(void) { return (int)(step48() >> 16); }
double drand48(void) { return step48() * 0x1p-48; }
