"""The `isalab` command, used as a newcomer would use it, mistakes and all."""

import io
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from isalab.cli import COMMANDS, main
from isalab.options import REGISTRY
from tests.runtime.harness import each_target

FILES = {
    "echo.c": r"""#include <stdio.h>
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) printf("[%s]", argv[i]);
    for (int c; (c = getchar()) != EOF;) putchar(c);
    fputs("bye\n", stderr);
    return 3;
}
""",
    "squares.c": r"""#include <stdio.h>
long a[900];
int main(int argc, char **argv) {
    for (int i = 0; i < 29 + argc; i++) a[i * i] = i;
    printf("%ld %g\n", a[841] % (argc + 9), a[4] / 3.0);
}
""",
    "main.c": '#include "n.h"\nint twice(int);\nint main(void) { return twice(N); }\n',
    "twice.c": "int twice(int n) { return 2 * n; }\n",
    "twice.s": ".globl twice\ntwice: addw $16,$16,$0\nret\n",
    "inc/n.h": "#ifndef N\n#define N 4\n#endif\n",
    "typo.c": "int main(void) {\n    return cuont;\n}\n",
    "warns.c": "int main(void) { int *p = 5; return !p; }\n",
    "null.c": 'int puts(), *p;\nint main(void) {\n    puts("before");\n    return *p;\n}\n',
    "divide.c": "int zero;\nint main(void) { return 7 / zero; }\n",
    "forever.c": "int main(void) { for (;;); }\n",
    "t.din": "0 0\n1 4\n0 400\n0 0\n",
}
SCALED = re.compile(r"\bs[48](?:add|sub)[lw]\b")


class Done(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def isalab(tmp_path, monkeypatch, capfd):
    """Runs a command line in this process, in a folder that holds FILES."""
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)

    def run(line, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main(shlex.split(line))
        except SystemExit as exit:
            status = exit.code
        return Done(status, *capfd.readouterr())

    return run


@each_target
def test_run_passes_streams_arguments_and_status(isalab, target):
    done = isalab(f"run echo.c --target {target} -- -O0 'a b' --", b"typed")
    assert done[:2] == (3, "[-O0][a b][--]typed")
    assert re.fullmatch(r"bye\nisalab: [\d,]+ instructions, .* \(simulated\)\n", done.err)
    assert isalab(f"run -q --target {target} echo.c") == (3, "", "bye\n")


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("main.c twice.c -I inc", 8),
        ("-Iinc twice.s main.c -DN=5", 10),
        ("main.c -DN twice.c -Iinc -O0", 2),
        ("main.c twice.c -Iinc -DN=5 -UN -Wall -Wextra -std=c99 -g -lm -Ofast", 8),
        ("main.c twice.c -Iinc --target loongson --arch mips64 --machine mips5kc -O4", 8),
    ],
)
def test_files_and_flags(isalab, line, status):
    assert isalab(f"run -q {line}") == (status, "", "")


def stats(isalab, flags=""):
    assert isalab(f"run squares.c --stats s.json {flags}")[:2] == (0, "9 0.666667\n")
    return json.loads(Path("s.json").read_text())


def test_stats(isalab):
    counts = stats(isalab)
    keys = "instructions cycles ipc text_bytes icache_misses dcache_misses branch_mispredicts"
    assert all(counts[key] > 0 for key in [*keys.split(), "compile_seconds", "sim_seconds"])
    assert sum(counts["cpi_stack"].values()) == counts["cycles"]
    assert counts["ipc"] == pytest.approx(counts["instructions"] / counts["cycles"])
    small = stats(isalab, "--set l1i.size=1K --set l1i.ways=1 --set l1i.block=64")
    untimed, in_order = stats(isalab, "--no-timing"), stats(isalab, "--machine inorder4")
    assert small["icache_misses"] > counts["icache_misses"]
    assert untimed["cycles"] is None and in_order["cycles"] != counts["cycles"]
    assert {each["instructions"] for each in (small, untimed, in_order)} == {counts["instructions"]}


def test_a_compile_error(isalab):
    status, out, err = isalab("run typo.c")
    first, line, caret = err.splitlines()
    assert (status, out) == (1, "") and first.startswith("typo.c:2:12: error: ")
    assert line[caret.index("^") :] == "cuont;"


def test_warnings(isalab):
    assert isalab("run -q warns.c").err.startswith("warns.c:1:")
    assert isalab("run -q -w warns.c") == (0, "", "")
    assert isalab("cc -Werror warns.c").status == 1 and not Path("a.out").exists()


@each_target
@pytest.mark.parametrize(("name", "status", "line"), [("null.c", 139, 4), ("divide.c", 136, 2)])
def test_a_fault_names_its_line(isalab, target, name, status, line):
    done = isalab(f"run {name} --target {target}")
    assert done.status == status and f"{name}:{line}" in done.err


def test_a_limit_on_instructions(isalab):
    done = isalab("run forever.c --max-instructions 1000")
    assert done.status == 124 and "stopped after 1,000 instructions" in done.err


@each_target
def test_an_executable_runs_as_its_source_does(isalab, target):
    assert isalab(f"cc --target {target} echo.c -o echo") == (0, "", "")
    assert isalab("run echo -- x", b"y") == isalab(f"run --target {target} echo.c -- x", b"y")
    assert isalab(f"cc --target {target} -S echo.c -o echo.s") == (0, "", "")
    assert isalab(f"run -q --target {target} echo.s -- x") == (3, "[x]", "bye\n")
    assert "<main>:" in isalab("objdump echo").out


def test_the_forms_of_output(isalab):
    assert "twice(4)" in isalab("cc -E -Iinc main.c -o -").out.replace(" ", "")
    assert "twice:" in isalab("cc -S twice.c -o -").out
    assert "PHI" in isalab("cc --dump ssa squares.c").out
    assert "(reg:DI" in isalab("cc --dump expand squares.c").out
    assert re.search(r"^squares.c:4:\d+: applied: ", isalab("cc --remarks squares.c").out, re.M)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_switch_holds_for_the_whole_executable(isalab, level):
    def scaled(flag):
        assert isalab(f"cc {level} {flag} squares.c -o out").status == 0
        return SCALED.findall(isalab("objdump out").out)

    assert "s8addl" in scaled("-fscaled-address")
    assert scaled("-fno-scaled-address") == []


def test_as(isalab):
    Path("m.s").write_text("daddu $2,$4,$5\n")
    assert isalab("as --target loongson --hex m.s") == (0, "0085102d\n", "")
    assert re.fullmatch(r"([0-9a-f]{8}\n){2}", isalab("as --target sw64 --hex twice.s").out)


def test_cache(isalab):
    def misses(ways):
        counts = json.loads(isalab(f"cache t.din --size 1K --block 32 --ways {ways} --json").out)
        return counts["demand_misses"]

    assert (misses(1), misses(2)) == (3, 2)


def test_options_lists_the_registry(isalab):
    page = isalab("options").out
    assert REGISTRY and all(f"| `{name}" in page for name in REGISTRY)


@pytest.mark.parametrize("command", COMMANDS)
def test_help(isalab, command):
    done = isalab(f"{command} --help")
    assert done.status == 0 and done.out.startswith(f"usage: isalab {command}")
    assert isalab(f"help {command}") == done
    assert f"\n  {command} " in isalab("").out


def test_version(isalab):
    assert re.fullmatch(r"isalab \d+\.\d+\S*\n", isalab("--version").out)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("runn echo.c", "did you mean 'run'?"),
        ("echo.c run", "say `isalab run echo.c`"),
        ("-O2 run echo.c", "the commands are lab, grade, run"),
        ("run", "required: FILE"),
        ("run ehco.c", "ehco.c: error: No such file"),
        ("run inc", "inc: error: Is a directory"),
        ("run echo.c 5", "arguments follow `--`"),
        ("run echo.c t.din", "arguments follow `--`"),
        ("run twice.c", "undefined reference to 'main'"),
        ("run main.c twice.c", "main.c:1:"),
        ("run main.c -Iinc", "main.c:3:25: error: undefined reference to 'twice'"),
        ("run echo.c --fast", "unrecognized arguments: --fast"),
        ("run echo.c -fno-scaled-adress", "did you mean 'scaled-address'?"),
        ("run echo.c -finline-limit=big", "takes a whole number"),
        ("run echo.c --target mips", "there are sw64 and loongson"),
        ("run echo.c --arch mips64", "no architecture of sw64"),
        ("run echo.c --machine gs46", "did you mean 'gs464'?"),
        ("run echo.c --machine gs464", "runs loongson code"),
        ("run echo.c --set l1d.sise=8K", "did you mean 'l1d.size'?"),
        ("run echo.c --set l1d.size", "KEY=VALUE"),
        ("run echo.c --stats inc", "is a folder"),
        ("run echo.c --trace no/t.din", "no folder 'no'"),
        ("run --stats main.c echo.c", "would overwrite a C file"),
        ("cc echo.c -o echo.c", "would overwrite an input"),
        ("cc -o main.c twice.c", "would overwrite a C file"),
        ("cc -o twice.s echo.c", "would overwrite an assembly file"),
        ("run echo.c --read t.din --stats t.din", "would overwrite an input"),
        ("cc echo.c --dump expnd", "did you mean 'expand'?"),
        ("cc echo.c -O0 --dump licm", "the stages are gimple, ssa"),
        ("as --target loongson --hex twice.s", "twice.s:2:8: error:"),
        ("objdump echo.c", "not an ELF file"),
        ("cache t.din", "required: --size"),
        ("cache t.din --size 32 --block 1K --ways 1", "block x ways"),
        ("blame twice.s", "only C"),
        ("blame echo.c -fstdin", "unknown option 'stdin'"),
    ],
)
def test_a_mistake_is_explained_and_harms_nothing(isalab, line, message):
    status, out, err = isalab(line)
    assert (status, out) == (1, "") and message in err
    assert {str(p): p.read_text() for p in Path().rglob("*") if p.is_file()} == FILES


@pytest.mark.parametrize("line", ["cc out", "as out", "blame out"])
def test_an_executable_in_place_of_source(isalab, line):
    isalab("cc forever.c -o out")
    assert isalab(line).err == "out: error: this is compiled code, where source text is expected\n"


@pytest.mark.parametrize(
    ("line", "status", "err"),
    [
        ("run -q --no-timing echo.c <&- >&- -- x", 3, "bye\n"),
        ("cc -S twice.c >/dev/full", 1, "isalab: error: No space left on device\n"),
    ],
)
def test_streams_that_are_closed_or_full(isalab, line, status, err):
    command = f"{shlex.quote(sys.executable)} -m isalab {line}"
    done = subprocess.run(command, shell=True, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (status, err)


def test_cc_imports_nothing_heavy(isalab):
    script = "import sys, isalab.cli; isalab.cli.main(['cc', 'echo.c']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert Path("a.out").exists()
    assert {"numba", "bokeh", "pandas", "sympy"}.isdisjoint(done.stdout.split())
