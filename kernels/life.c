/* Conway's Life on a torus: byte loads from three rows at once, and little to mispredict. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 16, LAP = 4 * N }; /* a glider moves one cell in four generations */

typedef unsigned char board[N][N];

static void step(board from, board to)
{
    for (int y = 0; y < N; y++) {
        int up = y ? y - 1 : N - 1, down = y < N - 1 ? y + 1 : 0;
        for (int x = 0; x < N; x++) {
            int left = x ? x - 1 : N - 1, right = x < N - 1 ? x + 1 : 0;
            int neighbours = from[up][left] + from[up][x] + from[up][right] + from[y][left]
                           + from[y][right] + from[down][left] + from[down][x] + from[down][right];
            to[y][x] = neighbours == 3 || (neighbours == 2 && from[y][x]);
        }
    }
}

static void add_glider(board cells, int y, int x)
{
    cells[y][x + 1] = cells[y + 1][x + 2] = 1;
    cells[y + 2][x] = cells[y + 2][x + 1] = cells[y + 2][x + 2] = 1;
}

int main(int argc, char **argv)
{
    static board start, even, odd;
    long generations = LAP * (argc > 1 ? atol(argv[1]) : 1);
    for (int i = 0; i < 4; i++)
        add_glider(start, 8 * (i / 2) + 1, 8 * (i % 2) + 2);
    memcpy(even, start, sizeof start);
    for (long generation = 0; generation < generations; generation += 2) {
        step(even, odd);
        step(odd, even);
    }
    printf("one generation short of %ld:\n", generations);
    for (int y = 0; y < 5; y++) {
        char row[N + 1] = "";
        for (int x = 0; x < N; x++)
            row[x] = odd[y][x] ? '#' : '.';
        puts(row);
    }
    return memcmp(even, start, sizeof start) != 0;
}
