/* What a rewriter is most likely to break, in a program with the whole of glibc. */
#include <alloca.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define APART __attribute__((noinline))

static __thread int own = 7;
static jmp_buf back;
static int started;
static volatile sig_atomic_t caught;
static ucontext_t here, there;
extern void absent(void) __attribute__((weak));

__attribute__((constructor)) static void start(void) { started = 42; }
__attribute__((destructor)) static void finish(void) { puts("destructor"); }
static void at_exit(void) { puts("atexit"); }
static void handler(int number) { caught = number + own; }
static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

APART static void dive(int depth, int value) {
    if (!depth) longjmp(back, value);
    dive(depth - 1, value);
    puts("never");
}

APART static int scaled(int n) { return n * 7919 % 211 + started; }

APART static int pick(int n, int x) {
    switch (n) {
    case 0: return x + 11;
    case 1: return x * 3;
    case 2: x ^= 5; /* falls through */
    case 3: return x - 7;
    case 4: return x << 2;
    case 5: return printf("five\n");
    case 7: return x / 3;
    default: return -x;
    }
}

APART static int threaded(const char *code) {
    static void *const labels[] = {&&stop, &&add, &&twice};
    int sum = 0;
    goto *labels[(int)*code++];
add: sum += 3; goto *labels[(int)*code++];
twice: sum *= 2; goto *labels[(int)*code++];
stop: return sum;
}

APART static int by_offsets(int n) {
    static const int offsets[] = {&&first - &&first, &&second - &&first};
    goto *(&&first + offsets[n]);
first: return started;
second: return own;
}

APART static int on_stack(int n) {
    char *bytes = alloca(n);
    memset(bytes, 2, n);
    return bytes[n / 2] + n;
}

static void coroutine(void) {
    for (int i = 0;; i++) {
        printf("coroutine %d\n", i);
        swapcontext(&there, &here);
    }
}

int main(int argc, char **argv) {
    static char stack[1 << 16];
    int numbers[200], sum = 0;
    atexit(at_exit);
    for (int i = 0; i < 200; i++) numbers[i] = scaled(i);
    qsort(numbers, 200, sizeof *numbers, by_value);
    for (int i = 0; i < 400; i++) sum += pick(i % 5, numbers[i / 2]);
    printf("%d %d %d %d\n", sum, started, own++, threaded("\1\2\1\2\2"));
    printf("%d %d %d\n", by_offsets(argc - 1), on_stack(100 * argc), absent != 0);
    for (volatile int value = 0; value < 3; value++) {
        int got = setjmp(back);
        if (!got) dive(3, value * 5);
        printf("longjmp %d\n", got);
    }
    if (argc > 1) return 0; /* the profile sees nothing of the rest */

    for (int i = 5; i < 9; i++) printf("%d\n", pick(i, sum));
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    int failed = munmap((void *)1, 1); /* its stub branches to code outside its symbol */
    printf("%d %d %s\n", caught, failed, strerror(errno));
    printf("%2$s %1$.17g %3$Lf\n", sin(sum), "positional", 1.0L / 3 * sum);
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_OVERFLOW);
    printf("%g %d\n", nearbyint(argc + 0.25), fetestexcept(FE_OVERFLOW) != 0);
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&there, coroutine, 0);
    for (int i = 0; i < 2; i++) swapcontext(&here, &there);
    return 3;
}
