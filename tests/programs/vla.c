/* Variable-length arrays: their sizes, their strides, and the return of their storage. */
#include <stdio.h>
#include <stdlib.h>

void *alloca(size_t);
static long trace(int n, long m[n][n]);
static void fill(int rows, int columns, long m[*][*]);

static void fill(int rows, int columns, long m[rows][columns]) {
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) m[i][j] = 10 * i + j;
}
static long trace(int n, long m[n][n]) {
    long sum = 0;
    while (n--) sum += m[n][n]; /* the stride does not change with n */
    return sum;
}

static int borrow(int n) {
    char *first = __builtin_alloca(n), *second = alloca(n);
    first[n - 1] = 2, second[n - 1] = 3;
    return first[n - 1] * second[n - 1];
}

int main(void) {
    int n = 4;
    typedef long row[n];
    row square[n++];
    fill(4, 4, square);
    printf("%zu %zu %ld %d\n", sizeof square, sizeof(row), trace(4, square), n);
    long (*heap)[n] = malloc(sizeof(long[3][n])), (*last)[n] = heap + 2;
    fill(3, n, heap);
    printf("%td %ld %ld\n", last - heap, last[-1][4], ((long (*)[n - 2])heap)[2][0]);
    size_t size = sizeof *last--;
    printf("%zu %ld\n", size, **last);
    long total = 0;
    for (int i = 0; i < 3000; i++) { /* 300 MB of stack, unless each trip frees its own */
        char scratch[100000 + i];
        scratch[i] = i & 63;
        total += scratch[i];
        if (i % 3) continue;
        int more[n];
        more[0] = 1;
        total += more[0];
    }
    int trips = 0;
again:;
    char block[100000 + n];
    block[trips] = 1;
    total += block[trips];
    if (++trips < 3000) goto again;
    printf("%ld\n", total + borrow(n));
    return 0;
}
