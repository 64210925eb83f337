/* The Burrows-Wheeler transform, as a block-sorting compressor does it. What is sorted is an
 * array of positions, so every comparison indexes the text through another array. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 3000 };

static unsigned char block[2 * N]; /* the text twice over, so that a rotation need not wrap */
static unsigned char last[N];
static int order[N], successor[N];

static unsigned seed = 1;

static unsigned next_random(void)
{
    seed = seed * 1664525 + 1013904223;
    return seed >> 8;
}

static void make_text(void)
{
    static const char *const words[] = {
        "the ", "cache ", "holds ", "a ", "line ", "of ", "memory ", "and ", "each ", "load ",
        "waits ", "for ", "its ", "address ", "while ", "branches ", "guess ", "ahead. ", "in ",
    };
    for (int at = 0; at < N;)
        for (const char *c = words[next_random() % 19]; *c && at < N; c++)
            block[at++] = *c;
    memcpy(block + N, block, N);
}

static int greater(int a, int b, int depth)
{
    for (; depth < N; depth++)
        if (block[a + depth] != block[b + depth])
            return block[a + depth] > block[b + depth];
    return 0;
}

static void insertion_sort(int low, int high, int depth)
{
    for (int i = low + 1; i < high; i++) {
        int moving = order[i], j = i;
        for (; j > low && greater(order[j - 1], moving, depth); j--)
            order[j] = order[j - 1];
        order[j] = moving;
    }
}

static void swap(int i, int j)
{
    int other = order[i];
    order[i] = order[j];
    order[j] = other;
}

/* Three-way radix quicksort of rotations that agree in their first depth characters. */
static void sort(int low, int high, int depth)
{
    if (high - low < 10 || depth == N) {
        insertion_sort(low, high, depth);
        return;
    }
    int pivot = block[order[(low + high) / 2] + depth], less = low, more = high;
    for (int i = low; i < more;) {
        int c = block[order[i] + depth];
        if (c < pivot)
            swap(less++, i++);
        else if (c > pivot)
            swap(i, --more);
        else
            i++;
    }
    sort(low, less, depth);
    sort(less, more, depth + 1);
    sort(more, high, depth);
}

/* Leaves each sorted rotation's last character in last. Returns the row of the text itself. */
static int transform(void)
{
    int origin = 0;
    for (int i = 0; i < N; i++)
        order[i] = i;
    sort(0, N, 0);
    for (int i = 0; i < N; i++) {
        last[i] = block[order[i] + N - 1];
        if (order[i] == 0)
            origin = i;
    }
    return origin;
}

/* Whether undoing the transform gives the text back. */
static int inverts(int origin)
{
    int start[257] = {0};
    for (int i = 0; i < N; i++)
        start[last[i] + 1]++;
    for (int c = 0; c < 256; c++)
        start[c + 1] += start[c];
    for (int i = 0; i < N; i++)
        successor[start[last[i]]++] = i;
    for (int i = 0, row = successor[origin]; i < N; i++, row = successor[row])
        if (last[row] != block[i])
            return 0;
    return 1;
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 1;
    long runs = 0;
    for (int round = 0; round < rounds; round++) {
        make_text();
        if (!inverts(transform()))
            return 1;
        for (int i = 0; i < N; i++)
            runs += i == 0 || last[i] != last[i - 1];
    }
    printf("%ld characters became %ld runs\n", (long)rounds * N, runs);
    return 0;
}
