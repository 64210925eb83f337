/* The methods of strings, which are sequences of bytes. */
#include <ctype.h>
#include <string.h>

#include "script.h"

static bool is_blank(const struct string *s, int at)
{
    return isspace((unsigned char)s->bytes[at]);
}

static value part(const struct string *s, int start, int end)
{
    return new_string(s->bytes + start, end - start);
}

static const struct string *not_empty(value wanted)
{
    if (!wanted.string->length)
        fail("cannot look for an empty string");
    return wanted.string;
}

static value converted(const struct string *s, int (*convert)(int))
{
    struct string *result = blank_string(s->length);
    for (int i = 0; i < s->length; i++)
        result->bytes[i] = (char)convert((unsigned char)s->bytes[i]);
    return object(result);
}

static value string_upper(value *args)
{
    return converted(args[0].string, toupper);
}

static value string_lower(value *args)
{
    return converted(args[0].string, tolower);
}

static value string_title(value *args)
{
    value result = converted(args[0].string, tolower);
    bool is_in_word = false;
    for (char *c = result.string->bytes; c < result.string->bytes + result.string->length; c++) {
        if (!is_in_word)
            *c = (char)toupper((unsigned char)*c);
        is_in_word = isalpha((unsigned char)*c);
    }
    return result;
}

static value consists_of(const struct string *s, int (*belongs)(int))
{
    for (int i = 0; i < s->length; i++)
        if (!belongs((unsigned char)s->bytes[i]))
            return boolean(false);
    return boolean(s->length > 0);
}

static value string_is_digit(value *args)
{
    return consists_of(args[0].string, isdigit);
}

static value string_is_alpha(value *args)
{
    return consists_of(args[0].string, isalpha);
}

static value string_is_space(value *args)
{
    return consists_of(args[0].string, isspace);
}

static bool is_trimmed(const struct string *s, int at, value which)
{
    if (which.type == NIL)
        return is_blank(s, at);
    return memchr(which.string->bytes, s->bytes[at], (size_t)which.string->length);
}

static value string_trim(value *args)
{
    const struct string *s = args[0].string;
    int start = 0, end = s->length;
    while (start < end && is_trimmed(s, start, args[1]))
        start++;
    while (end > start && is_trimmed(s, end - 1, args[1]))
        end--;
    return part(s, start, end);
}

static bool stands_at(const struct string *s, const struct string *wanted, int at)
{
    return wanted->length <= s->length
           && memcmp(s->bytes + at, wanted->bytes, (size_t)wanted->length) == 0;
}

static value string_starts_with(value *args)
{
    return boolean(stands_at(args[0].string, args[1].string, 0));
}

static value string_ends_with(value *args)
{
    const struct string *s = args[0].string, *wanted = args[1].string;
    return boolean(stands_at(s, wanted, s->length - wanted->length));
}

static value string_find(value *args)
{
    int64_t from = integer_or(args[2], 0);
    if (from < 0 || from > args[0].string->length)
        return nil();
    int at = find_bytes(args[0].string, args[1].string, (int)from);
    return at < 0 ? nil() : integer(at);
}

static value string_find_last(value *args)
{
    for (int at = args[0].string->length - args[1].string->length; at >= 0; at--)
        if (stands_at(args[0].string, args[1].string, at))
            return integer(at);
    return nil();
}

static value string_count(value *args)
{
    const struct string *wanted = not_empty(args[1]);
    int count = 0;
    for (int at = 0; (at = find_bytes(args[0].string, wanted, at)) >= 0; at += wanted->length)
        count++;
    return integer(count);
}

static value string_replace(value *args)
{
    const struct string *s = args[0].string, *old = not_empty(args[1]);
    int start = scratch.length, from = 0;
    for (int at; (at = find_bytes(s, old, from)) >= 0; from = at + old->length) {
        put_bytes(s->bytes + from, at - from);
        put_string(args[2].string);
    }
    put_bytes(s->bytes + from, s->length - from);
    return take_text(start);
}

static struct list *words_of(const struct string *s)
{
    struct list *words = new_list(0);
    for (int at = 0; at < s->length; at++) {
        int start = at;
        while (at < s->length && !is_blank(s, at))
            at++;
        if (at > start)
            append(words, part(s, start, at));
    }
    return words;
}

static value string_split(value *args)
{
    if (args[1].type == NIL)
        return object(words_of(args[0].string));
    const struct string *s = args[0].string, *separator = not_empty(args[1]);
    struct list *parts = new_list(0);
    int64_t cuts = integer_or(args[2], INT64_MAX);
    int from = 0;
    for (int at; parts->count < cuts && (at = find_bytes(s, separator, from)) >= 0;) {
        append(parts, part(s, from, at));
        from = at + separator->length;
    }
    append(parts, part(s, from, s->length));
    return object(parts);
}

static value string_lines(value *args)
{
    const struct string *s = args[0].string;
    struct list *lines = new_list(0);
    for (int from = 0, end; from < s->length; from = end + 1) {
        const char *newline = memchr(s->bytes + from, '\n', (size_t)(s->length - from));
        end = newline ? (int)(newline - s->bytes) : s->length;
        append(lines, part(s, from, end - (end > from && s->bytes[end - 1] == '\r')));
    }
    return object(lines);
}

static value string_join(value *args)
{
    int start = scratch.length;
    for (int i = 0; i < args[1].list->count; i++) {
        if (i)
            put_string(args[0].string);
        put_value(args[1].list->items[i], false);
    }
    return take_text(start);
}

/* Lines no longer than a width, unless one word is. */
static value string_wrap(value *args)
{
    struct list *words = words_of(args[0].string), *lines = new_list(0);
    int start = scratch.length;
    for (int i = 0; i < words->count; i++) {
        const struct string *word = words->items[i].string;
        if (i && scratch.length - start + 1 + word->length > args[1].integer)
            append(lines, take_text(start));
        else if (i)
            put_char(' ');
        put_string(word);
    }
    if (words->count)
        append(lines, take_text(start));
    return object(lines);
}

/* As in tr: characters with no partner are dropped. */
static value string_translate(value *args)
{
    const struct string *s = args[0].string, *from = args[1].string, *to = args[2].string;
    int partners[256], start = scratch.length;
    for (int c = 0; c < 256; c++)
        partners[c] = c;
    for (int i = 0; i < from->length; i++)
        partners[(unsigned char)from->bytes[i]] = i < to->length ? (unsigned char)to->bytes[i] : -1;
    for (int i = 0; i < s->length; i++)
        if (partners[(unsigned char)s->bytes[i]] >= 0)
            put_char(partners[(unsigned char)s->bytes[i]]);
    return take_text(start);
}

static value string_reversed(value *args)
{
    const struct string *s = args[0].string;
    struct string *result = blank_string(s->length);
    for (int i = 0; i < s->length; i++)
        result->bytes[i] = s->bytes[s->length - 1 - i];
    return object(result);
}

void open_strings(void)
{
    static const struct native methods[] = {
        {"upper", "s", string_upper},              {"lower", "s", string_lower},
        {"title", "s", string_title},              {"trim", "s|s", string_trim},
        {"is_digit", "s", string_is_digit},        {"is_alpha", "s", string_is_alpha},
        {"is_space", "s", string_is_space},        {"reversed", "s", string_reversed},
        {"starts_with", "ss", string_starts_with}, {"ends_with", "ss", string_ends_with},
        {"find", "ss|i", string_find},             {"find_last", "ss", string_find_last},
        {"count", "ss", string_count},             {"replace", "sss", string_replace},
        {"split", "s|si", string_split},           {"lines", "s", string_lines},
        {"join", "sq", string_join},               {"wrap", "si", string_wrap},
        {"translate", "sss", string_translate},    {0},
    };
    define_natives(&vm.methods[STRING], methods);
}
