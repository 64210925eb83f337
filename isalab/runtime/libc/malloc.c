/* The heap: segregated free lists with boundary tags.
 *
 * The heap is a row of chunks, then unused space, "the top". A chunk is a header word and a
 * payload aligned to 16 bytes. A free chunk is linked into the bin for its size, and repeats
 * its size in its last word so that the next chunk can find it. free merges a chunk with its
 * free neighbours or the top at once, so two free chunks never touch. A bitmap of the bins in
 * use makes both malloc and free take constant time. */
#include <malloc.h>
#include <string.h>

#include "system.h"

typedef struct chunk {
    size_t header;             /* the size, a multiple of 16, and the two flags */
    struct chunk *next, *prev; /* in free chunks only */
} chunk;

enum { FREE = 1, FOLLOWS_FREE = 2, FLAGS = 15 };
enum { HEADER = 8, ALIGNMENT = 16, MIN_CHUNK = 32, GROWTH = 1 << 16 };
enum { EXACT_BINS = 64, BINS = 192 };
#define MAX_REQUEST (1UL << 40)

#define SIZE(c) ((c)->header & ~(size_t)FLAGS)
#define AT(c, offset) ((chunk *)((char *)(c) + (offset)))
#define PAYLOAD(c) ((char *)(c) + HEADER)

int __clzdi2(unsigned long), __ctzdi2(unsigned long);

static chunk *bins[BINS];
static unsigned long occupied[BINS / 64];
static char *heap_start, *top, *heap_end;
static char *untouched; /* memory from here on has never been handed out, so it is still zero */

/* Below 1 KiB each size has a bin. Above, there are four for each power of two. */
static size_t bin_of(size_t size)
{
    if (size < EXACT_BINS * ALIGNMENT)
        return size / ALIGNMENT;
    size_t power = 63 - __clzdi2(size);
    return EXACT_BINS + 4 * (power - 10) + (size >> (power - 2) & 3);
}

static void add_to_bin(chunk *c, size_t size)
{
    size_t bin = bin_of(size);
    c->header = size | FREE;
    ((size_t *)AT(c, size))[-1] = size;
    AT(c, size)->header |= FOLLOWS_FREE;
    c->prev = NULL;
    c->next = bins[bin];
    if (c->next)
        c->next->prev = c;
    bins[bin] = c;
    occupied[bin / 64] |= 1UL << bin % 64;
}

static void take_from_bin(chunk *c)
{
    if (c->next)
        c->next->prev = c->prev;
    if (c->prev) {
        c->prev->next = c->next;
        return;
    }
    size_t bin = bin_of(SIZE(c));
    bins[bin] = c->next;
    if (!c->next)
        occupied[bin / 64] &= ~(1UL << bin % 64);
}

/* The first chunk of the size's own bin if it fits, or else one from the next bin in use. */
static chunk *find_free(size_t size)
{
    size_t bin = bin_of(size);
    if (bins[bin] && SIZE(bins[bin]) >= size)
        return bins[bin];
    for (bin++; bin < BINS; bin = (bin | 63) + 1) {
        unsigned long larger = occupied[bin / 64] >> bin % 64;
        if (larger)
            return bins[bin + __ctzdi2(larger)];
    }
    return NULL;
}

/* Gives the top room for size bytes and one more header. Returns 0 if memory has run out. */
static int grow(size_t size)
{
    size_t bytes = (size + GROWTH + GROWTH / 2) & -(size_t)GROWTH;
    char *more = __move_break((long)bytes);
    if (!more)
        return 0;
    if (more != heap_end) { /* the first call, or the program has used sbrk itself */
        if (top)
            ((chunk *)top)->header = 0; /* looks like a chunk in use, so nothing merges with it */
        top = more + (-(size_t)more & (ALIGNMENT - 1)) + HEADER;
        heap_start = heap_start ? heap_start : top;
    }
    heap_end = more + bytes;
    return 1;
}

static int top_holds(size_t size) { return (size_t)(heap_end - top) >= size + HEADER; }

static void advance_top(size_t size)
{
    top += size;
    if (top > untouched)
        untouched = top;
}

static void release(chunk *c)
{
    size_t size = SIZE(c);
    chunk *after = AT(c, size);
    c->header |= FREE; /* stays behind after a merge, to expose a second free */
    if (c->header & FOLLOWS_FREE) {
        size_t before = ((size_t *)c)[-1];
        c = (chunk *)((char *)c - before);
        take_from_bin(c);
        size += before;
    }
    if ((char *)after == top) {
        top = (char *)c;
        return;
    }
    if (after->header & FREE) {
        take_from_bin(after);
        size += SIZE(after);
    }
    add_to_bin(c, size);
}

/* Cuts a chunk in use into two, and returns the second. */
static chunk *split(chunk *c, size_t size)
{
    chunk *rest = AT(c, size);
    rest->header = SIZE(c) - size;
    c->header -= rest->header;
    return rest;
}

static void trim(chunk *c, size_t size)
{
    if (SIZE(c) - size >= MIN_CHUNK)
        release(split(c, size));
}

static void mark_in_use(chunk *c)
{
    take_from_bin(c);
    c->header &= ~(size_t)FREE;
    AT(c, SIZE(c))->header &= ~(size_t)FOLLOWS_FREE;
}

static size_t chunk_size(size_t request)
{
    size_t size = (request + HEADER + FLAGS) & ~(size_t)FLAGS;
    return size < MIN_CHUNK ? MIN_CHUNK : size;
}

static void *fail(int error)
{
    errno = error;
    return NULL;
}

/* The chunk of a pointer that the program hands back, after the checks that cost little. */
static chunk *chunk_of(void *pointer)
{
    char *at = (char *)pointer - HEADER;
    chunk *c = (chunk *)at;
    if ((size_t)pointer % ALIGNMENT || at < heap_start || at >= top || c->header & FREE
        || SIZE(c) < MIN_CHUNK || SIZE(c) > (size_t)(top - at)) {
        __complain("free or realloc: this block is already free, did not come from malloc, "
                   "or was damaged by a write past the end of another\n");
        abort();
    }
    return c;
}

void *malloc(size_t request)
{
    if (request > MAX_REQUEST)
        return fail(ENOMEM);
    size_t size = chunk_size(request);
    chunk *c = occupied[0] | occupied[1] | occupied[2] ? find_free(size) : NULL;
    if (c) {
        mark_in_use(c);
        trim(c, size);
        return PAYLOAD(c);
    }
    if (!top_holds(size) && !grow(size))
        return NULL;
    c = (chunk *)top;
    c->header = size;
    advance_top(size);
    return PAYLOAD(c);
}

void free(void *pointer)
{
    if (pointer)
        release(chunk_of(pointer));
}

void *calloc(size_t count, size_t size)
{
    if ((count | size) >> 32 && size && count > MAX_REQUEST / size)
        return fail(ENOMEM);
    char *zero_from = untouched, *block = malloc(count * size);
    int fresh = block >= zero_from && block < untouched;
    return block && !fresh ? memset(block, 0, count * size) : block;
}

/* Tries to make a chunk at least size bytes long without moving it. */
static void extend(chunk *c, size_t size)
{
    size_t missing = size - SIZE(c);
    chunk *after = AT(c, SIZE(c));
    if ((char *)after == top) {
        if ((top_holds(missing) || grow(missing)) && (char *)after == top) {
            c->header += missing;
            advance_top(missing);
        }
    } else if (after->header & FREE && SIZE(after) >= missing) {
        mark_in_use(after);
        c->header += SIZE(after);
    }
}

void *realloc(void *pointer, size_t request)
{
    if (!pointer)
        return malloc(request);
    if (request > MAX_REQUEST)
        return fail(ENOMEM);
    chunk *c = chunk_of(pointer);
    if (request == 0) {
        release(c);
        return NULL;
    }
    size_t size = chunk_size(request);
    if (SIZE(c) < size)
        extend(c, size);
    if (SIZE(c) >= size) {
        trim(c, size);
        return pointer;
    }
    void *moved = malloc(request);
    if (moved) {
        memcpy(moved, pointer, SIZE(c) - HEADER);
        release(c);
    }
    return moved;
}

/* Takes too much, and gives back both ends. */
void *aligned_alloc(size_t alignment, size_t request)
{
    if (!alignment || alignment & (alignment - 1))
        return fail(EINVAL);
    if (alignment <= ALIGNMENT || request > MAX_REQUEST)
        return malloc(request);
    char *block = malloc(chunk_size(request) + alignment + MIN_CHUNK);
    if (!block)
        return NULL;
    chunk *front = chunk_of(block);
    chunk *c = split(front, MIN_CHUNK + (-(size_t)(block + MIN_CHUNK) & (alignment - 1)));
    release(front);
    trim(c, chunk_size(request));
    return PAYLOAD(c);
}

void *memalign(size_t alignment, size_t request) { return aligned_alloc(alignment, request); }

int posix_memalign(void **result, size_t alignment, size_t request)
{
    void *block = alignment < sizeof(void *) ? fail(EINVAL) : aligned_alloc(alignment, request);
    if (!block)
        return errno;
    *result = block;
    return 0;
}
