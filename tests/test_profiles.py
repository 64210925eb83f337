"""Profiles: their counts, their file, and the passes that they guide."""

import json
import subprocess
from collections import Counter

import pytest

import isalab
from isalab import profiles, targets
from isalab.cli import main
from isalab.paths import KERNELS
from isalab.profiles import GUIDED
from tests.references import qemu

SOURCE = """
#include <stdio.h>
static int twice(int x) { return 2 * x; }
static int thrice(int x) { return 3 * x; }
int (*table[])(int) = {twice, thrice};
int unused(int x) { return x > 4 ? x : -x; }
int main(void) {
    int n, sum = 0;
    if (scanf("%d", &n) != 1)
        return puts("no number");
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 3; j++)
            sum += table[i % 10 == 0](j);
    printf("%d\\n", sum);
}
"""


def trained(source=SOURCE, stdin="100", **options):
    program = isalab.compile(source, **options)
    return isalab.record_profile(program, program.run(stdin=stdin, timing=False))


def of(profile, name):
    return next(tables for key, tables in profile.functions.items() if key.split()[0] == name)


@pytest.fixture(scope="module")
def profile():
    return trained()


def test_counts_are_those_worked_out_from_the_source(profile):
    assert [of(profile, name)["blocks"][0,] for name in ("twice", "thrice", "unused")] == [
        270,
        30,
        0,
    ]
    counted = of(profile, "main")
    calls = {callee: count for (_, callee), count in counted["calls"].items()}
    assert calls == {"scanf": 1, "twice": 270, "thrice": 30, "printf": 1}
    # A header runs once more than the body, to find that the loop is over.
    loops = {header for header, _ in counted["loops"]}
    trips = {(counted["loops"][h, "entries"], counted["loops"][h, "trips"]) for h in loops}
    assert trips == {(1, 101), (100, 400)}
    assert sorted(counted["edges"].values()) == [1, 1, 100, 100, 300]


@pytest.mark.parametrize("options", [{"opt": 0}, {"target": "loongson", "opt": 3}])
def test_the_counts_do_not_depend_on_the_build(profile, options):
    assert trained(**options).functions == profile.functions


@pytest.mark.parametrize("target", targets.NAMES)
def test_addresses_and_jumps_account_for_the_whole_run(target, tmp_path):
    (tmp_path / "a.out").write_bytes(isalab.compile(SOURCE, target).elf)
    program = isalab.load(tmp_path / "a.out")
    result = program.run(stdin="30000")  # long enough for several slices
    digest = isalab.compile(SOURCE, target).executable.digest
    counted = isalab.record_profile(program, result).executables[digest]
    assert counted["addresses"].total() == result.instructions
    arriving, leaving = Counter({program.executable.entry: 1}), Counter()
    for (source, to), count in counted["jumps"].items():
        arriving[to] += count
        leaving[source] += count
    short = [
        address
        for (address,), count in counted["addresses"].items()
        if count != arriving[address] + counted["addresses"][address - 4,] - leaving[address - 4]
    ]
    assert len(short) <= 1  # after the system call that ends the program


def test_profiles_merge_and_survive_their_file(profile, tmp_path):
    (profile + trained(stdin="10")).save(tmp_path / "both")
    total = profiles.merge([tmp_path / "both", profile])
    assert (total.runs, of(total, "thrice")["blocks"][0,]) == (3, 63)
    assert profiles.read(tmp_path / "both").text() == (tmp_path / "both").read_text()


def test_comments_and_file_names_do_not_make_a_profile_stale(profile):
    program = isalab.compile({"other.c": "/* moved */\n\n" + SOURCE}, profile=profile)
    assert not program.warnings
    assert program.functions("gimple")["twice"].count == 270


def test_a_result_is_not_taken_for_a_profile():
    with pytest.raises(isalab.InputError, match="record_profile"):
        isalab.compile(SOURCE, profile=isalab.compile(SOURCE).run().profile)


@pytest.mark.parametrize("edit", [("j < 3", "j < 30"), ("% 10", "% 1"), ("i < n", "n < i")])
def test_a_changed_function_is_reported_and_gets_no_counts(profile, edit):
    program = isalab.compile(SOURCE.replace(*edit), profile=profile)
    assert [w.message.split(";")[0] for w in program.warnings] == [
        "the profile is stale: 'main' has changed"
    ]
    functions = program.functions("gimple")
    assert (functions["main"].count, functions["thrice"].count) == (None, 30)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-20], "not a profile, or not a whole one"),
        (lambda text: "[]", "not a profile"),
        (lambda text: text.replace('"version":1', '"version":2'), "of version 2"),
        (lambda text: text.replace("[0,270]", "[0,-270]"), r"damaged at \[0, -270\]"),
        (lambda text: text.replace("[0,270]", "7"), "damaged"),
        (lambda text: text.replace('"loops"', '"hoops"'), "damaged at 'loops'"),
    ],
)
def test_a_bad_file_is_named(profile, tmp_path, change, message):
    (tmp_path / "p").write_text(change(profile.text()))
    with pytest.raises(isalab.InputError, match=f"p: error: .*{message}"):
        isalab.compile(SOURCE, profile=tmp_path / "p")


def test_a_file_saved_again_by_an_editor_is_the_same(profile, tmp_path):
    text = json.dumps(json.loads(profile.text()), indent=1).replace("\n", "\r\n")
    for encoding in "utf-8-sig", "utf-16":
        (tmp_path / "p").write_bytes(text.encode(encoding))
        assert profiles.read(tmp_path / "p") == profile


def test_recording_from_the_shell_writes_each_file_once(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log").write_text("")
    text = '#include <stdio.h>\nint main(void) { fputs("x", fopen("log", "a")); puts("hi"); }'
    (tmp_path / "a.c").write_text(text)
    with open(tmp_path / "log") as nothing:
        monkeypatch.setattr("sys.stdin", nothing)
        assert main(["run", "-q", "a.c", "--write", "log", "--profile-out", "p"]) == 0
    assert ((tmp_path / "log").read_text(), capfd.readouterr().out) == ("x", "hi\n")
    assert main(["cc", "a.c", "--profile", "p", "--profile", "p", "--dump", "gimple"]) == 0
    assert "main () [count 2]" in capfd.readouterr().out


def test_the_commonest_callee_of_a_pointer_is_inlined(profile):
    program = isalab.compile(SOURCE, profile=profile, inline_hot=True, verify=True)
    assert "calls `twice` 90% of the time" in str(program.remarks)
    result = program.run(stdin="100")
    assert result.stdout == b"630\n"
    assert "twice" not in result.by_function() and "thrice" in result.by_function()


def test_code_that_never_ran_is_placed_after_all_that_did(profile):
    executable = isalab.compile(SOURCE, profile=profile, place=True).executable
    order = [symbol.name for symbol in executable.functions]
    assert order.index("main.cold") > max(map(order.index, ["main", "twice", "thrice", "vfprintf"]))
    assert abs(order.index("main") - order.index("twice")) == 1


def test_a_cold_part_stays_within_reach_of_its_branches():
    """200 KB of hot code would put the cold parts beyond a MIPS branch, if they all came last."""
    # A word of zero is a nop.
    function = "f{0}: .zero 40000\njr $31\nnop\n.size f{0}, .-f{0}\n"
    opening = ".section .text.f{0}\n.globl f{0}\n.type f{0}, @function\n"
    padding = ".set noreorder\n" + "".join((opening + function).format(n) for n in range(5))
    calls = "".join(f"void f{n}(void); f{n}();" for n in range(5))
    source = "#include <stdio.h>\nint main(int argc) {"
    source += f'for (int i = 0; i < 9; i++) {{ {calls} if (argc > 1) printf("%d", i); }} }}'
    files = {"main.c": source, "padding.s": padding}
    program = isalab.compile(
        files, "loongson", profile=trained(files, target="loongson"), place=True
    )
    assert "main.cold" in str(program.assembly)
    assert program.run(args=["x"]).stdout == b"012345678"


def test_a_budget_of_nothing_adds_nothing():
    source = KERNELS / "wordcount.c"
    counts = trained(source)
    none = {f"{name}_growth": 0 for name in GUIDED if name != "place"}
    plain, held, free = (
        isalab.compile(source, profile=counts, **options)
        for options in ({"place": True}, GUIDED | none, GUIDED)
    )
    assert "budget that unroll-growth sets is spent" in str(held.remarks)
    assert len(held.executable.code[0]) <= len(plain.executable.code[0]) + 64
    assert len(free.executable.code[0]) > len(plain.executable.code[0]) + 128


@pytest.mark.parametrize("name", ["avltree", "bytecode", "integrate"])
def test_kernels_stay_right_with_true_unrelated_and_absent_profiles(name, profile, tmp_path):
    source = KERNELS / f"{name}.c"
    expected, own = isalab.compile(source, opt=0).run(timing=False).stdout, trained(source)
    for target, counts in ("sw64", profile), ("loongson", ()), ("sw64", own), ("loongson", own):
        program = isalab.compile(source, target, profile=counts, verify=True, **GUIDED)
        assert bool(program.warnings) == (counts is profile)
        assert program.run(timing=False).stdout == expected
    (tmp_path / "a.out").write_bytes(program.elf)
    (tmp_path / "a.out").chmod(0o755)
    assert subprocess.check_output([*qemu(), tmp_path / "a.out"]) == expected


def test_an_edited_program_is_not_given_the_counts_of_its_c():
    program = isalab.compile("int main(void) { for (volatile int i = 0; i < 33; i++); }")
    edited = program.edit("gimple", program.stages["gimple"].replace("33", "77"))
    profile = isalab.record_profile(edited, edited.run(timing=False))
    [counts] = profile.executables.values()
    assert not profile.functions and 77 in counts["addresses"].values()
