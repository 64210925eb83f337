/* A sorted array as a priority queue. Its items slide by one place: source and target overlap,
 * but each is read before it is overwritten. */
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 200 };

static int items[SIZE];

__attribute__((noinline)) static void move(int *to, const int *from, int n)
{
    if (to < from)
        for (int i = 0; i < n; i++)
            to[i] = from[i];
    else
        for (int i = n - 1; i >= 0; i--)
            to[i] = from[i];
}

static void insert(int value, int count)
{
    int low = 0, high = count;
    while (low < high)
        if (items[(low + high) / 2] < value)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    move(items + low + 1, items + low, count - low);
    items[low] = value;
}

int main(int argc, char **argv)
{
    int rounds = 2 * (argc > 1 ? atoi(argv[1]) : 1), wrong = 0;
    for (int round = 0; round < rounds; round++) {
        for (int count = 0; count < SIZE; count++)
            insert((count * 77 + round) % SIZE, count);
        for (int taken = 0; taken < SIZE; taken++) {
            wrong += items[0] != taken;
            move(items, items + 1, SIZE - taken - 1);
        }
    }
    printf("%d out of order\n", wrong);
    return wrong != 0;
}
