/* The methods of maps and sets. */
#include "script.h"

static value map_get(value *args)
{
    const value *item = table_find(&args[0].map->table, args[1]);
    return item ? *item : args[2];
}

static value map_ensure(value *args)
{
    const value *item = table_find(&args[0].map->table, args[1]);
    if (item)
        return *item;
    table_put(&args[0].map->table, args[1], args[2]);
    return args[2];
}

static value map_remove(value *args)
{
    value item;
    return table_remove(&args[0].map->table, args[1], &item) ? item : nil();
}

static value map_keys(value *args)
{
    return object(to_list(args[0]));
}

static value listed(const struct table *table, bool with_keys)
{
    struct list *list = new_list(table->count);
    const struct entry *entry;
    for (int position = 0; (entry = table_next(table, &position));)
        append(list, with_keys ? pair(entry->key, entry->item) : entry->item);
    return object(list);
}

static value map_values(value *args)
{
    return listed(&args[0].map->table, false);
}

static value map_items(value *args)
{
    return listed(&args[0].map->table, true);
}

/* Whether the item is new. */
static value set_add(value *args)
{
    int before = args[0].map->table.count;
    table_put(&args[0].map->table, args[1], nil());
    return boolean(args[0].map->table.count > before);
}

static value set_remove(value *args)
{
    value unused;
    return boolean(table_remove(&args[0].map->table, args[1], &unused));
}

void open_maps(void)
{
    static const struct native map_methods[] = {
        {"get", "..|.", map_get}, {"ensure", "...", map_ensure}, {"remove", "..", map_remove},
        {"keys", ".", map_keys},  {"values", ".", map_values},   {"items", ".", map_items},
        {0},
    };
    static const struct native set_methods[] = {
        {"add", "..", set_add}, {"remove", "..", set_remove}, {0},
    };
    define_natives(&vm.methods[MAP], map_methods);
    define_natives(&vm.methods[SET], set_methods);
}
