#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf escape;
static volatile long one = 1;

/* Holds enough values across a call to want every saved register, then leaves by longjmp. */
static long descend(int depth, int value)
{
    long a = one + 1, b = one + 2, c = one + 3, d = one + 4, e = one + 5, f = one + 6, g = one + 7;
    double p = one * 1.5, q = one * 2.5, r = one * 3.5, s = one * 4.5, t = one * 5.5;
    if (depth == 0)
        longjmp(escape, value);
    if (depth < 0)
        return 0;
    long below = descend(depth - 1, value);
    return (((below * a + b) * c + d) * e + f) * g + (long)(((below * p + q) * r + s) * t);
}

static int catch(int value)
{
    volatile int passes = 0;
    switch (setjmp(escape)) {
    case 0:
        passes++;
        descend(5, value);
        return -1;
    case 1:
        return 10 + passes;
    default:
        return 20 + passes;
    }
}

static void on_signal(int number) { printf("signal %d\n", number); }
static void first(void) { puts("first registered"); }
static void third(void) { puts("registered during exit"); }

static void second(void)
{
    puts("second registered");
    atexit(third);
}

int main(void)
{
    long a = one * 11, b = one * 12, c = one * 13, d = one * 14, e = one * 15, f = one * 16;
    double p = one * 0.25, q = one * 0.5, r = one * 0.75, s = one * 1.25, t = one * 1.75;
    for (int value = 0; value < 3; value++)
        printf("%d\n", catch(value));
    printf("%ld %ld %ld %ld %ld %ld %g %g %g %g %g\n", a, b, c, d, e, f, p, q, r, s, t);

    signal(SIGINT, SIG_DFL); /* a shell starts a background job with it ignored */
    printf("%d\n", signal(SIGINT, on_signal) == SIG_DFL);
    printf("%d\n", raise(SIGINT));
    printf("%d\n", signal(SIGINT, SIG_IGN) == on_signal);
    printf("%d\n", raise(SIGINT));
    atexit(first);
    atexit(second);
    exit(7);
}
