import pytest

from isalab.gimple.interpreter import Interpreter
from isalab.gimple.world import Fault, World
from tests.gimple.support import translate


def test_units_are_linked_and_the_world_answers_for_the_rest():
    first = """static int n = 1; int other(void); long say(const char *);
        __attribute__((weak)) int shared = 5;
        int main(void) { return say("hi") + n + other() + shared; }"""
    second = "static int n = 20; int shared = 300; int other(void) { return n; }"
    world = World({"say": lambda world, text: 4000 * (world.read(text, 3) == b"hi\0")})
    assert Interpreter([translate(first), translate(second)], world).call("main") == 4321


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("return *(int *)(long)zero;", "no memory at 0x0"),
        ("long a[2]; return *(int *)((char *)a + 1);", "misaligned"),
        ("return 1 / zero;", "by zero"),
        ("for (;;);", "stopped after 5000 steps"),
        ("return f(zero) + 1;", "the stack has met the data"),
        ("int g(void); return g();", "'g' is not defined"),
    ],
)
def test_a_fault_names_its_line(body, complaint):
    unit = translate(f"int f(int zero) {{\n{body} }}")
    with pytest.raises(Fault, match=f"test.c:2:.*in f.*{complaint}"):
        Interpreter([unit], World({}, size=8192), max_steps=5000).call("f", 0)
