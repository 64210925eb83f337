/* Hash tables that remember the order of insertion. */
#include <math.h>
#include <string.h>

#include "script.h"

enum { EMPTY = -1 };

static uint32_t mix(uint64_t bits)
{
    return (uint32_t)(bits * 0x9e3779b97f4a7c15u >> 32);
}

static uint32_t hash_string(struct string *string)
{
    if (!string->hash) {
        uint32_t hash = 2166136261u;
        for (int i = 0; i < string->length; i++)
            hash = (hash ^ (unsigned char)string->bytes[i]) * 16777619u;
        string->hash = hash;
    }
    return string->hash;
}

static uint32_t hash_real(double number)
{
    uint64_t bits;
    if (fabs(number) < 0x1p63 && number == floor(number)) /* it equals an integer */
        return mix((uint64_t)(int64_t)number);
    memcpy(&bits, &number, sizeof bits);
    return mix(bits ^ bits >> 32);
}

static uint32_t hash_list(const struct list *list)
{
    uint32_t hash = (uint32_t)list->count;
    nest();
    for (int i = 0; i < list->count; i++)
        hash = hash * 31 + hash_of(list->items[i]);
    vm.nesting--;
    return hash;
}

/* No hash depends on an address, so a run is the same on any machine. */
uint32_t hash_of(value key)
{
    switch (key.type) {
    case STRING:
        return hash_string(key.string);
    case BOOLEAN:
    case INTEGER:
        return mix((uint64_t)key.integer);
    case REAL:
    case BIG:
        return hash_real(to_real(key));
    case LIST:
        return hash_list(key.list);
    case NIL:
    case NATIVE:
        return 0;
    case MAP:
    case SET:
        fail("a %s cannot be a key", type_name(key));
    default:
        return mix(key.object->serial);
    }
}

/* The place in the index that leads to a key, or the empty one where it belongs. */
static int *probe(const struct table *table, value key, uint32_t hash)
{
    uint32_t mask = 2 * (uint32_t)table->capacity - 1;
    for (uint32_t at = hash & mask;; at = (at + 1) & mask) {
        int *place = &table->index[at];
        if (*place == EMPTY)
            return place;
        const struct entry *entry = &table->entries[*place];
        if (entry->hash == hash && equal(entry->key, key))
            return place;
    }
}

static struct entry *find_entry(const struct table *table, value key)
{
    if (!table->count)
        return NULL;
    int number = *probe(table, key, hash_of(key));
    return number == EMPTY ? NULL : &table->entries[number];
}

value *table_find(const struct table *table, value key)
{
    struct entry *entry = find_entry(table, key);
    return entry ? &entry->item : NULL;
}

static size_t bytes_for(int capacity)
{
    return (size_t)capacity * (sizeof(struct entry) + 2 * sizeof(int));
}

/* Makes room, and closes the gaps that removals have left. */
static void rebuild(struct table *table)
{
    struct table fresh = {.capacity = 4};
    while (fresh.capacity < 2 * table->count)
        fresh.capacity *= 2;
    fresh.entries = resize(NULL, 0, bytes_for(fresh.capacity));
    fresh.index = (int *)(fresh.entries + fresh.capacity);
    uint32_t mask = 2 * (uint32_t)fresh.capacity - 1;
    for (uint32_t at = 0; at <= mask; at++)
        fresh.index[at] = EMPTY;
    const struct entry *entry;
    for (int position = 0; (entry = table_next(table, &position));) {
        uint32_t at = entry->hash & mask;
        while (fresh.index[at] != EMPTY)
            at = (at + 1) & mask;
        fresh.index[at] = fresh.used;
        fresh.entries[fresh.used++] = *entry;
    }
    fresh.count = fresh.used;
    table_free(table);
    *table = fresh;
}

value *table_put(struct table *table, value key, value item)
{
    uint32_t hash = hash_of(key);
    if (table->used == table->capacity)
        rebuild(table);
    int *place = probe(table, key, hash);
    if (*place == EMPTY) {
        *place = table->used++;
        table->entries[*place] = (struct entry){.key = key, .hash = hash};
        table->count++;
    }
    table->entries[*place].item = item;
    return &table->entries[*place].item;
}

bool table_remove(struct table *table, value key, value *item)
{
    struct entry *entry = find_entry(table, key);
    if (!entry)
        return false;
    *item = entry->item;
    entry->key = entry->item = unset();
    table->count--;
    return true;
}

const struct entry *table_next(const struct table *table, int *position)
{
    while (*position < table->used) {
        const struct entry *entry = &table->entries[(*position)++];
        if (entry->key.type != UNSET)
            return entry;
    }
    return NULL;
}

void table_add_all(struct table *table, const struct table *other)
{
    const struct entry *entry;
    for (int position = 0; (entry = table_next(other, &position));)
        table_put(table, entry->key, entry->item);
}

void table_free(struct table *table)
{
    resize(table->entries, bytes_for(table->capacity), 0);
    *table = (struct table){0};
}
