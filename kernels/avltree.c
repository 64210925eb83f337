/* A balanced search tree: recursion down linked nodes, small helper functions, malloc and free. */
#include <stdio.h>
#include <stdlib.h>

enum { KEYS = 1500, RANGE = 4096 };

struct node {
    struct node *child[2];
    int key, height;
};

static unsigned seed = 1;

static unsigned next_random(void)
{
    seed = seed * 1664525 + 1013904223;
    return seed >> 8;
}

static int height(const struct node *tree) { return tree ? tree->height : 0; }
static int lean(const struct node *tree) { return height(tree->child[1]) - height(tree->child[0]); }

static struct node *measured(struct node *tree)
{
    int left = height(tree->child[0]), right = height(tree->child[1]);
    tree->height = 1 + (left > right ? left : right);
    return tree;
}

/* Lifts the child on one side into its parent's place. */
static struct node *rotate(struct node *tree, int side)
{
    struct node *lifted = tree->child[side];
    tree->child[side] = lifted->child[!side];
    lifted->child[!side] = measured(tree);
    return measured(lifted);
}

static struct node *insert(struct node *tree, int key)
{
    if (!tree) {
        if (!(tree = malloc(sizeof *tree)))
            exit(2);
        *tree = (struct node){.key = key, .height = 1};
        return tree;
    }
    if (key == tree->key)
        return tree;
    int side = key > tree->key, outward = side ? 1 : -1;
    tree->child[side] = insert(tree->child[side], key);
    if (lean(tree) != 2 * outward)
        return measured(tree);
    if (lean(tree->child[side]) == -outward)
        tree->child[side] = rotate(tree->child[side], !side);
    return rotate(tree, side);
}

/* Frees a tree, checking its order and balance on the way. Returns how many nodes it had. */
static int dismantle(struct node *tree, int above, int below)
{
    if (!tree)
        return 0;
    if (tree->key <= above || tree->key >= below || abs(lean(tree)) > 1)
        exit(1);
    int count = 1 + dismantle(tree->child[0], above, tree->key)
                  + dismantle(tree->child[1], tree->key, below);
    free(tree);
    return count;
}

int main(int argc, char **argv)
{
    static int last_seen[RANGE];
    int rounds = argc > 1 ? atoi(argv[1]) : 1, tallest = 0;
    long total = 0;
    for (int round = 1; round <= rounds; round++) {
        struct node *tree = NULL;
        int distinct = 0;
        for (int i = 0; i < KEYS; i++) {
            int key = next_random() >> 12;
            distinct += last_seen[key] != round;
            last_seen[key] = round;
            tree = insert(tree, key);
        }
        if (height(tree) > tallest)
            tallest = height(tree);
        if (dismantle(tree, -1, RANGE) != distinct)
            return 1;
        total += distinct;
    }
    printf("%ld keys, height %d\n", total, tallest);
    return 0;
}
