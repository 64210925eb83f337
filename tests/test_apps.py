"""Every application checks itself, and prints what the host GCC's build of it prints."""

import gzip
import random
import subprocess
from functools import cache
from itertools import product

import pytest

import isalab
from isalab.arguments import Parser
from isalab.commands import input as input_command
from isalab.paths import KERNELS
from isalab.studies import inputs, suite
from tests.references import qemu, tool
from tests.runtime.harness import TARGETS, run_bytes

NAMES = suite.application_names()
each_application = pytest.mark.parametrize("name", NAMES)
STRICT = ["-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined", "-fno-sanitize-recover"]

# Compiling takes the time, so each application gets -O2 on one target and -O0 on the other.
BUILDS = [
    (name, TARGETS[(number + opt // 2) % 2], opt)
    for number, name in enumerate(NAMES)
    for opt in (0, 2)
]


@pytest.fixture(scope="module")
def on_host(tmp_path_factory):
    @cache
    def executable(name):
        path, program = tmp_path_factory.mktemp(name) / name, suite.APPLICATIONS / name
        sources = sorted(program.glob("*.c")) or [program.with_suffix(".c")]
        flags = [*STRICT, "-ffp-contract=off"]
        subprocess.run([tool("gcc"), *flags, *sources, "-o", path, "-lm"], check=True)
        return path

    def run(name, stdin, *args):
        command = [executable(name), *args]
        return subprocess.run(command, input=stdin, capture_output=True, timeout=120)

    return run


@each_application
def test_every_input_is_different_and_passes_the_sanitizers(name, on_host):
    runs = [suite.by_name(name), *suite.training(name)]
    results = [on_host(name, each.stdin) for each in runs]
    assert {(result.returncode, result.stderr) for result in results} == {(0, b"")}
    assert len({result.stdout for result in results}) == 21


@pytest.mark.parametrize(("name", "target", "opt"), BUILDS)
def test_the_measuring_run(name, target, opt, on_host):
    workload = suite.by_name(name)
    expected = (0, on_host(name, workload.stdin).stdout)
    program = isalab.compile(workload.files, target=target, opt=opt)
    result = program.run(stdin=workload.stdin, timing=False)
    assert (result.exit_code, result.stdout) == expected
    if opt == 2:
        assert 5_000_000 < result.instructions < 30_000_000
        kilobytes = 4 * len(result.profile.addresses) / 1024
        assert name != "script" or kilobytes > 64
        assert name != "sat" or kilobytes < 12
    if target == "loongson":
        assert run_bytes(program.elf, qemu(), [], workload.stdin) == expected


@each_application
@pytest.mark.parametrize("stdin", [b"", b"what (\n"])
def test_no_input_or_bad_input_brings_the_usage(name, stdin, on_host):
    result = on_host(name, stdin, *["-d"] * (name == "compress"))
    assert result.returncode == 1
    assert f"\nusage: {name} ".encode() in result.stderr
    assert result.stderr.endswith(b"prints an example.\n")  # and no sanitizer's report


def test_compress_agrees_with_gzip(on_host):
    text = inputs.measuring("compress")
    assert gzip.decompress(on_host("compress", text, "-c").stdout) == text
    assert on_host("compress", gzip.compress(text), "-d").stdout == text


def test_sat_agrees_with_enumeration(on_host):
    choose, text, expected = random.Random(1), "", []
    worlds = [set(world) for world in product(*((v, -v) for v in range(1, 8)))]
    for _ in range(200):
        sizes = choose.choices([1, 2, 3], [1, 4, 20], k=choose.randint(10, 35))
        clauses = [choose.choices([*range(-7, 0), *range(1, 8)], k=size) for size in sizes]
        text += f"p cnf 7 {len(clauses)}\n"
        text += "".join(" ".join(map(str, clause)) + " 0\n" for clause in clauses)
        expected.append(any(all(map(world.intersection, clauses)) for world in worlds))
    answers = on_host("sat", text.encode()).stdout.splitlines()
    assert [answer.startswith(b"satisfiable") for answer in answers] == expected
    assert 50 < sum(expected) < 150


def test_the_interpreter_computes_with_large_integers_as_python_does(on_host):
    sizes = [1, 7, 2**32 - 1, 2**32, 2**63 - 1, 2**63, 2**64 + 1, 2**96 - 1, 3**70, 2**160 - 2**64]
    numbers = [*sizes, *(-n for n in sizes)]
    body = "print(a + b, a - b, a * b, a // b, a % b, int(a < b));"
    script = f"let xs = {numbers}; for a in xs {{ for b in xs {{ {body} }} }}"
    expected = [(a + b, a - b, a * b, a // b, a % b, a < b) for a in numbers for b in numbers]
    lines = on_host("script", script.encode()).stdout.splitlines()
    assert [tuple(map(int, line.split())) for line in lines] == expected


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("\nexpect(1 + 1, 3);", "line 2: check failed: expected 3, but got 2"),
        ("fn f() => f(); f();", "line 1: the stack is full"),
        ("let a = []; a.push(a); print(a);", "line 1: something is nested too deeply"),
        ("const a = 1; a = 2;", "line 1: cannot assign to the constant a"),
    ],
)
def test_a_faulty_script_is_stopped(script, message, on_host):
    result = on_host("script", script.encode())
    assert result.returncode == 1
    assert result.stderr.startswith(f"script: {message}\n".encode())


def test_the_command_prints_an_input(capsysbinary):
    assert input_command.main(Parser(), ["lalr", "--training", "3"]) == 0
    assert capsysbinary.readouterr().out == suite.training("lalr")[2].stdin


def test_the_readme_lists_every_application():
    readme = (KERNELS / "README.md").read_text()
    assert [name for name in NAMES if f"| `apps/{name}" not in readme] == []
