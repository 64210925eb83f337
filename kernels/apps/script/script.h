/* Values, objects and the machine, which all parts of the interpreter share. */
#ifndef SCRIPT_H
#define SCRIPT_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- Values ---- */

/* Those from BIG on are objects in the heap. UNSET marks a gap, and no script ever sees it. */
enum type {
    NIL, BOOLEAN, INTEGER, REAL, NATIVE, UNSET,
    BIG, STRING, LIST, MAP, SET, RANGE, CLOSURE, CLASS, INSTANCE, BOUND, GENERATOR, CELL, FUNCTION,
    TYPES
};

typedef struct {
    enum type type;
    union {
        int64_t integer; /* also a boolean */
        double real;
        const struct native *native;
        struct object *object;
        struct big *big;
        struct string *string;
        struct list *list;
        struct map *map; /* also a set */
        struct range *range;
        struct closure *closure;
        struct class *class;
        struct instance *instance;
        struct bound *bound;
        struct generator *generator;
        struct cell *cell;
        struct function *function;
    };
} value;

struct object {
    enum type type;
    bool is_marked;
    uint32_t size, serial;
    struct object *older, *next_grey;
};

/* An integer too large for 64 bits, with its least significant limb first. */
struct big {
    struct object header;
    int sign, count;
    uint32_t limbs[];
};

struct string {
    struct object header;
    int length;
    uint32_t hash; /* 0 until it is needed */
    char bytes[];  /* with a zero after them */
};

struct list {
    struct object header;
    int count, capacity;
    value *items;
};

struct entry {
    value key, item;
    uint32_t hash;
};

/* Entries stay in the order of insertion, and are found through an index twice their number. */
struct table {
    int count, used, capacity;
    struct entry *entries;
    int *index;
};

struct map {
    struct object header;
    struct table table;
};

struct range {
    struct object header;
    int64_t first, step, count;
};

/* An error between `start` and `end` goes on at `end + 1`. */
struct handler {
    int start, end;
};

struct function {
    struct object header;
    struct string *name;
    struct list *constants;
    struct instruction *code;
    struct handler *handlers;
    int code_count, code_capacity, handler_count;
    int required, parameters, slots, stack_need, captures;
    bool has_rest, is_generator;
};

/* The home of a variable that a closure has captured. */
struct cell {
    struct object header;
    value content;
};

struct closure {
    struct object header;
    struct function *function;
    struct cell *cells[];
};

struct class {
    struct object header;
    struct string *name;
    struct class *parent;
    struct table methods;
};

struct instance {
    struct object header;
    struct class *class;
    struct table fields;
};

struct bound {
    struct object header;
    value receiver, method;
};

/* A call that is set aside, with its variables. */
struct generator {
    struct object header;
    enum { SUSPENDED, RUNNING, FINISHED } state;
    struct closure *closure;
    const struct instruction *next;
    value slots[];
};

/* A function in C. Its signature has a letter for each argument: s string, i integer, r any number
 * as a real, l list, q any sequence as a list, and . anything. Those after | are optional and
 * default to nil, and * gathers the rest in a list. A method's first argument is its receiver. */
struct native {
    const char *name, *signature;
    value (*run)(value *args);
};

static inline value nil(void)
{
    return (value){.type = NIL};
}

static inline value unset(void)
{
    return (value){.type = UNSET};
}

static inline value boolean(bool truth)
{
    return (value){.type = BOOLEAN, .integer = truth};
}

static inline value integer(int64_t number)
{
    return (value){.type = INTEGER, .integer = number};
}

static inline value real(double number)
{
    return (value){.type = REAL, .real = number};
}

static inline value object(void *pointer)
{
    struct object *header = pointer;
    return (value){.type = header->type, .object = header};
}

static inline bool is_true(value v)
{
    return v.type == BOOLEAN ? v.integer != 0 : v.type != NIL;
}

static inline bool is_whole(value v)
{
    return v.type == INTEGER || v.type == BIG;
}

static inline bool is_number(value v)
{
    return is_whole(v) || v.type == REAL;
}

static inline int64_t integer_or(value optional, int64_t otherwise)
{
    return optional.type == NIL ? otherwise : optional.integer;
}

/* ---- Bytecode ---- */

enum opcode {
    OP_CONSTANT, OP_INTEGER, OP_POP, OP_COPY, OP_BURY,
    OP_GET_LOCAL, OP_SET_LOCAL, OP_MAKE_CELL, OP_GET_CELL, OP_SET_CELL,
    OP_CAPTURE, OP_GET_CAPTURED, OP_SET_CAPTURED, OP_GET_GLOBAL, OP_SET_GLOBAL, OP_DEFINE,
    OP_GET_FIELD, OP_SET_FIELD, OP_GET_INDEX, OP_SET_INDEX, OP_SLICE,
    OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_QUOTIENT, OP_REMAINDER, OP_POWER,
    OP_BIT_AND, OP_BIT_OR, OP_BIT_XOR, OP_SHIFT_LEFT, OP_SHIFT_RIGHT,
    OP_EQUAL, OP_UNEQUAL, OP_LESS, OP_AT_MOST, OP_GREATER, OP_AT_LEAST, OP_IN, OP_RANGE,
    OP_NEGATE, OP_NOT,
    OP_JUMP, OP_LOOP, OP_UNLESS, OP_AND, OP_OR, OP_IF_GIVEN, OP_NEXT,
    OP_CALL, OP_INVOKE, OP_SUPER, OP_RETURN, OP_YIELD, OP_THROW,
    OP_LIST, OP_MAP, OP_APPEND, OP_INSERT, OP_UNPACK, OP_HAS_LENGTH, OP_FORMAT, OP_JOIN,
    OP_CLOSURE, OP_CLASS, OP_METHOD,
};

struct instruction {
    uint8_t opcode, count;
    uint16_t line;
    int32_t operand;
};

/* ---- The machine (machine.c) ---- */

enum { MAX_STACK = 16384, MAX_FRAMES = 1000, MAX_NESTING = 200, MAX_LENGTH = 1 << 26 };

struct frame {
    struct closure *closure;
    const struct instruction *next;
    value *slots; /* the first holds the function, or a method's receiver */
    struct generator *generator;
};

extern struct machine {
    value stack[MAX_STACK], *top;
    struct frame frames[MAX_FRAMES];
    int frame_count, nesting;
    struct table globals, names, methods[TYPES];
    struct string *characters[256];
    jmp_buf *catcher;
    value error;
    int error_line;
    size_t heap_bytes, heap_limit;
    long collections;
} vm;

static inline void push(value v)
{
    *vm.top++ = v;
}

static inline value pop(void)
{
    return *--vm.top;
}

_Noreturn void throw_value(value error);
_Noreturn void fail(const char *format, ...);
void nest(void); /* bounds recursion in C; undone by `vm.nesting--` */
value call(value callee, int count, const value *args);
value call_method(value receiver, value method, int count, const value *args);
bool resume(struct generator *generator, value *item);

/* ---- The heap (heap.c) ---- */

/* Garbage is collected only while bytecode runs. So C code need keep an object on the stack only
 * across `call`, `next_item` and the like. */
void *resize(void *block, size_t old_size, size_t new_size);
void *new_object(enum type type, size_t size);
void collect_garbage(void);
void free_heap(void);
struct string *blank_string(int64_t length);
value new_string(const char *bytes, int length);
value c_string(const char *text);
struct string *intern(const char *bytes, int length);
struct string *name(const char *text);
struct list *new_list(int64_t capacity);
struct list *list_of(const value *items, int count);
value pair(value first, value second);
void append(struct list *list, value item);
struct map *new_map(enum type type);
struct class *new_class(struct string *name, struct class *parent);
struct instance *new_instance(struct class *class);

/* ---- Hash tables (table.c) ---- */

uint32_t hash_of(value key);
value *table_find(const struct table *table, value key);
value *table_put(struct table *table, value key, value item);
bool table_remove(struct table *table, value key, value *item);
const struct entry *table_next(const struct table *table, int *position);
void table_add_all(struct table *table, const struct table *other);
void table_free(struct table *table);

/* ---- Operators (operators.c) ---- */

const char *type_name(value v);
double to_real(value number);
bool equal(value a, value b);
int compare(value a, value b);
value binary(enum opcode opcode, value a, value b);
value negate(value a);
value new_range(int64_t first, int64_t end, int64_t step);
int64_t length_of(value sequence);
int place_in(value index, int length);
value get_index(value container, value index);
void set_index(value container, value index, value item);
value slice(value sequence, value from, value to);
int find_bytes(const struct string *text, const struct string *wanted, int from);
bool next_item(value sequence, int64_t *position, value *item);
struct list *to_list(value sequence);

/* ---- Integers of any size (big.c) ---- */

value big_add(value a, value b, int sign_of_b);
value big_multiply(value a, value b);
value big_divide(value a, value b, value *remainder);
int big_sign(value a);
double big_to_real(const struct big *big);
void put_whole(value whole, int base);

/* ---- Text (text.c) ---- */

/* Text is built at the end of one buffer, so that an error midway leaks nothing. */
extern struct scratch {
    char *bytes;
    int length, capacity;
} scratch;

void put_char(int c);
void put_bytes(const char *bytes, int length);
void put_text(const char *text);
void put_string(const struct string *string);
void put_value(value v, bool quoted);
void put_formatted(value v, const char *specification);
value take_text(int start);
int digit_value(int c);
value scan_number(const char **at);

/* ---- The compiler and the library ---- */

struct function *compile(const char *source);
void free_syntax(void);
void define_natives(struct table *table, const struct native *natives);
struct table *define_module(const char *title, const struct native *natives);
void open_core(void), open_strings(void), open_lists(void), open_maps(void), open_math(void);
void open_patterns(void), open_json(void), open_codecs(void), open_dates(void);
extern long assertions;

#endif
