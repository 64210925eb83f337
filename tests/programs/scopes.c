/* Names: typedefs that are hidden and come back, linkage, statics and inline functions. */
#include <stdio.h>

typedef int T, Pair[2], *Pointer;
typedef T T;
enum { A, B = 5, C, D = C * 2, NEGATIVE = -1 };
enum wide { WIDE = 1L << 40 };
enum plain { P };
int shared;
int shared;
extern int table[];
static int forward(void);

inline int square(int x) { return x * x; }
extern int square(int);
static inline int unused(void) { extern int nowhere(void); return nowhere(); }
static int counter(void) { static int n = 10; return n++; }
static int other_counter(void) { static int n; return n++; }
static int hide(int T) { return T * 2; }
static T back(T (T2), Pointer p) { return T2 + *p; }

int main(void) {
    T T = 3, U = T * 2;
    {
        typedef char T;
        struct s { T T; } s = {sizeof(T)};
        enum { U = 9, Pair };
        printf("%d %d %d\n", s.T, U, Pair);
    }
    const Pair pair = {1, 2};
    int shared = 7;
    {
        extern int shared;
        shared += table[1];
        printf("%d ", shared);
    }
    for (int shared = 0; shared < 1; shared++) { int shared = 4; printf("%d ", shared); }
    counter(), other_counter();
    goto Pointer;
Pointer:
    printf("%d %d %d %d %d\n", shared, counter(), other_counter(), hide(U), back(pair[1], &T));
    printf("%d %d %zu %d %s\n", D, square(forward()), sizeof(enum wide), (enum plain)-1 > 0, __func__);
    return 0;
}

int table[] = {1, 2};
static int forward(void) { return NEGATIVE - B; }
