"""The shape of the GIMPLE: what later passes and the explorer rely on."""

import random

import pytest

import isalab
from isalab import cfront
from isalab.gimple import ir
from tests.cfront.support import translate
from tests.runtime.harness import on_host


def lowered(text, kind=ir.Stmt):
    function = translate(text).unit.functions["f"]
    return [stmt for stmt in function.statements() if isinstance(stmt, kind)]


def test_an_array_element_is_one_scaled_access_and_each_step_has_its_column():
    text = "long a[9]; void f(int i, long x) { a[i*i] = x; }"
    product, widening, store, _ = lowered(text)
    assert (product.op, widening.op) == ("mul", "convert")
    assert store.args[:2] == [ir.Address("a"), widening.result]
    assert store.access.scale == 8
    assert [text[stmt.origin.column - 1] for stmt in (product, store)] == ["*", "="]


def test_constant_indexes_and_members_become_the_offset():
    [load] = lowered("struct s { int a, b[4]; }; int f(struct s *p) { return p[2].b[3]; }", ir.Load)
    assert (load.access.offset, load.access.scale, load.access.member) == (56, 0, "b")


def test_a_sum_goes_straight_to_its_variable():
    add, _ = lowered("int f(int a, int b) { int x = a + b; return x; }")
    assert (add.result.name, add.op) == ("x", "add")


@pytest.mark.parametrize(
    ("parameter", "access", "alias_class"),
    [
        ("unsigned *p", "*p", "int"),
        ("long long *p", "*p", "long"),
        ("char **p", "*p", "ptr"),
        ("char *p", "*p", ""),
        ("union u { struct { int a[2]; } s; } *p", "p->s.a[1]", ""),
        ("struct s { long a : 40; } *p", "p->a", ""),
        ("any *p", "p[1]", ""),
    ],
)
def test_alias_classes(parameter, access, alias_class):
    text = f"typedef int __attribute__((may_alias)) any; void f({parameter}) {{ {access} = 0; }}"
    [store] = lowered(text, ir.Store)
    assert store.access.alias_class == alias_class


def test_a_volatile_is_read_even_if_its_value_is_not_used():
    [load] = lowered("void f(volatile int *p, int *q) { *p; *q; }", ir.Load)
    assert load.access.is_volatile


def test_setjmp_keeps_variables_in_memory():
    text = "#include <setjmp.h>\njmp_buf b; int f(int x) { int y = x; setjmp(b); return y; }"
    assert translate(text).unit.functions["f"].calls_setjmp
    assert [load.access.is_volatile for load in lowered(text, ir.Load)] == [True, True]


def test_nothing_follows_a_call_that_does_not_return():
    kinds = [type(stmt) for stmt in lowered("_Noreturn void g(void); void f(void) { g(); g(); }")]
    assert kinds == [ir.Call, ir.Unreachable]


def test_which_functions_are_emitted_and_exported():
    header = "static int unused(void) { return 0; } static int helper(void) { return 0; }"
    text = """#include "sub/../h.h"
    inline int only_inline(void) { return helper(); }
    inline int also_extern(void) { return 0; } extern int also_extern(void);
    static inline int never_called(void) { return 0; }
    static int own(void) { return only_inline(); }
    """
    env = cfront.Environment(texts=(("h.h", header),))
    functions = cfront.translate("t.c", text, env).unit.functions
    exported = {name: function.is_exported for name, function in functions.items()}
    assert exported == {"helper": False, "only_inline": False, "also_extern": True, "own": False}


INTEGERS = {"char": 8, "unsigned char": 8, "short": 16, "int": 32, "unsigned": 32, "long": 64}


def random_record(rng, number):
    """A definition, and statements that fill one in and print its bytes and its members."""
    members, names = [], []
    for index in range(rng.randint(1, 7)):
        type, bits = rng.choice(list(INTEGERS.items()))
        width = rng.choice([None, 0, rng.randint(1, bits), rng.randint(1, bits)])
        is_named = width is None or (width > 0 and rng.random() < 0.8)
        names += [f"m{index}"] * is_named
        attribute = rng.choice(["packed", "aligned(2)", "aligned(16)", *["unused"] * 15])
        field = "" if width is None else f":{width}"
        members.append(f"{type} {f'm{index}' * is_named}{field} __attribute__(({attribute}));")
    keyword = rng.choice(["struct", "struct", "struct", "struct __attribute__((packed))", "union"])
    pack = rng.choice(["", "", "", "1", "2", "4"])
    text = f"#pragma pack({pack})\n{keyword} {{ {' '.join(members)} }} v{number};\n"
    uses = [f"v{number}.{name} = {rng.getrandbits(63)};" for name in names]
    uses += [f"show(&v{number}, sizeof v{number}, __alignof__(__typeof__(v{number})));"]
    return text, uses + [f'printf("%ld\\n", (long)v{number}.{name});' for name in names]


def random_records(seed, count):
    rng = random.Random(seed)
    records = [random_record(rng, number) for number in range(count)]
    return """#include <stdio.h>
    void show(void *p, int size, int align) {
        printf("%d %d ", size, align);
        for (int i = 0; i < size; i++) printf("%02x", ((unsigned char *)p)[i]);
        puts("");
    }
    {}int main(void) { {} }""".replace("{}", "".join(text for text, _ in records), 1).replace(
        "{ {} }", "{" + "\n".join(use for _, uses in records for use in uses) + "}"
    )


def test_random_structs_are_laid_out_as_by_gcc(tmp_path):
    source = tmp_path / "records.c"
    source.write_text(random_records(seed=1, count=150))
    result = isalab.compile(source, opt=0).run(timing=False)
    assert result.stdout.splitlines() == on_host(source)[1].splitlines()
