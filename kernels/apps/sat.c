/* Decides whether formulas can be satisfied, by conflict-driven clause learning.
 *
 * The input is any number of formulas in the DIMACS format. Each has a line "p cnf VARIABLES
 * CLAUSES", and then clauses as lists of literals that end in 0. Lines that start with c are
 * comments.
 *
 * Clauses are watched at two literals. The most active variable is decided first, to the value that
 * it last had. The search restarts on Luby's schedule, and then forgets its poorer clauses.
 *
 * Both answers are checked: a solution must satisfy every clause, and every learnt clause, down to
 * the empty one, must follow from earlier ones by a separate, plain propagation. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_VARIABLES = 100000, MAX_CLAUSES = 10000000, RESTART_UNIT = 32, GOOD_GLUE = 4 };

static const char USAGE[] =
    "usage: sat < formulas\n"
    "A formula is in the DIMACS format, like this: p cnf 2 2  1 -2 0  2 0\n"
    "`isalab input sat` prints an example.\n";

static void fail(const char *message)
{
    fprintf(stderr, "sat: %s\n", message);
    fputs(USAGE, stderr);
    exit(1);
}

/* ---- Literals and clauses. Variable v has the literals 2v and, negated, 2v + 1. ---- */

struct clause {
    struct clause *older;
    struct clause *next_watcher[2]; /* of each of the first two literals */
    int glue;                       /* how many levels it spanned when learnt; 0 if it was given */
    int size, literals[];
};

static struct variable {
    struct clause *reason;
    double activity;
    int level, heap_place; /* the place is 0 outside the heap */
    bool was_true, is_seen;
} variables[MAX_VARIABLES + 1];

static bool is_true[2 * MAX_VARIABLES + 2];
static struct clause *watchers[2 * MAX_VARIABLES + 2], *clauses;
static int variable_count;

static struct counts {
    long decisions, propagations, conflicts, restarts, forgotten;
} counts;

static bool is_false(int literal)
{
    return is_true[literal ^ 1];
}

static struct variable *variable_of(int literal)
{
    return &variables[literal >> 1];
}

static void watch(struct clause *clause, int which)
{
    clause->next_watcher[which] = watchers[clause->literals[which]];
    watchers[clause->literals[which]] = clause;
}

static void watch_both(struct clause *clause)
{
    if (clause->size > 1) {
        watch(clause, 0);
        watch(clause, 1);
    }
}

static struct clause *add_clause(const int *literals, int size, int glue)
{
    struct clause *clause = malloc(sizeof *clause + (size_t)size * sizeof *literals);
    if (!clause)
        fail("out of memory");
    clause->older = clauses;
    clause->glue = glue;
    clause->size = size;
    for (int i = 0; i < size; i++)
        clause->literals[i] = literals[i];
    watch_both(clause);
    return clauses = clause;
}

/* ---- The order of decisions: a heap of variables, the most active on top ---- */

static struct variable *heap[MAX_VARIABLES + 1];
static int heap_size;
static double reward;

static void put_in_heap(struct variable *variable, int place)
{
    heap[place] = variable;
    variable->heap_place = place;
}

static void sift_up(struct variable *variable, int place)
{
    for (; place > 1 && heap[place / 2]->activity < variable->activity; place /= 2)
        put_in_heap(heap[place / 2], place);
    put_in_heap(variable, place);
}

static struct variable *take_most_active(void)
{
    struct variable *top = heap[1], *last = heap[heap_size--];
    int place = 1;
    for (int child; (child = 2 * place) <= heap_size; place = child) {
        child += child < heap_size && heap[child + 1]->activity > heap[child]->activity;
        if (heap[child]->activity <= last->activity)
            break;
        put_in_heap(heap[child], place);
    }
    put_in_heap(last, place);
    top->heap_place = 0;
    return top;
}

/* The reward grows with every conflict, so that old ones count for less. */
static void raise_activity(struct variable *variable)
{
    variable->activity += reward;
    if (variable->heap_place)
        sift_up(variable, variable->heap_place);
    if (reward > 1e100) {
        for (int v = 1; v <= variable_count; v++)
            variables[v].activity *= 1e-100;
        reward *= 1e-100;
    }
}

/* ---- The trail of assignments ---- */

static int trail[MAX_VARIABLES], trail_size, propagated;
static int level_starts[MAX_VARIABLES], level;

static void assign(int literal, struct clause *reason)
{
    is_true[literal] = true;
    variable_of(literal)->reason = reason;
    variable_of(literal)->level = level;
    trail[trail_size++] = literal;
}

static void go_back_to(int earlier)
{
    if (earlier == level)
        return;
    while (trail_size > level_starts[earlier]) {
        int literal = trail[--trail_size];
        struct variable *variable = variable_of(literal);
        is_true[literal] = false;
        variable->was_true = !(literal & 1);
        if (!variable->heap_place)
            sift_up(variable, ++heap_size);
    }
    propagated = trail_size;
    level = earlier;
}

/* False if every variable has a value already. */
static bool decide(void)
{
    while (heap_size) {
        struct variable *variable = take_most_active();
        int literal = 2 * (int)(variable - variables) + !variable->was_true;
        if (!is_true[literal] && !is_false(literal)) {
            level_starts[level++] = trail_size;
            assign(literal, NULL);
            counts.decisions++;
            return true;
        }
    }
    return false;
}

static int find_replacement(const struct clause *clause)
{
    for (int i = 2; i < clause->size; i++)
        if (!is_false(clause->literals[i]))
            return i;
    return 0;
}

/* Visits the clauses that watch a literal which has become false. Returns a conflict, if any. */
static struct clause *visit_watchers(int literal)
{
    for (struct clause **link = &watchers[literal], *clause; (clause = *link);) {
        int which = clause->literals[1] == literal, other = clause->literals[!which];
        int replacement = is_true[other] ? 0 : find_replacement(clause);
        if (replacement) {
            *link = clause->next_watcher[which];
            clause->literals[which] = clause->literals[replacement];
            clause->literals[replacement] = literal;
            watch(clause, which);
            continue;
        }
        if (is_false(other))
            return clause;
        if (!is_true[other])
            assign(other, clause);
        link = &clause->next_watcher[which];
    }
    return NULL;
}

static struct clause *propagate(void)
{
    struct clause *conflict = NULL;
    for (; !conflict && propagated < trail_size; counts.propagations++)
        conflict = visit_watchers(trail[propagated++] ^ 1);
    return conflict;
}

/* ---- Checks, which trust the solver only for which clauses to look at ---- */

static bool is_denied[2 * MAX_VARIABLES + 2];

static bool leaves_only(const struct clause *clause, int literal)
{
    for (int i = 0; i < clause->size; i++)
        if (clause->literals[i] != literal && !is_denied[clause->literals[i]])
            return false;
    return true;
}

/* To deny all of a learnt clause must lead to the conflict again. */
static void check_lemma(const int *literals, int size, const struct clause *conflict)
{
    for (int i = 0; i < size; i++)
        is_denied[literals[i]] = true;
    for (int i = 0; i < trail_size; i++) {
        const struct clause *reason = variable_of(trail[i])->reason;
        if (reason && leaves_only(reason, trail[i]))
            is_denied[trail[i] ^ 1] = true;
    }
    if (!leaves_only(conflict, 0))
        fail("self-check failed: a learnt clause does not follow");
    for (int i = 0; i < trail_size; i++)
        is_denied[trail[i] ^ 1] = false;
}

static void check_solution(void)
{
    for (const struct clause *clause = clauses; clause; clause = clause->older) {
        bool holds = false;
        for (int i = 0; i < clause->size; i++)
            holds |= is_true[clause->literals[i]] && !is_false(clause->literals[i]);
        if (!holds)
            fail("self-check failed: the solution breaks a clause");
    }
}

/* ---- Learning ---- */

static int lemma[MAX_VARIABLES + 1], lemma_size;

/* Resolves backwards along the trail until one literal of the present level is left. */
static void analyse(const struct clause *clause)
{
    int open = 0, at = trail_size, pivot = 0;
    lemma_size = 1;
    do {
        for (int i = 0; i < clause->size; i++) {
            struct variable *variable = variable_of(clause->literals[i]);
            if (clause->literals[i] == pivot || variable->is_seen || !variable->level)
                continue;
            variable->is_seen = true;
            raise_activity(variable);
            if (variable->level == level)
                open++;
            else
                lemma[lemma_size++] = clause->literals[i];
        }
        do
            pivot = trail[--at];
        while (!variable_of(pivot)->is_seen);
        variable_of(pivot)->is_seen = false;
        clause = variable_of(pivot)->reason;
    } while (--open);
    lemma[0] = pivot ^ 1;
}

static bool is_implied_by_others(int literal)
{
    const struct clause *reason = variable_of(literal)->reason;
    for (int i = 0; reason && i < reason->size; i++)
        if (!variable_of(reason->literals[i])->is_seen && variable_of(reason->literals[i])->level)
            return false;
    return reason;
}

static void swap(int *a, int *b)
{
    int first = *a;
    *a = *b;
    *b = first;
}

static void shorten_lemma(void)
{
    int kept = 1;
    for (int i = 1; i < lemma_size; i++)
        if (!is_implied_by_others(lemma[i]))
            swap(&lemma[kept++], &lemma[i]);
    for (int i = 1; i < lemma_size; i++)
        variable_of(lemma[i])->is_seen = false;
    lemma_size = kept;
}

/* Levels that are 64 apart count as one, which matters little. */
static int count_levels(void)
{
    uint64_t met = 0;
    int count = 0;
    for (int i = 0; i < lemma_size; i++) {
        uint64_t bit = (uint64_t)1 << (variable_of(lemma[i])->level & 63);
        count += !(met & bit);
        met |= bit;
    }
    return count;
}

static void learn(const struct clause *conflict)
{
    analyse(conflict);
    shorten_lemma();
    check_lemma(lemma, lemma_size, conflict);
    for (int i = 2; i < lemma_size; i++)
        if (variable_of(lemma[i])->level > variable_of(lemma[1])->level)
            swap(&lemma[1], &lemma[i]);
    int glue = count_levels();
    go_back_to(lemma_size > 1 ? variable_of(lemma[1])->level : 0);
    assign(lemma[0], add_clause(lemma, lemma_size, glue));
    reward *= 1.05;
    counts.conflicts++;
}

/* ---- The search ---- */

static bool is_a_reason(const struct clause *clause)
{
    return variable_of(clause->literals[0])->reason == clause
           || variable_of(clause->literals[1])->reason == clause;
}

static void restart(void)
{
    go_back_to(0);
    for (int literal = 2; literal < 2 * variable_count + 2; literal++)
        watchers[literal] = NULL;
    for (struct clause **link = &clauses, *clause; (clause = *link);) {
        if (clause->glue > GOOD_GLUE && !is_a_reason(clause)) {
            *link = clause->older;
            free(clause);
            counts.forgotten++;
        } else {
            watch_both(clause);
            link = &clause->older;
        }
    }
    counts.restarts++;
}

/* 1 1 2 1 1 2 4 1 1 2 ..., counting from 1. */
static long luby(long index)
{
    long size = 1;
    while (size < index)
        size = 2 * size + 1;
    return size == index ? (size + 1) / 2 : luby(index - size / 2);
}

/* Clauses of under two literals are not watched. */
static struct clause *assign_units(void)
{
    for (struct clause *clause = clauses; clause; clause = clause->older) {
        if (!clause->size || (clause->size == 1 && is_false(clause->literals[0])))
            return clause;
        if (clause->size == 1 && !is_true[clause->literals[0]])
            assign(clause->literals[0], clause);
    }
    return NULL;
}

static bool solve(void)
{
    struct clause *conflict = assign_units();
    for (long patience = RESTART_UNIT;; conflict = NULL) {
        if (conflict || (conflict = propagate())) {
            if (!level)
                break;
            learn(conflict);
            patience--;
        } else if (patience <= 0) {
            restart();
            patience = RESTART_UNIT * luby(counts.restarts + 1);
        } else if (!decide()) {
            check_solution();
            return true;
        }
    }
    check_lemma(NULL, 0, conflict);
    return false;
}

/* ---- Reading ---- */

static int ahead = ' ';

/* The next character that is neither space nor comment. */
static int peek(void)
{
    for (bool in_comment = false; ahead != EOF; ahead = getchar()) {
        in_comment = ahead == 'c' || (in_comment && ahead != '\n');
        if (!in_comment && ahead > ' ')
            break;
    }
    return ahead;
}

static int read_number(int limit)
{
    if (ahead < '0' || ahead > '9')
        fail("expected a number");
    int number = 0;
    for (; ahead >= '0' && ahead <= '9'; ahead = getchar())
        if ((number = 10 * number + ahead - '0') > limit)
            fail("a number is too large");
    return number;
}

/* Gives 0 at the end of a clause. */
static int read_literal(void)
{
    bool is_negated = peek() == '-';
    if (is_negated)
        ahead = getchar();
    int variable = read_number(variable_count);
    return variable ? 2 * variable + is_negated : 0;
}

static void read_clause(void)
{
    static int literals[2 * MAX_VARIABLES];
    static bool is_present[2 * MAX_VARIABLES + 2];
    int size = 0;
    for (int literal; (literal = read_literal()); is_present[literal] = true)
        if (!is_present[literal])
            literals[size++] = literal;
    for (int i = 0; i < size; i++)
        is_present[literals[i]] = false;
    add_clause(literals, size, 0);
}

static void read_formula(void)
{
    for (const char *heading = "p cnf"; *heading; heading++, ahead = getchar())
        if (ahead != *heading)
            fail("expected a formula, which starts with p cnf");
    peek();
    variable_count = read_number(MAX_VARIABLES);
    peek();
    for (int left = read_number(MAX_CLAUSES); left > 0; left--)
        read_clause();
    for (int v = 1; v <= variable_count; v++)
        sift_up(&variables[v], ++heap_size);
    reward = 1;
}

static void forget_formula(void)
{
    while (clauses) {
        struct clause *older = clauses->older;
        free(clauses);
        clauses = older;
    }
    for (int literal = 2; literal < 2 * variable_count + 2; literal++) {
        *variable_of(literal) = (struct variable){0};
        watchers[literal] = NULL;
        is_true[literal] = false;
    }
    heap_size = trail_size = propagated = level = 0;
    counts = (struct counts){0};
}

int main(void)
{
    peek();
    do {
        read_formula();
        const char *answer = solve() ? "satisfiable" : "unsatisfiable";
        printf("%s: %ld decisions, %ld propagations, %ld conflicts, %ld restarts, %ld forgotten\n",
               answer, counts.decisions, counts.propagations, counts.conflicts, counts.restarts,
               counts.forgotten);
        forget_formula();
    } while (peek() != EOF);
    return 0;
}
