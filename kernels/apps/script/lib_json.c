/* The module json. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "script.h"

/* ---- Writing ---- */

static void write_value(value v, int indent, int depth);

static void start_line(int indent, int depth)
{
    if (indent)
        put_char('\n');
    for (int i = 0; i < indent * depth; i++)
        put_char(' ');
}

static void write_list(const struct list *list, int indent, int depth)
{
    put_char('[');
    for (int i = 0; i < list->count; i++) {
        if (i)
            put_char(',');
        start_line(indent, depth + 1);
        write_value(list->items[i], indent, depth + 1);
    }
    if (list->count)
        start_line(indent, depth);
    put_char(']');
}

static void write_table(const struct table *table, int indent, int depth)
{
    const struct entry *entry;
    put_char('{');
    for (int position = 0, written = 0; (entry = table_next(table, &position)); written++) {
        if (entry->key.type != STRING)
            fail("a %s cannot be a key in JSON", type_name(entry->key));
        if (written)
            put_char(',');
        start_line(indent, depth + 1);
        put_value(entry->key, true);
        put_text(indent ? ": " : ":");
        write_value(entry->item, indent, depth + 1);
    }
    if (table->count)
        start_line(indent, depth);
    put_char('}');
}

static void write_value(value v, int indent, int depth)
{
    nest();
    if (v.type == NIL)
        put_text("null");
    else if (v.type == LIST)
        write_list(v.list, indent, depth);
    else if (v.type == MAP || v.type == INSTANCE)
        write_table(v.type == MAP ? &v.map->table : &v.instance->fields, indent, depth);
    else if (v.type == BOOLEAN || v.type == STRING || is_whole(v)
             || (v.type == REAL && isfinite(v.real)))
        put_value(v, true);
    else
        fail("JSON cannot hold this %s", type_name(v));
    vm.nesting--;
}

static value json_write(value *args)
{
    int start = scratch.length;
    int64_t indent = integer_or(args[1], 0);
    if (indent < 0 || indent > 16)
        fail("an indent must be from 0 to 16");
    write_value(args[0], (int)indent, 0);
    return take_text(start);
}

/* ---- Reading ---- */

struct reader {
    const char *start, *at;
};

static _Noreturn void refuse(const struct reader *r, const char *wanted)
{
    fail("JSON needs %s at byte %d", wanted, (int)(r->at - r->start));
}

static bool takes(struct reader *r, const char *word)
{
    while (isspace((unsigned char)*r->at))
        r->at++;
    if (*r->at != *word || strncmp(r->at, word, strlen(word)) != 0)
        return false;
    r->at += strlen(word);
    return true;
}

static uint32_t read_unit(struct reader *r)
{
    uint32_t unit = 0;
    for (int i = 0; i < 4; i++) {
        if (digit_value(*r->at) > 15)
            refuse(r, "a hexadecimal digit");
        unit = 16 * unit + (uint32_t)digit_value(*r->at++);
    }
    return unit;
}

static void put_utf8(uint32_t code)
{
    int extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    put_char((int)(extra ? (0xff80 >> extra & 0xff) | code >> 6 * extra : code));
    while (extra-- > 0)
        put_char((int)(0x80 | (code >> 6 * extra & 63)));
}

static void read_escape(struct reader *r)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = *r->at ? strchr(letters, *r->at) : NULL;
    if (!letter && *r->at != 'u')
        refuse(r, "an escape");
    r->at++;
    if (letter) {
        put_char(meanings[letter - letters]);
        return;
    }
    uint32_t code = read_unit(r);
    if (code >> 10 == 0x36 && *r->at == '\\' && takes(r, "\\u")) /* a surrogate pair */
        code = 0x10000 + ((code & 1023) << 10 | (read_unit(r) & 1023));
    put_utf8(code);
}

static value read_string(struct reader *r)
{
    int start = scratch.length;
    while (*r->at != '"') {
        if ((unsigned char)*r->at < ' ')
            refuse(r, "a closing quote");
        if (*r->at++ == '\\')
            read_escape(r);
        else
            put_char(r->at[-1]);
    }
    r->at++;
    return take_text(start);
}

static value read_value(struct reader *r);

static value read_list(struct reader *r)
{
    struct list *list = new_list(0);
    while (!takes(r, "]")) {
        if (list->count && !takes(r, ","))
            refuse(r, "a comma");
        append(list, read_value(r));
    }
    return object(list);
}

static value read_map(struct reader *r)
{
    struct map *map = new_map(MAP);
    while (!takes(r, "}")) {
        if (map->table.count && !takes(r, ","))
            refuse(r, "a comma");
        if (!takes(r, "\""))
            refuse(r, "a key");
        value key = read_string(r);
        if (!takes(r, ":"))
            refuse(r, "a colon");
        table_put(&map->table, key, read_value(r));
    }
    return object(map);
}

static value read_value(struct reader *r)
{
    value v = nil();
    nest();
    if (takes(r, "\""))
        v = read_string(r);
    else if (takes(r, "["))
        v = read_list(r);
    else if (takes(r, "{"))
        v = read_map(r);
    else if (takes(r, "true"))
        v = boolean(true);
    else if (takes(r, "false"))
        v = boolean(false);
    else if (!takes(r, "null") && (v = scan_number(&r->at)).type == NIL)
        refuse(r, "a value");
    vm.nesting--;
    return v;
}

static value json_read(value *args)
{
    struct reader r = {args[0].string->bytes, args[0].string->bytes};
    value v = read_value(&r);
    if (r.at + strspn(r.at, " \t\r\n") != r.start + args[0].string->length)
        refuse(&r, "its end");
    return v;
}

void open_json(void)
{
    static const struct native functions[] = {
        {"read", "s", json_read}, {"write", ".|i", json_write}, {0},
    };
    define_module("json", functions);
}
