/* Pointers and arrays: arithmetic, decay, several dimensions, and pointers to functions. */
#include <stddef.h>
#include <stdio.h>

struct triple { int a, b, c; } triples[5];
int grid[3][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}};

static int add(int a, int b) { return a + b; }
static int subtract(int a, int b) { return a - b; }
static int (*choose(int which))(int, int) { return which ? subtract : &add; }
static int (*const table[])(int, int) = {add, subtract};
static int apply(int f(int, int), int row[static 2]) { return (***f)(row[0], row[1]); }
static void swap(int **p, int **q) { int *t = *p; *p = *q; *q = t; }

int main(void) {
    int *p = grid[0], *q = &grid[2][3], (*row)[4] = grid + 1;
    unsigned step = 3;
    signed char back = -2;
    printf("%td %d %d %d %d\n", q - p, 2[p], q[back], *(q - step), row[1][1]);
    printf("%zu %zu %zu %zu\n", sizeof grid, sizeof *grid, sizeof(0, grid), sizeof *&grid);
    swap(&p, &q);
    printf("%d %d %d\n", p > q, *p, (*row++)[2]);
    printf("%d\n", **row);
    *q++ += 10;
    ++*q;
    q += step;
    p -= step;
    printf("%d %d %d %d\n", grid[0][0], grid[0][1], *q, *--p);
    struct triple *last = triples + 4;
    (last - step)->c = 9;
    printf("%td %td %d\n", triples - last, (char *)&last->b - (char *)triples, triples[1].c);
    printf("%d %d %d\n", choose(1)(9, 4), table[0](9, 4), apply(table[1], grid[1]));
    void *bytes = grid;
    printf("%d %d %d %c\n", *(int *)(bytes + 8), bytes == NULL, !bytes, "text"[step]);
    printf("%zu\n", (size_t)&((struct triple *)0)[2].b);
    return 0;
}
