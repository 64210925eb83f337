/* Wide characters, and the Unix functions that benchmarks lean on. */
#define _GNU_SOURCE
#include <fenv.h>
#include <getopt.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <uchar.h>
#include <values.h>
#include <wchar.h>
#include <wctype.h>

static void wide(void)
{
    for (wint_t c = 0; c < 128; c += 3)
        printf("%d%d%d%d", !iswalpha(c), !iswctype(c, wctype("punct")), towupper(c),
               towctrans(c, wctrans("tolower")));
    const char *text = "aé中\U0001F600";
    mbstate_t state = {0}, back = {0};
    for (const char *at = text; *at; at++) { /* a byte at a time */
        wchar_t c = 0;
        long used = mbrtowc(&c, at, 1, &state);
        printf(" %ld:%x:%d", used, c, !mbsinit(&state));
    }
    for (long used = 1; used; text += used > 0 ? used : 0) {
        char16_t c;
        char bytes[16];
        used = mbrtoc16(&c, text, strlen(text) + 1, &state);
        int size = c16rtomb(bytes, c, &back);
        printf(" %ld:%x:%.*s", used, c, size, bytes);
    }
    printf(" %ld\n", (long)mbrtowc(NULL, "\xc3(", 2, &state));
    wchar_t line[20] = L"abcab";
    wcsncat(line, L"xyz", 2);
    printf("%ls %ls %ls %d\n", wcsrchr(line, 'b'), wcsstr(line, L"ca"), wmemchr(line, 'x', 7),
           !wcsstr(line, L"q"));
}

static void options(void)
{
    static int flag;
    static const struct option all[] = {{"size", required_argument, NULL, 's'},
                                        {"silent", no_argument, &flag, 7},
                                        {"level", optional_argument, NULL, 'l'},
                                        {"levels", optional_argument, NULL, 'l'},
                                        {0}};
    char *words[] = {"p", "--size=3", "-as5", "--siz", "4", "--silent", "--si", "--level",
                     "--lev=2", "--silent=1", "--size", NULL};
    for (int c, at = -1; (c = getopt_long(11, words, ":as:", all, &at)) != -1;)
        printf("%d %d %d %s\n", c, at, flag, c == 's' || c == 'l' ? optarg ?: "-" : "");
}

/* Seeded command lines, with options and other arguments in any order. */
static void mixed_options(void)
{
    static const struct option all[] = {{"name", required_argument, NULL, 'N'}, {0}};
    static char *choices[] = {"-a", "-ab", "-n", "-n5", "-o", "-o7", "-x", "--", "-", "one", "two",
                              "three", "--name", "--name=z"};
    static const char *lists[] = {":abn:o::", "+:abn:o::", "-:abn:o::"};
    for (int trial = 0; trial < 300; trial++) {
        char *words[9] = {"p"};
        int count = 1 + rand() % 8;
        for (int i = 1; i < count; i++)
            words[i] = choices[rand() % 14];
        optind = 0;
        for (int c; (c = getopt_long(count, words, lists[trial % 3], all, NULL)) != -1;)
            printf("%d=%s ", c, optarg ?: "");
        for (int i = 1; i < count; i++)
            printf("%s%s ", i == optind ? "|" : "", words[i]);
        puts("");
    }
}

static void numbered_arguments(void)
{
    printf("%3$s %1$d %2$.2f %1$05x|%2$*4$.*5$e|%%|%10$c %9$g %8$ld %7$g %6$d\n", 17, 2.5, "third",
           -12, 1, 6, 7.5, 8L << 40, 9.25, 'j');
    int first, second;
    int count = sscanf("4 x 567", "%2$d %*s %1$2d", &first, &second);
    printf("%d %d %d\n", count, first, second);
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "C.UTF-8");
    wide();
    options();
    mixed_options();
    numbered_arguments();
    unsigned seed = 5;
    srand48(3);
    for (int i = 0; i < 4; i++)
        printf("%d %ld\n", rand_r(&seed), mrand48());
    struct timeval a = {5, 100}, b = {2, 300}, gap;
    timersub(&a, &b, &gap);
    struct timeb now;
    char *text;
    int length = asprintf(&text, "%ld.%06ld %qd %d", gap.tv_sec, gap.tv_usec, 1LL << 40, HZ);
    printf("%s %d %d %d\n", text, length, MIN(MAXINT, 3), ftime(&now));
    printf("%d %d %ld\n", fegetround() == FE_TONEAREST, access("absent", F_OK), sysconf(_SC_CLK_TCK));
    return 0;
}
