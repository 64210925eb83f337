/* What the operators do to each type of value. */
#include <math.h>
#include <string.h>

#include "script.h"

const char *type_name(value v)
{
    static const char *const names[TYPES] = {
        [NIL] = "nil", [BOOLEAN] = "boolean", [INTEGER] = "integer", [BIG] = "integer",
        [REAL] = "real", [STRING] = "string", [LIST] = "list", [MAP] = "map", [SET] = "set",
        [RANGE] = "range", [NATIVE] = "function", [CLOSURE] = "function", [BOUND] = "function",
        [CLASS] = "class", [GENERATOR] = "generator",
    };
    return v.type == INSTANCE ? v.instance->class->name->bytes : names[v.type];
}

double to_real(value number)
{
    if (!is_number(number))
        fail("expected a number, not a %s", type_name(number));
    if (number.type == BIG)
        return big_to_real(number.big);
    return number.type == REAL ? number.real : (double)number.integer;
}

/* ---- Comparisons ---- */

static bool equal_lists(const struct list *a, const struct list *b)
{
    bool same = a->count == b->count;
    nest();
    for (int i = 0; same && i < a->count; i++)
        same = equal(a->items[i], b->items[i]);
    vm.nesting--;
    return same;
}

static bool equal_tables(const struct table *a, const struct table *b)
{
    bool same = a->count == b->count;
    const struct entry *entry;
    nest();
    for (int position = 0; same && (entry = table_next(a, &position));) {
        const value *other = table_find(b, entry->key);
        same = other && equal(entry->item, *other);
    }
    vm.nesting--;
    return same;
}

bool equal(value a, value b)
{
    if (a.type != b.type)
        return (a.type == REAL || b.type == REAL) && is_number(a) && is_number(b)
               && to_real(a) == to_real(b);
    switch (a.type) {
    case NIL:
        return true;
    case BOOLEAN:
    case INTEGER:
        return a.integer == b.integer;
    case REAL:
        return a.real == b.real;
    case NATIVE:
        return a.native == b.native;
    case BIG:
        return compare(a, b) == 0;
    case STRING:
        return a.string == b.string
               || (a.string->length == b.string->length
                   && memcmp(a.string->bytes, b.string->bytes, (size_t)a.string->length) == 0);
    case LIST:
        return equal_lists(a.list, b.list);
    case MAP:
    case SET:
        return equal_tables(&a.map->table, &b.map->table);
    default:
        return a.object == b.object;
    }
}

static int compare_lists(const struct list *a, const struct list *b)
{
    int order = 0;
    nest();
    for (int i = 0; !order && i < a->count && i < b->count; i++)
        order = compare(a->items[i], b->items[i]);
    vm.nesting--;
    return order ? order : a->count - b->count;
}

int compare(value a, value b)
{
    if (a.type == INTEGER && b.type == INTEGER)
        return (a.integer > b.integer) - (a.integer < b.integer);
    if (is_whole(a) && is_whole(b))
        return big_sign(big_add(a, b, -1));
    if (is_number(a) && is_number(b)) {
        double x = to_real(a), y = to_real(b);
        if (isnan(x) || isnan(y))
            fail("cannot order what is not a number");
        return (x > y) - (x < y);
    }
    if (a.type == STRING && b.type == STRING) {
        int extra = a.string->length - b.string->length;
        size_t shared = (size_t)(extra < 0 ? a.string->length : b.string->length);
        int order = memcmp(a.string->bytes, b.string->bytes, shared);
        return order ? order : extra;
    }
    if (a.type == LIST && b.type == LIST)
        return compare_lists(a.list, b.list);
    fail("cannot order a %s and a %s", type_name(a), type_name(b));
}

int find_bytes(const struct string *text, const struct string *wanted, int from)
{
    for (int at = from; at <= text->length - wanted->length; at++)
        if (!wanted->length
            || (text->bytes[at] == wanted->bytes[0]
                && memcmp(text->bytes + at, wanted->bytes, (size_t)wanted->length) == 0))
            return at;
    return -1;
}

static bool contains(value container, value item)
{
    if (container.type == MAP || container.type == SET)
        return table_find(&container.map->table, item);
    if (container.type == STRING && item.type == STRING)
        return find_bytes(container.string, item.string, 0) >= 0;
    if (container.type != LIST && container.type != RANGE)
        fail("cannot look for a %s in a %s", type_name(item), type_name(container));
    value each;
    for (int64_t position = 0; next_item(container, &position, &each);)
        if (equal(each, item))
            return true;
    return false;
}

/* ---- Arithmetic. Each helper gives UNSET for an operator that its types do not have. ---- */

static value divide_wholes(value a, value b, value *remainder)
{
    if (big_sign(b) == 0)
        fail("division by zero");
    if (a.type == BIG || b.type == BIG || a.integer == INT64_MIN)
        return big_divide(a, b, remainder);
    int64_t quotient = a.integer / b.integer, rest = a.integer % b.integer;
    bool was_rounded_up = rest && (rest < 0) != (b.integer < 0);
    *remainder = integer(was_rounded_up ? rest + b.integer : rest);
    return integer(quotient - was_rounded_up);
}

static value multiply_wholes(value a, value b)
{
    int64_t product;
    if (a.type == BIG || b.type == BIG || __builtin_mul_overflow(a.integer, b.integer, &product))
        return big_multiply(a, b);
    return integer(product);
}

static value whole_power(value base, value exponent)
{
    if (exponent.type == BIG || exponent.integer < 0)
        fail("an exponent or a shift is out of range");
    value result = integer(1);
    for (int64_t left = exponent.integer; left; left /= 2) {
        if (left % 2)
            result = multiply_wholes(result, base);
        if (left > 1)
            base = multiply_wholes(base, base);
    }
    return result;
}

static value real_arithmetic(enum opcode opcode, double a, double b)
{
    if (b == 0 && opcode >= OP_DIVIDE && opcode <= OP_REMAINDER)
        fail("division by zero");
    switch (opcode) {
    case OP_ADD:
        return real(a + b);
    case OP_SUBTRACT:
        return real(a - b);
    case OP_MULTIPLY:
        return real(a * b);
    case OP_DIVIDE:
        return real(a / b);
    case OP_QUOTIENT:
        return real(floor(a / b));
    case OP_REMAINDER: {
        double rest = fmod(a, b);
        return real(rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest);
    }
    case OP_POWER:
        return real(pow(a, b));
    default:
        return unset();
    }
}

static value whole_arithmetic(enum opcode opcode, value a, value b)
{
    bool are_small = a.type == INTEGER && b.type == INTEGER;
    int64_t result;
    value remainder;
    switch (opcode) {
    case OP_ADD:
        if (are_small && !__builtin_add_overflow(a.integer, b.integer, &result))
            return integer(result);
        return big_add(a, b, 1);
    case OP_SUBTRACT:
        if (are_small && !__builtin_sub_overflow(a.integer, b.integer, &result))
            return integer(result);
        return big_add(a, b, -1);
    case OP_MULTIPLY:
        return multiply_wholes(a, b);
    case OP_QUOTIENT:
        return divide_wholes(a, b, &remainder);
    case OP_REMAINDER:
        divide_wholes(a, b, &remainder);
        return remainder;
    case OP_POWER:
        if (big_sign(b) >= 0)
            return whole_power(a, b);
        break;
    case OP_SHIFT_LEFT:
        return multiply_wholes(a, whole_power(integer(2), b));
    case OP_SHIFT_RIGHT:
        if (are_small && b.integer >= 0 && b.integer < 64)
            return integer(a.integer >> b.integer);
        return divide_wholes(a, whole_power(integer(2), b), &remainder);
    case OP_BIT_AND:
        return are_small ? integer(a.integer & b.integer) : unset();
    case OP_BIT_OR:
        return are_small ? integer(a.integer | b.integer) : unset();
    case OP_BIT_XOR:
        return are_small ? integer(a.integer ^ b.integer) : unset();
    default:
        break;
    }
    return real_arithmetic(opcode, to_real(a), to_real(b));
}

/* How many copies of the left side `*` asks for. */
static int copies(value count)
{
    if (count.integer > MAX_LENGTH)
        fail("too many copies");
    return count.integer < 0 ? 0 : (int)count.integer;
}

static value string_arithmetic(enum opcode opcode, const struct string *a, value b)
{
    if (opcode == OP_ADD && b.type == STRING) {
        struct string *sum = blank_string(a->length + b.string->length);
        memcpy(sum->bytes, a->bytes, (size_t)a->length);
        memcpy(sum->bytes + a->length, b.string->bytes, (size_t)b.string->length);
        return object(sum);
    }
    if (opcode == OP_MULTIPLY && b.type == INTEGER) {
        struct string *product = blank_string((int64_t)a->length * copies(b));
        for (int at = 0; at < product->length; at += a->length)
            memcpy(product->bytes + at, a->bytes, (size_t)a->length);
        return object(product);
    }
    return unset();
}

static void append_all(struct list *list, const struct list *other)
{
    for (int i = 0; i < other->count; i++)
        append(list, other->items[i]);
}

static value list_arithmetic(enum opcode opcode, const struct list *a, value b)
{
    if (opcode == OP_ADD && b.type == LIST) {
        struct list *sum = new_list(a->count + b.list->count);
        append_all(sum, a);
        append_all(sum, b.list);
        return object(sum);
    }
    if (opcode == OP_MULTIPLY && b.type == INTEGER) {
        struct list *product = new_list((int64_t)a->count * copies(b));
        for (int left = copies(b); left > 0; left--)
            append_all(product, a);
        return object(product);
    }
    return unset();
}

/* Adds those entries of `a` that are, or are not, in `b`. */
static void add_selected(struct map *result, struct map *a, struct map *b, bool are_shared)
{
    const struct entry *entry;
    for (int position = 0; (entry = table_next(&a->table, &position));)
        if ((table_find(&b->table, entry->key) != NULL) == are_shared)
            table_put(&result->table, entry->key, entry->item);
}

static value set_arithmetic(enum opcode opcode, struct map *a, struct map *b)
{
    struct map *result = new_map(a->header.type);
    switch (opcode) {
    case OP_BIT_OR:
        table_add_all(&result->table, &a->table);
        table_add_all(&result->table, &b->table);
        break;
    case OP_BIT_XOR:
        add_selected(result, a, b, false);
        add_selected(result, b, a, false);
        break;
    case OP_BIT_AND:
    case OP_SUBTRACT:
        add_selected(result, a, b, opcode == OP_BIT_AND);
        break;
    default:
        return unset();
    }
    return object(result);
}

static value instance_arithmetic(enum opcode opcode, value a, value b)
{
    static const char *const methods[] = {"plus", "minus", "times", "over"};
    if (opcode > OP_DIVIDE)
        return unset();
    value *method = table_find(&a.instance->class->methods, c_string(methods[opcode - OP_ADD]));
    return method ? call_method(a, *method, 1, &b) : unset();
}

static value arithmetic(enum opcode opcode, value a, value b)
{
    if (is_whole(a) && is_whole(b))
        return whole_arithmetic(opcode, a, b);
    if (is_number(a) && is_number(b))
        return real_arithmetic(opcode, to_real(a), to_real(b));
    if (a.type == STRING)
        return string_arithmetic(opcode, a.string, b);
    if (a.type == LIST)
        return list_arithmetic(opcode, a.list, b);
    if ((a.type == SET || a.type == MAP) && b.type == a.type)
        return set_arithmetic(opcode, a.map, b.map);
    return a.type == INSTANCE ? instance_arithmetic(opcode, a, b) : unset();
}

value binary(enum opcode opcode, value a, value b)
{
    value result = unset();
    switch (opcode) {
    case OP_EQUAL:
        return boolean(equal(a, b));
    case OP_UNEQUAL:
        return boolean(!equal(a, b));
    case OP_LESS:
        return boolean(compare(a, b) < 0);
    case OP_AT_MOST:
        return boolean(compare(a, b) <= 0);
    case OP_GREATER:
        return boolean(compare(a, b) > 0);
    case OP_AT_LEAST:
        return boolean(compare(a, b) >= 0);
    case OP_IN:
        return boolean(contains(b, a));
    case OP_RANGE:
        if (a.type == INTEGER && b.type == INTEGER)
            return new_range(a.integer, b.integer, 1);
        break;
    default:
        result = arithmetic(opcode, a, b);
    }
    if (result.type == UNSET)
        fail("the operator does not take a %s and a %s", type_name(a), type_name(b));
    return result;
}

value negate(value a)
{
    return is_whole(a) ? whole_arithmetic(OP_SUBTRACT, integer(0), a) : real(-to_real(a));
}

/* ---- Sequences ---- */

value new_range(int64_t first, int64_t end, int64_t step)
{
    int64_t span;
    if (!step || __builtin_sub_overflow(end, first, &span) || span == INT64_MIN)
        fail("a range is too long");
    struct range *range = new_object(RANGE, sizeof *range);
    range->first = first;
    range->step = step;
    if (span && (span < 0) == (step < 0))
        range->count = span / step + (span % step != 0);
    return object(range);
}

int64_t length_of(value sequence)
{
    switch (sequence.type) {
    case STRING:
        return sequence.string->length;
    case LIST:
        return sequence.list->count;
    case MAP:
    case SET:
        return sequence.map->table.count;
    case RANGE:
        return sequence.range->count;
    default:
        fail("a %s has no length", type_name(sequence));
    }
}

/* A negative index counts from the end. */
static int64_t from_start(value index, int length)
{
    if (index.type != INTEGER)
        fail("a %s cannot be an index", type_name(index));
    return index.integer < 0 ? index.integer + length : index.integer;
}

int place_in(value index, int length)
{
    int64_t place = from_start(index, length);
    if (place < 0 || place >= length)
        fail("index %lld is outside a length of %d", (long long)index.integer, length);
    return (int)place;
}

value get_index(value container, value index)
{
    if (container.type == LIST)
        return container.list->items[place_in(index, container.list->count)];
    if (container.type == STRING)
        return new_string(container.string->bytes + place_in(index, container.string->length), 1);
    if (container.type != MAP)
        fail("a %s cannot be indexed", type_name(container));
    const value *item = table_find(&container.map->table, index);
    if (!item) {
        int start = scratch.length;
        put_value(index, true);
        fail("there is no key %s", take_text(start).string->bytes);
    }
    return *item;
}

void set_index(value container, value index, value item)
{
    if (container.type == LIST)
        container.list->items[place_in(index, container.list->count)] = item;
    else if (container.type == MAP)
        table_put(&container.map->table, index, item);
    else
        fail("a %s cannot be changed by index", type_name(container));
}

static int clamp(value index, int length, int otherwise)
{
    int64_t place = index.type == NIL ? otherwise : from_start(index, length);
    return place < 0 ? 0 : place > length ? length : (int)place;
}

value slice(value sequence, value from, value to)
{
    if (sequence.type != STRING && sequence.type != LIST)
        fail("a %s cannot be sliced", type_name(sequence));
    int length = (int)length_of(sequence);
    int start = clamp(from, length, 0), end = clamp(to, length, length);
    int count = end > start ? end - start : 0;
    if (sequence.type == STRING)
        return new_string(sequence.string->bytes + start, count);
    return object(list_of(sequence.list->items + start, count));
}

bool next_item(value sequence, int64_t *position, value *item)
{
    switch (sequence.type) {
    case RANGE:
        if (*position >= sequence.range->count)
            return false;
        *item = integer(sequence.range->first + sequence.range->step * (*position)++);
        return true;
    case LIST:
        if (*position >= sequence.list->count)
            return false;
        *item = sequence.list->items[(*position)++];
        return true;
    case STRING:
        if (*position >= sequence.string->length)
            return false;
        *item = new_string(sequence.string->bytes + (*position)++, 1);
        return true;
    case MAP:
    case SET: {
        int at = (int)*position;
        const struct entry *entry = table_next(&sequence.map->table, &at);
        *position = at;
        if (entry)
            *item = entry->key;
        return entry;
    }
    case GENERATOR:
        return resume(sequence.generator, item);
    default:
        fail("a %s is not a sequence", type_name(sequence));
    }
}

struct list *to_list(value sequence)
{
    struct list *list = new_list(sequence.type == GENERATOR ? 0 : length_of(sequence));
    value item;
    push(object(list));
    for (int64_t position = 0; next_item(sequence, &position, &item);)
        append(list, item);
    return pop().list;
}
