/* A function that calls setjmp needs its frame until it returns, though it has no variables. */
#include <setjmp.h>
#include <stdio.h>

static jmp_buf back, levels[4];
static int depth;

__attribute__((noinline)) int fill_the_stack_and_fail(void) {
    volatile long words[16];
    for (int i = 0; i < 16; i++) words[i] = 0;
    longjmp(back, 1);
}

__attribute__((noinline)) int guarded(void) {
    if (setjmp(back)) return 42;
    return fill_the_stack_and_fail();
}

int descend(void) {
    if (setjmp(levels[depth])) return 10;
    if (++depth == 4) longjmp(levels[1], 1);
    return 1 + descend();
}

int main(void) {
    printf("%d\n", guarded());
    printf("%d\n", descend());
    return 0;
}
