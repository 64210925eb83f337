/* The subset-sum counts of a set of weights. One table is updated from the top down, and the loads
 * lie one weight below the stores. */
#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 48 };

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 1, most = 0;
    for (int item = 0; item < ITEMS; item++)
        most += 1 + item * item % 41;
    unsigned long *ways = malloc((most + 1) * sizeof *ways), subsets = 0;
    for (int round = 0; round < rounds; round++) {
        for (int sum = 0; sum <= most; sum++)
            ways[sum] = sum == 0;
        for (int item = 0; item < ITEMS; item++) {
            int weight = 1 + item * item % 41;
            for (int sum = most; sum >= weight; sum--)
                ways[sum] += ways[sum - weight];
        }
    }
    for (int sum = 0; sum <= most; sum++)
        subsets += ways[sum];
    printf("%lu subsets weigh %d\n", ways[most / 2], most / 2);
    return subsets != 1ul << ITEMS;
}
