/* Eight queens by backtracking: recursion, and branches that are hard to predict. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 8, SOLUTIONS = 92 };

static int column_used[N], rising_used[2 * N], falling_used[2 * N];
static long placements;

static int solve(int row)
{
    if (row == N)
        return 1;
    int found = 0;
    for (int column = 0; column < N; column++) {
        int rising = row + column, falling = row - column + N;
        if (column_used[column] || rising_used[rising] || falling_used[falling])
            continue;
        placements++;
        column_used[column] = rising_used[rising] = falling_used[falling] = 1;
        found += solve(row + 1);
        column_used[column] = rising_used[rising] = falling_used[falling] = 0;
    }
    return found;
}

int main(int argc, char **argv)
{
    int rounds = 3 * (argc > 1 ? atoi(argv[1]) : 1), found = 0;
    for (int round = 0; round < rounds; round++)
        found = solve(0);
    printf("%d solutions, %ld queens placed\n", found, placements);
    return found != SOLUTIONS;
}
