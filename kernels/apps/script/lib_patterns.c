/* The module re: regular expressions, compiled to steps and matched by backtracking.
 *
 * A pattern may have . ^ $ [set] [^set] \d \w \s and their capitals, \b, (groups), (?:groups), |,
 * and the repeats * + ? {m} {m,} {m,n}, which a ? after them makes lazy. */
#include <ctype.h>

#include "script.h"

enum { MAX_STEPS = 160, MAX_GROUPS = 10, MAX_CHOICES = 20000, MAX_TRIES = 10000000 };

/* Targets are relative, so steps can be moved and copied. */
struct step {
    enum { ONE_OF, FORK, LAZY_FORK, GO, MARK, AT_START, AT_END, AT_EDGE, DONE } kind;
    int number;
    uint32_t set[8];
};

struct pattern {
    struct step steps[MAX_STEPS];
    int count, groups, marks[2 * MAX_GROUPS];
    const char *at;
};

static bool is_word(int c)
{
    return isalnum(c) || c == '_';
}

static void include(struct step *step, int low, int high)
{
    for (int c = low; c <= high; c++)
        step->set[c / 32] |= 1u << c % 32;
}

static void invert(struct step *step)
{
    for (int i = 0; i < 8; i++)
        step->set[i] = ~step->set[i];
}

static struct step *insert_step(struct pattern *p, int place, int kind, int number)
{
    if (p->count == MAX_STEPS)
        fail("a pattern is too long");
    for (int i = p->count++; i > place; i--)
        p->steps[i] = p->steps[i - 1];
    p->steps[place] = (struct step){.kind = kind, .number = number};
    return &p->steps[place];
}

static struct step *add_step(struct pattern *p, int kind, int number)
{
    return insert_step(p, p->count, kind, number);
}

static bool takes(struct pattern *p, char c)
{
    if (*p->at != c)
        return false;
    p->at++;
    return true;
}

static int take_any(struct pattern *p)
{
    if (!*p->at)
        fail("a pattern ends too soon");
    return (unsigned char)*p->at++;
}

static void include_escape(struct step *step, int letter)
{
    struct step class = {0};
    switch (tolower(letter)) {
    case 'w':
        include(&class, 'a', 'z');
        include(&class, 'A', 'Z');
        include(&class, '_', '_');
        /* fall through */
    case 'd':
        include(&class, '0', '9');
        break;
    case 's':
        include(&class, '\t', '\r');
        include(&class, ' ', ' ');
        break;
    default:
        letter = letter == 'n' ? '\n' : letter == 't' ? '\t' : letter;
        include(step, letter, letter);
        return;
    }
    if (isupper(letter))
        invert(&class);
    for (int i = 0; i < 8; i++)
        step->set[i] |= class.set[i];
}

static void read_set(struct pattern *p, struct step *step)
{
    bool is_inverted = takes(p, '^');
    do {
        int low = take_any(p);
        if (low == '\\')
            include_escape(step, take_any(p));
        else if (p->at[0] == '-' && p->at[1] != ']' && takes(p, '-'))
            include(step, low, take_any(p));
        else
            include(step, low, low);
    } while (!takes(p, ']'));
    if (is_inverted)
        invert(step);
}

static void read_choices(struct pattern *p);

static void read_group(struct pattern *p)
{
    int group = takes(p, '?') && take_any(p) == ':' ? 0 : p->groups++;
    if (group >= MAX_GROUPS)
        fail("a pattern has too many groups");
    if (group)
        add_step(p, MARK, 2 * group);
    read_choices(p);
    if (!takes(p, ')'))
        fail("a group is not closed");
    if (group)
        add_step(p, MARK, 2 * group + 1);
}

static void read_atom(struct pattern *p)
{
    int c = take_any(p);
    if (c == '(') {
        read_group(p);
    } else if (c == '^' || c == '$') {
        add_step(p, c == '^' ? AT_START : AT_END, 0);
    } else if (c == '\\' && takes(p, 'b')) {
        add_step(p, AT_EDGE, 0);
    } else if (c == '\\') {
        include_escape(add_step(p, ONE_OF, 0), take_any(p));
    } else if (c == '[') {
        read_set(p, add_step(p, ONE_OF, 0));
    } else {
        struct step *step = add_step(p, ONE_OF, 0);
        include(step, c == '.' ? '\n' : c, c == '.' ? '\n' : c);
        if (c == '.')
            invert(step);
    }
}

static int read_count(struct pattern *p, int otherwise)
{
    value count = isdigit((unsigned char)*p->at) ? scan_number(&p->at) : integer(otherwise);
    if (count.type != INTEGER || count.integer > MAX_STEPS)
        fail("a repeat is too large");
    return (int)count.integer;
}

/* Rewrites the steps from `start` on, if a repeat follows them. A `most` of -1 is no limit. */
static void read_repeat(struct pattern *p, int start)
{
    int least = 0, most = -1, size = p->count - start;
    if (takes(p, '+')) {
        least = 1;
    } else if (takes(p, '?')) {
        most = 1;
    } else if (takes(p, '{')) {
        least = read_count(p, 0);
        most = takes(p, ',') ? read_count(p, -1) : least;
        if (!takes(p, '}') || (most >= 0 && most < least))
            fail("a repeat is malformed");
    } else if (!takes(p, '*')) {
        return;
    }
    int fork = takes(p, '?') ? LAZY_FORK : FORK, copies = most < 0 ? least + 1 : most;
    for (int i = size; i < copies * size; i++) {
        struct step *copy = add_step(p, DONE, 0);
        *copy = copy[-size];
    }
    p->count = start + copies * size;
    if (most < 0)
        add_step(p, GO, -size - 1);
    for (int copy = copies - 1; copy >= least; copy--)
        insert_step(p, start + copy * size, fork, p->count + 1 - (start + copy * size));
}

static void read_choices(struct pattern *p)
{
    int start = p->count;
    nest();
    while (*p->at && *p->at != '|' && *p->at != ')') {
        int atom = p->count;
        read_atom(p);
        read_repeat(p, atom);
    }
    if (takes(p, '|')) {
        insert_step(p, start, FORK, p->count - start + 2);
        struct step *go = add_step(p, GO, 0);
        read_choices(p);
        go->number = (int)(p->steps + p->count - go);
    }
    vm.nesting--;
}

static void read_pattern(struct pattern *p, value source)
{
    p->count = 0;
    p->groups = 1;
    p->at = source.string->bytes;
    read_choices(p);
    if (*p->at)
        fail("a group is not opened");
    add_step(p, DONE, 0);
}

/* ---- Matching ---- */

static bool holds(const struct step *step, const struct string *text, int at)
{
    const unsigned char *bytes = (const unsigned char *)text->bytes;
    switch (step->kind) {
    case ONE_OF:
        return at < text->length && step->set[bytes[at] / 32] >> bytes[at] % 32 & 1;
    case AT_START:
        return at == 0;
    case AT_END:
        return at == text->length;
    default:
        return (at > 0 && is_word(bytes[at - 1])) != is_word(bytes[at]);
    }
}

static bool matches_at(struct pattern *p, const struct string *text, int at)
{
    /* A step to try instead; or, if it is a MARK that was passed, the place to put back. */
    static struct choice {
        const struct step *step;
        int at;
        bool undoes;
    } choices[MAX_CHOICES];
    struct choice *top = choices;
    const struct step *step = p->steps;
    for (int tries = 0; tries < MAX_TRIES && top < choices + MAX_CHOICES; tries++) {
        switch (step->kind) {
        case DONE:
            p->marks[1] = at;
            return true;
        case GO:
            step += step->number;
            continue;
        case FORK:
            *top++ = (struct choice){step + step->number, at, false};
            step++;
            continue;
        case LAZY_FORK:
            *top++ = (struct choice){step + 1, at, false};
            step += step->number;
            continue;
        case MARK:
            *top++ = (struct choice){step, p->marks[step->number], true};
            p->marks[step++->number] = at;
            continue;
        default:
            if (holds(step, text, at)) {
                at += step++->kind == ONE_OF;
                continue;
            }
        }
        for (; top > choices && top[-1].undoes; top--)
            p->marks[top[-1].step->number] = top[-1].at;
        if (top == choices)
            return false;
        step = (--top)->step;
        at = top->at;
    }
    fail("a pattern is too hard to match");
}

/* Finds the next match, and moves `from` past it. */
static bool search(struct pattern *p, const struct string *text, int *from)
{
    for (int i = 0; i < 2 * p->groups; i++)
        p->marks[i] = -1;
    for (int at = *from; at <= text->length; at++)
        if (matches_at(p, text, at)) {
            p->marks[0] = at;
            *from = p->marks[1] + (p->marks[1] == at);
            return true;
        }
    return false;
}

static value group_text(const struct pattern *p, const struct string *text, int group)
{
    int start = p->marks[2 * group], end = p->marks[2 * group + 1];
    return end < 0 ? nil() : new_string(text->bytes + start, end - start);
}

/* The whole match, and then each group. */
static value groups_of(const struct pattern *p, const struct string *text)
{
    struct list *groups = new_list(p->groups);
    for (int group = 0; group < p->groups; group++)
        append(groups, group_text(p, text, group));
    return object(groups);
}

static value re_find(value *args)
{
    struct pattern p;
    int from = 0;
    read_pattern(&p, args[0]);
    return search(&p, args[1].string, &from) ? groups_of(&p, args[1].string) : nil();
}

static value re_all(value *args)
{
    struct pattern p;
    const struct string *text = args[1].string;
    struct list *found = new_list(0);
    read_pattern(&p, args[0]);
    for (int from = 0; search(&p, text, &from);)
        append(found, p.groups > 1 ? groups_of(&p, text) : group_text(&p, text, 0));
    return object(found);
}

static value re_split(value *args)
{
    struct pattern p;
    const struct string *text = args[1].string;
    struct list *parts = new_list(0);
    int done = 0;
    read_pattern(&p, args[0]);
    for (int from = 0; search(&p, text, &from); done = p.marks[1])
        append(parts, new_string(text->bytes + done, p.marks[0] - done));
    append(parts, new_string(text->bytes + done, text->length - done));
    return object(parts);
}

static void put_template(const struct pattern *p, const struct string *text, const char *template)
{
    for (const char *c = template; *c; c++) {
        if (*c != '$' || digit_value(c[1]) >= p->groups) {
            put_char(*c);
            continue;
        }
        value group = group_text(p, text, digit_value(*++c));
        if (group.type == STRING)
            put_string(group.string);
    }
}

/* The replacement is text with $0 to $9 in it, or a function of the groups. */
static value re_replace(value *args)
{
    struct pattern p;
    const struct string *text = args[1].string;
    int start = scratch.length, done = 0;
    read_pattern(&p, args[0]);
    for (int from = 0; search(&p, text, &from); done = p.marks[1]) {
        put_bytes(text->bytes + done, p.marks[0] - done);
        if (args[2].type == STRING)
            put_template(&p, text, args[2].string->bytes);
        else
            put_value(call(args[2], 1, (value[]){groups_of(&p, text)}), false);
    }
    put_bytes(text->bytes + done, text->length - done);
    return take_text(start);
}

void open_patterns(void)
{
    static const struct native functions[] = {
        {"find", "ss", re_find},   {"all", "ss", re_all},
        {"split", "ss", re_split}, {"replace", "ss.", re_replace},
        {0},
    };
    define_module("re", functions);
}
