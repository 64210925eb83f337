/* Values as text, and numbers from text. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "script.h"

struct scratch scratch;

static char *extend(int length)
{
    if (length > MAX_LENGTH - scratch.length)
        fail("a string is too long");
    if (scratch.length + length >= scratch.capacity) {
        int capacity = 2 * (scratch.length + length) + 64;
        scratch.bytes = resize(scratch.bytes, (size_t)scratch.capacity, (size_t)capacity);
        scratch.capacity = capacity;
    }
    scratch.length += length;
    return scratch.bytes + scratch.length - length;
}

void put_char(int c)
{
    *extend(1) = (char)c;
}

void put_bytes(const char *bytes, int length)
{
    memcpy(extend(length), bytes, (size_t)length);
}

void put_text(const char *text)
{
    put_bytes(text, (int)strlen(text));
}

void put_string(const struct string *string)
{
    put_bytes(string->bytes, string->length);
}

/* All that has been put since the buffer had this length. */
value take_text(int start)
{
    int length = scratch.length - start;
    scratch.length = start;
    return new_string(extend(0), length);
}

/* ---- Showing ---- */

/* With as few digits as will read back as the same number. */
static void put_real(double number)
{
    char digits[32];
    if (isnan(number)) {
        put_text("nan");
        return;
    }
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (strtod(digits, NULL) == number)
            break;
    }
    put_text(digits);
    if (!strpbrk(digits, ".en"))
        put_text(".0");
}

/* As JSON writes it. */
static void put_quoted(const struct string *string)
{
    put_char('"');
    for (int i = 0; i < string->length; i++) {
        unsigned char c = (unsigned char)string->bytes[i];
        if (c == '"' || c == '\\') {
            put_char('\\');
            put_char(c);
        } else if (c == '\n' || c == '\t') {
            put_text(c == '\n' ? "\\n" : "\\t");
        } else if (c < ' ') {
            put_text("\\u");
            put_formatted(integer(c), "04x");
        } else {
            put_char(c);
        }
    }
    put_char('"');
}

static void put_list(const struct list *list)
{
    put_char('[');
    for (int i = 0; i < list->count; i++) {
        if (i)
            put_text(", ");
        put_value(list->items[i], true);
    }
    put_char(']');
}

static void put_table(const struct table *table, bool quotes_keys, bool has_items)
{
    const struct entry *entry;
    const char *separator = "";
    put_char('{');
    for (int position = 0; (entry = table_next(table, &position)); separator = ", ") {
        put_text(separator);
        push(entry->item); /* showing the key may run code that changes the table */
        put_value(entry->key, quotes_keys);
        value item = pop();
        if (has_items) {
            put_text(": ");
            put_value(item, true);
        }
    }
    put_char('}');
}

static void put_instance(value v)
{
    const value *method = table_find(&v.instance->class->methods, c_string("text"));
    if (method) {
        put_value(call_method(v, *method, 0, NULL), false);
    } else {
        put_string(v.instance->class->name);
        put_table(&v.instance->fields, false, true);
    }
}

static void put_container(value v)
{
    nest();
    push(v);
    if (v.type == LIST)
        put_list(v.list);
    else if (v.type == INSTANCE)
        put_instance(v);
    else
        put_table(&v.map->table, true, v.type == MAP);
    pop();
    vm.nesting--;
}

void put_value(value v, bool quoted)
{
    switch (v.type) {
    case NIL:
        put_text("nil");
        break;
    case BOOLEAN:
        put_text(v.integer ? "true" : "false");
        break;
    case INTEGER:
    case BIG:
        put_whole(v, 10);
        break;
    case REAL:
        put_real(v.real);
        break;
    case STRING:
        (quoted ? put_quoted : put_string)(v.string);
        break;
    case LIST:
    case MAP:
    case SET:
    case INSTANCE:
        put_container(v);
        break;
    default:
        put_char('<');
        put_text(type_name(v));
        if (v.type == CLASS || v.type == CLOSURE) {
            put_char(' ');
            put_string(v.type == CLASS ? v.class->name : v.closure->function->name);
        }
        put_char('>');
    }
}

/* ---- Formatting: [[fill] < > or ^] [+] [0] [width] [,] [.precision] [b o x f e % or r] ---- */

struct format {
    char fill, align, style;
    bool shows_plus, pads_with_zeros, groups;
    int width, precision;
};

static bool skip(const char **at, char wanted)
{
    if (**at != wanted)
        return false;
    ++*at;
    return true;
}

static int scan_count(const char **at)
{
    int count = 0;
    while (isdigit((unsigned char)**at) && count < 10)
        count = 10 * count + *(*at)++ - '0';
    return count;
}

static struct format parse_format(const char *specification)
{
    struct format format = {.fill = ' ', .precision = -1};
    const char *at = specification;
    if (at[0] && at[1] && strchr("<>^", at[1]))
        format.fill = *at++;
    if (*at && strchr("<>^", *at))
        format.align = *at++;
    format.shows_plus = skip(&at, '+');
    format.pads_with_zeros = skip(&at, '0');
    format.width = scan_count(&at);
    format.groups = skip(&at, ',');
    if (skip(&at, '.'))
        format.precision = scan_count(&at);
    if (*at && strchr("boxfe%r", *at))
        format.style = *at++;
    if (*at)
        fail("'%s' is not a format", specification);
    return format;
}

static void insert(int at, char c, int count)
{
    int moved = scratch.length - at;
    extend(count);
    memmove(scratch.bytes + at + count, scratch.bytes + at, (size_t)moved);
    memset(scratch.bytes + at, c, (size_t)count);
}

static void put_styled(value v, const struct format *format)
{
    char digits[512];
    int precision = format->precision < 0 ? 6 : format->precision;
    switch (format->style) {
    case 'b':
    case 'o':
    case 'x':
        if (!is_whole(v))
            fail("expected an integer, not a %s", type_name(v));
        put_whole(v, format->style == 'b' ? 2 : format->style == 'o' ? 8 : 16);
        break;
    case 'f':
    case 'e':
        snprintf(digits, sizeof digits, format->style == 'f' ? "%.*f" : "%.*e", precision,
                 to_real(v));
        put_text(digits);
        break;
    case '%':
        snprintf(digits, sizeof digits, "%.*f%%", precision, 100 * to_real(v));
        put_text(digits);
        break;
    default:
        put_value(v, format->style == 'r');
    }
}

static void adorn_number(int start, const struct format *format)
{
    if (format->shows_plus && scratch.bytes[start] != '-')
        insert(start, '+', 1);
    int first = start + (scratch.bytes[start] == '-' || scratch.bytes[start] == '+'), end = first;
    while (format->groups && end < scratch.length && isdigit((unsigned char)scratch.bytes[end]))
        end++;
    while ((end -= 3) > first)
        insert(end, ',', 1);
    if (format->pads_with_zeros && scratch.length - start < format->width)
        insert(first, '0', format->width - (scratch.length - start));
}

void put_formatted(value v, const char *specification)
{
    struct format format = parse_format(specification);
    int start = scratch.length;
    put_styled(v, &format);
    if (is_number(v))
        adorn_number(start, &format);
    else if (format.precision >= 0 && scratch.length - start > format.precision)
        scratch.length = start + format.precision;
    int gap = format.width - (scratch.length - start);
    if (gap <= 0)
        return;
    char align = format.align ? format.align : is_number(v) ? '>' : '<';
    int before = align == '>' ? gap : align == '^' ? gap / 2 : 0;
    insert(start, format.fill, before);
    insert(scratch.length, format.fill, gap - before);
}

/* ---- Reading numbers ---- */

int digit_value(int c)
{
    c = (unsigned char)c;
    return isdigit(c) ? c - '0' : isalpha(c) ? tolower(c) - 'a' + 10 : 99;
}

/* Reads a number with an optional minus, or gives nil if none starts here. */
value scan_number(const char **at)
{
    const char *digits = *at + (**at == '-'), *end = digits;
    int base = 10;
    if (end[0] == '0' && (end[1] == 'x' || end[1] == 'b')) {
        base = end[1] == 'x' ? 16 : 2;
        end = digits += 2;
    }
    value number = integer(0);
    for (int digit; (digit = digit_value(*end)) < base; end++) {
        if (number.type == INTEGER && number.integer < INT64_MAX / 16)
            number.integer = number.integer * base + digit;
        else
            number = big_add(big_multiply(number, integer(base)), integer(digit), 1);
    }
    if (end == digits)
        return nil();
    if (base == 10 && ((*end == '.' && digit_value(end[1]) < 10) || *end == 'e' || *end == 'E')) {
        char *after;
        number = real(strtod(digits, &after));
        end = after;
    }
    bool is_negative = **at == '-';
    *at = end;
    return is_negative ? negate(number) : number;
}
