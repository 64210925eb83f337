/* Random traffic on the heap. Every block holds a pattern, so an overlap is noticed. */
#include <assert.h>
#include <stdint.h>
#include <unistd.h>

#include "seeded.h"

static struct block { unsigned char *start, fill; size_t size; } blocks[64];

static void check(const struct block *b, size_t size, unsigned char fill)
{
    assert((uintptr_t)b->start % 16 == 0);
    assert(size == 0 || (b->start[0] == fill && memcmp(b->start, b->start + 1, size - 1) == 0));
}

static void change(struct block *b)
{
    size_t size = 1 + below(below(8) ? 200 : below(8) ? 5000 : 100000), alignment = 32 << below(6);
    unsigned action = below(5);
    check(b, b->size, b->fill);
    if (action == 0) {
        b->start = realloc(b->start, size);
        check(b, size < b->size ? size : b->size, b->fill);
    } else {
        free(b->start);
        b->start = action == 1 ? malloc(size) : action == 2 ? calloc(size, 1)
                 : action == 3 ? aligned_alloc(alignment, size) : NULL;
        check(b, action == 2 ? size : 0, 0);
        assert(action != 3 || (uintptr_t)b->start % alignment == 0);
    }
    b->size = b->start ? size : 0;
    b->fill = 1 + below(255);
    if (b->start)
        memset(b->start, b->fill, size);
}

int main(int argc, char **argv)
{
    char *start = sbrk(0), *own = NULL;
    for (int i = 0; i < CASES(2500); i++) {
        change(&PICK(blocks));
        if (i == 500) /* the heap must cope with a program that moves the break itself */
            own = strcpy(sbrk(21), "the program's own");
    }
    puts(own);
    printf("memory is reused: %d\n", (char *)sbrk(0) - start < 2 << 20);
    volatile size_t huge = SIZE_MAX - 8;
    printf("%d %d ", malloc(huge) == NULL, calloc(huge / 2, 4) == NULL);
    printf("%d %d\n", realloc(malloc(1), huge) == NULL, malloc(0) != NULL);
    return 0;
}
