/* The methods of lists. A function that they call may change the list, so they look at its length
 * afresh after each call. */
#include <string.h>

#include "script.h"

static value call_on(value function, value item)
{
    return call(function, 1, &item);
}

static void swap(value *a, value *b)
{
    value first = *a;
    *a = *b;
    *b = first;
}

static value list_push(value *args)
{
    append(args[0].list, args[1]);
    return args[0];
}

static value list_extend(value *args)
{
    for (int i = 0, count = args[1].list->count; i < count; i++)
        append(args[0].list, args[1].list->items[i]);
    return args[0];
}

static value list_pop(value *args)
{
    struct list *list = args[0].list;
    int at = place_in(integer(integer_or(args[1], -1)), list->count);
    value item = list->items[at];
    memmove(list->items + at, list->items + at + 1, (size_t)(--list->count - at) * sizeof item);
    return item;
}

static value list_insert(value *args)
{
    struct list *list = args[0].list;
    int at = place_in(args[1], list->count + 1);
    append(list, args[2]);
    memmove(list->items + at + 1, list->items + at, (size_t)(list->count - 1 - at) * sizeof(value));
    list->items[at] = args[2];
    return args[0];
}

static value list_find(value *args)
{
    for (int i = 0; i < args[0].list->count; i++)
        if (equal(args[0].list->items[i], args[1]))
            return integer(i);
    return nil();
}

static value list_count(value *args)
{
    int count = 0;
    for (int i = 0; i < args[0].list->count; i++)
        count += equal(args[0].list->items[i], args[1]);
    return integer(count);
}

static value list_reversed(value *args)
{
    struct list *result = new_list(args[0].list->count);
    for (int i = args[0].list->count - 1; i >= 0; i--)
        append(result, args[0].list->items[i]);
    return object(result);
}

static value list_map(value *args)
{
    struct list *result = new_list(args[0].list->count);
    push(object(result));
    for (int i = 0; i < args[0].list->count; i++)
        append(result, call_on(args[1], args[0].list->items[i]));
    return pop();
}

static value list_filter(value *args)
{
    struct list *result = new_list(0);
    push(object(result));
    for (int i = 0; i < args[0].list->count; i++) {
        append(result, args[0].list->items[i]);
        if (!is_true(call_on(args[1], args[0].list->items[i])))
            result->count--;
    }
    return pop();
}

static value list_fold(value *args)
{
    for (int i = 0; i < args[0].list->count; i++)
        args[1] = call(args[2], 2, (value[]){args[1], args[0].list->items[i]});
    return args[1];
}

static bool some_item_gives(value *args, bool answer)
{
    for (int i = 0; i < args[0].list->count; i++)
        if (is_true(call_on(args[1], args[0].list->items[i])) == answer)
            return true;
    return false;
}

static value list_any(value *args)
{
    return boolean(some_item_gives(args, true));
}

static value list_all(value *args)
{
    return boolean(!some_item_gives(args, false));
}

static value list_group(value *args)
{
    struct map *groups = new_map(MAP);
    push(object(groups));
    for (int i = 0; i < args[0].list->count; i++) {
        push(args[0].list->items[i]);
        value key = call_on(args[1], vm.top[-1]), *group = table_find(&groups->table, key);
        if (!group)
            group = table_put(&groups->table, key, object(new_list(0)));
        append(group->list, pop());
    }
    return pop();
}

static void flatten_into(struct list *result, const struct list *list)
{
    nest();
    for (int i = 0; i < list->count; i++)
        if (list->items[i].type == LIST)
            flatten_into(result, list->items[i].list);
        else
            append(result, list->items[i]);
    vm.nesting--;
}

static value list_flatten(value *args)
{
    struct list *result = new_list(0);
    flatten_into(result, args[0].list);
    return object(result);
}

static value list_chunks(value *args)
{
    const struct list *list = args[0].list;
    struct list *result = new_list(0);
    if (args[1].integer < 1)
        fail("a chunk must hold at least one item");
    for (int at = 0, size; at < list->count; at += size) {
        size = args[1].integer < list->count - at ? (int)args[1].integer : list->count - at;
        append(result, object(list_of(list->items + at, size)));
    }
    return object(result);
}

/* ---- Sorting, which keeps equal items in order ---- */

enum { SHORT_RUN = 6 };

struct keyed {
    value key, item;
};

static void insertion_sort(struct keyed *run, int count)
{
    for (int i = 1; i < count; i++) {
        struct keyed moving = run[i];
        int at = i;
        for (; at > 0 && compare(run[at - 1].key, moving.key) > 0; at--)
            run[at] = run[at - 1];
        run[at] = moving;
    }
}

static void merge_sort(struct keyed *run, int count, struct keyed *spare)
{
    if (count <= SHORT_RUN) {
        insertion_sort(run, count);
        return;
    }
    int half = count / 2;
    merge_sort(run, half, spare);
    merge_sort(run + half, count - half, spare);
    memcpy(spare, run, (size_t)half * sizeof *run);
    for (int left = 0, right = half, out = 0; left < half; out++)
        if (right < count && compare(run[right].key, spare[left].key) < 0)
            run[out] = run[right++];
        else
            run[out] = spare[left++];
}

static value list_sorted(value *args)
{
    struct list *result = list_of(args[0].list->items, args[0].list->count);
    args[0] = object(result);
    const struct list *keys = args[1].type == NIL ? result : list_map(args).list;
    /* The work space is in the heap, so that a failed comparison leaks nothing. */
    struct keyed *run = (struct keyed *)new_list(3 * (int64_t)result->count)->items;
    for (int i = 0; i < result->count; i++)
        run[i] = (struct keyed){keys->items[i], result->items[i]};
    merge_sort(run, result->count, run + result->count);
    for (int i = 0; i < result->count; i++)
        result->items[i] = run[i].item;
    return object(result);
}

/* How many items of a sorted list are less than a value. */
static value list_bisect(value *args)
{
    int low = 0;
    for (int high = args[0].list->count; low < high;) {
        int middle = low + (high - low) / 2;
        if (compare(args[0].list->items[middle], args[1]) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return integer(low);
}

/* ---- A list as a priority queue, with its least item first ---- */

static value list_heap_push(value *args)
{
    append(args[0].list, args[1]);
    value *items = args[0].list->items;
    for (int at = args[0].list->count - 1; at && compare(items[at], items[(at - 1) / 2]) < 0;) {
        swap(&items[at], &items[(at - 1) / 2]);
        at = (at - 1) / 2;
    }
    return args[0];
}

static value list_heap_pop(value *args)
{
    struct list *list = args[0].list;
    value *items = list->items, least = items[place_in(integer(0), list->count)];
    items[0] = items[--list->count];
    for (int at = 0, child; (child = 2 * at + 1) < list->count; at = child) {
        if (child + 1 < list->count && compare(items[child + 1], items[child]) < 0)
            child++;
        if (compare(items[at], items[child]) <= 0)
            break;
        swap(&items[at], &items[child]);
    }
    return least;
}

void open_lists(void)
{
    static const struct native methods[] = {
        {"push", "l.", list_push},           {"extend", "lq", list_extend},
        {"pop", "l|i", list_pop},            {"insert", "li.", list_insert},
        {"find", "l.", list_find},           {"count", "l.", list_count},
        {"reversed", "l", list_reversed},    {"map", "l.", list_map},
        {"filter", "l.", list_filter},       {"fold", "l..", list_fold},
        {"any", "l.", list_any},             {"all", "l.", list_all},
        {"group", "l.", list_group},         {"flatten", "l", list_flatten},
        {"chunks", "li", list_chunks},       {"sorted", "l|.", list_sorted},
        {"bisect", "l.", list_bisect},       {"heap_push", "l.", list_heap_push},
        {"heap_pop", "l", list_heap_pop},    {0},
    };
    define_natives(&vm.methods[LIST], methods);
}
