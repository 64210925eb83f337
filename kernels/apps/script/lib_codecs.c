/* The modules csv and base64. */
#include <string.h>

#include "script.h"

static value read_field(const char **from)
{
    const char *at = *from;
    int start = scratch.length;
    if (*at == '"') {
        for (at++; *at != '"' || *++at == '"'; at++) {
            if (!*at)
                fail("a quoted field is not closed");
            put_char(*at);
        }
    }
    int rest = (int)strcspn(at, ",\r\n");
    put_bytes(at, rest);
    *from = at + rest;
    return take_text(start);
}

static value csv_read(value *args)
{
    struct list *rows = new_list(0);
    for (const char *at = args[0].string->bytes; *at;) {
        struct list *row = new_list(0);
        append(row, read_field(&at));
        while (*at == ',') {
            at++;
            append(row, read_field(&at));
        }
        at += *at == '\r';
        at += *at == '\n';
        append(rows, object(row));
    }
    return object(rows);
}

static void write_field(value item)
{
    int start = scratch.length;
    put_value(item, false);
    const struct string *text = take_text(start).string;
    if (!strpbrk(text->bytes, ",\"\r\n")) {
        put_string(text);
        return;
    }
    put_char('"');
    for (int i = 0; i < text->length; i++) {
        if (text->bytes[i] == '"')
            put_char('"');
        put_char(text->bytes[i]);
    }
    put_char('"');
}

static value csv_write(value *args)
{
    int start = scratch.length;
    for (int i = 0; i < args[0].list->count; i++) {
        struct list *row = to_list(args[0].list->items[i]);
        push(object(row));
        for (int column = 0; column < row->count; column++) {
            if (column)
                put_char(',');
            write_field(row->items[column]);
        }
        put_char('\n');
        pop();
    }
    return take_text(start);
}

static const char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static value base64_write(value *args)
{
    const struct string *s = args[0].string;
    int start = scratch.length;
    for (int at = 0; at < s->length; at += 3) {
        uint32_t bits = 0;
        for (int i = 0; i < 3; i++)
            bits = bits << 8 | (at + i < s->length ? (unsigned char)s->bytes[at + i] : 0);
        for (int i = 0; i < 4; i++)
            put_char(at + i <= s->length ? ALPHABET[bits >> (18 - 6 * i) & 63] : '=');
    }
    return take_text(start);
}

static value base64_read(value *args)
{
    int start = scratch.length, held = 0;
    uint32_t bits = 0;
    for (const char *c = args[0].string->bytes; *c && *c != '='; c++) {
        const char *digit = strchr(ALPHABET, *c);
        if (!digit)
            fail("'%c' is not a digit of base64", *c);
        bits = bits << 6 | (uint32_t)(digit - ALPHABET);
        if ((held += 6) >= 8)
            put_char((int)(bits >> (held -= 8) & 255));
    }
    return take_text(start);
}

void open_codecs(void)
{
    static const struct native csv[] = {{"read", "s", csv_read}, {"write", "q", csv_write}, {0}};
    static const struct native base64[] = {
        {"read", "s", base64_read}, {"write", "s", base64_write}, {0},
    };
    define_module("csv", csv);
    define_module("base64", base64);
}
