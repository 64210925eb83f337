/* Variables that are named as the compiler's own places in the frame are. */
#include <stdio.h>

long *volatile where;

__attribute__((noinline)) int sum(int *p) { return p[0] + p[1]; }

#define BY_CALL(name)                                  \
    __attribute__((noinline)) int call_##name(int n) { \
        int name[2] = {n + 20, n + 21};                \
        return sum(name);                              \
    }

#define BY_POINTER(name)                                     \
    __attribute__((noinline)) long pointer_##name(long n) { \
        long name[2];                                        \
        name[1] = 0;                                         \
        where = name;                                        \
        where[1] = n * n * n * 42;                           \
        return name[1];                                      \
    }

#define NAMES(X) X(spill) X(spillway) X(saved) X(saved_state) X(incoming) X(temporary)
#define PRINT(name) printf("%d %ld\n", call_##name(argc), pointer_##name(argc));

NAMES(BY_CALL)
NAMES(BY_POINTER)

int main(int argc, char **argv) {
    NAMES(PRINT)
    return 0;
}
