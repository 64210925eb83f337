"""Small programs that are right, doubtful or wrong. GCC must think the same of each."""

import re

import pytest

from isalab.diagnostics import CompileError
from tests.cfront.support import gcc, translate

# One program a line. A line that begins with `>` is the body of a function.
CLEAN = r"""
>for (struct { int a; } i;;) ;
int *f(int *p) { static int x; return p ? &p[1] : &x; }
char *f(char *text) { return text + 1; }
int x = 0 ? 2147483647 + 1 : 0, *p = (int *)4;
int caf\u00e9, *p = &café;
>struct { int a : 1; } s; s.a = 1;
int a; int a; extern int a; int a = 1;
static int a; extern int a;
static int f(void); int f(void) { return 0; }
int f(); int f(int x) { return x; }
int f(char); int f(c) char c; { return c; }
extern int a[]; int a[3]; int n = sizeof a;
extern struct s x; struct s *p = &x;
struct s x; struct s { int a; };
typedef int t; typedef int t; t t2, *p = &t2;
typedef int a, b[sizeof(a)];
typedef void nothing; int f(nothing);
typedef int fn(int); fn f; int f(int x) { return x; }
typedef int t; void f(int t, int a[t]);
typedef int t; struct s { t t; unsigned t2 : 2; t : 3; };
int (*(*f(int a))(int b))[3] { return 0; }
int f(int (x)), g(int (int)), h(int (*)[*]), k(int a[const static 2]);
void f(int n, int *p, int a[*p][n]) { a[0][0] = 1; }
long unsigned long static const int x = 1;
enum e { A, B, }; unsigned *p = (enum e *)0;
enum e *p; enum e { A };
struct s { int a; ; _Static_assert(1, "ok"); };;
struct s { int n; int a[0]; }; struct t {};
char *p = "a" + 1, c[] = ("ab");
int x = sizeof(int[3]), y = sizeof (int){1}, z = sizeof(void), w = _Alignof(double);
int a[1 ? 2 : 1 / 0], b[(int)2.5], c[0 && 1], d[sizeof "abc"];
int a[3], *p = &a[3] - 1, *q = 1 ? a : 0, n = &a[2] - a;
void f(void), (*p)(void) = f, (*q)(void) = &*f;
double a = 0.0 / 0.0, b = 1 / 0.0;
struct s { int a; } x = (struct s){1};
const struct s { int a; } x = {1}; struct s y = x;
char c = "abc"[1];
struct __attribute__((packed)) { char c; int i; } s; void *p = &s.i; char *q = &s.c;
int a<:2:> = <%1%>;
int f(int) { return 0; }
[[gnu::noinline]] int f([[maybe_unused]] int x) { return 0; }
static inline int f(void) { return 1; } _Noreturn void g(void);
extern const void v; const void *p = &v;
const int a[] = {1, 2}; const char *const s = "a"; int x = a[1]; const char *t = s + 1;
>int x = x, *p = &(int){1}; (void)p;
>struct s { int a; } f(void), x = f(); x = x;
>label: int x = 1; end:
>switch (1) { case 1: int x; default: }
>switch (1) ; switch (1) case 1: ; for (;;) break;
>void *p = 0; p++;
>const int *p = 0; int *const q = 0; p = q; *q = 1;
>char *p = 0; unsigned char *q = p;
>int i = 1; i ? (void)0 : i++;
>int *p = 0; _Bool b = p; p = 1 - 1; p = (void *)0; b = p == 0 || !p;
>register int r = 1; auto int a = r;
>int n = 2; static int (*p)[n]; typedef int t[n]; goto out; { int a[n]; } out: ;
>static const char *name = __func__; static int s, *p = &s;
>extern int f(int); { int f = 1; { extern int f(int); f(1); } }
>int a[2]; _Generic(a, int *: a[0], default: 0) = 1;
>return (void)0;
>enum { A }; if (sizeof(enum { A })) (enum { A })0; else (enum { A })0;
>int x = ({ ({ 1; }); });
>__builtin_abs(1); __builtin_printf("");
"""

DOUBTFUL = r"""
int *f(void) { int x; return &x; }
char *f(void) { char text[9]; return text; }
int *f(void) { struct { int a[2]; } s; return &s.a[1]; }
long x = 1024 * 1024 * 1024 * 4;
int f(int a[3]) { return sizeof a; }
int f(int *p) { return (int)p; }
int *f(int x) { return (int *)x; }
_Noreturn void f(void) { return; }
>struct { int a : 2; } s; s.a = 9;
x;
static y = 1;
f(a) { return a; }
int a[];
int;
int f(struct s *p);
int a[2] = {1, 2, 3};
int x = {1, 2};
struct s { int a; } x = {1, 2};
union u { int a, b; } x = {1, 2};
char s[2] = "abc";
char c = 300;
int c = 'ab', d = '\q';
char *s = "\x100";
float f = 1e50f;
long n = 99999999999999999999;
int *p = 5;
long n = "text";
struct s { int a };
struct s { int; int a; };
int x __attribute__((nonsense));
int f(void) { return; }
int f(a, b);
struct __attribute__((packed)) { char c; int i; } s; int *p = &s.i;
>undeclared(1);
>return 1;
>int *p = 0; char *q = p;
>const int *p = 0; int *q = p;
>int *p = 0; long *q = 0; p == q;
>int *p = 0; p == 1;
>int *p = 0; long *q = 0; 1 ? p : q;
>int *p = 0; 1 ? p : 2;
>int x = 1; x / 0;
>int x = 1; x << 32;
>void g(int *); g(1);
>switch (1) { case 3 ... 1: ; }
>char c = 0; switch (c) { case 300: ; }
"""

WRONG = r"""
int a\u0041;
void *p = &&a;
>goto *1.0;
int a = 1; int a = 2;
int a; long a;
int a; const int a;
int a; static int a;
static int a; int a;
int f(void); static int f(void);
int a; int a(void);
int a; typedef int a;
typedef int t; typedef long t;
typedef int t; int t;
typedef int t[]; typedef int t[2];
enum { A }; int A;
enum { A, A };
enum {};
enum { A = 1.5 };
enum { A = 0x7fffffff, B };
enum e { A }; enum e { B };
enum e x;
struct s; union s *p;
struct s { int a; }; struct s { int a; };
struct s { struct s x; };
struct s { struct s { int a; } x; };
struct s { int a, a; };
struct s { int a; struct { int a; }; };
struct s { int a[]; };
struct s { int a[], b; };
struct s { int f(void); };
struct s { void v; };
struct s { static int a; };
struct s { int a = 1; };
struct s { int a : 33; };
struct s { int a : 0; };
struct s { int a : -1; };
struct s { float a : 1; };
struct s { _Bool a : 2; };
struct s x;
struct s x = {1};
struct s a[2];
struct s f(void) {}
void f(struct s x) {}
int f(void) {} int f(void) {}
int f(int); int f(long);
int f(int); int f(int, ...);
int f(); int f(char);
int f(int); int f() { return 0; }
int f(a) int a; { return a; } int f(int, int);
int f(int a, int a);
int f(int a) { int a; }
int f(a, a) {}
int f(a) int b; {}
int f(void, int);
int f(const void);
int f(static int a);
int f(...);
int f(int a,);
int f(void)[2];
int f(void)(void);
int f(void) = 0;
void f(int a[*]) {}
typedef int f(void) {}
typedef int t = 1;
int a[2](void);
void a[2];
int a[2][];
int a[-1];
int a[1.5];
int n; int a[n];
const int n = 2; int a[n];
int a[static 2];
int a[2] = 1;
int a[2] = "a";
int a[2] = {[2] = 1};
int a[2] = {.x = 1};
struct s { int a; } x = {[0] = 1};
struct s { int a; } x = {.b = 1};
struct s { int a; } x = 1;
int x = {};
int a, b = a;
int f(void), a = f();
int a, b = (int)&a;
int x = 1 / 0;
long short x;
signed unsigned x;
long long long x;
unsigned float x;
struct s int x;
static extern int x;
auto int x;
restrict int x;
_Alignas(3) int x;
_Alignas(1) int x;
typedef _Alignas(8) int t;
_Static_assert(0, "no");
int x = 08;
int x = 1.2.3;
int x = 1uu;
int x = 0x;
double x = 0x1.8;
int x = '';
char *s = "\x";
void *s = L"a" u"b";
int x = ({ 1; });
int x = sizeof(int y);
int x = sizeof(struct s);
int x = _Generic(1, long: 1);
int x = _Generic(1, int: 1, signed: 2);
int x = _Generic(1, default: 1, default: 2);
int @;
int x
}
return 0;
>x = 1;
>int x; int x;
>int x; extern int x;
>extern int x = 1;
>static int g(void);
>void v;
>int a[];
>int n = 1; int a[n] = {1};
>int n = 1; static int a[n];
>int n = 1; goto in; int a[n]; in: ;
>int n = 1; switch (n) { int a[n]; case 1: ; }
>int x; static int *p = &x;
>struct s { int n, a[]; } x = {1, {2}};
>1 = 2;
>int x; +x = 1;
>int x; (int)x = 1;
>int x; x++ ++;
>int x; (x, x) = 1;
>int x; (1 ? x : x) = 1;
>int x; (x = 1) = 2;
>int a[2], b[2]; a = b;
>int a[2]; a++;
>const int x = 1; x = 2;
>const int *p = 0; *p += 1;
>const struct { int a[2]; } s; s.a[0] = 1;
>struct { const int a; } s, t; s = t;
>struct s { int a; } g(void); g().a = 1;
>struct { int a; } s; struct { int a; } t; s = t;
>struct { int a; } s; if (s) ;
>struct { int a; } s; s + 1;
>struct { int a; } s; s == s;
>struct { int a; } s; s++;
>struct { int a; } s; (int)s;
>struct { int a; } s; s.b;
>struct { int a; } s; s->a;
>struct { int a; } *p; p.a;
>struct { int a : 1; } s; &s.a;
>struct { int a : 1; } s; sizeof s.a;
>struct s *p; p->a;
>struct s *p; p + 1;
>struct s *p; *p;
>register int r; &r;
>&1;
>int x; *x;
>int x; x[0];
>int x; x();
>int a[2]; a[1.0];
>int *p; p + p;
>int *p; p * 2;
>int *p; 1 - p;
>int *p; long *q; p - q;
>int *p; -p;
>int *p = 1.0;
>int *p; (double)p;
>int *p; p < 1.0;
>(int[2])0;
>1.0 % 2;
>~1.0;
>1.0 << 1;
>void g(void); int x = g();
>void g(void); g() + 1;
>void g(void); g(1);
>void g(int); g();
>void g(int, ...); g(1, g(1));
>struct { int a; } s; 1 ? s : 1;
>break;
>continue;
>switch (1) { continue; }
>case 1: ;
>default: ;
>switch (1.0) ;
>switch (1) { case 1: case 1: ; }
>switch (1) { case 1 ... 5: case 3: ; }
>switch (1) { default: default: ; }
>int x; switch (1) { case x: ; }
>goto nowhere;
>a: a: ;
>goto in; ({ in: 1; });
>switch (1) { ({ case 1: 1; }); }
>if (1) int x;
>else ;
>do ; while (1)
>for (static int i;;) ;
>for (struct s { int a; } i;;) ;
>for (union u { int a; } i;;) ;
>for (enum { A } i;;) ;
>for (int i;;) ; i;
>typedef int t; t + 1;
>typedef int t; 1 + t;
>int n = 1; goto in; typedef int t[n]; in: ;
>int ap; __builtin_va_arg(ap, int);
>g(); long g(void);
>for (int g(void);;) ;
>if (sizeof(enum { A })) ; A;
>int x = sizeof(x){1};
void f(void) { int g(void); } static int g(void);
"""


def programs(lines, verdict):
    for line in lines.strip().splitlines():
        text = f"void test(void) {{ {line[1:]} }}\n" if line[0] == ">" else line + "\n"
        yield pytest.param(text, verdict, id=line)


CASES = [*programs(CLEAN, "clean"), *programs(DOUBTFUL, "warning"), *programs(WRONG, "error")]


@pytest.mark.parametrize(("text", "verdict"), CASES)
def test_our_verdict(text, verdict):
    try:
        ours = "warning" if translate(text).warnings else "clean"
    except CompileError as error:
        ours = "error"
        assert error.diagnostic.origin.line == 1
    assert ours == verdict


@pytest.mark.parametrize(("text", "verdict"), CASES)
def test_gcc_agrees(text, verdict):
    said = set(re.findall(r": (error|warning):", gcc(text, "-fsyntax-only").stderr))
    assert min(said, default="clean") == verdict
