/* The global functions. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "script.h"

long assertions;

void define_natives(struct table *table, const struct native *natives)
{
    for (; natives->name; natives++)
        table_put(table, object(name(natives->name)), (value){.type = NATIVE, .native = natives});
}

/* A module is a global instance whose fields are its functions. */
struct table *define_module(const char *title, const struct native *natives)
{
    struct instance *module = new_instance(new_class(name(title), NULL));
    table_put(&vm.globals, object(module->class->name), object(module));
    define_natives(&module->fields, natives);
    return &module->fields;
}

static value core_print(value *args)
{
    int start = scratch.length;
    for (int i = 0; i < args[0].list->count; i++) {
        if (i)
            put_char(' ');
        put_value(args[0].list->items[i], false);
    }
    put_char('\n');
    fwrite(scratch.bytes + start, 1, (size_t)(scratch.length - start), stdout);
    scratch.length = start;
    return nil();
}

static value core_assert(value *args)
{
    if (!is_true(args[0]))
        fail("check failed: %s", args[1].type == NIL ? "assert" : args[1].string->bytes);
    assertions++;
    return args[0];
}

static value core_expect(value *args)
{
    if (!equal(args[0], args[1])) {
        int start = scratch.length;
        put_value(args[1], true);
        put_text(", but got ");
        put_value(args[0], true);
        fail("check failed: expected %s", take_text(start).string->bytes);
    }
    assertions++;
    return args[0];
}

static value core_type(value *args)
{
    return c_string(type_name(args[0]));
}

static value core_is(value *args)
{
    struct class *class = args[0].type == INSTANCE ? args[0].instance->class : NULL;
    while (class && !equal(object(class), args[1]))
        class = class->parent;
    return boolean(class);
}

static value core_len(value *args)
{
    return integer(length_of(args[0]));
}

static value core_str(value *args)
{
    int start = scratch.length;
    put_formatted(args[0], args[1].type == NIL ? "" : args[1].string->bytes);
    return take_text(start);
}

static value parse_number(const struct string *text)
{
    const char *at = text->bytes;
    while (isspace((unsigned char)*at))
        at++;
    value number = scan_number(&at);
    while (isspace((unsigned char)*at))
        at++;
    if (number.type == NIL || at != text->bytes + text->length)
        fail("'%s' is not a number", text->bytes);
    return number;
}

static value core_int(value *args)
{
    value number = args[0].type == STRING ? parse_number(args[0].string) : args[0];
    if (number.type == BOOLEAN)
        return integer(number.integer);
    if (is_whole(number))
        return number;
    double x = to_real(number);
    if (!isfinite(x))
        fail("%s is not an integer", isnan(x) ? "nan" : "infinity");
    if (fabs(x) < 0x1p63)
        return integer((int64_t)x);
    int exponent;
    int64_t digits = (int64_t)ldexp(frexp(x, &exponent), 53);
    return binary(OP_SHIFT_LEFT, integer(digits), integer(exponent - 53));
}

static value core_real(value *args)
{
    return real(to_real(args[0].type == STRING ? parse_number(args[0].string) : args[0]));
}

static value core_chr(value *args)
{
    if (args[0].integer < 0 || args[0].integer > 255)
        fail("a character's code must be from 0 to 255");
    return new_string((char[]){(char)args[0].integer}, 1);
}

static value core_ord(value *args)
{
    if (args[0].string->length != 1)
        fail("ord takes one character");
    return integer((unsigned char)args[0].string->bytes[0]);
}

static value core_range(value *args)
{
    return new_range(args[0].integer, args[1].integer, integer_or(args[2], 1));
}

static value core_list(value *args)
{
    return object(to_list(args[0]));
}

static value core_set(value *args)
{
    struct map *set = new_map(SET);
    for (int i = 0; args[0].type == LIST && i < args[0].list->count; i++)
        table_put(&set->table, args[0].list->items[i], nil());
    return object(set);
}

static value core_map(value *args)
{
    struct map *map = new_map(MAP);
    for (int i = 0; i < args[0].list->count; i++) {
        value entry = args[0].list->items[i];
        if (entry.type != LIST || entry.list->count != 2)
            fail("map takes pairs");
        table_put(&map->table, entry.list->items[0], entry.list->items[1]);
    }
    return object(map);
}

static value core_next(value *args)
{
    value item;
    if (args[0].type != GENERATOR)
        fail("next takes a generator");
    return resume(args[0].generator, &item) ? item : args[1];
}

static value core_enumerate(value *args)
{
    struct list *pairs = new_list(args[0].list->count);
    for (int i = 0; i < args[0].list->count; i++)
        append(pairs, pair(integer(i), args[0].list->items[i]));
    return object(pairs);
}

static value core_zip(value *args)
{
    const struct list *a = args[0].list, *b = args[1].list;
    struct list *pairs = new_list(0);
    for (int i = 0; i < a->count && i < b->count; i++)
        append(pairs, pair(a->items[i], b->items[i]));
    return object(pairs);
}

static value core_sum(value *args)
{
    args[1] = args[1].type == NIL ? integer(0) : args[1];
    for (int i = 0; i < args[0].list->count; i++)
        args[1] = binary(OP_ADD, args[1], args[0].list->items[i]);
    return args[1];
}

/* Of the arguments, or of the one sequence that is given. */
static value extreme(const struct list *list, int direction)
{
    if (list->count == 1)
        list = to_list(list->items[0]);
    if (!list->count)
        fail("there is nothing to choose from");
    value best = list->items[0];
    for (int i = 1; i < list->count; i++)
        if (direction * compare(list->items[i], best) > 0)
            best = list->items[i];
    return best;
}

static value core_min(value *args)
{
    return extreme(args[0].list, -1);
}

static value core_max(value *args)
{
    return extreme(args[0].list, 1);
}

static value core_abs(value *args)
{
    return compare(args[0], integer(0)) < 0 ? negate(args[0]) : args[0];
}

static value core_apply(value *args)
{
    return call(args[0], args[1].list->count, args[1].list->items);
}

static value deep_copy(value v);

static void copy_table(struct table *to, const struct table *from)
{
    const struct entry *entry;
    for (int position = 0; (entry = table_next(from, &position));)
        table_put(to, entry->key, deep_copy(entry->item));
}

static value deep_copy(value v)
{
    value copy = v;
    nest();
    if (v.type == LIST) {
        copy = object(new_list(v.list->count));
        for (int i = 0; i < v.list->count; i++)
            append(copy.list, deep_copy(v.list->items[i]));
    } else if (v.type == MAP || v.type == SET) {
        copy = object(new_map(v.type));
        copy_table(&copy.map->table, &v.map->table);
    } else if (v.type == INSTANCE) {
        copy = object(new_instance(v.instance->class));
        copy_table(&copy.instance->fields, &v.instance->fields);
    }
    vm.nesting--;
    return copy;
}

static value core_copy(value *args)
{
    return deep_copy(args[0]);
}

void open_core(void)
{
    static const struct native functions[] = {
        {"print", "*", core_print},     {"assert", ".|s", core_assert},
        {"expect", "..", core_expect},  {"type", ".", core_type},
        {"is", "..", core_is},          {"len", ".", core_len},
        {"str", ".|s", core_str},       {"int", ".", core_int},
        {"real", ".", core_real},       {"chr", "i", core_chr},
        {"ord", "s", core_ord},         {"range", "ii|i", core_range},
        {"list", ".", core_list},       {"set", "|q", core_set},
        {"map", "q", core_map},         {"next", ".|.", core_next},
        {"zip", "qq", core_zip},        {"enumerate", "q", core_enumerate},
        {"sum", "q|.", core_sum},       {"min", "*", core_min},
        {"max", "*", core_max},         {"abs", ".", core_abs},
        {"apply", ".q", core_apply},    {"copy", ".", core_copy},
        {0},
    };
    define_natives(&vm.globals, functions);
}
