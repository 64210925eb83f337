/* Makes objects, and frees those that can no longer be reached, by marking and sweeping. */
#include <stdlib.h>
#include <string.h>

#include "script.h"

enum { SMALLEST_LIMIT = 64 << 10 };

static struct object *newest, *grey;

void *resize(void *block, size_t old_size, size_t new_size)
{
    void *moved = NULL;
    if (!new_size)
        free(block);
    else if (!(moved = realloc(block, new_size)))
        fail("out of memory");
    vm.heap_bytes += new_size - old_size;
    return moved;
}

void *new_object(enum type type, size_t size)
{
    static uint32_t made;
    struct object *header = memset(resize(NULL, 0, size), 0, size);
    header->type = type;
    header->size = (uint32_t)size;
    header->serial = ++made;
    header->older = newest;
    return newest = header;
}

/* ---- Marking ---- */

static void mark_object(void *pointer)
{
    struct object *header = pointer;
    if (!header || header->is_marked)
        return;
    header->is_marked = true;
    header->next_grey = grey;
    grey = header;
}

static void mark(value v)
{
    if (v.type >= BIG)
        mark_object(v.object);
}

static void mark_values(const value *values, ptrdiff_t count)
{
    for (ptrdiff_t i = 0; i < count; i++)
        mark(values[i]);
}

static void mark_table(const struct table *table)
{
    for (int i = 0; i < table->used; i++) {
        mark(table->entries[i].key);
        mark(table->entries[i].item);
    }
}

static void mark_children(value v)
{
    switch (v.type) {
    case LIST:
        mark_values(v.list->items, v.list->count);
        break;
    case MAP:
    case SET:
        mark_table(&v.map->table);
        break;
    case CLOSURE:
        mark_object(v.closure->function);
        for (int i = 0; i < v.closure->function->captures; i++)
            mark_object(v.closure->cells[i]);
        break;
    case CLASS:
        mark_object(v.class->name);
        mark_object(v.class->parent);
        mark_table(&v.class->methods);
        break;
    case INSTANCE:
        mark_object(v.instance->class);
        mark_table(&v.instance->fields);
        break;
    case BOUND:
        mark(v.bound->receiver);
        mark(v.bound->method);
        break;
    case GENERATOR:
        mark_object(v.generator->closure);
        if (v.generator->state == SUSPENDED)
            mark_values(v.generator->slots, v.generator->closure->function->slots);
        break;
    case CELL:
        mark(v.cell->content);
        break;
    case FUNCTION:
        mark_object(v.function->name);
        mark_object(v.function->constants);
        break;
    default:
        break;
    }
}

static void mark_roots(void)
{
    mark_values(vm.stack, vm.top - vm.stack);
    for (int i = 0; i < vm.frame_count; i++) {
        mark_object(vm.frames[i].closure);
        mark_object(vm.frames[i].generator);
    }
    for (int c = 0; c < 256; c++)
        mark_object(vm.characters[c]);
    mark_table(&vm.globals);
    mark_table(&vm.names); /* which has the names of the built-in methods too */
    mark(vm.error);
}

/* ---- Sweeping ---- */

static void free_object(value v)
{
    switch (v.type) {
    case LIST:
        resize(v.list->items, v.list->capacity * sizeof(value), 0);
        break;
    case MAP:
    case SET:
        table_free(&v.map->table);
        break;
    case CLASS:
        table_free(&v.class->methods);
        break;
    case INSTANCE:
        table_free(&v.instance->fields);
        break;
    case FUNCTION:
        resize(v.function->code, v.function->code_capacity * sizeof(struct instruction), 0);
        resize(v.function->handlers, v.function->handler_count * sizeof(struct handler), 0);
        break;
    default:
        break;
    }
    resize(v.object, v.object->size, 0);
}

static void sweep(void)
{
    for (struct object **link = &newest, *header; (header = *link);) {
        if (header->is_marked) {
            header->is_marked = false;
            link = &header->older;
        } else {
            *link = header->older;
            free_object(object(header));
        }
    }
}

void collect_garbage(void)
{
    mark_roots();
    while (grey) {
        struct object *header = grey;
        grey = header->next_grey;
        mark_children(object(header));
    }
    sweep();
    vm.heap_limit = 2 * vm.heap_bytes + SMALLEST_LIMIT;
    vm.collections++;
}

void free_heap(void)
{
    sweep();
    table_free(&vm.globals);
    table_free(&vm.names);
    for (int type = 0; type < TYPES; type++)
        table_free(&vm.methods[type]);
    resize(scratch.bytes, (size_t)scratch.capacity, 0);
}

/* ---- Constructors ---- */

struct string *blank_string(int64_t length)
{
    if (length > MAX_LENGTH)
        fail("a string is too long");
    struct string *string = new_object(STRING, sizeof *string + (size_t)length + 1);
    string->length = (int)length;
    return string;
}

/* Strings of one character are so common that each is made only once. */
value new_string(const char *bytes, int length)
{
    struct string **shared = length == 1 ? &vm.characters[(unsigned char)*bytes] : NULL;
    if (shared && *shared)
        return object(*shared);
    struct string *string = blank_string(length);
    if (length)
        memcpy(string->bytes, bytes, (size_t)length);
    if (shared)
        *shared = string;
    return object(string);
}

value c_string(const char *text)
{
    return new_string(text, (int)strlen(text));
}

struct string *intern(const char *bytes, int length)
{
    value string = new_string(bytes, length), *known = table_find(&vm.names, string);
    return (known ? known : table_put(&vm.names, string, string))->string;
}

struct string *name(const char *text)
{
    return intern(text, (int)strlen(text));
}

static void reserve(struct list *list, int64_t capacity)
{
    if (capacity > MAX_LENGTH)
        fail("a list is too long");
    list->items = resize(list->items, list->capacity * sizeof(value), capacity * sizeof(value));
    list->capacity = (int)capacity;
}

struct list *new_list(int64_t capacity)
{
    struct list *list = new_object(LIST, sizeof *list);
    reserve(list, capacity > 0 ? capacity : 1);
    return list;
}

struct list *list_of(const value *items, int count)
{
    struct list *list = new_list(count);
    for (; list->count < count; list->count++)
        list->items[list->count] = items[list->count];
    return list;
}

value pair(value first, value second)
{
    return object(list_of((value[]){first, second}, 2));
}

void append(struct list *list, value item)
{
    if (list->count == list->capacity)
        reserve(list, list->capacity + list->capacity / 2 + 4);
    list->items[list->count++] = item;
}

struct map *new_map(enum type type)
{
    return new_object(type, sizeof(struct map));
}

struct class *new_class(struct string *title, struct class *parent)
{
    struct class *class = new_object(CLASS, sizeof *class);
    class->name = title;
    class->parent = parent;
    if (parent)
        table_add_all(&class->methods, &parent->methods);
    return class;
}

struct instance *new_instance(struct class *class)
{
    struct instance *instance = new_object(INSTANCE, sizeof *instance);
    instance->class = class;
    return instance;
}
