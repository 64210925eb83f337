import random

import pytest

from isalab import cfront
from isalab.cfront.cpp.tokens import tokenise
from isalab.diagnostics import CompileError
from tests.cfront.support import ENV, error_of, gcc, translate

# Blank lines separate the cases.
CASES = r"""
#define a a b
#define b a c
a b

#define f(x) x * g
#define g(x) f(x)
f(1)(2)(3) f (f(4)) f

#define id(x) x
#define open id(
#define call(m) m(1)
id(id)(2) open 3) call(id) id((a, b)) id() id(
  across
  lines)

#define str(x) #x
#define xstr(x) str(x)
#define N 4
str(N) xstr(N) str(  a  +/**/b "q\n" '\'' ) str() xstr(-N-) xstr(str("\\"))

#define cat(a, b) a ## b
#define cat3(a, b, c) a##b##c
#define ab done
cat(a, b) cat(, b) cat(a,) cat(,) cat3(1,,e) cat3(,,) cat(<, <=) cat(L, "w") cat(x y, z w) cat(., 5)

#define hashes # ## #
#define str(x) #x
#define xstr(x) str(x)
xstr(a hashes b)

#define v(f, ...) p(f, ## __VA_ARGS__)
#define only(...) q(0, ## __VA_ARGS__) #__VA_ARGS__
#define named(f, rest...) r(f, rest)
v(1) v(1,) v(1, 2, 3) only() only(a,  b) named(1, 2, (3, 4)) named(1)

#define o(a, ...) f(a __VA_OPT__(, [__VA_ARGS__]))
#define p(a, ...) a ## __VA_OPT__(x y) ## z #__VA_OPT__(a  b)
#define EMPTY
o(1) o(1, 2) o(1, EMPTY) p(k) p(k, 1)

#define minus -
#define plus(x) +x
-minus plus(+) minus> 1 plus(=) /minus* .minus

#define EMPTY
#define later(m) m EMPTY
#define again(x) x
#define f() ok
later(f)() again(later(f)())

#define f(a, b) [a|b]
f(1,
#ifdef f
2
#else
3
#endif
)

#if -1 < 0u || 1 << 63 > 0 || -7 / 2 != -3 || -7 % 2 != -1 || '\377' > 0 || unknown
no
#elif (0 && 1 / 0) || (1 ? 2 : 1 / 0) == 2 && 0xffffffffffffffff > 0 && (1 ? ~0 : 0u) > 0
yes
#elif 1 / 0
#endif

#define D defined(X) || defined D
#if D
yes
#endif
#if 0
#nonsense don't
#if (
#else
#endif
#else
kept
#endif
#

#define line __LINE__
line __COUNTER__ __COUNTER__ __INCLUDE_LEVEL__
#line 100 "other.c"
line __FILE__
#line line
__LINE__

#define X 1
#pragma push_macro("X")
#undef X
X
_Pragma("pop_macro(\"X\")")
X

#if __has_include(<stdio.h>) && !__has_include("absent.h") && defined __has_include
yes
#endif

#def\
ine sp\
lit 1 /* a comment
over lines */ 2 // and \
another
split 1e+x 0x1p-3 1..2 a.b
%:define both(a) %:a a%:%:a
both(z)
""".strip().split("\n\n")

WRONG = [
    *("#if", "#if 1", "#else", "#endif", "#if 1\n#else\n#else\n#endif", "#ifdef\n#endif"),
    *(f"#if {each}\n#endif" for each in ("1 +", "(1", "1 2", "1 / 0", "1.0", '"s"', "defined")),
    *("#define", "#define 1", "#define defined", "#define f(", "#define f(a, a)", "#define f(a,)"),
    *("#define f(a) #b", "#define f ## a", "#define f(a b)", "#define f(..., a)", "#undef 1"),
    *(f"#define f(a, b) a ## b\n{each}" for each in ("f(1)", "f(1, 2, 3)", "f(1,", "f(+, -)")),
    *("#include", "#include <absent.h>", "#include stdio.h", "#line x", "#error", "#what", "/* a"),
]


def words(text):
    return [token.value for chunk in tokenise("", text) for token in chunk.tokens]


def ours(text):
    try:
        return words(cfront.preprocess("t.c", text, ENV))
    except CompileError:
        return None


def theirs(text):
    result = gcc(text, "-E", "-P")
    return None if result.returncode else words(result.stdout)


@pytest.mark.parametrize("text", CASES, ids=range(len(CASES)))
def test_output_is_gccs(text):
    assert ours(text) == theirs(text) is not None


@pytest.mark.parametrize("text", WRONG)
def test_refuses_what_gcc_does(text):
    assert ours(text) is None
    assert theirs(text) is None


def random_macros(rng):
    def text(names, depth=0):
        parts = []
        for _ in range(rng.randint(0, 3)):
            parts.append(rng.choice(names))
            if depth < 2 and parts[-1] in "FG" and rng.random() < 0.8:
                arguments = [text(names, depth + 1) for _ in range(1 + (parts[-1] == "G"))]
                parts.append(f"({','.join(arguments)})")
        return rng.choice([" ", "  "]).join(parts)

    names = ["A", "B", "F", "G", "1", "+"]
    return (
        f"#define A {text(names)}\n#define B {text(names)}\n"
        f"#define F(x) {text([*names, 'x', 'x', 'k##x'])}\n"
        f"#define G(x,y) {text([*names, 'x', 'y', 'x##y'])}\n{text(names)} {text(names)}\n"
    )


def test_random_macros_expand_as_in_gcc():
    rng = random.Random(1)
    for _ in range(150):
        text = random_macros(rng)
        assert ours(text) == theirs(text), text


def test_includes_search_beside_the_includer_and_stop_at_guards(tmp_path):
    (tmp_path / "sub").mkdir()
    files = {
        "sub/a.h": '#pragma once\n#include "b.h"\na\n',
        "sub/b.h": "#ifndef B\n#define B\nb\n#endif\n",
        "open.h": "#ifndef C\n#define C\nc\n#else\nagain\n#endif\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    names = ["sub/a.h", "sub/../sub/a.h", "sub/b.h", "open.h", "open.h", "open.h"]
    text = (
        "".join(f'#include "{name}"\n' for name in names)
        + '#undef B\n#define H "sub/b.h"\n#include H'
    )
    output = cfront.preprocess(str(tmp_path / "t.c"), text, ENV)
    assert words(output) == ["b", "a", "c", "again", "again", "b"]


def test_an_edited_header_is_read_again(tmp_path):
    header = tmp_path / "n.h"
    for size in 4, 8:
        header.write_text(f"#define N {size}\n")
        result = translate('#include "n.h"\nchar a[N];', str(tmp_path / "t.c"))
        assert result.unit.globals["a"].size == size
        assert result.sources[str(header)] == header.read_text()


def test_an_error_in_a_header_says_who_included_it(tmp_path):
    (tmp_path / "inner.h").write_text("int a;\nint b = c;\n")
    (tmp_path / "outer.h").write_text('#include "inner.h"\n')
    error = error_of('\n#include "outer.h"\n', str(tmp_path / "t.c"))
    assert error.origin == (str(tmp_path / "inner.h"), 2, 9)
    assert [note.source_line for note in error.notes] == [
        '#include "inner.h"',
        '#include "outer.h"',
    ]


def test_headers_that_include_each_other_reach_the_limit(tmp_path):
    (tmp_path / "a.h").write_text('#include "b.h"\n')
    (tmp_path / "b.h").write_text('#include "a.h"\n')
    assert "limit of 200" in error_of('#include "a.h"', str(tmp_path / "t.c")).message
