/* Builds a syntax tree by recursive descent, finds the variable that each name means, and works
 * out arithmetic on constants. */
#include <string.h>

#include "syntax.h"

/* ---- Memory for the tree, which is all freed together ---- */

static struct chunk {
    struct chunk *older;
    size_t used;
    uint64_t cells[1024];
} *chunks;

static void *allocate(size_t size)
{
    size_t cells = (size + 7) / 8;
    if (!chunks || chunks->used + cells > sizeof chunks->cells / 8) {
        struct chunk *chunk = memset(resize(NULL, 0, sizeof *chunk), 0, sizeof *chunk);
        chunk->older = chunks;
        chunks = chunk;
    }
    chunks->used += cells;
    return chunks->cells + chunks->used - cells;
}

void free_syntax(void)
{
    while (chunks) {
        struct chunk *older = chunks->older;
        resize(chunks, sizeof *chunks, 0);
        chunks = older;
    }
}

static struct node *new_node(enum node_kind kind, struct node *a, struct node *b)
{
    struct node *node = allocate(sizeof *node);
    node->kind = kind;
    node->line = token.line;
    node->a = a;
    node->b = b;
    return node;
}

static struct node *constant(value v)
{
    struct node *node = new_node(N_CONSTANT, NULL, NULL);
    node->constant = v;
    return node;
}

static struct node **chain(struct node **tail, struct node *node)
{
    *tail = node;
    return &node->next;
}

/* ---- Tokens ---- */

static bool accept(enum token_kind kind)
{
    if (token.kind != kind)
        return false;
    next_token();
    return true;
}

static bool accept_operator(enum opcode opcode)
{
    return token.opcode == opcode && accept(T_OPERATOR);
}

static void expect(enum token_kind kind, const char *what)
{
    if (!accept(kind))
        syntax_error("expected ", what);
}

static value expect_name(void)
{
    value word = token.content;
    expect(T_NAME, "a name");
    return word;
}

/* Whether a list goes on. A comma may follow its last item. */
static bool has_more(bool is_first, enum token_kind closer)
{
    if (!is_first && token.kind != closer)
        expect(T_COMMA, "a comma or a closing bracket");
    return !accept(closer);
}

/* ---- Scopes ---- */

static struct definition *current;
static struct variable *visible;
static int scope_depth;

struct scope {
    struct variable *visible;
    int slots_in_use;
};

static struct scope open_scope(void)
{
    scope_depth++;
    return (struct scope){visible, current->slots_in_use};
}

static void close_scope(struct scope scope)
{
    scope_depth--;
    visible = scope.visible;
    current->slots_in_use = scope.slots_in_use;
}

static int new_slot(void)
{
    if (current->slots_in_use == current->slots)
        current->slots++;
    return current->slots_in_use++;
}

static struct variable *new_variable(struct string *word)
{
    struct variable *variable = allocate(sizeof *variable);
    variable->name = word;
    return variable;
}

static struct variable *declare(struct string *word)
{
    struct variable *variable = new_variable(word);
    if (scope_depth) {
        variable->owner = current;
        variable->slot = new_slot();
    }
    variable->earlier = visible;
    return visible = variable;
}

/* A name that is not declared yet is taken for a global, which may be defined later. */
static struct node *reference(struct string *word)
{
    struct node *node = new_node(N_VARIABLE, NULL, NULL);
    struct variable *variable = visible;
    while (variable && variable->name != word)
        variable = variable->earlier;
    if (variable && variable->owner && variable->owner != current)
        variable->is_captured = true;
    node->variable = variable ? variable : new_variable(word);
    return node;
}

static struct node *declaration(value word)
{
    struct node *node = new_node(N_DECLARE, NULL, NULL);
    node->constant = word;
    return node;
}

/* A name, or a list of targets in brackets. Its names are not visible until `declare_all`. */
static struct node *target(void)
{
    if (!accept(T_OPEN_SQUARE))
        return declaration(expect_name());
    struct node *list = new_node(N_LIST, NULL, NULL), **tail = &list->a;
    nest();
    while (has_more(!list->a, T_CLOSE_SQUARE))
        tail = chain(tail, target());
    vm.nesting--;
    return list;
}

static struct node *declare_all(struct node *node, bool is_constant)
{
    if (node->kind == N_DECLARE) {
        node->variable = declare(node->constant.string);
        node->variable->is_constant = is_constant;
    }
    for (struct node *item = node->kind == N_LIST ? node->a : NULL; item; item = item->next)
        declare_all(item, is_constant);
    return node;
}

/* ---- Functions ---- */

static struct node *expression(void), *block(void);

static struct node *leave(enum opcode opcode, struct node *result)
{
    struct node *node = new_node(N_LEAVE, result, NULL);
    node->opcode = opcode;
    return node;
}

static void parameters(void)
{
    struct node **tail = &current->parameters;
    expect(T_OPEN, "( before the parameters");
    while (has_more(!current->parameters, T_CLOSE)) {
        if (current->has_rest)
            syntax_error("nothing may follow a parameter with ...", "");
        current->has_rest = accept(T_ELLIPSIS);
        struct node *parameter = declaration(expect_name());
        int slots = current->slots_in_use;
        if (!current->has_rest && accept(T_ASSIGN))
            parameter->a = expression();
        if (current->slots > slots) /* it would overwrite the arguments after it */
            syntax_error("a default value cannot hold a loop", "");
        current->parameter_count += !current->has_rest;
        if (!parameter->a && !current->has_rest && ++current->required < current->parameter_count)
            syntax_error("a parameter with a default must not come before one without", "");
        tail = chain(tail, declare_all(parameter, false));
    }
}

static struct node *function(struct string *title, bool is_method)
{
    struct node *node = new_node(N_FUNCTION, NULL, NULL);
    struct definition *definition = node->definition = allocate(sizeof *definition);
    definition->name = title;
    definition->outer = current;
    definition->is_initialiser = is_method && strcmp(title->bytes, "init") == 0;
    current = definition;
    struct scope scope = open_scope();
    definition->self = declare(is_method ? name("self") : NULL);
    parameters();
    definition->body = accept(T_ARROW) ? leave(OP_RETURN, expression()) : block();
    close_scope(scope);
    current = definition->outer;
    return node;
}

static struct node *named_function(value title, bool is_method)
{
    struct node *node = function(title.string, is_method);
    if (node->definition->body->kind == N_LEAVE)
        expect(T_SEMICOLON, "; after the function");
    return node;
}

/* ---- Expressions ---- */

/* What follows `for`. The caller opens a scope for it, and adds the body. */
static struct node *loop_header(void)
{
    struct node *loop = new_node(N_FOR, target(), NULL);
    expect(T_IN, "in");
    loop->b = expression();
    loop->slot = new_slot(); /* the sequence, and then the position in it */
    new_slot();
    declare_all(loop->a, false);
    return loop;
}

/* The inside of [for x in xs if test => item], or of the same in braces with a key. */
static struct node *clauses(bool has_key)
{
    struct node *node;
    nest();
    if (accept(T_FOR)) {
        struct scope scope = open_scope();
        node = loop_header();
        node->c = clauses(has_key);
        close_scope(scope);
    } else if (accept(T_IF)) {
        node = new_node(N_IF, expression(), NULL);
        node->b = clauses(has_key);
    } else {
        expect(T_ARROW, "=>");
        node = new_node(N_ADD_ITEM, NULL, has_key ? expression() : NULL);
        if (has_key)
            expect(T_COLON, ": after the key");
        node->a = expression();
    }
    vm.nesting--;
    return node;
}

static struct node *collection(enum node_kind kind, enum token_kind closer)
{
    struct node *node = new_node(kind, NULL, NULL), **tail = &node->a;
    if (token.kind == T_FOR) {
        node = new_node(N_GATHER, node, clauses(kind == N_MAP));
        expect(closer, "a closing bracket");
        return node;
    }
    while (has_more(!node->a, closer)) {
        tail = chain(tail, expression());
        if (kind == N_MAP) {
            expect(T_COLON, ": after the key");
            tail = chain(tail, expression());
        }
    }
    return node;
}

static struct node *interpolation(void)
{
    struct node *node = new_node(N_JOIN, NULL, NULL), **tail = &node->a;
    for (;;) {
        if (token.content.string->length)
            tail = chain(tail, constant(token.content));
        if (accept(T_LITERAL))
            return node;
        next_token();
        struct node *piece = expression();
        if (token.kind == T_COLON) {
            piece = new_node(N_FORMAT, piece, NULL);
            piece->constant = read_specification();
        }
        tail = chain(tail, piece);
        if (token.kind != T_CLOSE_CURLY)
            syntax_error("expected } in the string", "");
        resume_string();
    }
}

static struct node *super_method(void)
{
    struct node *node = new_node(N_SUPER, reference(name("self")), NULL);
    node->b = reference(name("super"));
    if (!node->b->variable->owner)
        syntax_error("super is outside a class with a parent", "");
    expect(T_DOT, ". after super");
    node->constant = expect_name();
    return node;
}

static struct node *primary(void)
{
    struct token first = token;
    if (first.kind == T_TEXT)
        return interpolation();
    next_token();
    switch (first.kind) {
    case T_LITERAL:
        return constant(first.content);
    case T_NIL:
        return constant(nil());
    case T_TRUE:
    case T_FALSE:
        return constant(boolean(first.kind == T_TRUE));
    case T_NAME:
        return reference(first.content.string);
    case T_SUPER:
        return super_method();
    case T_FN:
        return function(first.content.string, false);
    case T_OPEN_SQUARE:
        return collection(N_LIST, T_CLOSE_SQUARE);
    case T_OPEN_CURLY:
        return collection(N_MAP, T_CLOSE_CURLY);
    case T_OPEN: {
        struct node *inner = expression();
        expect(T_CLOSE, ")");
        return inner;
    }
    default:
        vm.error_line = first.line;
        syntax_error("expected an expression", "");
    }
}

static struct node *subscript(struct node *container)
{
    struct node *index = token.kind == T_COLON ? constant(nil()) : expression();
    struct node *node = new_node(N_INDEX, container, index);
    if (accept(T_COLON)) {
        node->kind = N_SLICE;
        node->c = token.kind == T_CLOSE_SQUARE ? constant(nil()) : expression();
    }
    expect(T_CLOSE_SQUARE, "]");
    return node;
}

static struct node *postfix(void)
{
    for (struct node *node = primary();;) {
        if (accept(T_DOT)) {
            node = new_node(N_FIELD, node, NULL);
            node->constant = expect_name();
        } else if (accept(T_OPEN_SQUARE)) {
            node = subscript(node);
        } else if (accept(T_OPEN)) {
            node = new_node(N_CALL, node, NULL);
            for (struct node **tail = &node->b; has_more(!node->b, T_CLOSE);)
                tail = chain(tail, expression());
        } else {
            return node;
        }
    }
}

static bool is_constant_number(const struct node *node)
{
    return node->kind == N_CONSTANT && is_number(node->constant);
}

static struct node *unary_node(enum opcode opcode, struct node *operand)
{
    if (opcode == OP_NEGATE && is_constant_number(operand))
        return constant(negate(operand->constant));
    struct node *node = new_node(N_UNARY, operand, NULL);
    node->opcode = opcode;
    return node;
}

/* Only what cannot fail is folded. */
static struct node *binary_node(enum opcode opcode, struct node *a, struct node *b)
{
    if (opcode <= OP_MULTIPLY && is_constant_number(a) && is_constant_number(b))
        return constant(binary(opcode, a->constant, b->constant));
    struct node *node = new_node(opcode == OP_AND || opcode == OP_OR ? N_LOGICAL : N_BINARY, a, b);
    node->opcode = opcode;
    return node;
}

enum { NEGATION = 3, SIGN = 12 };

static const uint8_t precedences[OP_OR + 1] = {
    [OP_OR] = 1, [OP_AND] = 2,
    [OP_EQUAL] = 4, [OP_UNEQUAL] = 4, [OP_LESS] = 4, [OP_AT_MOST] = 4, [OP_GREATER] = 4,
    [OP_AT_LEAST] = 4, [OP_IN] = 4,
    [OP_RANGE] = 5, [OP_BIT_OR] = 6, [OP_BIT_XOR] = 7, [OP_BIT_AND] = 8,
    [OP_SHIFT_LEFT] = 9, [OP_SHIFT_RIGHT] = 9, [OP_ADD] = 10, [OP_SUBTRACT] = 10,
    [OP_MULTIPLY] = 11, [OP_DIVIDE] = 11, [OP_QUOTIENT] = 11, [OP_REMAINDER] = 11,
    [OP_POWER] = 13,
};

/* The present token as an operator between operands; else an opcode with no precedence. */
static enum opcode infix(void)
{
    switch (token.kind) {
    case T_OPERATOR:
        return token.opcode;
    case T_AND:
        return OP_AND;
    case T_OR:
        return OP_OR;
    case T_IN:
        return OP_IN;
    default:
        return OP_CONSTANT;
    }
}

/* An expression whose operators all bind more tightly than `floor`. */
static struct node *operation(int floor)
{
    struct node *left;
    nest();
    if (accept(T_NOT))
        left = unary_node(OP_NOT, operation(NEGATION));
    else if (accept_operator(OP_SUBTRACT))
        left = unary_node(OP_NEGATE, operation(SIGN));
    else
        left = postfix();
    for (enum opcode opcode; precedences[opcode = infix()] > floor;) {
        next_token();
        left = binary_node(opcode, left, operation(precedences[opcode] - (opcode == OP_POWER)));
    }
    vm.nesting--;
    return left;
}

static struct node *expression(void)
{
    struct node *node = operation(0);
    if (accept(T_QUESTION)) {
        nest();
        node = new_node(N_CHOICE, node, expression());
        expect(T_COLON, ": after ?");
        node->c = expression();
        vm.nesting--;
    }
    return node;
}

/* ---- Statements ---- */

static struct node *if_statement(void)
{
    nest();
    struct node *node = new_node(N_IF, expression(), NULL);
    node->b = block();
    if (accept(T_ELSE))
        node->c = accept(T_IF) ? if_statement() : block();
    vm.nesting--;
    return node;
}

static struct node *loop_body(void)
{
    current->loop_depth++;
    struct node *body = block();
    current->loop_depth--;
    return body;
}

static struct node *for_statement(void)
{
    struct scope scope = open_scope();
    struct node *loop = loop_header();
    loop->c = loop_body();
    close_scope(scope);
    return loop;
}

static struct node *try_statement(void)
{
    struct node *node = new_node(N_TRY, block(), NULL);
    struct scope scope = open_scope();
    expect(T_CATCH, "catch");
    node->b = declare_all(target(), false);
    node->c = block();
    close_scope(scope);
    return node;
}

/* A name, which matches anything; constants with | between them; or a list of patterns. */
static struct node *pattern(void)
{
    if (token.kind == T_NAME)
        return declare_all(declaration(expect_name()), false);
    struct node *node = new_node(N_ANY_OF, NULL, NULL), **tail = &node->a;
    node->slot = new_slot();
    nest();
    if (accept(T_OPEN_SQUARE)) {
        node->kind = N_LIST;
        while (has_more(!node->a, T_CLOSE_SQUARE))
            tail = chain(tail, pattern());
    } else {
        do {
            struct node *choice = operation(SIGN);
            if (choice->kind != N_CONSTANT)
                syntax_error("expected a pattern", "");
            tail = chain(tail, choice);
        } while (accept_operator(OP_BIT_OR));
    }
    vm.nesting--;
    return node;
}

static struct node *match_statement(void)
{
    struct node *node = new_node(N_MATCH, expression(), NULL), **tail = &node->b;
    struct scope whole = open_scope();
    node->slot = new_slot();
    expect(T_OPEN_CURLY, "{");
    while (accept(T_CASE)) {
        struct scope scope = open_scope();
        struct node *option = new_node(N_CASE, pattern(), NULL);
        if (accept(T_IF))
            option->b = expression();
        option->c = block();
        tail = chain(tail, option);
        close_scope(scope);
    }
    expect(T_CLOSE_CURLY, "case or }");
    close_scope(whole);
    return node;
}

static struct node *class_body(value title)
{
    struct node *node = new_node(N_CLASS, NULL, NULL), **tail = &node->b;
    struct scope scope = open_scope();
    node->constant = title;
    if (accept(T_COLON)) {
        node->a = expression();
        node->variable = declare(name("super"));
    }
    expect(T_OPEN_CURLY, "{");
    while (accept(T_FN))
        tail = chain(tail, named_function(expect_name(), true));
    expect(T_CLOSE_CURLY, "fn or }");
    close_scope(scope);
    return node;
}

/* The name is declared first and assigned afterwards, so that the body can capture it. */
static struct node *definition_statement(bool is_class)
{
    value title = expect_name();
    struct node *first = new_node(N_ASSIGN, declare_all(declaration(title), false), NULL);
    first->b = constant(nil());
    first->next = new_node(N_ASSIGN, reference(title.string), NULL);
    first->next->b = is_class ? class_body(title) : named_function(title, false);
    return new_node(N_BLOCK, first, NULL);
}

static struct node *let_statement(bool is_constant)
{
    struct node *node = new_node(N_ASSIGN, target(), NULL);
    node->b = accept(T_ASSIGN) ? expression() : constant(nil());
    declare_all(node->a, is_constant);
    return node;
}

static void check_assignable(const struct node *node, bool may_be_list)
{
    if (node->kind == N_LIST && may_be_list) {
        for (const struct node *item = node->a; item; item = item->next)
            check_assignable(item, true);
    } else if (node->kind == N_VARIABLE) {
        if (node->variable->is_constant)
            syntax_error("cannot assign to the constant ", node->variable->name->bytes);
    } else if (node->kind != N_FIELD && node->kind != N_INDEX) {
        syntax_error("cannot assign to this", "");
    }
}

static struct node *expression_statement(void)
{
    struct node *node = new_node(N_DISCARD, expression(), NULL);
    if (token.kind == T_ASSIGN || token.kind == T_UPDATE) {
        node->kind = token.kind == T_ASSIGN ? N_ASSIGN : N_UPDATE;
        node->opcode = token.opcode;
        check_assignable(node->a, node->kind == N_ASSIGN);
        next_token();
        node->b = expression();
    }
    return node;
}

/* One that ends with a semicolon. */
static struct node *simple_statement(void)
{
    enum token_kind kind = token.kind;
    if (accept(T_LET) || accept(T_CONST))
        return let_statement(kind == T_CONST);
    if (accept(T_BREAK) || accept(T_CONTINUE)) {
        if (!current->loop_depth)
            syntax_error("break or continue is outside a loop", "");
        return new_node(kind == T_BREAK ? N_BREAK : N_CONTINUE, NULL, NULL);
    }
    if (accept(T_RETURN))
        return leave(OP_RETURN, token.kind == T_SEMICOLON ? NULL : expression());
    if (accept(T_THROW))
        return leave(OP_THROW, expression());
    if (accept(T_YIELD)) {
        if (!current->outer)
            syntax_error("yield is outside a function", "");
        current->is_generator = true;
        return leave(OP_YIELD, expression());
    }
    return expression_statement();
}

static struct node *statement(void)
{
    enum token_kind kind = token.kind;
    if (kind == T_OPEN_CURLY)
        return block();
    if (accept(T_FN) || accept(T_CLASS))
        return definition_statement(kind == T_CLASS);
    if (accept(T_IF))
        return if_statement();
    if (accept(T_FOR))
        return for_statement();
    if (accept(T_TRY))
        return try_statement();
    if (accept(T_MATCH))
        return match_statement();
    if (accept(T_WHILE)) {
        struct node *loop = new_node(N_WHILE, expression(), NULL);
        loop->b = loop_body();
        return loop;
    }
    struct node *node = simple_statement();
    expect(T_SEMICOLON, "; after the statement");
    return node;
}

static struct node *statements(enum token_kind closer)
{
    struct node *node = new_node(N_BLOCK, NULL, NULL);
    for (struct node **tail = &node->a; !accept(closer);)
        tail = chain(tail, statement());
    return node;
}

static struct node *block(void)
{
    struct scope scope = open_scope();
    nest();
    expect(T_OPEN_CURLY, "{");
    struct node *node = statements(T_CLOSE_CURLY);
    vm.nesting--;
    close_scope(scope);
    return node;
}

struct definition *parse(const char *source)
{
    current = allocate(sizeof *current);
    current->name = name("script");
    current->self = new_variable(NULL);
    new_slot();
    start_reading(source);
    current->body = statements(T_END);
    return current;
}
