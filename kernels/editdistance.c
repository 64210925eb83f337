/* The edit distance between two strings, by dynamic programming. Each cell is the least of three
 * neighbours: work for conditional moves, with a dependence carried along the row. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 150 };

static char first[N], second[N];
static int cost[N + 1][N + 1];

static unsigned seed = 1;

static unsigned next_random(void)
{
    seed = seed * 1664525 + 1013904223;
    return seed >> 8;
}

static int min(int a, int b) { return a < b ? a : b; }

static int distance(const char *a, const char *b)
{
    for (int i = 0; i <= N; i++)
        cost[i][0] = cost[0][i] = i;
    for (int i = 1; i <= N; i++)
        for (int j = 1; j <= N; j++) {
            int replace = cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
            cost[i][j] = min(replace, min(cost[i - 1][j], cost[i][j - 1]) + 1);
        }
    return cost[N][N];
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 1;
    long total = 0;
    for (int round = 0; round < rounds; round++) {
        int differing = 0;
        for (int i = 0; i < N; i++) {
            first[i] = "ACGT"[next_random() >> 22];
            second[i] = "ACGT"[next_random() >> 22];
            differing += first[i] != second[i];
        }
        int edits = distance(first, second);
        if (edits != distance(second, first) || edits > differing || edits == 0)
            return 1;
        total += edits;
    }
    printf("%ld edits\n", total);
    return 0;
}
