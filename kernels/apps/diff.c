/* Compares, patches and merges versions of text files.
 *
 * The input holds three versions of each file, which start at the lines "%%% base NAME",
 * "%%% ours" and "%%% theirs". Both new versions are compared with the base by Myers's algorithm
 * in linear space, and then merged.
 *
 *   diff [-n | -c | -u | -w | -m] < input
 *
 * A flag prints the normal, context, unified or word difference from base to ours, or the merge.
 * Without one, a summary is printed. Every difference is checked: it must be as short as a second
 * algorithm says, and its printed form, read back as a patch, must give the new version. */
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CONTEXT = 3, MAX_FUZZ = 2 };

static const char USAGE[] =
    "usage: diff [-n | -c | -u | -w | -m] < input\n"
    "Three versions of a file follow the lines '%%% base NAME', '%%% ours', '%%% theirs'.\n"
    "`isalab input diff` prints an example.\n";

static void fail(const char *message)
{
    fprintf(stderr, "diff: %s\n", message);
    fputs(USAGE, stderr);
    exit(1);
}

static void check(bool holds, const char *claim)
{
    if (!holds) {
        fprintf(stderr, "diff: self-check failed: %s\n", claim);
        exit(1);
    }
}

static void *zeroed(int count, size_t size)
{
    void *block = calloc((size_t)count + 1, size);
    if (!block)
        fail("out of memory");
    return block;
}

/* Makes room in a growing array for `needed` items. */
static void *grown(void *items, int *capacity, int needed, size_t size)
{
    if (needed <= *capacity)
        return items;
    if (needed > 1 << 28)
        fail("the input is too large");
    *capacity = 2 * needed + 14;
    items = realloc(items, (size_t)*capacity * size);
    if (!items)
        fail("out of memory");
    return items;
}

static int min(int a, int b)
{
    return a < b ? a : b;
}

static int max(int a, int b)
{
    return a > b ? a : b;
}

/* ---- Atoms: each distinct line or word gets a number, and only numbers are compared ---- */

struct atom {
    char *text;
    int length;
    uint32_t hash;
    unsigned seen_in[2]; /* the latest comparison that had it on the old side, and on the new */
};

static struct atom *atoms;
static int atom_count, atom_capacity;
static int *slots, slot_count; /* open addressing; holds atoms plus one */

static uint32_t hash_bytes(uint32_t hash, const char *text, int length)
{
    for (int i = 0; i < length; i++)
        hash = hash * 31 + (unsigned char)text[i];
    return hash;
}

static int *find_slot(uint32_t hash, const char *text, int length)
{
    for (uint32_t i = hash ^ hash >> 15;; i++) {
        int *slot = &slots[i & (uint32_t)(slot_count - 1)];
        if (!*slot)
            return slot;
        const struct atom *atom = &atoms[*slot - 1];
        if (atom->hash == hash && atom->length == length
            && memcmp(atom->text, text, (size_t)length) == 0)
            return slot;
    }
}

static void widen_slots(void)
{
    free(slots);
    slot_count = slot_count ? 4 * slot_count : 256;
    slots = zeroed(slot_count, sizeof *slots);
    for (int i = 0; i < atom_count; i++)
        *find_slot(atoms[i].hash, atoms[i].text, atoms[i].length) = i + 1;
}

static int intern(const char *text, int length)
{
    if (2 * atom_count >= slot_count)
        widen_slots();
    uint32_t hash = hash_bytes(0, text, length);
    int *slot = find_slot(hash, text, length);
    if (!*slot) {
        char *copy = memcpy(zeroed(length, 1), text, (size_t)length);
        atoms = grown(atoms, &atom_capacity, atom_count + 1, sizeof *atoms);
        atoms[atom_count++] = (struct atom){copy, length, hash, {0, 0}};
        *slot = atom_count;
    }
    return *slot - 1;
}

struct sequence {
    int *items, count, capacity;
};

static void push(struct sequence *s, int item)
{
    s->items = grown(s->items, &s->capacity, s->count + 1, sizeof *s->items);
    s->items[s->count++] = item;
}

static void push_range(struct sequence *s, const struct sequence *from, int start, int end)
{
    s->items = grown(s->items, &s->capacity, s->count + end - start, sizeof *s->items);
    for (int i = start; i < end; i++)
        s->items[s->count++] = from->items[i];
}

static bool same_range(const struct sequence *a, int i, const struct sequence *b, int j, int count)
{
    while (count > 0 && a->items[i++] == b->items[j++])
        count--;
    return count <= 0;
}

static bool same(const struct sequence *a, const struct sequence *b)
{
    return a->count == b->count && same_range(a, 0, b, 0, a->count);
}

/* ---- Text that is being written ---- */

struct text {
    char *bytes;
    int length, capacity;
};

static void put_bytes(struct text *t, const char *bytes, int length)
{
    t->bytes = grown(t->bytes, &t->capacity, t->length + length + 1, 1);
    memcpy(t->bytes + t->length, bytes, (size_t)length);
    t->length += length;
    t->bytes[t->length] = '\0';
}

static void put(struct text *t, const char *string)
{
    put_bytes(t, string, (int)strlen(string));
}

static void put_number(struct text *t, const char *prefix, int number)
{
    char digits[12], *at = digits + sizeof digits;
    do
        *--at = (char)('0' + number % 10);
    while (number /= 10);
    put(t, prefix);
    put_bytes(t, at, (int)(digits + sizeof digits - at));
}

static void put_lines(struct text *t, const char *prefix, const struct sequence *s, int start,
                      int end)
{
    for (int i = start; i < end; i++) {
        put(t, prefix);
        put_bytes(t, atoms[s->items[i]].text, atoms[s->items[i]].length);
        put_bytes(t, "\n", 1);
    }
}

/* ---- The shortest edit script ---- */

enum { OLD, NEW };

/* Items start[OLD] up to end[OLD] are replaced by items start[NEW] up to end[NEW]. */
struct change {
    int start[2], end[2];
};

struct script {
    const struct sequence *sides[2];
    struct change *changes;
    int count, capacity, edits[2];
};

struct search {
    struct sequence kept[2], places[2]; /* the items that might be matched, and where they were */
    bool *is_edited[2];
    int *forward, *backward; /* the furthest x on each diagonal x - y */
};

struct point {
    int x, y;
};

/* The furthest start on diagonal k, after one more edit, in a box of width n and height m. */
static int advance(const int *reach, int k, int edits, int n, int m)
{
    if (edits == 0)
        return 0;
    int down = k < edits ? reach[k + 1] : -1, across = k > -edits ? reach[k - 1] : -1;
    if (down - k > m)
        down = -1;
    return across >= 0 && across < n ? max(down, across + 1) : down;
}

/* Searches from both corners at once. Where the fronts meet lies on a shortest path. */
static struct point find_middle(struct search *s, const int *a, int n, const int *b, int m)
{
    int *forward = s->forward, *backward = s->backward, slant = n - m;
    bool is_odd = slant % 2 != 0;
    for (int edits = 0;; edits++) {
        for (int k = -edits; k <= edits; k += 2) {
            int x = advance(forward, k, edits, n, m);
            while (x >= 0 && x < n && x - k < m && a[x] == b[x - k])
                x++;
            forward[k] = x;
            if (is_odd && abs(slant - k) < edits && x + backward[slant - k] >= n)
                return (struct point){x, x - k};
        }
        for (int k = -edits; k <= edits; k += 2) {
            int x = advance(backward, k, edits, n, m);
            while (x >= 0 && x < n && x - k < m && a[n - 1 - x] == b[m - 1 - (x - k)])
                x++;
            backward[k] = x;
            if (!is_odd && abs(slant - k) <= edits && x + forward[slant - k] >= n)
                return (struct point){n - x, m - (x - k)};
        }
    }
}

static void mark_edits(struct search *s, struct point from, struct point to)
{
    const int *a = s->kept[OLD].items, *b = s->kept[NEW].items;
    while (from.x < to.x && from.y < to.y && a[from.x] == b[from.y])
        from.x++, from.y++;
    while (from.x < to.x && from.y < to.y && a[to.x - 1] == b[to.y - 1])
        to.x--, to.y--;
    if (from.x == to.x || from.y == to.y) {
        for (int x = from.x; x < to.x; x++)
            s->is_edited[OLD][s->places[OLD].items[x]] = true;
        for (int y = from.y; y < to.y; y++)
            s->is_edited[NEW][s->places[NEW].items[y]] = true;
        return;
    }
    struct point middle = find_middle(s, a + from.x, to.x - from.x, b + from.y, to.y - from.y);
    middle.x += from.x;
    middle.y += from.y;
    mark_edits(s, from, middle);
    mark_edits(s, middle, to);
}

/* An item that the other side lacks is surely an edit, and need not slow the search. */
static void set_aside_strangers(struct search *s, const struct sequence *const sides[2])
{
    static unsigned comparison;
    comparison++;
    for (int side = OLD; side <= NEW; side++)
        for (int i = 0; i < sides[side]->count; i++)
            atoms[sides[side]->items[i]].seen_in[side] = comparison;
    for (int side = OLD; side <= NEW; side++)
        for (int i = 0; i < sides[side]->count; i++) {
            int item = sides[side]->items[i];
            if (atoms[item].seen_in[!side] == comparison) {
                push(&s->kept[side], item);
                push(&s->places[side], i);
            } else {
                s->is_edited[side][i] = true;
            }
        }
}

/* Moves each run of edits as late as equal items allow, which joins runs and keeps an added
 * function together with its own closing brace. */
static void slide_edits(const struct sequence *s, bool *is_edited)
{
    for (int start = 0; start < s->count; start++) {
        if (!is_edited[start])
            continue;
        int end = start;
        for (;;) {
            while (is_edited[end])
                end++;
            if (end == s->count || s->items[start] != s->items[end])
                break;
            is_edited[start++] = false;
            is_edited[end] = true;
        }
        start = end;
    }
}

static void collect_changes(struct script *script, bool *const is_edited[2])
{
    int at[2] = {0, 0};
    while (at[OLD] < script->sides[OLD]->count || at[NEW] < script->sides[NEW]->count) {
        if (!is_edited[OLD][at[OLD]] && !is_edited[NEW][at[NEW]]) {
            at[OLD]++, at[NEW]++;
            continue;
        }
        struct change change;
        for (int side = OLD; side <= NEW; side++) {
            change.start[side] = at[side];
            while (is_edited[side][at[side]])
                at[side]++;
            change.end[side] = at[side];
            script->edits[side] += change.end[side] - change.start[side];
        }
        script->changes =
            grown(script->changes, &script->capacity, script->count + 1, sizeof change);
        script->changes[script->count++] = change;
    }
}

static struct script compare(const struct sequence *old, const struct sequence *new)
{
    struct script script = {.sides = {old, new}};
    struct search s = {.is_edited = {zeroed(old->count, sizeof(bool)),
                                     zeroed(new->count, sizeof(bool))}};
    set_aside_strangers(&s, script.sides);
    int span = s.kept[OLD].count + s.kept[NEW].count + 4;
    int *fronts = zeroed(2 * span, sizeof *fronts);
    s.forward = fronts + span / 2;
    s.backward = s.forward + span;
    mark_edits(&s, (struct point){0, 0}, (struct point){s.kept[OLD].count, s.kept[NEW].count});
    slide_edits(old, s.is_edited[OLD]);
    slide_edits(new, s.is_edited[NEW]);
    collect_changes(&script, s.is_edited);
    for (int side = OLD; side <= NEW; side++) {
        free(s.kept[side].items);
        free(s.places[side].items);
        free(s.is_edited[side]);
    }
    free(fronts);
    return script;
}

/* The length of the longest common subsequence, by Hunt and Szymanski's thresholds. */
static int longest_in_common(const struct sequence *a, const struct sequence *b)
{
    int *last = zeroed(atom_count, sizeof *last), *earlier = zeroed(b->count, sizeof *earlier);
    int *thresholds = zeroed(b->count, sizeof *thresholds), length = 0;
    for (int j = 1; j <= b->count; j++) {
        earlier[j] = last[b->items[j - 1]];
        last[b->items[j - 1]] = j;
    }
    for (int i = 0; i < a->count; i++)
        for (int j = last[a->items[i]]; j; j = earlier[j]) {
            int low = 0, high = length;
            while (low < high) {
                int middle = (low + high) / 2;
                if (thresholds[middle] < j)
                    low = middle + 1;
                else
                    high = middle;
            }
            thresholds[low] = j;
            length = max(length, low + 1);
        }
    free(last);
    free(earlier);
    free(thresholds);
    return length;
}

/* ---- Printed forms ---- */

/* Changes that are near enough to share their context. */
struct hunk {
    const struct change *first, *last;
    int start[2], end[2];
};

static bool next_hunk(const struct script *script, int *index, struct hunk *hunk)
{
    if (*index == script->count)
        return false;
    hunk->first = hunk->last = &script->changes[(*index)++];
    while (*index < script->count && hunk->last[1].start[OLD] - hunk->last->end[OLD] <= 2 * CONTEXT)
        hunk->last = &script->changes[(*index)++];
    for (int side = OLD; side <= NEW; side++) {
        hunk->start[side] = max(0, hunk->first->start[side] - CONTEXT);
        hunk->end[side] = min(script->sides[side]->count, hunk->last->end[side] + CONTEXT);
    }
    return true;
}

static bool is_empty(const struct change *change, int side)
{
    return change->start[side] == change->end[side];
}

/* As first and last line. An empty range is named by the line before it. */
static void put_range(struct text *t, const char *prefix, int start, int end)
{
    put_number(t, prefix, min(start + 1, end));
    if (end > start + 1)
        put_number(t, ",", end);
}

static void write_normal(struct text *t, const struct script *script)
{
    for (int i = 0; i < script->count; i++) {
        const struct change *c = &script->changes[i];
        const char *command = is_empty(c, OLD) ? "a" : is_empty(c, NEW) ? "d" : "c";
        put_range(t, "", c->start[OLD], c->end[OLD]);
        put_range(t, command, c->start[NEW], c->end[NEW]);
        put(t, "\n");
        put_lines(t, "< ", script->sides[OLD], c->start[OLD], c->end[OLD]);
        if (*command == 'c')
            put(t, "---\n");
        put_lines(t, "> ", script->sides[NEW], c->start[NEW], c->end[NEW]);
    }
}

static void write_context_half(struct text *t, const struct script *script,
                               const struct hunk *hunk, int side)
{
    const struct sequence *lines = script->sides[side];
    bool has_edits = false;
    put_range(t, side == OLD ? "*** " : "--- ", hunk->start[side], hunk->end[side]);
    put(t, side == OLD ? " ****\n" : " ----\n");
    for (const struct change *c = hunk->first; c <= hunk->last; c++)
        has_edits |= !is_empty(c, side);
    if (!has_edits)
        return;
    int at = hunk->start[side];
    for (const struct change *c = hunk->first; c <= hunk->last; at = c++->end[side]) {
        const char *mark = !is_empty(c, !side) ? "! " : side == OLD ? "- " : "+ ";
        put_lines(t, "  ", lines, at, c->start[side]);
        put_lines(t, mark, lines, c->start[side], c->end[side]);
    }
    put_lines(t, "  ", lines, at, hunk->end[side]);
}

static void write_context(struct text *t, const struct script *script)
{
    struct hunk hunk;
    for (int index = 0; next_hunk(script, &index, &hunk);) {
        put(t, "***************\n");
        write_context_half(t, script, &hunk, OLD);
        write_context_half(t, script, &hunk, NEW);
    }
}

/* Names the function that a hunk is in: the nearest earlier line that starts with a letter. */
static void put_heading(struct text *t, const struct sequence *lines, int before)
{
    while (before-- > 0) {
        const struct atom *line = &atoms[lines->items[before]];
        if (isalpha((unsigned char)line->text[0])) {
            put(t, " ");
            put_bytes(t, line->text, min(line->length, 40));
            return;
        }
    }
}

static void write_unified(struct text *t, const struct script *script)
{
    const struct sequence *old = script->sides[OLD], *new = script->sides[NEW];
    struct hunk hunk;
    for (int index = 0; next_hunk(script, &index, &hunk);) {
        for (int side = OLD; side <= NEW; side++) {
            int count = hunk.end[side] - hunk.start[side];
            put_number(t, side == OLD ? "@@ -" : " +", hunk.start[side] + (count > 0));
            if (count != 1)
                put_number(t, ",", count);
        }
        put(t, " @@");
        put_heading(t, old, hunk.start[OLD]);
        put(t, "\n");
        int at = hunk.start[OLD];
        for (const struct change *c = hunk.first; c <= hunk.last; at = c++->end[OLD]) {
            put_lines(t, " ", old, at, c->start[OLD]);
            put_lines(t, "-", old, c->start[OLD], c->end[OLD]);
            put_lines(t, "+", new, c->start[NEW], c->end[NEW]);
        }
        put_lines(t, " ", old, at, hunk.end[OLD]);
    }
}

/* ---- Differences within lines ---- */

static int character_kind(char c)
{
    return isalnum((unsigned char)c) || c == '_' ? 1 : c == ' ' ? 2 : 0;
}

static struct sequence split_words(const struct sequence *lines, int start, int end)
{
    struct sequence words = {0};
    for (int i = start; i < end; i++) {
        const char *at = atoms[lines->items[i]].text;
        while (*at) {
            int kind = character_kind(*at), length = 1;
            while (kind && character_kind(at[length]) == kind)
                length++;
            push(&words, intern(at, length));
            at += length;
        }
        push(&words, intern("\n", 1));
    }
    return words;
}

static void put_words(struct text *t, const char *open, const struct sequence *words, int start,
                      int end, const char *close)
{
    if (start == end)
        return;
    put(t, open);
    for (int i = start; i < end; i++)
        put_bytes(t, atoms[words->items[i]].text, atoms[words->items[i]].length);
    put(t, close);
}

/* Returns how many words were removed or added. */
static int write_words(struct text *t, const struct script *lines)
{
    int edited = 0;
    for (int i = 0; i < lines->count; i++) {
        const struct change *c = &lines->changes[i];
        struct sequence old = split_words(lines->sides[OLD], c->start[OLD], c->end[OLD]);
        struct sequence new = split_words(lines->sides[NEW], c->start[NEW], c->end[NEW]);
        struct script words = compare(&old, &new);
        int at = 0;
        put_number(t, "@ ", c->start[OLD] + 1);
        put(t, "\n");
        for (int j = 0; j < words.count; j++) {
            const struct change *w = &words.changes[j];
            put_words(t, "", &old, at, w->start[OLD], "");
            put_words(t, "[-", &old, w->start[OLD], w->end[OLD], "-]");
            put_words(t, "{+", &new, w->start[NEW], w->end[NEW], "+}");
            at = w->end[OLD];
        }
        put_words(t, "", &old, at, old.count, "");
        if (t->bytes[t->length - 1] != '\n')
            put(t, "\n");
        edited += words.edits[OLD] + words.edits[NEW];
        free(words.changes);
        free(old.items);
        free(new.items);
    }
    return edited;
}

/* ---- Reading patches, in any of the three forms ---- */

struct patch_hunk {
    int start[2];
    struct sequence lines[2];
};

static bool skip(const char **at, const char *prefix)
{
    const char *next = *at;
    while (*prefix)
        if (*next++ != *prefix++)
            return false;
    *at = next;
    return true;
}

static void expect(const char **at, const char *prefix)
{
    if (!skip(at, prefix))
        fail("a patch is malformed");
}

static int read_number(const char **at)
{
    char *end;
    long number = strtol(*at, &end, 10);
    if (end == *at)
        fail("a patch lacks a number");
    *at = end;
    return (int)number;
}

static int read_line(const char **at)
{
    const char *start = *at, *end = start;
    while (*end && *end != '\n')
        end++;
    *at = *end ? end + 1 : end;
    return intern(start, (int)(end - start));
}

static int read_first_of_range(const char **at)
{
    int first = read_number(at);
    if (skip(at, ","))
        read_number(at);
    return first;
}

static void read_normal_hunk(const char **at, struct patch_hunk *hunk)
{
    hunk->start[OLD] = read_first_of_range(at);
    if (!skip(at, "a") && !skip(at, "d"))
        expect(at, "c");
    hunk->start[NEW] = read_first_of_range(at);
    expect(at, "\n");
    while (skip(at, "< "))
        push(&hunk->lines[OLD], read_line(at));
    skip(at, "---\n");
    while (skip(at, "> "))
        push(&hunk->lines[NEW], read_line(at));
}

static void read_context_hunk(const char **at, struct patch_hunk *hunk)
{
    struct sequence shared = {0};
    for (int side = OLD; side <= NEW; side++) {
        expect(at, side == OLD ? "*** " : "--- ");
        hunk->start[side] = read_first_of_range(at);
        expect(at, side == OLD ? " ****\n" : " ----\n");
        for (;;) {
            bool is_shared = skip(at, "  ");
            if (!is_shared && !skip(at, "! ") && !skip(at, side == OLD ? "- " : "+ "))
                break;
            int line = read_line(at);
            push(&hunk->lines[side], line);
            if (is_shared)
                push(&shared, line);
        }
    }
    /* A half without edits is left out, being the other half's context. */
    for (int side = OLD; side <= NEW; side++)
        if (!hunk->lines[side].count)
            push_range(&hunk->lines[side], &shared, 0, shared.count);
    free(shared.items);
}

static void read_unified_hunk(const char **at, struct patch_hunk *hunk)
{
    int count[2];
    for (int side = OLD; side <= NEW; side++) {
        expect(at, side == OLD ? " -" : " +");
        hunk->start[side] = read_number(at);
        count[side] = skip(at, ",") ? read_number(at) : 1;
    }
    expect(at, " @@");
    read_line(at);
    while (hunk->lines[OLD].count < count[OLD] || hunk->lines[NEW].count < count[NEW]) {
        char mark = *(*at)++;
        if (mark != ' ' && mark != '-' && mark != '+')
            fail("a hunk is shorter than it says");
        int line = read_line(at);
        if (mark != '+')
            push(&hunk->lines[OLD], line);
        if (mark != '-')
            push(&hunk->lines[NEW], line);
    }
}

static void read_hunk(const char **at, struct patch_hunk *hunk)
{
    hunk->lines[OLD].count = hunk->lines[NEW].count = 0;
    if (skip(at, "@@"))
        read_unified_hunk(at, hunk);
    else if (skip(at, "***************\n"))
        read_context_hunk(at, hunk);
    else
        read_normal_hunk(at, hunk);
    for (int side = OLD; side <= NEW; side++)
        hunk->start[side] -= hunk->lines[side].count > 0;
}

/* ---- Applying patches ---- */

struct patched {
    struct sequence lines;
    int exact, moved, fuzzy, rejected;
};

/* The place nearest to `guess`, and not before `floor`, where the file has these lines; or -1. */
static int find_lines(const struct sequence *file, int floor, int guess,
                      const struct sequence *lines, int start, int count)
{
    int ceiling = file->count - count;
    for (int distance = 0; guess + distance <= ceiling || guess - distance >= floor; distance++)
        for (int sign = 1; sign >= -1; sign -= 2) {
            int place = guess + sign * distance;
            if (place >= floor && place <= ceiling && same_range(file, place, lines, start, count))
                return place;
        }
    return -1;
}

/* How many lines at the start and at the end of a hunk are only context. */
static void measure_context(const struct patch_hunk *hunk, int *head, int *tail)
{
    const struct sequence *a = &hunk->lines[OLD], *b = &hunk->lines[NEW];
    int most = min(a->count, b->count);
    for (*head = 0; *head < most && a->items[*head] == b->items[*head];)
        ++*head;
    for (*tail = 0; *head + *tail < most; ++*tail)
        if (a->items[a->count - 1 - *tail] != b->items[b->count - 1 - *tail])
            break;
}

/* Turns side `from` of the patch into the other. A hunk that does not fit is tried elsewhere, and
 * then with less of its context. */
static struct patched apply_patch(const struct sequence *file, const char *patch, int from)
{
    struct patched result = {0};
    struct patch_hunk hunk = {0};
    int copied = 0, drift = 0;
    while (*patch) {
        read_hunk(&patch, &hunk);
        const struct sequence *before = &hunk.lines[from], *after = &hunk.lines[!from];
        int head, tail, fuzz;
        measure_context(&hunk, &head, &tail);
        for (fuzz = 0; fuzz <= MAX_FUZZ; fuzz++) {
            int first = min(fuzz, head), spare = min(fuzz, tail);
            int count = before->count - first - spare, stated = hunk.start[from] + first;
            int place = find_lines(file, copied, stated + drift, before, first, count);
            if (place < 0)
                continue;
            push_range(&result.lines, file, copied, place);
            push_range(&result.lines, after, first, after->count - spare);
            copied = place + count;
            drift = place - stated;
            break;
        }
        if (fuzz > MAX_FUZZ)
            result.rejected++;
        else if (fuzz > 0)
            result.fuzzy++;
        else if (drift != 0)
            result.moved++;
        else
            result.exact++;
    }
    push_range(&result.lines, file, copied, file->count);
    free(hunk.lines[OLD].items);
    free(hunk.lines[NEW].items);
    return result;
}

/* ---- Merging ---- */

enum { OURS, THEIRS, MARK_BOTH };

struct merged {
    struct sequence lines;
    int taken[2], agreed, conflicts;
};

/* One branch's progress through its changes from the base. */
struct branch {
    const struct script *script;
    int next, shift; /* its line numbers less the base's, after the changes so far */
    int start, end;  /* its lines for the present region */
    bool has_changed;
};

static int next_start(const struct branch *b)
{
    return b->next < b->script->count ? b->script->changes[b->next].start[OLD] : INT32_MAX;
}

/* Grows a region of the base over all the changes that touch it. Returns its end. */
static int gather_region(struct branch branches[2], int start)
{
    int end = start;
    for (struct branch *b = branches; b < branches + 2; b++) {
        b->start = start + b->shift;
        b->has_changed = false;
    }
    for (;;) {
        struct branch *b = &branches[next_start(&branches[THEIRS]) < next_start(&branches[OURS])];
        if (next_start(b) > end)
            break;
        const struct change *change = &b->script->changes[b->next++];
        end = max(end, change->end[OLD]);
        b->shift = change->end[NEW] - change->end[OLD];
        b->has_changed = true;
    }
    for (struct branch *b = branches; b < branches + 2; b++)
        b->end = end + b->shift;
    return end;
}

static void push_marker(struct sequence *lines, const char *marker)
{
    push(lines, intern(marker, (int)strlen(marker)));
}

static void push_branch(struct sequence *lines, const struct branch *b)
{
    push_range(lines, b->script->sides[NEW], b->start, b->end);
}

/* Both branches changed the region. The lines on which they agree stay outside the markers. */
static void merge_clash(struct merged *m, struct branch ours, struct branch theirs, int winner)
{
    const struct sequence *a = ours.script->sides[NEW], *b = theirs.script->sides[NEW];
    int whole_end = ours.end;
    for (; ours.start < ours.end && theirs.start < theirs.end; ours.start++, theirs.start++) {
        if (a->items[ours.start] != b->items[theirs.start])
            break;
        push(&m->lines, a->items[ours.start]);
    }
    for (; ours.start < ours.end && theirs.start < theirs.end; ours.end--, theirs.end--)
        if (a->items[ours.end - 1] != b->items[theirs.end - 1])
            break;
    if (ours.start == ours.end && theirs.start == theirs.end) {
        m->agreed++;
    } else if (winner == MARK_BOTH) {
        m->conflicts++;
        push_marker(&m->lines, "<<<<<<< ours");
        push_branch(&m->lines, &ours);
        push_marker(&m->lines, "=======");
        push_branch(&m->lines, &theirs);
        push_marker(&m->lines, ">>>>>>> theirs");
    } else {
        push_branch(&m->lines, winner == OURS ? &ours : &theirs);
    }
    push_range(&m->lines, a, ours.end, whole_end);
}

static struct merged merge(const struct script *ours, const struct script *theirs, int winner)
{
    const struct sequence *base = ours->sides[OLD];
    struct branch branches[2] = {{.script = ours}, {.script = theirs}};
    struct merged m = {0};
    int copied = 0;
    for (;;) {
        int start = min(next_start(&branches[OURS]), next_start(&branches[THEIRS]));
        push_range(&m.lines, base, copied, min(start, base->count));
        if (start > base->count)
            return m;
        copied = gather_region(branches, start);
        if (branches[OURS].has_changed && branches[THEIRS].has_changed) {
            merge_clash(&m, branches[OURS], branches[THEIRS], winner);
        } else {
            int side = branches[OURS].has_changed ? OURS : THEIRS;
            push_branch(&m.lines, &branches[side]);
            m.taken[side]++;
        }
    }
}

/* ---- Checks ---- */

static const struct form {
    char flag;
    void (*write)(struct text *, const struct script *);
} forms[] = {{'n', write_normal}, {'c', write_context}, {'u', write_unified}};

enum { FORMS = sizeof forms / sizeof *forms };

static struct text written(const struct form *form, const struct script *script)
{
    struct text t = {0};
    put(&t, "");
    form->write(&t, script);
    return t;
}

static void check_shortest(const struct script *script)
{
    int common = longest_in_common(script->sides[OLD], script->sides[NEW]);
    for (int side = OLD; side <= NEW; side++)
        check(script->sides[side]->count - script->edits[side] == common, "the edits are fewest");
}

static void check_patch(const struct script *script, const struct text *patch, int from)
{
    struct patched result = apply_patch(script->sides[from], patch->bytes, from);
    check(result.moved + result.fuzzy + result.rejected == 0, "a patch fits its own file");
    check(same(&result.lines, script->sides[!from]), "a patch gives the other version");
    free(result.lines.items);
}

static void check_merge(const struct script *ours, const struct script *theirs)
{
    struct script nothing = {.sides = {ours->sides[OLD], ours->sides[OLD]}};
    struct merged m[] = {
        merge(ours, &nothing, MARK_BOTH),
        merge(theirs, theirs, MARK_BOTH),
        merge(ours, theirs, OURS),
        merge(theirs, ours, THEIRS),
    };
    check(same(&m[0].lines, ours->sides[NEW]), "merging with the base changes nothing");
    check(same(&m[1].lines, theirs->sides[NEW]), "a branch agrees with itself");
    check(same(&m[2].lines, &m[3].lines), "a merge is the same from either side");
    for (size_t i = 0; i < sizeof m / sizeof *m; i++)
        free(m[i].lines.items);
}

/* ---- The command ---- */

static uint32_t digest;

static void deliver(struct text t, bool is_wanted)
{
    digest = hash_bytes(digest, t.bytes, t.length);
    if (is_wanted && t.length)
        fwrite(t.bytes, 1, (size_t)t.length, stdout);
    free(t.bytes);
}

static void process(const char *name, const struct sequence versions[3], char flag)
{
    struct script ours = compare(&versions[0], &versions[1]);
    struct script theirs = compare(&versions[0], &versions[2]);
    check_shortest(&ours);
    check_shortest(&theirs);
    for (const struct form *form = forms; form < forms + FORMS; form++) {
        struct text patch = written(form, &ours);
        check_patch(&ours, &patch, OLD);
        deliver(patch, flag == form->flag);
    }
    struct text words = {0}, merged_text = {0};
    int edited_words = write_words(&words, &ours);
    deliver(words, flag == 'w');

    /* Their work, sent as a patch, has to find its place in our version. */
    struct text patch = written(&forms[FORMS - 1], &theirs);
    struct patched picked = apply_patch(&versions[1], patch.bytes, OLD);
    check_patch(&theirs, &patch, NEW);
    deliver(patch, false);

    struct merged merged = merge(&ours, &theirs, MARK_BOTH);
    check_merge(&ours, &theirs);
    put_lines(&merged_text, "", &merged.lines, 0, merged.lines.count);
    deliver(merged_text, flag == 'm');

    if (!flag) {
        printf("%s: ours -%d +%d (%d words), theirs -%d +%d\n", name, ours.edits[OLD],
               ours.edits[NEW], edited_words, theirs.edits[OLD], theirs.edits[NEW]);
        printf("  patch: %d exact, %d moved, %d fuzzy, %d rejected;", picked.exact, picked.moved,
               picked.fuzzy, picked.rejected);
        printf(" merge: %d ours, %d theirs, %d agreed, %d conflicts\n", merged.taken[OURS],
               merged.taken[THEIRS], merged.agreed, merged.conflicts);
    }
    free(merged.lines.items);
    free(picked.lines.items);
    free(ours.changes);
    free(theirs.changes);
}

static struct text read_all(void)
{
    struct text all = {0};
    char chunk[4096];
    size_t got;
    do {
        got = fread(chunk, 1, sizeof chunk, stdin);
        if (memchr(chunk, '\0', got))
            fail("the input is not text");
        put_bytes(&all, chunk, (int)got);
    } while (got);
    return all;
}

int main(int argc, char **argv)
{
    static const char *const headings[] = {"%%% base ", "%%% ours\n", "%%% theirs\n"};
    char flag = argc == 2 && strlen(argv[1]) == 2 && argv[1][0] == '-' ? argv[1][1] : '\0';
    if (argc > 1 && (!flag || !strchr("ncuwm", flag)))
        fail("the arguments are wrong");

    struct text input = read_all();
    if (!*input.bytes)
        fail("there is no input");
    struct sequence versions[3] = {{0}};
    for (const char *at = input.bytes; *at;) {
        int name = 0;
        for (int v = 0; v < 3; v++) {
            if (!skip(&at, headings[v]))
                fail("each file needs a base, ours and theirs, in that order");
            if (v == 0)
                name = read_line(&at);
            for (versions[v].count = 0; *at && strncmp(at, "%%% ", 4) != 0;)
                push(&versions[v], read_line(&at));
        }
        process(atoms[name].text, versions, flag);
    }
    if (!flag)
        printf("digest %08lx\n", (unsigned long)digest);
    for (int v = 0; v < 3; v++)
        free(versions[v].items);
    free(input.bytes);
    return 0;
}
