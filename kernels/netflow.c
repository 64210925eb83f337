/* The cheapest maximum flow through a network, by successive shortest paths. The hot loop walks
 * a node's arcs and looks up, through each, the node at its far end. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 90, LINKS = 520, TERMINALS = 6, SOURCE = 0, SINK = NODES - 1, NONE = -1 };

/* Arcs come in pairs: arc i ^ 1 undoes arc i. */
static struct arc { int head, next; long spare, cost; } arcs[2 * (LINKS + 2 * TERMINALS)];
static int arc_count, first_arc[NODES], arc_into[NODES], queued[NODES];
static long distance[NODES];

static unsigned seed = 1;

static unsigned next_random(void)
{
    seed = seed * 1664525 + 1013904223;
    return seed >> 8;
}

static void add_link(int from, int to, long capacity, long cost)
{
    arcs[arc_count] = (struct arc){to, first_arc[from], capacity, cost};
    first_arc[from] = arc_count++;
    arcs[arc_count] = (struct arc){from, first_arc[to], 0, -cost};
    first_arc[to] = arc_count++;
}

static int inner_node(void) { return 1 + next_random() % (NODES - 2); }

static void make_network(void)
{
    arc_count = 0;
    for (int node = 0; node < NODES; node++)
        first_arc[node] = NONE;
    for (int i = 0; i < TERMINALS; i++) {
        add_link(SOURCE, inner_node(), 12, 0);
        add_link(inner_node(), SINK, 12, 0);
    }
    for (int i = 0; i < LINKS; i++) {
        int from = inner_node(), to = inner_node(), capacity = 1 + next_random() % 8;
        add_link(from, to, capacity, 1 + next_random() % 50);
    }
}

/* Bellman-Ford with a queue, over the arcs that have capacity to spare. */
static int find_path(void)
{
    int queue[NODES], front = 0, waiting = 1;
    for (int node = 0; node < NODES; node++)
        distance[node] = LONG_MAX;
    distance[SOURCE] = 0;
    queue[0] = SOURCE;
    for (; waiting; waiting--, front = (front + 1) % NODES) {
        int node = queue[front];
        queued[node] = 0;
        for (int i = first_arc[node]; i != NONE; i = arcs[i].next) {
            int head = arcs[i].head;
            if (arcs[i].spare == 0 || distance[node] + arcs[i].cost >= distance[head])
                continue;
            distance[head] = distance[node] + arcs[i].cost;
            arc_into[head] = i;
            if (!queued[head]) {
                queued[head] = 1;
                queue[(front + waiting++) % NODES] = head;
            }
        }
    }
    return distance[SINK] != LONG_MAX;
}

static long augment(void)
{
    long amount = LONG_MAX;
    for (int node = SINK; node != SOURCE; node = arcs[arc_into[node] ^ 1].head)
        if (arcs[arc_into[node]].spare < amount)
            amount = arcs[arc_into[node]].spare;
    for (int node = SINK; node != SOURCE; node = arcs[arc_into[node] ^ 1].head) {
        arcs[arc_into[node]].spare -= amount;
        arcs[arc_into[node] ^ 1].spare += amount;
    }
    return amount;
}

/* The flow must fill the cut around what the source still reaches, and cost what its arcs do. */
static int agrees_with_arcs(long flow, long cost)
{
    for (int i = 0; i < arc_count; i += 2) {
        long carried = arcs[i + 1].spare;
        cost -= carried * arcs[i].cost;
        if (distance[arcs[i + 1].head] != LONG_MAX && distance[arcs[i].head] == LONG_MAX)
            flow -= carried + arcs[i].spare;
    }
    return flow == 0 && cost == 0;
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 1;
    long total_flow = 0, total_cost = 0;
    for (int round = 0; round < rounds; round++) {
        long flow = 0, cost = 0;
        make_network();
        while (find_path()) {
            long amount = augment();
            flow += amount;
            cost += amount * distance[SINK];
        }
        if (!agrees_with_arcs(flow, cost))
            return 1;
        total_flow += flow;
        total_cost += cost;
    }
    printf("flow %ld at a cost of %ld\n", total_flow, total_cost);
    return 0;
}
