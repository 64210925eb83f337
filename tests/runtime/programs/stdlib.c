#include <errno.h>
#include <unistd.h>

#include "seeded.h"

static void show_integer(const char *text, int base)
{
    char *end;
    errno = 0;
    long n = strtol(text, &end, base);
    printf("%s/%d: %ld %d %d ", text, base, n, (int)(end - text), errno == ERANGE);
    errno = 0;
    unsigned long u = strtoul(text, &end, base);
    printf("%lu %d %d\n", u, (int)(end - text), errno == ERANGE);
}

/* Only the first byte is the key, so the order of equal items shows. */
static int by_first_byte(const void *a, const void *b)
{
    return *(const char *)a - *(const char *)b;
}

static void sort_case(void)
{
    static _Alignas(8) char block[4000];
    static const size_t sizes[] = {1, 3, 4, 8, 12, 24};
    size_t size = PICK(sizes), count = below(below(3) ? 10 : 150);
    char *items = block + (below(4) ? 0 : 1), key = below(40);
    for (size_t i = 0; i < size * count; i++)
        items[i] = below(40);
    qsort(items, count, size, by_first_byte);
    unsigned hash = 0;
    for (size_t i = 0; i < size * count; i++)
        hash = 31 * hash + items[i];
    char *found = bsearch(&key, items, count, size, by_first_byte);
    printf("%zu x %zu: %x %d\n", count, size, hash, found ? *found : -1);
}

int main(int argc, char **argv)
{
    static const char *const texts[] = {
        "", "-", " +12a", "0x", "0X1g", "-0x10", "089", "zz", "- 1", "9223372036854775807",
        "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
        "18446744073709551615", "18446744073709551616", "-18446744073709551615",
        "ffffffffffffffff0",
    };
    static const int bases[] = {0, 2, 8, 10, 16, 36};
    for (size_t i = 0; i < COUNT(texts); i++)
        for (size_t j = 0; j < COUNT(bases); j++)
            show_integer(texts[i], bases[j]);
    for (int i = 0; i < CASES(60); i++) {
        char text[40];
        sprintf(text, "%ld", any_long());
        show_integer(text, 2 + below(35));
        sort_case();
        unsigned long n = any_long() | 1UL << below(32);
        printf("%d %d %d %d %d %d ", __builtin_clzl(n), __builtin_ctzl(n), __builtin_popcountl(n),
               __builtin_clz(n), __builtin_ctz(n), __builtin_popcount(n));
        printf("%d %d %x %lx\n", __builtin_ffs(n), __builtin_parityl(n), __builtin_bswap32(n),
               (unsigned long)__builtin_bswap64(n));
    }
    printf("%d %ld %d %ld %g\n", atoi(" -42x"), atol("5000000000"), abs(-3), labs(-4), atof("2.5"));
    printf("%d %d %ld\n", div(-7, 2).quot, div(-7, 2).rem, ldiv(1L << 40, 1000).rem);

    static const unsigned seeds[] = {0, 42, 0xfffffff0};
    printf("%d\n", rand());
    for (size_t i = 0; i < COUNT(seeds); i++) {
        srand(seeds[i]);
        srand48(seeds[i]);
        for (int j = 0; j < 35; j++)
            printf("%d %a\n", rand(), drand48());
        printf("%ld %ld\n", random(), lrand48());
    }

    char *words[] = {"name", "-ab", "-n5", "-x", "-an", "7", "--", "-b", NULL};
    for (int c; (c = getopt(COUNT(words) - 1, words, ":abn:")) != -1;)
        printf("%c %s %d\n", c, c == 'n' ? optarg : "-", optind);
    printf("%d %d\n", optind, getenv("NO SUCH NAME") == NULL);
    return 0;
}
