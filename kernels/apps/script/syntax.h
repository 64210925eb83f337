/* Tokens and syntax trees. */
#ifndef SYNTAX_H
#define SYNTAX_H

#include "script.h"

enum token_kind {
    T_END, T_NAME, T_LITERAL,
    T_TEXT, /* the part of a string before an expression in braces */
    T_AND, T_BREAK, T_CASE, T_CATCH, T_CLASS, T_CONST, T_CONTINUE, T_ELSE, T_FALSE, T_FN, T_FOR,
    T_IF, T_IN, T_LET, T_MATCH, T_NIL, T_NOT, T_OR, T_RETURN, T_SUPER, T_THROW, T_TRUE, T_TRY,
    T_WHILE, T_YIELD,
    T_OPEN, T_CLOSE, T_OPEN_SQUARE, T_CLOSE_SQUARE, T_OPEN_CURLY, T_CLOSE_CURLY, T_COMMA,
    T_SEMICOLON, T_COLON, T_QUESTION, T_DOT, T_ELLIPSIS, T_ARROW, T_ASSIGN,
    T_OPERATOR, T_UPDATE, /* such as + and += */
};

extern struct token {
    enum token_kind kind;
    enum opcode opcode;
    value content;
    int line;
} token;

_Noreturn void syntax_error(const char *message, const char *detail);
void start_reading(const char *source);
void next_token(void);
value read_specification(void);
void resume_string(void);

struct variable {
    struct string *name;
    struct definition *owner; /* none for a global */
    struct variable *earlier;
    int slot;
    bool is_captured, is_constant;
};

struct definition {
    struct string *name;
    struct definition *outer;
    struct variable *self;
    struct node *parameters, *body;
    int required, parameter_count, slots_in_use, slots, loop_depth;
    bool has_rest, is_generator, is_initialiser;
};

/* The comments say what `a`, `b` and `c` hold. A * marks a chain through `next`. */
enum node_kind {
    N_CONSTANT,
    N_VARIABLE,
    N_DECLARE,   /* default value */
    N_UNARY,     /* operand */
    N_BINARY,    /* left, right */
    N_LOGICAL,   /* left, right */
    N_CHOICE,    /* condition, then, else */
    N_FIELD,     /* object */
    N_INDEX,     /* container, index */
    N_SLICE,     /* sequence, from, to */
    N_CALL,      /* function, arguments* */
    N_SUPER,     /* self, parent class */
    N_LIST,      /* items* */
    N_MAP,       /* keys and items* */
    N_GATHER,    /* empty list or map, loop */
    N_ADD_ITEM,  /* item, key */
    N_JOIN,      /* pieces* */
    N_FORMAT,    /* value */
    N_FUNCTION,
    N_CLASS,     /* parent, methods* */
    N_BLOCK,     /* statements* */
    N_DISCARD,   /* expression */
    N_ASSIGN,    /* target, value */
    N_UPDATE,    /* target, value */
    N_IF,        /* condition, then, else */
    N_WHILE,     /* condition, body */
    N_FOR,       /* target, sequence, body */
    N_BREAK,
    N_CONTINUE,
    N_LEAVE,     /* the value to return, yield or throw */
    N_TRY,       /* body, target, handler */
    N_MATCH,     /* subject, cases* */
    N_CASE,      /* pattern, guard, body */
    N_ANY_OF,    /* constants* */
};

struct node {
    enum node_kind kind;
    enum opcode opcode;
    int line, slot; /* a slot for what the node must remember while it runs */
    value constant; /* or a name */
    struct node *a, *b, *c, *next;
    struct variable *variable;
    struct definition *definition;
};

struct definition *parse(const char *source);

#endif
