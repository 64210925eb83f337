/* Follows a linked list whose nodes are shuffled over 512 KB. No load can start until the one
 * before it ends, so the time is all cache latency. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 8192 };

static struct node {
    struct node *next;
    long value;
    char name[48];
} nodes[N];

static unsigned seed = 1;

static unsigned next_random(void)
{
    seed = seed * 1664525 + 1013904223;
    return seed >> 8;
}

/* Sattolo's shuffle, which leaves one cycle through every node. */
static void link_at_random(void)
{
    for (int i = 0; i < N; i++) {
        nodes[i].next = &nodes[i];
        nodes[i].value = i;
    }
    for (int i = N - 1; i > 0; i--) {
        struct node *other = &nodes[next_random() % i], *next = other->next;
        other->next = nodes[i].next;
        nodes[i].next = next;
    }
}

static long walk(struct node *start)
{
    long sum = 0;
    struct node *at = start;
    do {
        sum += at->value;
        at = at->next;
    } while (at != start);
    return sum;
}

int main(int argc, char **argv)
{
    long laps = 10 * (argc > 1 ? atol(argv[1]) : 1), total = 0;
    link_at_random();
    for (long lap = 0; lap < laps; lap++)
        total += walk(&nodes[lap % N]);
    printf("node 0 leads to %ld; total %ld\n", nodes[0].next->value, total);
    return total != laps * N * (N - 1) / 2;
}
