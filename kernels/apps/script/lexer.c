/* Cuts the source into tokens, one at a time. */
#include <ctype.h>
#include <string.h>

#include "syntax.h"

struct token token;

static const char *at;
static int line;

_Noreturn void syntax_error(const char *message, const char *detail)
{
    fail("%s%s", message, detail);
}

static void skip_space(void)
{
    for (;; at++) {
        if (*at == '#')
            at += strcspn(at, "\n");
        if (*at == '\n')
            line++;
        else if (*at != ' ' && *at != '\t' && *at != '\r')
            return;
    }
}

static void read_word(void)
{
    /* In alphabetical order, as their tokens are. */
    static const char *const keywords[] = {
        "and", "break", "case", "catch", "class", "const", "continue", "else", "false", "fn",
        "for", "if", "in", "let", "match", "nil", "not", "or", "return", "super", "throw", "true",
        "try", "while", "yield",
    };
    const char *start = at;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    struct string *word = intern(start, (int)(at - start));
    token.kind = T_NAME;
    token.content = object(word);
    for (int low = 0, high = T_YIELD - T_AND; low <= high;) {
        int middle = (low + high) / 2, order = strcmp(word->bytes, keywords[middle]);
        if (order == 0) {
            token.kind = T_AND + middle;
            return;
        }
        if (order < 0)
            high = middle - 1;
        else
            low = middle + 1;
    }
}

static int read_escape(void)
{
    switch (*at++) {
    case 'n':
        return '\n';
    case 't':
        return '\t';
    case 'x':
        if (digit_value(at[0]) > 15 || digit_value(at[1]) > 15)
            break;
        at += 2;
        return 16 * digit_value(at[-2]) + digit_value(at[-1]);
    case '\\':
    case '"':
    case '{':
        return at[-1];
    }
    syntax_error("a string has a wrong escape", "");
}

/* Between single quotes, backslashes and braces mean nothing. */
static void read_string(char quote)
{
    int start = scratch.length;
    for (char c; (c = *at++) != quote && (quote == '\'' || c != '{');) {
        if (!c)
            syntax_error("a string is not closed", "");
        line += c == '\n';
        put_char(c == '\\' && quote == '"' ? read_escape() : c);
    }
    token.kind = at[-1] == quote ? T_LITERAL : T_TEXT;
    token.content = take_text(start);
}

/* Goes on with a string, when the present token is the brace that closes an expression in it. */
void resume_string(void)
{
    read_string('"');
}

/* Reads a format, when the present token is the colon before it. */
value read_specification(void)
{
    int length = (int)strcspn(at, "}\"\n");
    value specification = new_string(at, length);
    at += length;
    next_token();
    return specification;
}

static bool follows(char c)
{
    if (*at != c)
        return false;
    at++;
    return true;
}

static enum token_kind operator(enum opcode opcode)
{
    token.opcode = opcode;
    return opcode <= OP_SHIFT_RIGHT && follows('=') ? T_UPDATE : T_OPERATOR;
}

static enum token_kind read_punctuation(void)
{
    static const char marks[] = "()[]{},;:?";
    char c = *at++;
    switch (c) {
    case '+':
        return operator(OP_ADD);
    case '-':
        return operator(OP_SUBTRACT);
    case '*':
        return operator(follows('*') ? OP_POWER : OP_MULTIPLY);
    case '/':
        return operator(follows('/') ? OP_QUOTIENT : OP_DIVIDE);
    case '%':
        return operator(OP_REMAINDER);
    case '&':
        return operator(OP_BIT_AND);
    case '|':
        return operator(OP_BIT_OR);
    case '^':
        return operator(OP_BIT_XOR);
    case '<':
        return operator(follows('<') ? OP_SHIFT_LEFT : follows('=') ? OP_AT_MOST : OP_LESS);
    case '>':
        return operator(follows('>') ? OP_SHIFT_RIGHT : follows('=') ? OP_AT_LEAST : OP_GREATER);
    case '=':
        return follows('=') ? operator(OP_EQUAL) : follows('>') ? T_ARROW : T_ASSIGN;
    case '.':
        return !follows('.') ? T_DOT : follows('.') ? T_ELLIPSIS : operator(OP_RANGE);
    case '!':
        if (follows('='))
            return operator(OP_UNEQUAL);
    }
    const char *mark = strchr(marks, c);
    if (!mark)
        syntax_error("did not expect ", (char[]){c, '\0'});
    return T_OPEN + (int)(mark - marks);
}

void next_token(void)
{
    skip_space();
    token.line = vm.error_line = line;
    if (!*at) {
        token.kind = T_END;
    } else if (isalpha((unsigned char)*at) || *at == '_') {
        read_word();
    } else if (isdigit((unsigned char)*at)) {
        token.kind = T_LITERAL;
        token.content = scan_number(&at);
        if (isalnum((unsigned char)*at))
            syntax_error("a number is malformed", "");
    } else if (*at == '"' || *at == '\'') {
        read_string(*at++);
    } else {
        token.kind = read_punctuation();
    }
}

void start_reading(const char *source)
{
    at = source;
    line = 1;
    next_token();
}
