/* Runs bytecode: calls, errors, and the loop over instructions. */
#include <stdarg.h>
#include <stdio.h>

#include "script.h"

/* Room above a frame for what C code pushes. */
enum { HEADROOM = 4 * MAX_NESTING };

struct machine vm = {.error_line = 1};

static void run(int base);

/* ---- Errors ---- */

_Noreturn void throw_value(value error)
{
    vm.error = error;
    if (vm.frame_count)
        vm.error_line = vm.frames[vm.frame_count - 1].next[-1].line;
    longjmp(*vm.catcher, 1);
}

_Noreturn void fail(const char *format, ...)
{
    char message[400];
    va_list details;
    va_start(details, format);
    vsnprintf(message, sizeof message, format, details);
    va_end(details);
    throw_value(c_string(message));
}

void nest(void)
{
    if (++vm.nesting > MAX_NESTING)
        fail("something is nested too deeply");
}

/* Drops frames, down to `base` at most, until one has a handler for where it stands. */
static bool find_handler(int base)
{
    for (; vm.frame_count > base; vm.frame_count--) {
        struct frame *frame = &vm.frames[vm.frame_count - 1];
        const struct function *function = frame->closure->function;
        ptrdiff_t at = frame->next - 1 - function->code;
        for (int i = 0; i < function->handler_count; i++) {
            const struct handler *handler = &function->handlers[i];
            if (at >= handler->start && at < handler->end) {
                frame->next = function->code + handler->end + 1;
                vm.top = frame->slots + function->slots;
                push(vm.error);
                return true;
            }
        }
        if (frame->generator)
            frame->generator->state = FINISHED;
    }
    return false;
}

/* Runs the top frame until it returns or yields. */
static void execute(void)
{
    jmp_buf catcher, *outer = vm.catcher;
    const int base = vm.frame_count - 1, nesting = vm.nesting, text_length = scratch.length;
    if (setjmp(catcher)) {
        vm.nesting = nesting;
        scratch.length = text_length;
        if (!find_handler(base)) {
            vm.catcher = outer;
            longjmp(*outer, 1);
        }
    }
    vm.catcher = &catcher;
    run(base);
    vm.catcher = outer;
}

/* ---- Calls. The callee or receiver lies on the stack, under its arguments. ---- */

static void check_room(const value *slots, const struct function *function)
{
    if (vm.frame_count == MAX_FRAMES
        || function->slots + function->stack_need + HEADROOM > vm.stack + MAX_STACK - slots)
        fail("the stack is full");
}

static void gather_rest(value *from)
{
    struct list *rest = list_of(from, (int)(vm.top - from));
    vm.top = from;
    push(object(rest));
}

static void save_slots(struct generator *generator, value *slots, const struct instruction *next)
{
    for (int i = 0; i < generator->closure->function->slots; i++)
        generator->slots[i] = slots[i];
    generator->next = next;
    generator->state = SUSPENDED;
}

static void enter_closure(struct closure *closure, int count)
{
    const struct function *function = closure->function;
    value *slots = vm.top - count - 1;
    if (count < function->required || (count > function->parameters && !function->has_rest))
        fail("%s cannot take %d arguments", function->name->bytes, count);
    check_room(slots, function);
    for (; count < function->parameters; count++)
        push(unset());
    if (function->has_rest)
        gather_rest(slots + 1 + function->parameters);
    while (vm.top < slots + function->slots)
        push(nil());
    if (!function->is_generator) {
        vm.frames[vm.frame_count++] = (struct frame){closure, function->code, slots, NULL};
        return;
    }
    struct generator *generator =
        new_object(GENERATOR, sizeof *generator + function->slots * sizeof(value));
    generator->closure = closure;
    save_slots(generator, slots, function->code);
    vm.top = slots;
    push(object(generator));
}

static bool convert_argument(value *argument, char letter)
{
    switch (letter) {
    case 's':
        return argument->type == STRING;
    case 'i':
        return argument->type == INTEGER;
    case 'l':
        return argument->type == LIST;
    case 'r':
        *argument = real(to_real(*argument));
        return true;
    case 'q':
        if (argument->type != LIST)
            *argument = object(to_list(*argument));
        return true;
    default:
        return true;
    }
}

static void call_native(const struct native *native, int count, bool is_method)
{
    value *result = vm.top - count - 1, *args = result + !is_method, *next = args;
    bool is_optional = false;
    for (const char *letter = native->signature; *letter; letter++) {
        if (*letter == '|') {
            is_optional = true;
            continue;
        }
        if (*letter == '*')
            gather_rest(next);
        else if (next < vm.top && !convert_argument(next, *letter))
            fail("%s cannot take a %s there", native->name, type_name(*next));
        else if (next == vm.top && !is_optional)
            fail("%s needs more arguments", native->name);
        else if (next == vm.top)
            push(nil());
        next++;
    }
    if (next < vm.top)
        fail("%s cannot take %d arguments", native->name, count);
    *result = native->run(args);
    vm.top = result + 1;
}

static void enter_method(value method, int count)
{
    if (method.type == NATIVE)
        call_native(method.native, count, true);
    else
        enter_closure(method.closure, count);
}

static void construct(struct class *class, int count)
{
    static struct string *init;
    if (!init)
        init = name("init");
    const value *initialiser = table_find(&class->methods, object(init));
    vm.top[-count - 1] = object(new_instance(class));
    if (initialiser)
        enter_method(*initialiser, count);
    else if (count)
        fail("%s takes no arguments", class->name->bytes);
}

/* Either pushes a frame, or leaves the result at once. */
static void enter(int count)
{
    value callee = vm.top[-count - 1];
    switch (callee.type) {
    case CLOSURE:
        enter_closure(callee.closure, count);
        break;
    case NATIVE:
        call_native(callee.native, count, false);
        break;
    case CLASS:
        construct(callee.class, count);
        break;
    case BOUND:
        vm.top[-count - 1] = callee.bound->receiver;
        enter_method(callee.bound->method, count);
        break;
    default:
        fail("a %s cannot be called", type_name(callee));
    }
}

/* With a method of nil, the first value is a function to call. */
value call_method(value receiver, value method, int count, const value *args)
{
    int frames = vm.frame_count;
    nest();
    if (count + HEADROOM > vm.stack + MAX_STACK - vm.top)
        fail("the stack is full");
    push(receiver);
    for (int i = 0; i < count; i++)
        push(args[i]);
    if (method.type == NIL)
        enter(count);
    else
        enter_method(method, count);
    if (vm.frame_count > frames)
        execute();
    vm.nesting--;
    return pop();
}

value call(value callee, int count, const value *args)
{
    return call_method(callee, nil(), count, args);
}

bool resume(struct generator *generator, value *item)
{
    const struct function *function = generator->closure->function;
    if (generator->state == FINISHED)
        return false;
    if (generator->state == RUNNING)
        fail("a generator is already running");
    nest();
    check_room(vm.top, function);
    vm.frames[vm.frame_count++] =
        (struct frame){generator->closure, generator->next, vm.top, generator};
    for (int i = 0; i < function->slots; i++)
        push(generator->slots[i]);
    generator->state = RUNNING;
    execute();
    vm.nesting--;
    *item = pop();
    if (generator->state == RUNNING)
        generator->state = FINISHED;
    return generator->state == SUSPENDED;
}

/* ---- Fields and methods ---- */

static value find_method(const struct table *methods, value receiver, value word)
{
    const value *method = table_find(methods, word);
    if (!method)
        fail("a %s has no %s", type_name(receiver), word.string->bytes);
    return *method;
}

static const struct table *methods_of(value v)
{
    return v.type == INSTANCE ? &v.instance->class->methods : &vm.methods[v.type];
}

static const value *find_field(value v, value word)
{
    return v.type == INSTANCE ? table_find(&v.instance->fields, word) : NULL;
}

static value bind(value receiver, value method)
{
    struct bound *bound = new_object(BOUND, sizeof *bound);
    bound->receiver = receiver;
    bound->method = method;
    return object(bound);
}

static value get_field(value v, value word)
{
    const value *field = find_field(v, word);
    return field ? *field : bind(v, find_method(methods_of(v), v, word));
}

static void invoke(value word, int count)
{
    value *receiver = vm.top - count - 1;
    const value *field = find_field(*receiver, word);
    if (field) {
        *receiver = *field;
        enter(count);
    } else {
        enter_method(find_method(methods_of(*receiver), *receiver, word), count);
    }
}

/* ---- Instructions that build things from the top of the stack ---- */

static void make_closure(struct function *function)
{
    struct closure *closure =
        new_object(CLOSURE, sizeof *closure + function->captures * sizeof(struct cell *));
    closure->function = function;
    for (int i = function->captures - 1; i >= 0; i--)
        closure->cells[i] = pop().cell;
    push(object(closure));
}

static void make_map(int count)
{
    struct map *map = new_map(MAP);
    vm.top -= count;
    for (int i = 0; i < count; i += 2)
        table_put(&map->table, vm.top[i], vm.top[i + 1]);
    push(object(map));
}

static void join_pieces(int count)
{
    int start = scratch.length;
    for (int i = count; i > 0; i--)
        put_value(vm.top[-i], false);
    vm.top -= count;
    push(take_text(start));
}

/* The first item ends up on top. */
static void unpack(int count)
{
    struct list *list = vm.top[-1].type == LIST ? vm.top[-1].list : to_list(vm.top[-1]);
    if (list->count != count)
        fail("expected %d items, not %d", count, list->count);
    pop();
    while (count > 0)
        push(list->items[--count]);
}

static value *defined_global(int number)
{
    struct entry *entry = &vm.globals.entries[number];
    if (entry->item.type == UNSET)
        fail("%s is not defined", entry->key.string->bytes);
    return &entry->item;
}

/* ---- The loop ---- */

static bool are_both(enum type type, const value *top)
{
    return top[-2].type == type && top[-1].type == type;
}

static void collect_if_due(void)
{
    if (vm.heap_bytes > vm.heap_limit)
        collect_garbage();
}

/* Runs a frame's code until it calls, returns or yields. Common cases of the operators are done on
 * the spot, and the others leave the switch for `binary`. */
static void run_frame(struct frame *frame)
{
    const struct instruction *code = frame->closure->function->code;
    const value *constants = frame->closure->function->constants->items;
    value *slots = frame->slots;
    for (;;) {
        const struct instruction *instruction = frame->next++;
        int operand = instruction->operand;
        value *top = vm.top;
        int64_t whole;
        switch ((enum opcode)instruction->opcode) {
        case OP_CONSTANT:
            push(constants[operand]);
            continue;
        case OP_INTEGER:
            push(integer(operand));
            continue;
        case OP_POP:
            pop();
            continue;
        case OP_COPY:
            push(top[-operand]);
            continue;
        case OP_BURY: {
            value buried = top[-1];
            for (int i = 1; i <= operand; i++)
                top[-i] = top[-i - 1];
            top[-operand - 1] = buried;
            continue;
        }

        case OP_GET_LOCAL:
            push(slots[operand]);
            continue;
        case OP_SET_LOCAL:
            slots[operand] = pop();
            continue;
        case OP_MAKE_CELL: {
            struct cell *cell = new_object(CELL, sizeof *cell);
            cell->content = slots[operand];
            slots[operand] = object(cell);
            continue;
        }
        case OP_GET_CELL:
            push(slots[operand].cell->content);
            continue;
        case OP_SET_CELL:
            slots[operand].cell->content = pop();
            continue;
        case OP_CAPTURE:
            push(object(frame->closure->cells[operand]));
            continue;
        case OP_GET_CAPTURED:
            push(frame->closure->cells[operand]->content);
            continue;
        case OP_SET_CAPTURED:
            frame->closure->cells[operand]->content = pop();
            continue;
        case OP_GET_GLOBAL:
            push(*defined_global(operand));
            continue;
        case OP_SET_GLOBAL:
            *defined_global(operand) = pop();
            continue;
        case OP_DEFINE:
            vm.globals.entries[operand].item = pop();
            continue;

        case OP_GET_FIELD:
            top[-1] = get_field(top[-1], constants[operand]);
            continue;
        case OP_SET_FIELD:
            if (top[-1].type != INSTANCE)
                fail("a %s has no fields", type_name(top[-1]));
            table_put(&top[-1].instance->fields, constants[operand], top[-2]);
            vm.top -= 2;
            continue;
        case OP_GET_INDEX:
            if (top[-2].type == LIST && top[-1].type == INTEGER
                && (uint64_t)top[-1].integer < (uint64_t)top[-2].list->count)
                top[-2] = top[-2].list->items[top[-1].integer];
            else
                top[-2] = get_index(top[-2], top[-1]);
            pop();
            continue;
        case OP_SET_INDEX:
            set_index(top[-2], top[-1], top[-3]);
            vm.top -= 3;
            continue;
        case OP_SLICE:
            top[-3] = slice(top[-3], top[-2], top[-1]);
            vm.top -= 2;
            continue;

        case OP_ADD:
            if (are_both(INTEGER, top)
                && !__builtin_add_overflow(top[-2].integer, top[-1].integer, &whole))
                top[-2].integer = whole;
            else if (are_both(REAL, top))
                top[-2].real += top[-1].real;
            else
                break;
            pop();
            continue;
        case OP_SUBTRACT:
            if (are_both(INTEGER, top)
                && !__builtin_sub_overflow(top[-2].integer, top[-1].integer, &whole))
                top[-2].integer = whole;
            else if (are_both(REAL, top))
                top[-2].real -= top[-1].real;
            else
                break;
            pop();
            continue;
        case OP_MULTIPLY:
            if (!are_both(REAL, top))
                break;
            top[-2].real *= pop().real;
            continue;
        case OP_EQUAL:
            top[-2] = boolean(equal(top[-2], top[-1]));
            pop();
            continue;
        case OP_LESS:
            if (!are_both(INTEGER, top))
                break;
            top[-2] = boolean(top[-2].integer < top[-1].integer);
            pop();
            continue;
        case OP_GREATER:
            if (!are_both(INTEGER, top))
                break;
            top[-2] = boolean(top[-2].integer > top[-1].integer);
            pop();
            continue;
        case OP_NEGATE:
            top[-1] = negate(top[-1]);
            continue;
        case OP_NOT:
            top[-1] = boolean(!is_true(top[-1]));
            continue;

        case OP_JUMP:
            frame->next = code + operand;
            continue;
        case OP_LOOP:
            frame->next = code + operand;
            collect_if_due();
            continue;
        case OP_UNLESS:
            if (!is_true(pop()))
                frame->next = code + operand;
            continue;
        case OP_AND:
        case OP_OR:
            if (is_true(top[-1]) == (instruction->opcode == OP_OR))
                frame->next = code + operand;
            else
                pop();
            continue;
        case OP_IF_GIVEN:
            frame->next += slots[operand].type == UNSET;
            continue;
        case OP_NEXT: {
            value item;
            if (next_item(slots[operand], &slots[operand + 1].integer, &item)) {
                push(item);
                frame->next++;
            }
            continue;
        }

        case OP_CALL:
            enter(instruction->count);
            return;
        case OP_INVOKE:
            invoke(constants[operand], instruction->count);
            return;
        case OP_SUPER:
            top[-1] = find_method(&top[-1].class->methods, top[-2], constants[operand]);
            top[-2] = bind(top[-2], pop());
            continue;
        case OP_YIELD:
            save_slots(frame->generator, slots, frame->next);
            /* fall through */
        case OP_RETURN:
            slots[0] = top[-1];
            vm.top = slots + 1;
            vm.frame_count--;
            return;
        case OP_THROW:
            throw_value(top[-1]);

        case OP_LIST:
            gather_rest(top - operand);
            continue;
        case OP_MAP:
            make_map(operand);
            continue;
        case OP_APPEND:
            append(top[-2].list, pop());
            continue;
        case OP_INSERT:
            table_put(&top[-3].map->table, top[-2], top[-1]);
            vm.top -= 2;
            continue;
        case OP_UNPACK:
            unpack(operand);
            continue;
        case OP_HAS_LENGTH:
            top[-1] = boolean(top[-1].type == LIST && top[-1].list->count == operand);
            continue;
        case OP_FORMAT: {
            int start = scratch.length;
            put_formatted(top[-1], constants[operand].string->bytes);
            top[-1] = take_text(start);
            continue;
        }
        case OP_JOIN:
            join_pieces(operand);
            continue;
        case OP_CLOSURE:
            make_closure(constants[operand].function);
            continue;
        case OP_CLASS: {
            if (instruction->count && top[-1].type != CLASS)
                fail("a %s cannot be a parent", type_name(top[-1]));
            struct class *parent = instruction->count ? top[-1].class : NULL;
            top[-1] = object(new_class(constants[operand].string, parent));
            continue;
        }
        case OP_METHOD:
            table_put(&top[-2].class->methods, object(top[-1].closure->function->name), top[-1]);
            pop();
            continue;
        default:
            break;
        }
        top[-2] = binary(instruction->opcode, top[-2], top[-1]);
        pop();
    }
}

static void run(int base)
{
    while (vm.frame_count > base) {
        collect_if_due();
        run_frame(&vm.frames[vm.frame_count - 1]);
    }
}
