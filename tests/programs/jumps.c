/* setjmp and longjmp, and volatile variables across them. */
#include <setjmp.h>
#include <stdio.h>

static jmp_buf handler;

static int descend(int depth) {
    if (depth == 0) longjmp(handler, 7);
    return descend(depth - 1) + printf("never");
}

static int attempt(int unchanged) {
    volatile int tries = 0;
    double kept = unchanged * 1.5;
    switch (setjmp(handler)) {
    case 0: puts("first"); break;
    case 7: printf("caught %d\n", tries); break;
    }
    if (++tries < 3) descend(5);
    return tries + unchanged + kept;
}

int main(void) {
    for (int i = 0; i < 2; i++) printf("%d\n", attempt(10 * i));
    return 0;
}
