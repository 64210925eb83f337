/* An LALR(1) parser generator, which then parses sentences with the tables that it has built.
 *
 * The input is any number of grammars in the notation of yacc, without actions:
 *
 *   %token NUMBER        %left '+'        %left '*'
 *   %%   sum : sum '+' sum | sum '*' sum | NUMBER ;
 *   %%   NUMBER '+' NUMBER .   NUMBER '*' .
 *   %%
 *
 * Sentences end with a full stop, and the first rule names the start symbol. Lookaheads come from
 * DeRemer and Pennello's relations, and the tables are packed by overlapping their rows.
 *
 * The checks: lookaheads lie within FOLLOW sets that are found separately, the packed tables equal
 * the plain ones, each parse tree derives its sentence, and Earley's algorithm refuses each refused
 * sentence at the same word. The last is skipped if resolving a conflict may have lost sentences,
 * and assumes that precedence and the preference for shifting only choose between trees. */
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAME = 32,
    MAX_TERMINALS = 128,
    MAX_SYMBOLS = 320,
    MAX_RULES = 600,
    MAX_ITEMS = 3000,
    MAX_STATES = 1500,
    MAX_RULE_LENGTH = 24,
    MAX_SENTENCE = 2000,
    BUCKETS = 256,
};

static int line_number = 1;

static const char USAGE[] =
    "usage: lalr < input\n"
    "The input is like this: %token A %% s : A | s A ; %% A A . %%\n"
    "`isalab input lalr` prints an example.\n";

static void fail(const char *message, const char *detail)
{
    fprintf(stderr, "lalr: line %d: %s%s\n", line_number, message, detail);
    fputs(USAGE, stderr);
    exit(1);
}

static void check(bool holds, const char *claim)
{
    if (!holds)
        fail("self-check failed: ", claim);
}

/* ---- Memory, which is all freed together after each grammar ---- */

struct chunk {
    struct chunk *older;
    size_t used, size;
    uint64_t cells[];
};

static struct chunk *chunks;

static void *allocate(int count, size_t size)
{
    size_t cells = ((size_t)count * size + 7) / 8;
    if (!chunks || chunks->size - chunks->used < cells) {
        size_t room = cells > 2048 ? cells : 2048;
        struct chunk *chunk = calloc(1, sizeof *chunk + 8 * room);
        if (!chunk)
            fail("out of memory", "");
        chunk->older = chunks;
        chunk->size = room;
        chunks = chunk;
    }
    chunks->used += cells;
    return chunks->cells + chunks->used - cells;
}

static void free_everything(void)
{
    while (chunks) {
        struct chunk *older = chunks->older;
        free(chunks);
        chunks = older;
    }
}

struct link {
    int value;
    struct link *next;
};

static void prepend(struct link **list, int value)
{
    struct link *link = allocate(1, sizeof *link);
    *link = (struct link){value, *list};
    *list = link;
}

/* ---- Sets of terminals ---- */

struct terminals {
    uint64_t words[MAX_TERMINALS / 64];
};

static void add_terminal(struct terminals *set, unsigned terminal)
{
    set->words[terminal / 64] |= (uint64_t)1 << terminal % 64;
}

static bool has_terminal(const struct terminals *set, unsigned terminal)
{
    return set->words[terminal / 64] >> terminal % 64 & 1;
}

/* True if the set grew. */
static bool unite(struct terminals *set, const struct terminals *other)
{
    uint64_t added = 0;
    for (int i = 0; i < MAX_TERMINALS / 64; i++) {
        added |= other->words[i] & ~set->words[i];
        set->words[i] |= other->words[i];
    }
    return added != 0;
}

/* ---- The grammar ---- */

enum associativity { UNDECLARED, LEFT, RIGHT, NONASSOCIATIVE };
enum { END_OF_SENTENCE = 0 };

struct symbol {
    char name[MAX_NAME];
    int precedence;
    enum associativity associativity;
    struct link *rules;
    bool is_nullable, is_productive, is_reachable;
    struct terminals first, follow;
};

struct rule {
    int left, first_item, length, precedence;
};

/* Terminals are declared first, so they have the lowest numbers. An item is a place in `items`,
 * which holds the right sides one after another, each ended by the complement of its rule. */
static struct symbol symbols[MAX_SYMBOLS];
static struct rule rules[MAX_RULES];
static int items[MAX_ITEMS];
static int symbol_count, terminal_count, rule_count, item_count;
static struct link *symbol_buckets[BUCKETS];

static bool is_nonterminal(int symbol)
{
    return symbol >= terminal_count;
}

static struct link **bucket_of(const char *name)
{
    unsigned hash = 5381;
    while (*name)
        hash = hash * 33 ^ (unsigned char)*name++;
    return &symbol_buckets[hash % BUCKETS];
}

static int find_symbol(const char *name)
{
    for (struct link *link = *bucket_of(name); link; link = link->next)
        if (strcmp(symbols[link->value].name, name) == 0)
            return link->value;
    return -1;
}

static int intern_symbol(const char *name)
{
    int symbol = find_symbol(name);
    if (symbol >= 0)
        return symbol;
    if (symbol_count == MAX_SYMBOLS)
        fail("there are too many symbols", "");
    symbols[symbol_count] = (struct symbol){0};
    strcpy(symbols[symbol_count].name, name);
    prepend(bucket_of(name), symbol_count);
    return symbol_count++;
}

static void add_item(int symbol)
{
    if (item_count == MAX_ITEMS)
        fail("the grammar is too long", "");
    items[item_count++] = symbol;
}

static struct rule *start_rule(int left)
{
    if (rule_count == MAX_RULES)
        fail("there are too many rules", "");
    rules[rule_count] = (struct rule){left, item_count, 0, 0};
    prepend(&symbols[left].rules, rule_count);
    return &rules[rule_count];
}

static void finish_rule(struct rule *rule)
{
    rule->length = item_count - rule->first_item;
    if (rule->length > MAX_RULE_LENGTH)
        fail("a rule is too long: ", symbols[rule->left].name);
    add_item(~rule_count++);
}

/* ---- Reading ---- */

enum token { END_OF_FILE = 256, NAME, SECTION, DIRECTIVE };

static int token; /* one of the above, or a punctuation mark */
static char spelling[MAX_NAME];
static int ahead = ' ';

static void next_character(void)
{
    line_number += ahead == '\n';
    ahead = getchar();
}

static void skip_space(void)
{
    for (bool in_comment = false; ahead != EOF; next_character()) {
        in_comment = ahead == '#' || (in_comment && ahead != '\n');
        if (!in_comment && !isspace(ahead))
            break;
    }
}

static void take_character(int *length)
{
    if (*length == MAX_NAME - 1 || ahead == EOF)
        fail("a name is too long or is not closed", "");
    spelling[(*length)++] = (char)ahead;
    next_character();
}

static void next_token(void)
{
    int length = 0;
    skip_space();
    token = ahead == EOF ? END_OF_FILE : ahead;
    if (token != END_OF_FILE)
        take_character(&length);
    if (token == '\'') {
        while (ahead != '\'')
            take_character(&length);
        take_character(&length);
        token = NAME;
    } else if (token == '%' && ahead == '%') {
        take_character(&length);
        token = SECTION;
    } else if (token == '%' || (token < END_OF_FILE && isalpha(token))) {
        while (isalnum(ahead) || ahead == '_')
            take_character(&length);
        token = token == '%' ? DIRECTIVE : NAME;
    }
    spelling[length] = '\0';
}

static bool accept(int wanted)
{
    if (token != wanted)
        return false;
    next_token();
    return true;
}

static void expect(int wanted)
{
    if (!accept(wanted))
        fail("did not expect ", token == END_OF_FILE ? "the end" : spelling);
}

static int read_symbol(void)
{
    int symbol = token == NAME ? intern_symbol(spelling) : -1;
    expect(NAME);
    return symbol;
}

static void read_declarations(void)
{
    static const char *const directives[] = {"%token", "%left", "%right", "%nonassoc"};
    intern_symbol("$end");
    for (int level = 1; token == DIRECTIVE; level++) {
        enum associativity kind = UNDECLARED;
        while (strcmp(spelling, directives[kind]) != 0)
            if (kind++ == NONASSOCIATIVE)
                fail("there is no directive ", spelling);
        for (next_token(); token == NAME;) {
            struct symbol *terminal = &symbols[read_symbol()];
            terminal->associativity = kind;
            terminal->precedence = kind == UNDECLARED ? 0 : level;
        }
    }
    terminal_count = symbol_count;
    if (terminal_count > MAX_TERMINALS)
        fail("there are too many terminals", "");
    expect(SECTION);
}

static void read_alternative(int left)
{
    struct rule *rule = start_rule(left);
    while (token == NAME) {
        int symbol = read_symbol();
        if (!is_nonterminal(symbol))
            rule->precedence = symbols[symbol].precedence;
        add_item(symbol);
    }
    if (token == DIRECTIVE && strcmp(spelling, "%prec") == 0) {
        next_token();
        rule->precedence = symbols[read_symbol()].precedence;
    }
    finish_rule(rule);
}

static void read_grammar(void)
{
    symbol_count = rule_count = item_count = 0;
    for (int i = 0; i < BUCKETS; i++)
        symbol_buckets[i] = NULL;
    read_declarations();

    struct rule *top = start_rule(intern_symbol("$accept"));
    add_item(intern_symbol(spelling));
    add_item(END_OF_SENTENCE);
    finish_rule(top);
    do {
        int left = read_symbol();
        if (!is_nonterminal(left))
            fail("a terminal has a rule: ", symbols[left].name);
        expect(':');
        do
            read_alternative(left);
        while (accept('|'));
        expect(';');
    } while (!accept(SECTION));
}

/* ---- What each symbol can derive ---- */

static void find_nullable_and_productive(void)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (const struct rule *rule = rules; rule < rules + rule_count; rule++) {
            struct symbol *left = &symbols[rule->left];
            bool nullable = true, productive = true;
            for (const int *at = items + rule->first_item; *at >= 0 && productive; at++) {
                nullable &= symbols[*at].is_nullable;
                productive = !is_nonterminal(*at) || symbols[*at].is_productive;
            }
            changed |= nullable > left->is_nullable || productive > left->is_productive;
            left->is_nullable |= nullable;
            left->is_productive |= productive;
        }
    }
}

static void mark_reachable(int symbol)
{
    if (symbols[symbol].is_reachable)
        return;
    symbols[symbol].is_reachable = true;
    for (struct link *link = symbols[symbol].rules; link; link = link->next)
        for (const int *at = items + rules[link->value].first_item; *at >= 0; at++)
            mark_reachable(*at);
}

static void refuse_useless_symbols(void)
{
    mark_reachable(rules[0].left);
    for (int symbol = symbol_count - 1; is_nonterminal(symbol); symbol--) {
        const struct symbol *s = &symbols[symbol];
        if (!s->rules)
            fail("neither a token nor defined by a rule: ", s->name);
        if (!s->is_productive)
            fail("no sentence can be derived from ", s->name);
        if (!s->is_reachable)
            fail("the start symbol never leads to ", s->name);
    }
}

static bool spread_first_and_follow(const struct rule *rule)
{
    struct symbol *left = &symbols[rule->left];
    struct terminals after = left->follow;
    bool changed = false;
    for (const int *at = items + rule->first_item; *at >= 0; at++) {
        changed |= unite(&left->first, &symbols[*at].first);
        if (!symbols[*at].is_nullable)
            break;
    }
    for (int i = rule->length - 1; i >= 0; i--) {
        struct symbol *s = &symbols[items[rule->first_item + i]];
        changed |= unite(&s->follow, &after);
        if (s->is_nullable)
            unite(&after, &s->first);
        else
            after = s->first;
    }
    return changed;
}

static void find_first_and_follow(void)
{
    for (int terminal = 0; terminal < terminal_count; terminal++)
        add_terminal(&symbols[terminal].first, terminal);
    for (bool changed = true; changed;) {
        changed = false;
        for (int rule = rule_count - 1; rule >= 0; rule--)
            changed |= spread_first_and_follow(&rules[rule]);
    }
}

/* ---- The LR(0) automaton ---- */

struct transition {
    int symbol, target;
    int number; /* among the transitions on nonterminals */
};

struct reduction {
    int rule;
    struct link *lookbacks; /* the transitions that may be taken after it */
    struct terminals lookahead;
};

struct state {
    int *kernel;
    struct transition *transitions; /* in order of symbol */
    struct reduction *reductions;
    int kernel_size, transition_count, reduction_count;
};

static struct state states[MAX_STATES];
static int state_count, goto_count;
static struct link **states_by_first_item;

static int intern_state(const int *kernel, int size)
{
    size_t bytes = (size_t)size * sizeof *kernel;
    for (struct link *link = states_by_first_item[kernel[0]]; link; link = link->next) {
        const struct state *state = &states[link->value];
        if (state->kernel_size == size && memcmp(state->kernel, kernel, bytes) == 0)
            return link->value;
    }
    if (state_count == MAX_STATES)
        fail("there are too many states", "");
    states[state_count] = (struct state){.kernel_size = size};
    states[state_count].kernel = memcpy(allocate(size, sizeof *kernel), kernel, bytes);
    prepend(&states_by_first_item[kernel[0]], state_count);
    return state_count++;
}

static int close_state(const struct state *state, int *closure)
{
    bool is_expanded[MAX_SYMBOLS] = {false};
    int size = state->kernel_size;
    memcpy(closure, state->kernel, (size_t)size * sizeof *closure);
    for (int i = 0; i < size; i++) {
        int symbol = items[closure[i]];
        if (!is_nonterminal(symbol) || is_expanded[symbol])
            continue;
        is_expanded[symbol] = true;
        for (struct link *link = symbols[symbol].rules; link; link = link->next)
            closure[size++] = rules[link->value].first_item;
    }
    return size;
}

static void insert_in_order(int *sorted, int count, int value)
{
    for (; count > 0 && sorted[count - 1] > value; count--)
        sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

static void expand_state(struct state *state)
{
    static int closure[MAX_ITEMS], same_symbol[MAX_ITEMS], kernel[MAX_ITEMS];
    static int waiting[MAX_SYMBOLS]; /* for each symbol, a chain of items after it; 0 ends it */
    int size = close_state(state, closure), complete = 0, moves = 0;
    for (int i = 0; i < size; i++) {
        int item = closure[i], symbol = items[item];
        if (symbol < 0) {
            insert_in_order(kernel, complete++, ~symbol);
            continue;
        }
        moves += !waiting[symbol];
        same_symbol[item + 1] = waiting[symbol];
        waiting[symbol] = item + 1;
    }
    state->reductions = allocate(complete, sizeof *state->reductions);
    for (int i = 0; i < complete; i++)
        state->reductions[state->reduction_count++].rule = kernel[i];

    state->transitions = allocate(moves, sizeof *state->transitions);
    for (int symbol = 0; state->transition_count < moves; symbol++) {
        if (!waiting[symbol])
            continue;
        int count = 0;
        for (int item = waiting[symbol]; item; item = same_symbol[item])
            insert_in_order(kernel, count++, item);
        waiting[symbol] = 0;
        state->transitions[state->transition_count++] = (struct transition){
            symbol, intern_state(kernel, count), is_nonterminal(symbol) ? goto_count++ : -1};
    }
}

static void build_states(void)
{
    state_count = goto_count = 0;
    states_by_first_item = allocate(item_count, sizeof *states_by_first_item);
    intern_state(&rules[0].first_item, 1);
    for (int state = 0; state < state_count; state++)
        expand_state(&states[state]);
}

static const struct transition *transition_on(int state, int symbol)
{
    const struct transition *low = states[state].transitions;
    for (int count = states[state].transition_count; count > 1;) {
        int half = count / 2;
        if (low[half].symbol <= symbol)
            low += half;
        count -= half;
    }
    return low;
}

/* ---- Lookaheads ---- */

/* A transition on a nonterminal, and the terminals that can come after it. */
struct go {
    int from, symbol, to, depth;
    struct terminals follow;
    struct link *related[2];
};

enum relation { READS, INCLUDES };
enum { FINISHED = INT32_MAX };

static struct go *gotos;
static int *pending, pending_count;

/* Gives a transition the terminals of all that it is related to. Cycles are found as in Tarjan's
 * algorithm, and their members share one set. */
static void gather(struct go *go, enum relation relation)
{
    pending[pending_count++] = (int)(go - gotos);
    int depth = go->depth = pending_count;
    for (struct link *link = go->related[relation]; link; link = link->next) {
        struct go *other = &gotos[link->value];
        if (!other->depth)
            gather(other, relation);
        if (other->depth < go->depth)
            go->depth = other->depth;
        unite(&go->follow, &other->follow);
    }
    if (go->depth < depth)
        return;
    while (pending_count >= depth) {
        struct go *member = &gotos[pending[--pending_count]];
        member->depth = FINISHED;
        member->follow = go->follow;
    }
}

static void close_over(enum relation relation)
{
    for (int i = 0; i < goto_count; i++)
        gotos[i].depth = 0;
    for (int i = 0; i < goto_count; i++)
        if (!gotos[i].depth)
            gather(&gotos[i], relation);
}

static void find_direct_reads(struct go *go)
{
    const struct state *target = &states[go->to];
    for (int i = 0; i < target->transition_count; i++) {
        const struct transition *next = &target->transitions[i];
        if (!is_nonterminal(next->symbol))
            add_terminal(&go->follow, next->symbol);
        else if (symbols[next->symbol].is_nullable)
            prepend(&go->related[READS], next->number);
    }
}

/* Walks a rule's right side from where the transition starts. */
static void trace_rule(int number, int rule)
{
    const struct transition *path[MAX_RULE_LENGTH];
    int state = gotos[number].from, length = rules[rule].length;
    for (int i = 0; i < length; i++) {
        path[i] = transition_on(state, items[rules[rule].first_item + i]);
        state = path[i]->target;
    }
    struct reduction *reduction = states[state].reductions;
    while (reduction->rule != rule)
        reduction++;
    prepend(&reduction->lookbacks, number);

    for (int i = length - 1; i >= 0 && is_nonterminal(path[i]->symbol); i--) {
        prepend(&gotos[path[i]->number].related[INCLUDES], number);
        if (!symbols[path[i]->symbol].is_nullable)
            break;
    }
}

static void finish_lookahead(struct reduction *reduction)
{
    struct terminals follow = symbols[rules[reduction->rule].left].follow;
    for (struct link *link = reduction->lookbacks; link; link = link->next)
        unite(&reduction->lookahead, &gotos[link->value].follow);
    check(!unite(&follow, &reduction->lookahead), "a lookahead lies within its FOLLOW set");
}

static void find_lookaheads(void)
{
    gotos = allocate(goto_count, sizeof *gotos);
    pending = allocate(goto_count, sizeof *pending);
    for (int state = 0; state < state_count; state++)
        for (int i = 0; i < states[state].transition_count; i++) {
            const struct transition *t = &states[state].transitions[i];
            if (t->number >= 0)
                gotos[t->number] = (struct go){.from = state, .symbol = t->symbol, .to = t->target};
        }
    for (int number = 0; number < goto_count; number++) {
        find_direct_reads(&gotos[number]);
        for (struct link *link = symbols[gotos[number].symbol].rules; link; link = link->next)
            trace_rule(number, link->value);
    }
    close_over(READS);
    close_over(INCLUDES);
    for (int state = 0; state < state_count; state++)
        for (int i = 0; i < states[state].reduction_count; i++)
            finish_lookahead(&states[state].reductions[i]);
}

/* ---- Actions ---- */

/* A positive action shifts to that state, and a negative one reduces by that rule. An error that
 * %nonassoc asks for is kept apart from the others, so that no default replaces it. */
enum { ERROR = 0, FORBIDDEN = INT16_MIN };

static struct conflicts {
    int by_precedence, shift_reduce, reduce_reduce, forbidden;
} conflicts;

static int resolve(int present, int terminal, int rule)
{
    const struct symbol *word = &symbols[terminal];
    if (present == ERROR)
        return -rule;
    if (present < 0) { /* the earlier rule wins */
        conflicts.reduce_reduce++;
        return present;
    }
    if (!word->precedence || !rules[rule].precedence) {
        conflicts.shift_reduce++;
        return present;
    }
    conflicts.by_precedence++;
    if (word->precedence != rules[rule].precedence)
        return word->precedence > rules[rule].precedence ? present : -rule;
    if (word->associativity != NONASSOCIATIVE)
        return word->associativity == RIGHT ? present : -rule;
    conflicts.forbidden++;
    return FORBIDDEN;
}

/* Fills a state's row, and returns its commonest reduction. */
static int choose_actions(const struct state *state, int16_t *row)
{
    int commonest = ERROR, most = 0;
    for (int i = 0; i < state->transition_count; i++)
        if (!is_nonterminal(state->transitions[i].symbol))
            row[state->transitions[i].symbol] = (int16_t)state->transitions[i].target;
    for (int i = 0; i < state->reduction_count; i++) {
        const struct reduction *reduction = &state->reductions[i];
        int uses = 0;
        for (int terminal = 0; terminal < terminal_count; terminal++)
            if (has_terminal(&reduction->lookahead, terminal)) {
                row[terminal] = (int16_t)resolve(row[terminal], terminal, reduction->rule);
                uses += row[terminal] == -reduction->rule;
            }
        if (uses > most) {
            most = uses;
            commonest = -reduction->rule;
        }
    }
    return commonest;
}

/* ---- Packing: the rows overlap in one array, like combs with their teeth interleaved ---- */

struct entry {
    int16_t column, value;
};

struct row {
    struct entry *entries;
    int count, usual; /* the value wherever there is no entry */
    int base;
};

/* Actions have a row for each state, and gotos a row for each nonterminal. */
static struct row *action_rows, *goto_rows;
static struct entry *comb;
static bool *is_base;
static int comb_size, first_gap;

static int look_up(const struct row *row, int column)
{
    const struct entry *entry = &comb[row->base + column];
    return row->count && entry->value && entry->column == column ? entry->value : row->usual;
}

static void keep_entries(struct row *row, const struct entry *entries, int count)
{
    row->entries = allocate(count, sizeof *entries);
    for (int i = 0; i < count; i++)
        if (entries[i].value != row->usual)
            row->entries[row->count++] = entries[i];
}

static int16_t *build_action_rows(void)
{
    int16_t *plain = allocate(state_count * terminal_count, sizeof *plain);
    conflicts = (struct conflicts){0};
    for (int state = 0; state < state_count; state++) {
        struct entry entries[MAX_TERMINALS];
        int16_t *actions = plain + state * terminal_count;
        int count = 0, usual = choose_actions(&states[state], actions);
        for (int terminal = 0; terminal < terminal_count; terminal++)
            if (actions[terminal] != ERROR && actions[terminal] != usual)
                entries[count++] = (struct entry){(int16_t)terminal, actions[terminal]};
        action_rows[state].usual = usual;
        keep_entries(&action_rows[state], entries, count);
    }
    return plain;
}

static void build_goto_rows(void)
{
    struct link **by_symbol = allocate(symbol_count, sizeof *by_symbol);
    int *votes = allocate(state_count, sizeof *votes); /* each state has one symbol leading in */
    struct entry *entries = allocate(state_count, sizeof *entries);
    for (int i = goto_count - 1; i >= 0; i--)
        prepend(&by_symbol[gotos[i].symbol], i);
    for (int symbol = terminal_count; symbol < symbol_count; symbol++) {
        struct row *row = &goto_rows[symbol - terminal_count];
        int count = 0;
        for (struct link *link = by_symbol[symbol]; link; link = link->next) {
            const struct go *go = &gotos[link->value];
            entries[count++] = (struct entry){(int16_t)go->from, (int16_t)go->to};
            if (++votes[go->to] > votes[row->usual])
                row->usual = go->to;
        }
        keep_entries(row, entries, count);
    }
}

static int compare_entries(const struct row *a, const struct row *b)
{
    if (a->count != b->count)
        return b->count - a->count;
    for (int i = 0; i < a->count; i++) {
        if (a->entries[i].column != b->entries[i].column)
            return a->entries[i].column - b->entries[i].column;
        if (a->entries[i].value != b->entries[i].value)
            return a->entries[i].value - b->entries[i].value;
    }
    return 0;
}

static int fullest_first(const void *a, const void *b)
{
    return compare_entries(*(struct row *const *)a, *(struct row *const *)b);
}

static bool fits(const struct row *row, int base)
{
    for (int i = 0; i < row->count; i++)
        if (comb[base + row->entries[i].column].value)
            return false;
    return !is_base[base]; /* or it would see the other row's entries as its own */
}

static void place_row(struct row *row)
{
    int base = first_gap > row->entries[0].column ? first_gap - row->entries[0].column : 0;
    while (!fits(row, base))
        base++;
    is_base[row->base = base] = true;
    for (int i = 0; i < row->count; i++)
        comb[base + row->entries[i].column] = row->entries[i];
    int end = base + row->entries[row->count - 1].column + 1;
    if (end > comb_size)
        comb_size = end;
    while (comb[first_gap].value)
        first_gap++;
}

static void pack(struct row *rows, int count)
{
    struct row **order = allocate(count, sizeof *order);
    int used = 0, room = state_count + terminal_count;
    for (int i = 0; i < count; i++)
        if (rows[i].count) {
            order[used++] = &rows[i];
            room += rows[i].entries[rows[i].count - 1].column + 1;
        }
    qsort(order, (size_t)used, sizeof *order, fullest_first);
    comb = allocate(room, sizeof *comb);
    is_base = allocate(room, sizeof *is_base);
    comb_size = first_gap = 0;
    for (int i = 0; i < used; i++)
        if (i > 0 && compare_entries(order[i - 1], order[i]) == 0)
            order[i]->base = order[i - 1]->base;
        else
            place_row(order[i]);
}

static void check_packing(const int16_t *plain)
{
    for (const struct row *row = action_rows; row < action_rows + state_count; row++)
        for (int terminal = 0; terminal < terminal_count; terminal++, plain++)
            check(look_up(row, terminal) == (*plain ? *plain : row->usual), "actions are packed");
    for (const struct go *go = gotos; go < gotos + goto_count; go++)
        check(look_up(&goto_rows[go->symbol - terminal_count], go->from) == go->to,
              "gotos are packed");
}

static void build_tables(void)
{
    int row_count = state_count + symbol_count - terminal_count;
    action_rows = allocate(row_count, sizeof *action_rows);
    goto_rows = action_rows + state_count;
    int16_t *plain = build_action_rows();
    build_goto_rows();
    pack(action_rows, row_count);
    check_packing(plain);
}

/* ---- Parsing ---- */

enum { MAX_NODES = 16 * MAX_SENTENCE, ACCEPTED = -1 };

struct node {
    int symbol, rule;
    struct node *child, *sibling;
};

static struct tally {
    int accepted, refused, words, reductions, deepest;
    uint32_t shape;
} tally;

/* Returns ACCEPTED and sets the tree, or returns the place of the word that cannot be there. */
static int parse(const int *words, struct node **tree)
{
    static struct node nodes[MAX_NODES];
    static struct frame {
        int state;
        struct node *node;
    } stack[MAX_NODES + 1];
    struct frame *top = stack;
    int at = 0;
    for (struct node *node = nodes; node < nodes + MAX_NODES; node++) {
        int action = look_up(&action_rows[top->state], words[at]);
        if (action == ERROR || action == FORBIDDEN)
            return at;
        if (action > 0 && words[at] == END_OF_SENTENCE) {
            *tree = top->node;
            return ACCEPTED;
        }
        if (action > 0) {
            *node = (struct node){.symbol = words[at++]};
            *++top = (struct frame){action, node};
            continue;
        }
        const struct rule *rule = &rules[-action];
        *node = (struct node){.symbol = rule->left, .rule = -action};
        for (int i = 0; i < rule->length; i++, top--) {
            top->node->sibling = node->child;
            node->child = top->node;
        }
        int target = look_up(&goto_rows[rule->left - terminal_count], top->state);
        *++top = (struct frame){target, node};
        tally.reductions++;
    }
    fail("a parse tree is too large", "");
    return at;
}

/* Returns the first word that the tree does not cover. */
static const int *check_tree(const struct node *node, int symbol, const int *words, int depth)
{
    check(node && node->symbol == symbol, "a tree follows the rules");
    if (depth > tally.deepest)
        tally.deepest = depth;
    if (!is_nonterminal(symbol)) {
        check(*words == symbol, "a tree's leaves are its sentence");
        return words + 1;
    }
    const struct node *child = node->child;
    tally.shape = tally.shape * 65599 + (uint32_t)node->rule;
    for (const int *at = items + rules[node->rule].first_item; *at >= 0; at++) {
        words = check_tree(child, *at, words, depth + 1);
        child = child->sibling;
    }
    return words;
}

/* ---- Earley's recogniser, which needs no tables ---- */

enum { MAX_CHART = 100000 };

static struct dotted {
    int item, origin;
    int same_item; /* the entry before this one that has its item */
} chart[MAX_CHART];
static int chart_size, set_start[MAX_SENTENCE + 2], latest_with[MAX_ITEMS];

static void add_dotted(int set, int item, int origin)
{
    for (int i = latest_with[item]; i >= set_start[set]; i = chart[i].same_item)
        if (chart[i].origin == origin)
            return;
    if (chart_size == MAX_CHART)
        fail("a sentence is too long to check", "");
    chart[chart_size] = (struct dotted){item, origin, latest_with[item]};
    latest_with[item] = chart_size++;
}

static void advance_over(int symbol, int from, int end, int set)
{
    for (int i = set_start[from]; i < end; i++)
        if (items[chart[i].item] == symbol)
            add_dotted(set, chart[i].item + 1, chart[i].origin);
}

static void fill_set(int set)
{
    bool is_predicted[MAX_SYMBOLS] = {false};
    for (int i = set_start[set]; i < chart_size; i++) {
        int next = items[chart[i].item], origin = chart[i].origin;
        if (next < 0 && origin < set)
            advance_over(rules[~next].left, origin, set_start[origin + 1], set);
        if (!is_nonterminal(next))
            continue;
        if (symbols[next].is_nullable)
            add_dotted(set, chart[i].item + 1, origin);
        if (!is_predicted[next])
            for (struct link *link = symbols[next].rules; link; link = link->next)
                add_dotted(set, rules[link->value].first_item, set);
        is_predicted[next] = true;
    }
}

/* Answers as `parse` does. */
static int recognise(const int *words)
{
    for (int item = 0; item < item_count; item++)
        latest_with[item] = -1;
    chart_size = 0;
    add_dotted(0, rules[0].first_item, 0);
    for (int set = 0;; set++) {
        fill_set(set);
        set_start[set + 1] = chart_size;
        advance_over(words[set], set, chart_size, set + 1);
        if (chart_size == set_start[set + 1])
            return set;
        if (words[set] == END_OF_SENTENCE)
            return ACCEPTED;
    }
}

/* ---- The command ---- */

static int read_sentence(int *words)
{
    int count = 0;
    for (; token == NAME; next_token()) {
        int word = find_symbol(spelling);
        if (word < 0 || is_nonterminal(word))
            fail("not a terminal: ", spelling);
        if (count == MAX_SENTENCE)
            fail("a sentence is too long", "");
        words[count++] = word;
    }
    expect('.');
    words[count] = END_OF_SENTENCE;
    return count;
}

static void parse_sentences(void)
{
    static int words[MAX_SENTENCE + 1];
    tally = (struct tally){0};
    while (!accept(SECTION)) {
        struct node *tree = NULL;
        int count = read_sentence(words), outcome = parse(words, &tree);
        tally.words += count;
        if (outcome == ACCEPTED) {
            tally.accepted++;
            check(check_tree(tree, items[0], words, 1) == words + count, "a tree is whole");
        } else {
            tally.refused++;
            if (!conflicts.reduce_reduce && !conflicts.forbidden)
                check(recognise(words) == outcome, "Earley's algorithm stops at the same word");
        }
    }
}

static void report(void)
{
    printf("%s: %d terminals, %d nonterminals, %d rules, %d states, %d packed entries\n",
           symbols[items[0]].name, terminal_count, symbol_count - terminal_count, rule_count,
           state_count, comb_size);
    printf("  conflicts: %d shift/reduce, %d reduce/reduce, %d settled by precedence\n",
           conflicts.shift_reduce, conflicts.reduce_reduce, conflicts.by_precedence);
    printf("  %d accepted, %d refused: %d words, %d reductions, depth %d, shape %08lx\n",
           tally.accepted, tally.refused, tally.words, tally.reductions, tally.deepest,
           (unsigned long)tally.shape);
}

int main(void)
{
    next_token();
    if (token == END_OF_FILE)
        fail("there is no input", "");
    for (; token != END_OF_FILE; free_everything()) {
        read_grammar();
        find_nullable_and_productive();
        refuse_useless_symbols();
        find_first_and_follow();
        build_states();
        find_lookaheads();
        build_tables();
        parse_sentences();
        report();
    }
    return 0;
}
