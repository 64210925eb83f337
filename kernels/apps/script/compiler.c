/* Turns a syntax tree into code for a stack machine. */
#include "syntax.h"

enum { MAX_CAPTURES = 64, MAX_ARGUMENTS = 255, NO_JUMP = -1 };

/* Jumps whose target is not known yet are chained through their operands. */
struct loop {
    struct loop *outer;
    int start, breaks;
};

static struct unit {
    const struct definition *definition;
    struct function *function;
    const struct variable *captures[MAX_CAPTURES];
    struct loop *loop;
    int depth, line;
} *unit;

/* ---- Instructions ---- */

/* How much higher the stack is afterwards, if the instruction does not jump. */
static int stack_effect(enum opcode opcode, int operand, int count)
{
    switch (opcode) {
    case OP_CONSTANT: case OP_INTEGER: case OP_COPY: case OP_GET_LOCAL: case OP_GET_CELL:
    case OP_CAPTURE: case OP_GET_CAPTURED: case OP_GET_GLOBAL: case OP_NEXT:
        return 1;
    case OP_BURY: case OP_MAKE_CELL: case OP_GET_FIELD: case OP_NEGATE: case OP_NOT: case OP_JUMP:
    case OP_LOOP: case OP_HAS_LENGTH: case OP_FORMAT: case OP_CLASS: case OP_IF_GIVEN:
        return 0;
    case OP_SET_FIELD: case OP_SLICE: case OP_INSERT:
        return -2;
    case OP_SET_INDEX:
        return -3;
    case OP_CALL: case OP_INVOKE:
        return -count;
    case OP_CLOSURE:
        return 1 - count;
    case OP_LIST: case OP_MAP: case OP_JOIN:
        return 1 - operand;
    case OP_UNPACK:
        return operand - 1;
    default:
        return -1;
    }
}

static void grow_stack(int effect)
{
    unit->depth += effect;
    if (unit->depth > unit->function->stack_need)
        unit->function->stack_need = unit->depth;
}

static int here(void)
{
    return unit->function->code_count;
}

static int emit_counted(enum opcode opcode, int operand, int count)
{
    struct function *f = unit->function;
    if (f->code_count == f->code_capacity) {
        int capacity = 2 * f->code_capacity + 16;
        f->code = resize(f->code, f->code_capacity * sizeof *f->code, capacity * sizeof *f->code);
        f->code_capacity = capacity;
    }
    f->code[f->code_count] = (struct instruction){opcode, count, unit->line, operand};
    grow_stack(stack_effect(opcode, operand, count));
    return f->code_count++;
}

static int emit(enum opcode opcode, int operand)
{
    return emit_counted(opcode, operand, 0);
}

/* Makes a chain of jumps lead to the next instruction. */
static void land(int jump)
{
    while (jump != NO_JUMP) {
        struct instruction *instruction = &unit->function->code[jump];
        jump = instruction->operand;
        instruction->operand = here();
    }
}

static int constant_number(value v)
{
    struct list *constants = unit->function->constants;
    int oldest = constants->count > 32 ? constants->count - 32 : 0; /* keeps the search short */
    for (int i = oldest; i < constants->count; i++)
        if (v.type == STRING && constants->items[i].type == STRING && equal(constants->items[i], v))
            return i;
    append(constants, v);
    return constants->count - 1;
}

static void emit_constant(value v)
{
    if (v.type == INTEGER && v.integer >= INT32_MIN && v.integer <= INT32_MAX)
        emit(OP_INTEGER, (int)v.integer);
    else
        emit(OP_CONSTANT, constant_number(v));
}

/* ---- Variables ---- */

/* No global is ever removed, so each keeps its place in the table. */
static int global_number(struct string *word)
{
    value *item = table_find(&vm.globals, object(word));
    if (!item)
        item = table_put(&vm.globals, object(word), unset());
    return (int)(((char *)item - (char *)vm.globals.entries) / sizeof(struct entry));
}

static int capture_number(const struct variable *variable)
{
    int *count = &unit->function->captures;
    for (int i = 0; i < *count; i++)
        if (unit->captures[i] == variable)
            return i;
    if (*count == MAX_CAPTURES)
        syntax_error("a function captures too many variables", "");
    unit->captures[*count] = variable;
    return (*count)++;
}

static void access(const struct variable *variable, bool is_write)
{
    if (!variable->owner)
        emit(is_write ? OP_SET_GLOBAL : OP_GET_GLOBAL, global_number(variable->name));
    else if (variable->owner != unit->definition)
        emit(is_write ? OP_SET_CAPTURED : OP_GET_CAPTURED, capture_number(variable));
    else if (variable->is_captured)
        emit(is_write ? OP_SET_CELL : OP_GET_CELL, variable->slot);
    else
        emit(is_write ? OP_SET_LOCAL : OP_GET_LOCAL, variable->slot);
}

static void box_if_captured(const struct variable *variable)
{
    if (variable->is_captured)
        emit(OP_MAKE_CELL, variable->slot);
}

static void initialise(const struct variable *variable)
{
    if (variable->owner)
        emit(OP_SET_LOCAL, variable->slot);
    else
        emit(OP_DEFINE, global_number(variable->name));
    box_if_captured(variable);
}

/* ---- Expressions ---- */

static void generate(const struct node *node);
static struct function *compile_function(struct unit *inner, const struct definition *definition);

static int count_nodes(const struct node *node)
{
    int count = 0;
    for (; node; node = node->next)
        count++;
    return count;
}

static int generate_all(const struct node *first)
{
    for (const struct node *node = first; node; node = node->next)
        generate(node);
    return count_nodes(first);
}

/* Moves the value on top of the stack into a target. */
static void store(const struct node *target)
{
    switch (target->kind) {
    case N_DECLARE:
        initialise(target->variable);
        break;
    case N_VARIABLE:
        access(target->variable, true);
        break;
    case N_FIELD:
        generate(target->a);
        emit(OP_SET_FIELD, constant_number(target->constant));
        break;
    case N_INDEX:
        generate(target->a);
        generate(target->b);
        emit(OP_SET_INDEX, 0);
        break;
    default:
        emit(OP_UNPACK, count_nodes(target->a));
        for (const struct node *item = target->a; item; item = item->next)
            store(item);
    }
}

/* As in `a[i] += x`, where `a` and `i` are worked out once. */
static void generate_update(const struct node *node)
{
    const struct node *target = node->a;
    if (target->kind == N_VARIABLE) {
        generate(target);
        generate(node->b);
        emit(node->opcode, 0);
        store(target);
        return;
    }
    bool is_field = target->kind == N_FIELD;
    int parts = is_field ? 1 : 2, field = is_field ? constant_number(target->constant) : 0;
    generate(target->a);
    if (!is_field)
        generate(target->b);
    for (int i = 0; i < parts; i++)
        emit(OP_COPY, parts);
    emit(is_field ? OP_GET_FIELD : OP_GET_INDEX, field);
    generate(node->b);
    emit(node->opcode, 0);
    emit(OP_BURY, parts);
    emit(is_field ? OP_SET_FIELD : OP_SET_INDEX, field);
}

static void generate_call(const struct node *node)
{
    bool is_method = node->a->kind == N_FIELD;
    generate(is_method ? node->a->a : node->a);
    int count = generate_all(node->b);
    if (count > MAX_ARGUMENTS)
        syntax_error("a call has too many arguments", "");
    if (is_method)
        emit_counted(OP_INVOKE, constant_number(node->a->constant), count);
    else
        emit_counted(OP_CALL, 0, count);
}

static void generate_closure(const struct definition *definition)
{
    struct unit inner;
    struct function *function = compile_function(&inner, definition);
    for (int i = 0; i < function->captures; i++) {
        const struct variable *variable = inner.captures[i];
        if (variable->owner == unit->definition)
            emit(OP_GET_LOCAL, variable->slot);
        else
            emit(OP_CAPTURE, capture_number(variable));
    }
    emit_counted(OP_CLOSURE, constant_number(object(function)), function->captures);
}

static void generate_class(const struct node *node)
{
    if (node->a) {
        generate(node->a);
        emit(OP_COPY, 1);
        initialise(node->variable);
    } else {
        emit_constant(nil());
    }
    emit_counted(OP_CLASS, constant_number(node->constant), node->a != NULL);
    for (const struct node *method = node->b; method; method = method->next) {
        generate(method);
        emit(OP_METHOD, 0);
    }
}

/* ---- Control ---- */

/* Adds to a chain the jumps that are taken when a condition is false. */
static int jump_unless(const struct node *condition, int jumps)
{
    if (condition->kind == N_CONSTANT && is_true(condition->constant))
        return jumps;
    if (condition->kind == N_LOGICAL && condition->opcode == OP_AND) {
        nest();
        jumps = jump_unless(condition->b, jump_unless(condition->a, jumps));
        vm.nesting--;
        return jumps;
    }
    generate(condition);
    return emit(OP_UNLESS, jumps);
}

static void generate_if(const struct node *node)
{
    int otherwise = jump_unless(node->a, NO_JUMP), depth = unit->depth;
    generate(node->b);
    int end = node->c ? emit(OP_JUMP, NO_JUMP) : NO_JUMP;
    land(otherwise);
    if (node->c) {
        unit->depth = depth;
        generate(node->c);
    }
    land(end);
}

static void finish_loop(struct loop *loop, const struct node *body)
{
    loop->outer = unit->loop;
    unit->loop = loop;
    generate(body);
    emit(OP_LOOP, loop->start);
    land(loop->breaks);
    unit->loop = loop->outer;
}

static void generate_while(const struct node *node)
{
    struct loop loop = {.start = here()};
    loop.breaks = jump_unless(node->a, NO_JUMP);
    finish_loop(&loop, node->b);
}

static void generate_for(const struct node *node)
{
    generate(node->b);
    emit(OP_SET_LOCAL, node->slot);
    emit(OP_INTEGER, 0);
    emit(OP_SET_LOCAL, node->slot + 1);
    struct loop loop = {.start = emit(OP_NEXT, node->slot)};
    loop.breaks = emit(OP_JUMP, NO_JUMP); /* skipped while there are items */
    store(node->a);
    finish_loop(&loop, node->c);
}

/* Inner handlers are listed first. Entering a `try` costs nothing. */
static void generate_try(const struct node *node)
{
    struct function *f = unit->function;
    int start = here();
    generate(node->a);
    int end = emit(OP_JUMP, NO_JUMP);
    size_t size = f->handler_count * sizeof *f->handlers;
    f->handlers = resize(f->handlers, size, size + sizeof *f->handlers);
    f->handlers[f->handler_count++] = (struct handler){start, end};
    grow_stack(1);
    store(node->b);
    generate(node->c);
    land(end);
}

/* Takes a value from the stack, and adds to a chain the jumps for when it does not match. */
static int test_pattern(const struct node *pattern, int failures)
{
    if (pattern->kind == N_DECLARE) {
        store(pattern);
        return failures;
    }
    emit(OP_SET_LOCAL, pattern->slot);
    if (pattern->kind == N_ANY_OF) {
        int successes = NO_JUMP;
        for (const struct node *choice = pattern->a; choice; choice = choice->next) {
            emit(OP_GET_LOCAL, pattern->slot);
            generate(choice);
            emit(OP_EQUAL, 0);
            if (choice->next)
                successes = emit(OP_OR, successes);
        }
        land(successes);
        return emit(OP_UNLESS, failures);
    }
    emit(OP_GET_LOCAL, pattern->slot);
    emit(OP_HAS_LENGTH, count_nodes(pattern->a));
    failures = emit(OP_UNLESS, failures);
    int index = 0;
    for (const struct node *item = pattern->a; item; item = item->next) {
        emit(OP_GET_LOCAL, pattern->slot);
        emit(OP_INTEGER, index++);
        emit(OP_GET_INDEX, 0);
        failures = test_pattern(item, failures);
    }
    return failures;
}

static void generate_match(const struct node *node)
{
    int ends = NO_JUMP;
    generate(node->a);
    emit(OP_SET_LOCAL, node->slot);
    for (const struct node *option = node->b; option; option = option->next) {
        emit(OP_GET_LOCAL, node->slot);
        int failures = test_pattern(option->a, NO_JUMP);
        if (option->b)
            failures = jump_unless(option->b, failures);
        generate(option->c);
        if (option->next)
            ends = emit(OP_JUMP, ends);
        land(failures);
    }
    land(ends);
}

static void generate_leave(enum opcode opcode, const struct node *result)
{
    if (opcode == OP_RETURN && unit->definition->is_initialiser) {
        if (result)
            syntax_error("init cannot return a value", "");
        access(unit->definition->self, false);
    } else if (result) {
        generate(result);
    } else {
        emit_constant(nil());
    }
    emit(opcode, 0);
}

static void generate_block(const struct node *node)
{
    for (const struct node *statement = node->a; statement; statement = statement->next) {
        generate(statement);
        if (unit->depth)
            fail("self-check failed: a statement leaves %d values on the stack", unit->depth);
    }
}

static void generate_node(const struct node *node)
{
    switch (node->kind) {
    case N_CONSTANT:
        emit_constant(node->constant);
        break;
    case N_VARIABLE:
        access(node->variable, false);
        break;
    case N_UNARY:
    case N_DISCARD:
        generate(node->a);
        emit(node->kind == N_UNARY ? node->opcode : OP_POP, 0);
        break;
    case N_BINARY:
    case N_INDEX:
        generate(node->a);
        generate(node->b);
        emit(node->kind == N_BINARY ? node->opcode : OP_GET_INDEX, 0);
        break;
    case N_LOGICAL: {
        generate(node->a);
        int end = emit(node->opcode, NO_JUMP);
        generate(node->b);
        land(end);
        break;
    }
    case N_FIELD:
    case N_FORMAT:
        generate(node->a);
        emit(node->kind == N_FIELD ? OP_GET_FIELD : OP_FORMAT, constant_number(node->constant));
        break;
    case N_SLICE:
        generate(node->a);
        generate(node->b);
        generate(node->c);
        emit(OP_SLICE, 0);
        break;
    case N_CALL:
        generate_call(node);
        break;
    case N_SUPER:
        generate(node->a);
        generate(node->b);
        emit(OP_SUPER, constant_number(node->constant));
        break;
    case N_LIST:
        emit(OP_LIST, generate_all(node->a));
        break;
    case N_MAP:
        emit(OP_MAP, generate_all(node->a));
        break;
    case N_JOIN:
        emit(OP_JOIN, generate_all(node->a));
        break;
    case N_GATHER: /* the collection stays on top of the stack during the loop */
        generate(node->a);
        generate(node->b);
        break;
    case N_ADD_ITEM:
        if (node->b)
            generate(node->b);
        generate(node->a);
        emit(node->b ? OP_INSERT : OP_APPEND, 0);
        break;
    case N_FUNCTION:
        generate_closure(node->definition);
        break;
    case N_CLASS:
        generate_class(node);
        break;
    case N_BLOCK:
        generate_block(node);
        break;
    case N_ASSIGN:
        generate(node->b);
        store(node->a);
        break;
    case N_UPDATE:
        generate_update(node);
        break;
    case N_IF:
    case N_CHOICE:
        generate_if(node);
        break;
    case N_WHILE:
        generate_while(node);
        break;
    case N_FOR:
        generate_for(node);
        break;
    case N_BREAK:
        unit->loop->breaks = emit(OP_JUMP, unit->loop->breaks);
        break;
    case N_CONTINUE:
        emit(OP_LOOP, unit->loop->start);
        break;
    case N_LEAVE:
        generate_leave(node->opcode, node->a);
        break;
    case N_TRY:
        generate_try(node);
        break;
    case N_MATCH:
        generate_match(node);
        break;
    default:
        fail("self-check failed: a pattern stands outside its statement");
    }
}

static void generate(const struct node *node)
{
    int outer_line = unit->line;
    unit->line = vm.error_line = node->line;
    nest();
    generate_node(node);
    vm.nesting--;
    unit->line = outer_line;
}

/* ---- Functions ---- */

static void generate_parameters(const struct definition *definition)
{
    box_if_captured(definition->self);
    for (const struct node *each = definition->parameters; each; each = each->next) {
        if (each->a) {
            emit(OP_IF_GIVEN, each->variable->slot);
            int given = emit(OP_JUMP, NO_JUMP); /* skipped if the argument is missing */
            generate(each->a);
            emit(OP_SET_LOCAL, each->variable->slot);
            land(given);
        }
        box_if_captured(each->variable);
    }
}

/* A jump to a jump goes straight to where that one leads. These jumps all go forwards. */
static void thread_jumps(struct function *function)
{
    struct instruction *code = function->code;
    for (int i = function->code_count - 1; i >= 0; i--)
        if ((code[i].opcode == OP_JUMP || code[i].opcode == OP_UNLESS)
            && code[code[i].operand].opcode == OP_JUMP)
            code[i].operand = code[code[i].operand].operand;
}

static struct function *compile_function(struct unit *inner, const struct definition *definition)
{
    struct function *function = new_object(FUNCTION, sizeof *function);
    function->name = definition->name;
    function->constants = new_list(0);
    function->required = definition->required;
    function->parameters = definition->parameter_count;
    function->slots = definition->slots;
    function->has_rest = definition->has_rest;
    function->is_generator = definition->is_generator;

    struct unit *outer = unit;
    *inner = (struct unit){.definition = definition, .function = function};
    unit = inner;
    unit->line = definition->body->line;
    generate_parameters(definition);
    generate(definition->body);
    generate_leave(OP_RETURN, NULL);
    thread_jumps(function);
    unit = outer;
    return function;
}

struct function *compile(const char *source)
{
    struct unit top;
    struct function *function = compile_function(&top, parse(source));
    free_syntax();
    return function;
}
