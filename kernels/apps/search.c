/* Searches lines of text for regular expressions, and replaces what it finds.
 *
 * The input is a list of queries, an empty line, and the text. A query is its flags, a tab, a
 * pattern, and perhaps a tab and a replacement. The flags are i (ignore case), w (whole words),
 * x (whole lines), v (select the lines that do not match), o (find every match in a line),
 * p (print what is selected) and - (nothing). Patterns are a subset of Perl's.
 *
 * A line goes through three ever dearer steps: a search for text that any match must contain, a
 * deterministic automaton that is built as it is needed, and, if the match's place is wanted, a
 * simulation of the nondeterministic one. A backtracking walk of the syntax tree checks them. */
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NODES = 1024,
    MAX_PROGRAM = 2048,
    MAX_GROUPS = 10,
    MAX_COUNT = 255,
    MAX_LITERAL = 32,
    UNBOUNDED = -1,
};

static const char *context = "input";

static const char USAGE[] =
    "usage: search < input\n"
    "The input is queries (flags or -, a tab, a pattern), an empty line, and the text.\n"
    "`isalab input search` prints an example.\n";

static void fail(const char *message)
{
    fprintf(stderr, "search: %s: %s\n", context, message);
    fputs(USAGE, stderr);
    exit(1);
}

static void *resize(void *block, size_t size)
{
    block = realloc(block, size ? size : 1);
    if (!block)
        fail("out of memory");
    return block;
}

/* ---- Sets of bytes ---- */

struct set {
    uint64_t words[4];
};

static bool set_has(const struct set *set, unsigned char byte)
{
    return set->words[byte / 64] >> byte % 64 & 1;
}

static void set_add_range(struct set *set, int low, int high)
{
    for (int byte = low; byte <= high; byte++)
        set->words[byte / 64] |= (uint64_t)1 << byte % 64;
}

static void set_add_kind(struct set *set, int (*is_kind)(int))
{
    for (int byte = 0; byte < 128; byte++)
        if (is_kind(byte))
            set_add_range(set, byte, byte);
}

static void set_invert(struct set *set)
{
    for (int i = 0; i < 4; i++)
        set->words[i] = ~set->words[i];
}

static void set_join(struct set *set, const struct set *other)
{
    for (int i = 0; i < 4; i++)
        set->words[i] |= other->words[i];
}

static void set_fold_case(struct set *set)
{
    for (int lower = 'a', upper = 'A'; lower <= 'z'; lower++, upper++)
        if (set_has(set, (unsigned char)lower) || set_has(set, (unsigned char)upper)) {
            set_add_range(set, lower, lower);
            set_add_range(set, upper, upper);
        }
}

static int is_word(int c)
{
    return isalnum(c) || c == '_';
}

/* ---- Syntax ---- */

enum kind { EMPTY, BYTES, ASSERTION, SEQUENCE, CHOICE, REPEAT, GROUP };
enum assertion { LINE_START, LINE_END, WORD_EDGE, NOT_WORD_EDGE };

/* What lies on one side of a place in a line. */
enum side { OUTSIDE, WORD, OTHER };

struct node {
    enum kind kind;
    struct node *left, *right;
    struct set set;
    int letter; /* the one byte that was written, or 0 for a class */
    int number; /* of the group or the assertion */
    int min, max;
    bool is_lazy;
};

struct parser {
    const unsigned char *at;
    bool ignores_case;
    int groups, used, depth;
    struct node nodes[MAX_NODES];
};

static struct node *new_node(struct parser *p, enum kind kind, struct node *left,
                             struct node *right)
{
    if (p->used == MAX_NODES)
        fail("the pattern is too long");
    struct node *node = &p->nodes[p->used++];
    *node = (struct node){.kind = kind, .left = left, .right = right};
    return node;
}

static struct node *new_assertion(struct parser *p, enum assertion assertion)
{
    struct node *node = new_node(p, ASSERTION, NULL, NULL);
    node->number = assertion;
    return node;
}

static bool accept(struct parser *p, const char *text)
{
    size_t length = 0;
    for (; text[length]; length++)
        if (p->at[length] != (unsigned char)text[length])
            return false;
    p->at += length;
    return true;
}

static int hex_digit(struct parser *p)
{
    int c = *p->at++;
    if (!isxdigit(c))
        fail("\\x needs two hexadecimal digits");
    return isdigit(c) ? c - '0' : tolower(c) - 'a' + 10;
}

/* Reads a byte or an escape into the set. Returns the byte, or 0 for a class such as \d. */
static int parse_member(struct parser *p, struct set *set)
{
    int c = *p->at++;
    if (c == '\\') {
        c = *p->at++;
        if (c && strchr("dwsDWS", c)) {
            struct set members = {{0}};
            int name = tolower(c);
            set_add_kind(&members, name == 'd' ? isdigit : name == 'w' ? is_word : isspace);
            if (c != name)
                set_invert(&members);
            set_join(set, &members);
            return 0;
        }
        if (c == 't') {
            c = '\t';
        } else if (c == 'x') {
            c = 16 * hex_digit(p);
            c += hex_digit(p);
        } else if (isalnum(c)) {
            fail("an escape is not known");
        }
    }
    if (!c)
        fail("the pattern ends too soon");
    set_add_range(set, c, c);
    return c;
}

static bool parse_named_class(struct parser *p, struct set *set)
{
    static const struct {
        const char *name;
        int (*test)(int);
    } classes[] = {
        {"[:alpha:]", isalpha}, {"[:digit:]", isdigit}, {"[:alnum:]", isalnum},
        {"[:upper:]", isupper}, {"[:lower:]", islower}, {"[:space:]", isspace},
        {"[:punct:]", ispunct}, {"[:print:]", isprint}, {"[:xdigit:]", isxdigit},
    };
    if (p->at[0] != '[' || p->at[1] != ':')
        return false;
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (accept(p, classes[i].name)) {
            set_add_kind(set, classes[i].test);
            return true;
        }
    fail("a class's name is not known");
    return false;
}

static void parse_brackets(struct parser *p, struct set *set)
{
    bool is_negated = accept(p, "^");
    do {
        if (parse_named_class(p, set))
            continue;
        int low = parse_member(p, set);
        if (low && p->at[0] == '-' && p->at[1] != ']') {
            p->at++;
            int high = parse_member(p, set);
            if (high < low)
                fail("a range runs backwards");
            set_add_range(set, low, high);
        }
    } while (!accept(p, "]"));
    if (p->ignores_case)
        set_fold_case(set);
    if (is_negated)
        set_invert(set);
}

static struct node *parse_choice(struct parser *p);

static struct node *parse_group(struct parser *p)
{
    int number = accept(p, "?:") ? 0 : p->groups++;
    if (number >= MAX_GROUPS || ++p->depth > 100)
        fail("there are too many groups");
    struct node *node = parse_choice(p);
    if (!accept(p, ")"))
        fail("a ( is not closed");
    p->depth--;
    if (number) {
        node = new_node(p, GROUP, node, NULL);
        node->number = number;
    }
    return node;
}

static struct node *parse_atom(struct parser *p)
{
    static const char *const assertions[] = {"^", "$", "\\b", "\\B"};
    for (enum assertion which = LINE_START; which <= NOT_WORD_EDGE; which++)
        if (accept(p, assertions[which]))
            return new_assertion(p, which);
    if (accept(p, "("))
        return parse_group(p);
    if (strchr("*+?{", *p->at))
        fail("there is nothing to repeat");

    struct node *node = new_node(p, BYTES, NULL, NULL);
    if (accept(p, ".")) {
        set_invert(&node->set);
    } else if (accept(p, "[")) {
        parse_brackets(p, &node->set);
    } else {
        node->letter = parse_member(p, &node->set);
        if (p->ignores_case)
            set_fold_case(&node->set);
    }
    return node;
}

static int parse_count(struct parser *p, int if_absent)
{
    int count = isdigit(*p->at) ? 0 : if_absent;
    while (isdigit(*p->at))
        if ((count = 10 * count + (*p->at++ - '0')) > MAX_COUNT)
            fail("a count is too large");
    return count;
}

static int shortest_match(const struct node *node)
{
    int length = 0;
    switch (node->kind) {
    case EMPTY:
    case ASSERTION:
        return 0;
    case BYTES:
        return 1;
    case GROUP:
        return shortest_match(node->left);
    case CHOICE: {
        int left = shortest_match(node->left), right = shortest_match(node->right);
        return left < right ? left : right;
    }
    case SEQUENCE:
        length = shortest_match(node->left) + shortest_match(node->right);
        break;
    case REPEAT:
        length = node->min * shortest_match(node->left);
        break;
    }
    if (length > MAX_PROGRAM)
        fail("the pattern is too long");
    return length;
}

static struct node *parse_repeat(struct parser *p)
{
    struct node *node = parse_atom(p);
    int min = 0, max = UNBOUNDED;
    if (accept(p, "+")) {
        min = 1;
    } else if (accept(p, "?")) {
        max = 1;
    } else if (accept(p, "{")) {
        min = parse_count(p, 0);
        max = accept(p, ",") ? parse_count(p, UNBOUNDED) : min;
        if (!accept(p, "}") || (max != UNBOUNDED && max < min))
            fail("a count is malformed");
    } else if (!accept(p, "*")) {
        return node;
    }
    /* Searchers disagree on what such a loop captures, so it is refused. */
    if (max == UNBOUNDED && shortest_match(node) == 0)
        fail("a part that is repeated without end can be empty");
    node = new_node(p, REPEAT, node, NULL);
    node->min = min;
    node->max = max;
    node->is_lazy = accept(p, "?");
    return node;
}

static bool at_end_of_sequence(const struct parser *p)
{
    return !*p->at || *p->at == '|' || *p->at == ')';
}

static struct node *parse_sequence(struct parser *p)
{
    if (at_end_of_sequence(p))
        return new_node(p, EMPTY, NULL, NULL);
    struct node *first = parse_repeat(p);
    return at_end_of_sequence(p) ? first : new_node(p, SEQUENCE, first, parse_sequence(p));
}

static struct node *parse_choice(struct parser *p)
{
    struct node *first = parse_sequence(p);
    return accept(p, "|") ? new_node(p, CHOICE, first, parse_choice(p)) : first;
}

static struct node *enclose(struct parser *p, enum assertion before, struct node *node,
                            enum assertion after)
{
    struct node *rest = new_node(p, SEQUENCE, node, new_assertion(p, after));
    return new_node(p, SEQUENCE, new_assertion(p, before), rest);
}

/* The whole match is group 0. */
static struct node *parse(struct parser *p, const char *pattern, const char *flags)
{
    p->at = (const unsigned char *)pattern;
    p->ignores_case = strchr(flags, 'i');
    p->groups = 1;
    p->used = p->depth = 0;
    struct node *node = parse_choice(p);
    if (*p->at)
        fail("a ) was not opened");
    if (strchr(flags, 'w'))
        node = enclose(p, WORD_EDGE, node, WORD_EDGE);
    if (strchr(flags, 'x'))
        node = enclose(p, LINE_START, node, LINE_END);
    return new_node(p, GROUP, node, NULL);
}

struct line {
    const unsigned char *text;
    int length;
};

static enum side side_at(struct line line, int index)
{
    return index < 0 || index >= line.length ? OUTSIDE : is_word(line.text[index]) ? WORD : OTHER;
}

static bool holds(enum assertion assertion, enum side before, enum side after)
{
    switch (assertion) {
    case LINE_START:
        return before == OUTSIDE;
    case LINE_END:
        return after == OUTSIDE;
    case WORD_EDGE:
        return (before == WORD) != (after == WORD);
    default:
        return (before == WORD) == (after == WORD);
    }
}

static bool holds_at(enum assertion assertion, struct line line, int position)
{
    return holds(assertion, side_at(line, position - 1), side_at(line, position));
}

/* ---- Text that every match contains, and Horspool's search for it ---- */

struct literal {
    unsigned char text[MAX_LITERAL];
    int length;
};

struct filter {
    struct literal best, run;
    unsigned char folded[256], shift[256];
};

static void gather_literals(struct filter *f, const struct node *node)
{
    switch (node->kind) {
    case EMPTY:
    case ASSERTION:
        return;
    case SEQUENCE:
        gather_literals(f, node->left);
        gather_literals(f, node->right);
        return;
    case GROUP:
        gather_literals(f, node->left);
        return;
    case BYTES:
        if (!node->letter || f->run.length == MAX_LITERAL)
            break;
        f->run.text[f->run.length++] = f->folded[node->letter];
        if (f->run.length > f->best.length)
            f->best = f->run;
        return;
    case REPEAT:
        if (node->min > 0)
            gather_literals(f, node->left);
        break;
    case CHOICE:
        break;
    }
    f->run.length = 0;
}

static void build_filter(struct filter *f, const struct node *root, bool ignores_case)
{
    for (int byte = 0; byte < 256; byte++)
        f->folded[byte] = (unsigned char)(ignores_case ? tolower(byte) : byte);
    f->best.length = f->run.length = 0;
    gather_literals(f, root);
    memset(f->shift, f->best.length, sizeof f->shift);
    for (int i = 0; i < f->best.length - 1; i++)
        f->shift[f->best.text[i]] = (unsigned char)(f->best.length - 1 - i);
}

static bool passes_filter(const struct filter *f, struct line line)
{
    int last = f->best.length - 1;
    if (last < 1) /* the automaton finds one byte as quickly */
        return true;
    for (int end = last; end < line.length; end += f->shift[f->folded[line.text[end]]]) {
        int back = 0;
        while (f->folded[line.text[end - back]] == f->best.text[last - back])
            if (back++ == last)
                return true;
    }
    return false;
}

/* ---- The nondeterministic automaton, as a program ---- */

enum opcode { TAKE, TEST, FORK, JUMP, MARK, ACCEPT };

struct instruction {
    enum opcode opcode;
    int first, second; /* where to go, in order of preference; or an assertion; or a mark */
    const struct set *set;
};

struct program {
    struct instruction code[MAX_PROGRAM];
    int size, marks;
    unsigned visited[MAX_PROGRAM], visit;
};

static int emit(struct program *program, enum opcode opcode, int first, const struct set *set)
{
    if (program->size == MAX_PROGRAM)
        fail("the pattern is too long");
    program->code[program->size] = (struct instruction){opcode, first, 0, set};
    return program->size++;
}

/* Lets a fork either enter the code that follows it, or skip to the present end. */
static void finish_fork(struct program *program, int fork, bool prefers_skipping)
{
    program->code[fork].first = prefers_skipping ? program->size : fork + 1;
    program->code[fork].second = prefers_skipping ? fork + 1 : program->size;
}

static void compile(struct program *program, const struct node *node);

static void compile_optional(struct program *program, const struct node *repeat, int count)
{
    if (count == 0)
        return;
    int fork = emit(program, FORK, 0, NULL);
    compile(program, repeat->left);
    if (count == UNBOUNDED)
        emit(program, JUMP, fork, NULL);
    else
        compile_optional(program, repeat, count - 1);
    finish_fork(program, fork, repeat->is_lazy);
}

static void compile(struct program *program, const struct node *node)
{
    switch (node->kind) {
    case EMPTY:
        emit(program, JUMP, program->size + 1, NULL);
        break;
    case BYTES:
        emit(program, TAKE, 0, &node->set);
        break;
    case ASSERTION:
        emit(program, TEST, node->number, NULL);
        break;
    case SEQUENCE:
        compile(program, node->left);
        compile(program, node->right);
        break;
    case CHOICE: {
        int fork = emit(program, FORK, 0, NULL);
        compile(program, node->left);
        int jump = emit(program, JUMP, 0, NULL);
        finish_fork(program, fork, false);
        compile(program, node->right);
        program->code[jump].first = program->size;
        break;
    }
    case REPEAT:
        for (int i = 0; i < node->min; i++)
            compile(program, node->left);
        compile_optional(program, node, node->max == UNBOUNDED ? UNBOUNDED : node->max - node->min);
        break;
    case GROUP:
        emit(program, MARK, 2 * node->number, NULL);
        compile(program, node->left);
        emit(program, MARK, 2 * node->number + 1, NULL);
        break;
    }
}

static bool first_visit(struct program *program, int pc)
{
    bool is_first = program->visited[pc] != program->visit;
    program->visited[pc] = program->visit;
    return is_first;
}

/* ---- The deterministic automaton ---- */

enum { MAX_STATES = 256, BUCKETS = 64, UNKNOWN = -1, MATCHED = -2, FAILED = -3 };

/* Assertions look at the next byte, so a state keeps its places before they are followed. */
struct state {
    uint64_t places[MAX_PROGRAM / 64];
    enum side before;
    int same_bucket;
};

struct automaton {
    struct program *program;
    unsigned char class_of[256], example[256];
    int classes; /* of bytes that the pattern treats alike; one more stands for the line's end */
    int words, count, built;
    struct state states[MAX_STATES];
    int buckets[BUCKETS];
    short *next;
};

static void split_classes(struct automaton *a, const struct set *set)
{
    short renamed[2][256];
    for (int class = 0; class < a->classes; class++)
        renamed[0][class] = renamed[1][class] = -1;
    a->classes = 0;
    for (int byte = 0; byte < 256; byte++) {
        short *class = &renamed[set_has(set, (unsigned char)byte)][a->class_of[byte]];
        if (*class < 0) {
            a->example[a->classes] = (unsigned char)byte;
            *class = (short)a->classes++;
        }
        a->class_of[byte] = (unsigned char)*class;
    }
}

static int intern_state(struct automaton *a, const uint64_t *places, enum side before)
{
    size_t size = (size_t)a->words * sizeof *places;
    uint64_t hash = before;
    for (int i = 0; i < a->words; i++)
        hash = (hash ^ places[i]) * 0x9e3779b97f4a7c15u;
    int *bucket = &a->buckets[(hash >> 40) % BUCKETS];
    for (int i = *bucket; i >= 0; i = a->states[i].same_bucket)
        if (a->states[i].before == before && memcmp(a->states[i].places, places, size) == 0)
            return i;

    struct state *state = &a->states[a->count];
    memcpy(state->places, places, size);
    state->before = before;
    state->same_bucket = *bucket;
    for (int class = 0; class <= a->classes; class++)
        a->next[a->count * (a->classes + 1) + class] = UNKNOWN;
    a->built++;
    return *bucket = a->count++;
}

/* Leaves only state 0, the start of a line. */
static void forget_states(struct automaton *a)
{
    static const uint64_t none[MAX_PROGRAM / 64];
    a->count = 0;
    for (int i = 0; i < BUCKETS; i++)
        a->buckets[i] = -1;
    intern_state(a, none, OUTSIDE);
}

static void build_automaton(struct automaton *a, struct program *program, const struct parser *p)
{
    struct set word_bytes = {{0}};
    set_add_kind(&word_bytes, is_word);
    memset(a->class_of, 0, sizeof a->class_of);
    a->classes = 1;
    split_classes(a, &word_bytes);
    for (int i = 0; i < p->used; i++)
        if (p->nodes[i].kind == BYTES)
            split_classes(a, &p->nodes[i].set);
    a->program = program;
    a->words = (program->size + 63) / 64;
    a->next = resize(a->next, MAX_STATES * (size_t)(a->classes + 1) * sizeof *a->next);
    a->built = 0;
    forget_states(a);
}

struct step {
    enum side before, after;
    unsigned char byte;
    uint64_t reached[MAX_PROGRAM / 64];
};

/* Follows every way from `pc` over the next byte. True if one accepts on the way. */
static bool follow(struct program *program, int pc, struct step *step)
{
    while (first_visit(program, pc)) {
        const struct instruction *i = &program->code[pc++];
        switch (i->opcode) {
        case TAKE:
            if (set_has(i->set, step->byte))
                step->reached[pc / 64] |= (uint64_t)1 << pc % 64;
            return false;
        case TEST:
            if (!holds(i->first, step->before, step->after))
                return false;
            break;
        case FORK:
            if (follow(program, i->second, step))
                return true;
            pc = i->first;
            break;
        case JUMP:
            pc = i->first;
            break;
        case MARK:
            break;
        case ACCEPT:
            return true;
        }
    }
    return false;
}

static int add_transition(struct automaton *a, int from, int class)
{
    const struct state *state = &a->states[from];
    struct step step = {.before = state->before, .after = OUTSIDE};
    if (class < a->classes) {
        step.byte = a->example[class];
        step.after = is_word(step.byte) ? WORD : OTHER;
    }
    a->program->visit++;
    bool accepts = follow(a->program, 0, &step); /* a match may start anywhere */
    for (int word = 0; word < a->words; word++) {
        int pc = 64 * word;
        for (uint64_t bits = state->places[word]; bits && !accepts; bits >>= 1, pc++)
            if (bits & 1)
                accepts = follow(a->program, pc, &step);
    }
    int to = accepts ? MATCHED : FAILED;
    if (!accepts && step.after != OUTSIDE) {
        if (a->count == MAX_STATES) {
            forget_states(a);
            return intern_state(a, step.reached, step.after);
        }
        to = intern_state(a, step.reached, step.after);
    }
    a->next[from * (a->classes + 1) + class] = (short)to;
    return to;
}

static bool automaton_accepts(struct automaton *a, struct line line)
{
    int state = 0;
    for (int i = 0; state >= 0; i++) {
        int class = i < line.length ? a->class_of[line.text[i]] : a->classes;
        int next = a->next[state * (a->classes + 1) + class];
        state = next == UNKNOWN ? add_transition(a, state, class) : next;
    }
    return state == MATCHED;
}

/* ---- Where the match and its groups are: all ways in step, in order of preference ---- */

struct match {
    int marks[2 * MAX_GROUPS];
};

struct threads {
    int count, pcs[MAX_PROGRAM];
    struct match matches[MAX_PROGRAM];
};

static void clear_match(struct match *match)
{
    for (int i = 0; i < 2 * MAX_GROUPS; i++)
        match->marks[i] = -1;
}

static void add_thread(struct program *program, struct threads *list, int pc, struct match *match,
                       struct line line, int position)
{
    if (!first_visit(program, pc))
        return;
    const struct instruction *i = &program->code[pc];
    switch (i->opcode) {
    case TEST:
        if (holds_at(i->first, line, position))
            add_thread(program, list, pc + 1, match, line, position);
        break;
    case FORK:
        add_thread(program, list, i->first, match, line, position);
        add_thread(program, list, i->second, match, line, position);
        break;
    case JUMP:
        add_thread(program, list, i->first, match, line, position);
        break;
    case MARK: {
        int old = match->marks[i->first];
        match->marks[i->first] = position;
        add_thread(program, list, pc + 1, match, line, position);
        match->marks[i->first] = old;
        break;
    }
    default:
        /* A thread that the next byte would stop is not worth copying. */
        if (i->opcode == TAKE && (position == line.length || !set_has(i->set, line.text[position])))
            break;
        for (int mark = 0; mark < program->marks; mark++)
            list->matches[list->count].marks[mark] = match->marks[mark];
        list->pcs[list->count++] = pc;
    }
}

static bool locate(struct program *program, struct line line, int start, struct match *best)
{
    static struct threads lists[2];
    struct threads *now = &lists[0], *next = &lists[1];
    struct match fresh;
    bool is_found = false;
    clear_match(&fresh);
    now->count = 0;
    program->visit++;
    for (int position = start; position <= line.length; position++) {
        if (!is_found)
            add_thread(program, now, 0, &fresh, line, position);
        else if (!now->count)
            break;
        next->count = 0;
        program->visit++;
        for (int t = 0; t < now->count; t++) {
            if (program->code[now->pcs[t]].opcode == ACCEPT) {
                *best = now->matches[t];
                is_found = true;
                break; /* the threads after it are less preferred */
            }
            add_thread(program, next, now->pcs[t] + 1, &now->matches[t], line, position + 1);
        }
        struct threads *spare = now;
        now = next;
        next = spare;
    }
    return is_found;
}

/* ---- The check: backtracking over the syntax tree ---- */

/* What is left to match after the present node. */
struct todo {
    const struct node *node;
    int rounds; /* how often the node has been entered already */
    const struct todo *rest;
};

struct walk {
    struct line line;
    struct match match;
};

static bool walk(struct walk *w, const struct node *node, int rounds, int at,
                 const struct todo *rest);

static bool carry_on(struct walk *w, int at, const struct todo *todo)
{
    return !todo || walk(w, todo->node, todo->rounds, at, todo->rest);
}

static bool walk(struct walk *w, const struct node *node, int rounds, int at,
                 const struct todo *rest)
{
    struct todo again = {node, rounds + 1, rest};
    switch (node->kind) {
    case BYTES:
        return at < w->line.length && set_has(&node->set, w->line.text[at])
               && carry_on(w, at + 1, rest);
    case ASSERTION:
        return holds_at(node->number, w->line, at) && carry_on(w, at, rest);
    case SEQUENCE:
        return walk(w, node->left, 0, at, &(struct todo){node->right, 0, rest});
    case CHOICE:
        return walk(w, node->left, 0, at, rest) || walk(w, node->right, 0, at, rest);
    case REPEAT:
        if (rounds < node->min)
            return walk(w, node->left, 0, at, &again);
        if (rounds == node->max)
            return carry_on(w, at, rest);
        if (node->is_lazy)
            return carry_on(w, at, rest) || walk(w, node->left, 0, at, &again);
        return walk(w, node->left, 0, at, &again) || carry_on(w, at, rest);
    case GROUP: {
        int *mark = &w->match.marks[2 * node->number + rounds], old = *mark;
        *mark = at;
        if (rounds ? carry_on(w, at, rest) : walk(w, node->left, 0, at, &again))
            return true;
        *mark = old;
        return false;
    }
    default:
        return carry_on(w, at, rest);
    }
}

static bool backtrack(const struct node *root, struct line line, int start, struct match *match)
{
    struct walk w = {.line = line};
    clear_match(&w.match);
    for (int at = start; at <= line.length; at++)
        if (walk(&w, root, 0, at, NULL)) {
            *match = w.match;
            return true;
        }
    return false;
}

/* ---- Queries ---- */

/* Backtracking is slow, so it checks every line that matches but only a sample of the others. */
enum { CHECK_ONE_IN = 8 };

struct query {
    const char *flags, *pattern, *replacement;
    bool inverts, prints, finds_all;
    struct node *root;
    struct parser parser;
    struct filter filter;
    struct program program;
    struct automaton automaton;
    long lines, matches;
    uint32_t digest;
};

static void output(struct query *q, const unsigned char *text, int length)
{
    for (int i = 0; i < length; i++)
        q->digest = (q->digest ^ text[i]) * 16777619;
    if (q->prints)
        fwrite(text, 1, (size_t)length, stdout);
}

static void end_output_line(struct query *q)
{
    output(q, (const unsigned char *)"\n", 1);
}

static void output_group(struct query *q, struct line line, const struct match *match, int group)
{
    if (group >= q->parser.groups)
        fail("the replacement names a group that the pattern lacks");
    int start = match->marks[2 * group], end = match->marks[2 * group + 1];
    if (start >= 0)
        output(q, line.text + start, end - start);
}

static void output_replacement(struct query *q, struct line line, const struct match *match)
{
    for (const unsigned char *at = (const unsigned char *)q->replacement; *at; at++) {
        bool is_escaped = at[0] == '\\' && at[1];
        at += is_escaped;
        if (is_escaped && isdigit(*at))
            output_group(q, line, match, *at - '0');
        else if (!is_escaped && *at == '&')
            output_group(q, line, match, 0);
        else
            output(q, at, 1);
    }
}

static bool checked_locate(struct query *q, struct line line, int start, struct match *match)
{
    struct match expected;
    size_t size = (size_t)q->program.marks * sizeof *expected.marks;
    bool is_found = locate(&q->program, line, start, match);
    if (is_found != backtrack(q->root, line, start, &expected)
        || (is_found && memcmp(match->marks, expected.marks, size) != 0))
        fail("self-check failed: backtracking finds another match");
    return is_found;
}

static void output_matches(struct query *q, struct line line)
{
    struct match match;
    int copied = 0;
    for (int start = 0; start <= line.length && checked_locate(q, line, start, &match);) {
        q->matches++;
        if (q->replacement) {
            output(q, line.text + copied, match.marks[0] - copied);
            output_replacement(q, line, &match);
        } else {
            output_group(q, line, &match, 0);
            end_output_line(q);
        }
        copied = match.marks[1];
        start = copied + (match.marks[0] == copied);
        if (!q->finds_all)
            break;
    }
    if (q->replacement) {
        output(q, line.text + copied, line.length - copied);
        end_output_line(q);
    }
}

static void prepare_query(struct query *q, char *text)
{
    q->flags = strtok(text, "\t");
    q->pattern = strtok(NULL, "\t");
    q->replacement = strtok(NULL, "\t");
    context = q->pattern ? q->pattern : text;
    if (!q->pattern || q->flags[strspn(q->flags, "iwxvop-")])
        fail("a query is flags (of iwxvop-), a tab and a pattern");
    if (strlen(q->pattern) > MAX_NODES)
        fail("the pattern is too long");
    q->inverts = strchr(q->flags, 'v');
    q->prints = strchr(q->flags, 'p');
    q->finds_all = strchr(q->flags, 'o');
    q->lines = q->matches = 0;
    q->digest = 2166136261;

    q->root = parse(&q->parser, q->pattern, q->flags);
    q->program.size = 0;
    q->program.marks = 2 * q->parser.groups;
    compile(&q->program, q->root);
    emit(&q->program, ACCEPT, 0, NULL);
    build_filter(&q->filter, q->root, q->parser.ignores_case);
    build_automaton(&q->automaton, &q->program, &q->parser);
}

static void run_query(struct query *q, const struct line *lines, size_t count)
{
    int shortest = shortest_match(q->root);
    for (size_t i = 0; i < count; i++) {
        struct line line = lines[i];
        struct match unused;
        bool matches = line.length >= shortest && passes_filter(&q->filter, line)
                       && automaton_accepts(&q->automaton, line);
        if ((matches || i % CHECK_ONE_IN == 0) && matches != backtrack(q->root, line, 0, &unused))
            fail("self-check failed: backtracking selects other lines");
        if (matches == q->inverts)
            continue;
        q->lines++;
        if (matches && (q->finds_all || q->replacement)) {
            output_matches(q, line);
        } else {
            output(q, line.text, line.length);
            end_output_line(q);
        }
    }
    printf("%5ld lines %5ld placed %4d states %08lx  %s\n", q->lines, q->matches,
           q->automaton.built, (unsigned long)q->digest, q->pattern);
}

/* ---- Input ---- */

enum { MAX_LINE = 4096 }; /* which bounds the depth of backtracking */

static char *read_all(size_t *size)
{
    char *text = NULL;
    *size = 0;
    for (size_t capacity = 4096;; capacity *= 2) {
        text = resize(text, capacity + 1);
        *size += fread(text + *size, 1, capacity - *size, stdin);
        if (*size < capacity)
            return text;
    }
}

/* Each line is also ended by a zero, in place. */
static struct line *split_lines(char *text, size_t size, size_t *count)
{
    struct line *lines = NULL;
    size_t capacity = 0;
    char *end = text + size;
    *count = 0;
    *end = '\n';
    while (text < end) {
        char *newline = memchr(text, '\n', (size_t)(end - text) + 1);
        if (newline - text > MAX_LINE)
            fail("a line is too long");
        if (*count == capacity)
            lines = resize(lines, (capacity = 2 * capacity + 64) * sizeof *lines);
        lines[(*count)++] = (struct line){(unsigned char *)text, (int)(newline - text)};
        *newline = '\0';
        text = newline + 1;
    }
    return lines;
}

int main(void)
{
    static struct query query;
    size_t size, count, queries = 0;
    char *text = read_all(&size);
    struct line *lines = split_lines(text, size, &count);
    while (queries < count && lines[queries].length)
        queries++;
    if (!queries)
        fail("there is no query");
    if (queries == count)
        fail("an empty line must follow the queries");
    for (size_t i = 0; i < queries; i++) {
        prepare_query(&query, (char *)lines[i].text);
        run_query(&query, lines + queries + 1, count - queries - 1);
    }
    free(query.automaton.next);
    free(lines);
    free(text);
    return 0;
}
