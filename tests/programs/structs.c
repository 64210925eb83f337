/* Structs and unions as values: copied, passed, returned and nested. */
#include <stdio.h>
#include <stdlib.h>

typedef struct { char tag; } tiny;
typedef struct { float x, y; } point;
typedef struct { double re; long n; } mixed;
typedef struct { char name[11]; short id; } odd;
typedef struct { long v[9]; } big;
struct shape { int kind; union { point at; struct { int w, h; }; }; };
struct text { size_t length; char letters[]; };
union pun { float f; unsigned bits; unsigned char bytes[4]; };

tiny next(tiny t) { t.tag++; return t; }
point flip(point p) { return (point){p.y, p.x}; }
mixed scale(int k, mixed m, point p) { m.re *= k + p.x; m.n += k; return m; }
odd rename_to(odd o, char c) { o.name[0] = c; return o; }
big reverse(big b) {
    big r;
    for (int i = 0; i < 9; i++) r.v[i] = b.v[8 - i];
    return r;
}
long many(int a, odd b, double c, big d, point e, tiny f, mixed g) {
    return a + b.id + c + d.v[8] + e.y + f.tag + g.n;
}

int main(void) {
    point p = {1.5f, 2.5f}, q, r;
    p = flip(p);
    q = r = p;
    p = (point){p.y, p.x};
    printf("%g %g %g %c\n", p.x, q.x, r.y, next(next((tiny){'a'})).tag);
    mixed m = scale(2, (mixed){0.5, 40}, p);
    odd o = {"original", 7};
    printf("%g %ld %s %s\n", m.re, m.n, rename_to(o, 'O').name, o.name);
    big b = {{1, 2, 3, 4, 5, 6, 7, 8, 9}};
    b = reverse(b);
    printf("%ld %ld %ld\n", b.v[0], reverse(b).v[1], many(1, o, 2, b, p, (tiny){3}, m));
    printf("%g %g\n", (m.n > 0 ? p : q).x, (m.n++, q).x);
    struct shape s = {1, .w = 3, .h = 4}, *sp = &s;
    printf("%d %zu\n", sp->w * s.h, sizeof s);
    union pun u = {1.0f};
    u.bytes[3] |= 0x80;
    printf("%x %g\n", u.bits, u.f);
    struct text *t = malloc(sizeof *t + 3);
    t->length = sprintf(t->letters, "hi");
    printf("%zu %s %zu\n", t->length, t->letters, sizeof *t);
    {
        struct shape; /* hides the outer one */
        struct link { struct shape *to; } link;
        struct shape { char only; } inner = {'i'};
        link.to = &inner;
        printf("%c\n", link.to->only);
    }
    return 0;
}
