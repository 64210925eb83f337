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
                                        {0}};
    char *words[] = {"p", "--size=3", "-as5", "--siz", "4", "--silent", "--si", "--level",
                     "--level=2", "--silent=1", "--size", NULL};
    for (int c, at = -1; (c = getopt_long(11, words, ":as:", all, &at)) != -1;)
        printf("%d %d %d %s\n", c, at, flag, c == 's' || c == 'l' ? optarg ?: "-" : "");
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "C.UTF-8");
    wide();
    options();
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
