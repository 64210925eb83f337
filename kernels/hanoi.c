/* The towers of Hanoi: tiny functions that call each other deeply, which fills the return
 * address stack and makes prologues and epilogues much of the work. */
#include <stdio.h>
#include <stdlib.h>

enum { DISCS = 14 };

struct peg {
    int count, discs[DISCS];
};

static long moves;

static int take(struct peg *peg) { return peg->discs[--peg->count]; }

static void put(struct peg *peg, int disc)
{
    if (peg->count > 0 && peg->discs[peg->count - 1] < disc)
        exit(1);
    peg->discs[peg->count++] = disc;
}

static void move_tower(int discs, struct peg *from, struct peg *to, struct peg *spare)
{
    if (discs == 0)
        return;
    move_tower(discs - 1, from, spare, to);
    put(to, take(from));
    moves++;
    move_tower(discs - 1, spare, to, from);
}

int main(int argc, char **argv)
{
    static struct peg pegs[3];
    int rounds = argc > 1 ? atoi(argv[1]) : 1;
    for (int disc = DISCS; disc > 0; disc--)
        put(&pegs[0], disc);
    for (int round = 0; round < rounds; round++)
        move_tower(DISCS, &pegs[round % 3], &pegs[(round + 1) % 3], &pegs[(round + 2) % 3]);
    printf("%ld moves\n", moves);
    return pegs[rounds % 3].count != DISCS || moves != rounds * ((1L << DISCS) - 1);
}
