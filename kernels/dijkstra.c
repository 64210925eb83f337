/* Shortest paths over a grid of random costs, with a binary heap of cell numbers. The heap is
 * ordered by distance[heap[i]]: an index that is itself loaded from an array. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 48, CELLS = SIDE * SIDE };

static int cost[CELLS], distance[CELLS];
static int heap[CELLS], heap_size;

static unsigned seed = 1;

static unsigned next_random(void)
{
    seed = seed * 1664525 + 1013904223;
    return seed >> 8;
}

static void push(int cell)
{
    int at = heap_size++;
    for (; at > 0 && distance[heap[(at - 1) / 2]] > distance[cell]; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = cell;
}

static int pop(void)
{
    int nearest = heap[0], moving = heap[--heap_size], at = 0;
    for (int child = 1; child < heap_size; at = child, child = 2 * at + 1) {
        if (child + 1 < heap_size && distance[heap[child + 1]] < distance[heap[child]])
            child++;
        if (distance[moving] <= distance[heap[child]])
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
    return nearest;
}

static int neighbours(int cell, int *found)
{
    int count = 0, x = cell % SIDE;
    if (x > 0)
        found[count++] = cell - 1;
    if (x < SIDE - 1)
        found[count++] = cell + 1;
    if (cell >= SIDE)
        found[count++] = cell - SIDE;
    if (cell < CELLS - SIDE)
        found[count++] = cell + SIDE;
    return count;
}

/* A cell costs the same to enter from any side, so the first way found to it is the best. */
static void search(void)
{
    for (int cell = 0; cell < CELLS; cell++)
        distance[cell] = INT_MAX;
    distance[0] = 0;
    push(0);
    while (heap_size > 0) {
        int cell = pop(), next[4];
        for (int i = neighbours(cell, next) - 1; i >= 0; i--)
            if (distance[next[i]] == INT_MAX) {
                distance[next[i]] = distance[cell] + cost[next[i]];
                push(next[i]);
            }
    }
}

/* Each distance must be the nearest neighbour's, plus the cell's own cost. */
static int is_shortest(void)
{
    for (int cell = 1; cell < CELLS; cell++) {
        int next[4], best = INT_MAX;
        for (int i = neighbours(cell, next) - 1; i >= 0; i--)
            if (distance[next[i]] < best)
                best = distance[next[i]];
        if (distance[cell] - cost[cell] != best)
            return 0;
    }
    return 1;
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 1;
    long total = 0;
    for (int round = 0; round < rounds; round++) {
        for (int cell = 0; cell < CELLS; cell++)
            cost[cell] = 1 + (next_random() >> 18);
        search();
        if (!is_shortest())
            return 1;
        total += distance[CELLS - 1];
    }
    printf("corner to corner: %ld\n", total);
    return 0;
}
