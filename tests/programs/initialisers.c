/* Initialisers, each given to a static variable and to a local one. */
#include <stdio.h>

struct inner { char c; short s[2]; };
struct outer { int a; struct inner in[2]; int z; };
union either { char c; int i; struct { short lo, hi; } halves; };
typedef int ints[];
typedef char chars[];
typedef char exact[3];
typedef char names[][4];
typedef int matrix[][3];
typedef struct outer outers[];

static void dump(const void *object, size_t size) {
    for (size_t i = 0; i < size; i++) printf("%02x", ((const unsigned char *)object)[i]);
    puts("");
}
static void show(const struct outer *o, size_t size) {
    for (; size; size -= sizeof *o, o++)
        printf("%d %d %d %d %d %d %d %d\n", o->a, o->in[0].c, o->in[0].s[0], o->in[0].s[1],
               o->in[1].c, o->in[1].s[0], o->in[1].s[1], o->z);
}
#define BOTH(how, type, ...) { \
    static type s = __VA_ARGS__; type l = __VA_ARGS__; \
    how((void *)&s, sizeof s); how((void *)&l, sizeof l); }

int numbers[] = {10, 20, 30, 40};
struct outer tentative;
struct outer tentative = {.z = 26};
struct { const char *text; int *number; short *member; long address; } links[] = {
    {"constant" + 3, numbers + 2, &tentative.in[1].s[1], (long)&numbers[1]},
    {&"other"[1], &(int){99}, 0, &numbers[3] - numbers},
};
struct { int n; short tail[]; } flexible = {2, {7, 8}};
const int limit = 12;
int from_const = limit * 2;

int main(void) {
    BOTH(dump, int, {5})
    BOTH(dump, ints, {1, [4] = 5, 6, [1] = 2})
    BOTH(dump, ints, {[0 ... 5] = 7, [2 ... 3] = 0, 9})
    BOTH(dump, ints, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, [20] = 18})
    BOTH(dump, chars, {"a\0b" "c"})
    BOTH(dump, exact, "abc")
    BOTH(dump, names, {"ab", {'c'}, "defg", [0][3] = 'x'})
    BOTH(dump, matrix, {1, 2, 3, 4, {5}, 6, {7}, [3][1] = 8, 9, 10})
    BOTH(dump, matrix, {[0 ... 1][1 ... 2] = 3, [1] = {4}})
    BOTH(dump, union either, {.i = -1, .halves.hi = 2})
    BOTH(show, struct outer, {1, 2, 3, 4, 5, 6, 7, 8})
    BOTH(show, struct outer, {.in[0].s[1] = 1, 2, {3}, 4, .a = 5})
    BOTH(show, struct outer, {.in = {{1, {2, 3}}}, .in[0] = {4}})
    BOTH(show, outers, {{0}, 1, {2}, 3, [3].z = 4})
    BOTH(show, struct outer, {})
    printf("%s %d %d %d\n", links[0].text, *links[0].number,
           links[0].member == &tentative.in[1].s[1], *(int *)links[0].address);
    printf("%s %d %ld\n", links[1].text, *links[1].number, links[1].address);
    printf("%d %d %d\n", flexible.tail[1], from_const, tentative.z);
    int calls = 0;
    struct inner part = {1, {2, 3}};
    struct outer built = {numbers[1], part, part.c, .z = limit};
    int once[] = {[0 ... 3] = ++calls};
    show(&built, sizeof built);
    printf("%d %d %d\n", calls, once[0], once[3]);
    for (int i = 0; i < 2; i++) {
        int fresh[3] = {i}, *literal = (int[2]){i};
        printf("%d %d\n", fresh[2]++, literal[1]++);
    }
    return 0;
}
