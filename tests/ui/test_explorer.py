"""The explorer's logic, driven as the browser drives it, but without one."""

import re
import threading
import zlib
from xml.etree import ElementTree

import pytest

import isalab
from isalab import targets
from isalab.diagnostics import NOWHERE, InputError, Origin
from isalab.gimple.ir import Assign, Const
from isalab.gimple.rewrite import emit_before, rewrite
from isalab.ui import runs
from isalab.ui.explorer import heat

FILL = """\
long a[100];
__attribute__((noinline)) void fill(long n) {
    for (long i = 0; i < n; i++)
        a[i * i] = n - i;
}
int main(void) {
    for (int k = 0; k < 30; k++)
        fill(7);
    return a[4];
}
"""


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def opened(source=FILL, **settings):
    explorer = isalab.explore(source, **settings)
    explorer.wait()
    return explorer


def type_in(explorer, text):
    explorer.source.files = {**explorer.source.files, explorer.source.current: text}
    explorer.wait()


def view(explorer, title):
    explorer.tabs.select(title)
    explorer.wait()
    shown = explorer.tabs.page.view
    if hasattr(shown, "work"):
        shown.work.wait()
    return shown


def lit(pane, strength):
    return [pane.lines[i].text.strip() for i, s in pane.lit["rows"].items() if s == strength]


def marks(pane):
    return [line.mark + line.text.split()[0] for line in pane.lines if line.mark != " "]


def test_a_switch_shows_what_it_changed_beside_the_earlier_figures():
    explorer = opened(scaled_address=False)
    explorer.controls.switches["scaled-address"].value = True
    off, on = (isalab.compile(FILL, scaled_address=value).run() for value in (False, True))
    assert explorer.result.cycles == on.cycles
    assert {"-sll", "-addl", "+s8addl"} <= set(marks(explorer.assembly))
    assert f"<b>{on.instructions:,}</b>" in explorer.figures.value
    assert f"was {off.instructions:,}" in explorer.figures.value
    assert "was: scaled-address off" in explorer.figures.value
    explorer.marks_changes.value = False
    assert not marks(explorer.assembly)


def test_switches_follow_the_level_unless_the_user_has_set_them():
    explorer = opened()
    switches = explorer.controls.switches
    switches["licm"].value = False
    explorer.controls.level.value = 0
    assert not switches["inline"].value
    explorer.controls.level.value = 3
    assert switches["inline"].value and not switches["licm"].value
    assert explorer.program.options["licm"] is False and explorer.program.options.level == 3


def test_every_target_offers_its_own_machines_and_switches():
    explorer = opened(machine="inorder4")
    controls = explorer.controls
    for name in reversed(targets.NAMES):
        controls.target.value = name
        for control in controls.arch, controls.machine:
            for choice in control.options:
                control.value = choice
                assert explorer.result.exit_code == 5
        assert explorer.program.target.name == name
        assert explorer.program.architecture == controls.arch.value
        assert explorer.result.machine.name == controls.machine.value
        shown = controls.switches["scaled-address"] in controls.toolbar.children
        assert shown == ("scaled-address" in explorer.program.options)


def test_the_board_lists_each_option_once_and_finds_them_by_their_help():
    explorer = opened()
    board = view(explorer, "Switches")

    def listed():
        return [each.description for box in board.listed.children[1::2] for each in box.children]

    for explorer.controls.target.value in targets.NAMES:
        assert explorer.program and sorted(listed()) == sorted(explorer.program.options)
    board.search.value = "multiple BYTES"
    assert {"align-functions", "align-loops"} <= set(listed()) and "licm" not in listed()


def test_the_caret_selects_the_nearest_expression_and_lights_its_line_less():
    explorer = opened()
    explorer.source.hear(line=4, column=len("        a[i *"))
    assert [text.split()[0] for text in lit(explorer.assembly, 2)] == ["mull"]
    assert re.fullmatch(r"_\d+ = i_\d+ \* i_\d+;", *lit(explorer.stage, 2))
    assert {"subl", "stl"} <= {text.split()[0] for text in lit(explorer.assembly, 1)}
    explorer.source.hear(line=4, column=1)
    assert explorer.selection.origin == Origin("main.c", 4, 0) and not lit(explorer.assembly, 2)
    explorer.assembly.hear(clear=True)
    assert explorer.selection.origin == NOWHERE and not explorer.stage.lit["rows"]


def test_the_slider_marks_each_pass_and_keeps_its_place():
    explorer = opened(stage="rotate-loops")
    stages, slider = explorer.program.stages, explorer.slider
    for slider.index, (name, stage) in enumerate(stages.items()):
        assert [x.text for x in explorer.stage.lines if x.mark != "-"] == stage.splitlines()
        assert slider.stops[slider.index]["is_idle"] == (explorer.stage.note == "changed nothing")
        assert slider.stage.name == name
    slider.index = [*stages].index("ssa")
    assert any(x.mark == "+" and "PHI" in x.text for x in explorer.stage.lines)
    slider.index = [*stages].index("rotate-loops")
    for value in False, True:
        explorer.controls.switches["rotate-loops"].value = value
        explorer.wait()
        assert (slider.stage.name == "rotate-loops") == value


@pytest.mark.parametrize("target", targets.NAMES)
def test_counts_reach_the_right_instructions_of_functions_that_share_a_name(target):
    spin = "static __attribute__((noinline)) void spin(volatile int *p) {{ *p = {}; }}\n"
    files = {
        "a.c": spin.format(11) + "void a(int *p) { for (int i = 0; i < 30; i++) spin(p); }",
        "b.c": spin.format(22) + "void a(int *); int x; int main(void) { a(&x); spin(&x); }",
    }
    explorer = opened(files, target=target)
    lines = explorer.assembly.lines
    runs = heat.runs(explorer.trial, lines)
    counts = {n: {c for i, (c, _) in runs.items() if lines[i].origin[:2] == (n, 1)} for n in files}
    assert counts == {"a.c": {30}, "b.c": {1}}
    costs = explorer.result.by_function()
    assert sum(c for _, c in runs.values()) == sum(costs[n].cycles for n in ("a", "spin", "main"))


def test_counts_go_on_after_inline_assembly_that_is_longer_than_it_looks():
    source = """int main(int n) {
        asm("1:\\n addiu %0,%0,-1; bgtz %0,1b\\n li %0,0x12345" : "+r"(n));
        return n & 7; }"""
    explorer = opened(source, target="loongson")
    lines = explorer.assembly.lines
    assert "andi" in {lines[index].text.split()[0] for index in heat.runs(explorer.trial, lines)}


def test_help_comes_from_the_row_that_an_instruction_uses():
    pane = opened().assembly
    tips = {
        line.text.split()[0]: pane.content["tips"][tip]
        for line, tip in zip(pane.lines, pane.content["tip_of"], strict=True)
    }
    assert tips["s8addl"] == "s8addl ra,rb,rc\nrc = ra * 8 + rb\nalu: latency 1 on sw3231"
    assert tips["addl"].startswith("addl ra,lit,rc") and tips["fill:"] == ""


def test_an_error_is_at_its_line_and_the_last_result_stays():
    explorer = opened()
    result, assembly = explorer.result, explorer.assembly.content
    type_in(explorer, FILL.replace("n - i", "m - i"))
    assert explorer.source.footer.startswith("main.c:4:20: error:")
    assert explorer.source.margin["flags"][4]["kind"] == "error"
    assert 4 not in explorer.source.margin["heat"] and 3 in explorer.source.margin["heat"]
    assert explorer.result is result and explorer.assembly.content == assembly
    type_in(explorer, FILL.replace("n - i", "n + i"))
    assert explorer.result.exit_code == 9 and not explorer.source.is_alarming


@pytest.mark.parametrize("text", ["", "int main(void) {", "#include <absent.h>", "\0"])
def test_an_explorer_that_opens_on_wrong_c_can_be_mended(text):
    explorer = opened(text)
    assert explorer.result is None and explorer.source.is_alarming
    explorer.source.hear(line=1, column=1)
    explorer.stage.hear(step=1)
    for title in explorer.tabs.pages:
        view(explorer, title)
    type_in(explorer, FILL)
    assert explorer.result.exit_code == 5


def test_a_function_is_shown_without_a_main():
    explorer = opened("long get(long *p, long i) { return p[i]; }")
    assert any("s8addl" in line.text for line in explorer.assembly.lines)
    assert "main" in explorer.source.footer and "main" in explorer.figures.value
    assert "s8addl" in view(explorer, "Flow graph").sheet.html
    assert "live at once" in view(explorer, "Registers").sheet.html


def test_a_fault_is_shown_at_its_line_and_is_not_compared():
    explorer = opened()
    type_in(explorer, FILL.replace("fill(7)", "fill(1L << 20)"))
    assert explorer.source.margin["flags"][4]["title"].startswith("the program crashed")
    assert "crashed" in explorer.figures.value and "was " not in explorer.figures.value


def test_an_endless_printer_ends_at_the_limit_with_bounded_output(monkeypatch):
    monkeypatch.setattr(runs, "MAX_INSTRUCTIONS", 2_000_000)
    explorer = opened('#include <stdio.h>\nint main(void) { for (;;) puts("<b>again and again"); }')
    shown = view(explorer, "Output").output.value
    assert len(explorer.result.stdout) > len(shown) and "<b>" not in shown
    assert "Only the first" in shown and "stopped" in explorer.figures.value


def test_arguments_and_input_reach_the_program():
    echo = 'int main(int c, char **v) { printf("%s:%c", v[c - 1], getchar()); }'
    explorer = opened(f"#include <stdio.h>\n{echo}", args=["one"], stdin="a")
    console = view(explorer, "Output")
    assert explorer.result.stdout == b"one:a"
    console.args.value, console.stdin.value = "x 'two words'", "b"
    console.args.value = "'unclosed"
    assert explorer.result.stdout == b"two words:b"


def test_a_warning_and_a_lack_of_input_are_told():
    explorer = opened('#include <stdio.h>\nint main(void) {\n long n; scanf("%d", &n);\n}\n')
    explorer.source.hear(line=5, column=1)
    console = view(explorer, "Output")
    assert explorer.source.footer.startswith("main.c:3:") and "warning" in console.output.value
    assert "asked for input" in console.output.value
    console.stdin.value = "1"
    assert "asked for input" not in view(explorer, "Output").output.value
    assert "asked for input" not in view(opened(), "Output").output.value


def test_the_address_view_follows_the_check():
    explorer = opened(scaled_address=False)
    html = view(explorer, "Addresses").check.html
    assert re.search(r"\(plus \(mult .*>split<.*Resulting.*sll .*addl .*stl ", html)
    explorer.controls.switches["scaled-address"].value = True
    html = view(explorer, "Addresses").check.html
    assert (
        re.search(r">matched<.*>accepted<.*Resulting.*s8addl .*stl ", html) and "sll " not in html
    )


def test_a_remark_selects_its_line():
    explorer = opened()
    view(explorer, "Remarks").sheet.hear(pick=0)
    assert explorer.selection.origin in {remark.origin for remark in explorer.program.remarks}
    assert explorer.source.margin["flags"][explorer.selection.origin.line]["kind"] == "remark"


def test_remarks_can_be_narrowed_to_a_pass_or_to_what_was_declined():
    explorer = opened()
    remarks = view(explorer, "Remarks")
    assert ">done<" in remarks.sheet.html and "`" not in remarks.sheet.html
    remarks.which.value = "rotate-loops"
    assert set(re.findall(r"\d</td><td>([\w-]+)<", remarks.sheet.html)) == {"rotate-loops"}
    remarks.which.value, remarks.only_missed.value = "all", True
    assert ">done<" not in remarks.sheet.html and ">not done<" in remarks.sheet.html


def test_gains_turn_off_a_choice_too():
    source = "volatile double x = 1; int main(void) { for (int i = 99; i--;) x = x * 0.5 + 1; }"
    cycles = view(opened(source, opt=0, fp_contract="fast"), "Gains").cycles
    before = dict(zip([*cycles][1:], cycles.values(), strict=False))
    assert cycles["fp-contract"] < before["fp-contract"]


def test_gains_run_from_every_switch_off_to_the_program_shown():
    explorer = opened(opt=1)
    cycles = view(explorer, "Gains").cycles
    on = {name for name, value in explorer.program.options.items() if value is True}
    assert cycles.keys() == {"", *on} and [*cycles.values()][-1] == explorer.result.cycles
    assert cycles[""] == isalab.compile(FILL, opt=1, **dict.fromkeys(on, False)).run().cycles


@pytest.mark.parametrize("target", targets.NAMES)
def test_the_flow_graph_has_loops_and_counts(target):
    explorer = opened(target=target, stage="ssa")
    explorer.source.hear(line=4, column=0)
    graph = view(explorer, "Flow graph")

    def texts():
        graph.work.wait()
        svg = ElementTree.fromstring(re.search("<svg.*</svg>", graph.sheet.html, re.DOTALL)[0])
        return " | ".join(each.text for each in svg.findall(".//{*}text"))

    assert graph.function.value == "fill" and graph.sheet.lit
    assert re.search(r"loop .*: 210 runs", texts()) and ": 30 runs" in texts()
    graph.which.value = False
    assert "PHI <" in texts() and "runs" not in texts()
    explorer.slider.index = 0
    assert "PHI <" not in texts()


def test_the_registers_view_tells_spilled_values_from_the_rest():
    def summary(count):
        loads = "".join(f"long v{n} = p[{n}];" for n in range(count))
        stores = "".join(f"p[{n}] = v{count - 1 - n};" for n in range(count))
        source = f"void turn(volatile long *p) {{ {loads} {stores} }}\nint main(void) {{}}"
        explorer = opened(source)
        explorer.source.hear(line=1)
        html = view(explorer, "Registers").sheet.html
        return [
            int(re.search(rf"(\d+) (<abbr[^>]*>)?{words}", html)[1])
            for words in ("live at", "spilled")
        ]

    assert summary(5) == [6, 0]  # the values and the pointer
    live, spilled = summary(40)
    assert live == 41 and live - 32 <= spilled <= live - 20


def test_a_hidden_tab_does_no_work():
    explorer = opened()
    cycles = view(explorer, "Cycles")
    before = cycles.causes.html
    view(explorer, "Output")
    explorer.controls.level.value = 0
    explorer.wait()
    assert cycles.causes.html == before != view(explorer, "Cycles").causes.html


def test_files_can_be_added_and_selection_crosses_them():
    explorer = opened('#include "two.h"\nint main(void) { return two(); }\n')
    files = view(explorer, "Save")
    for files.name.value, text in ("two.h", "int two();"), ("two.c", "int two() { return 2; }"):
        files.add()
        type_in(explorer, text)
    assert explorer.result.exit_code == 2 and explorer.source.current == "two.c"
    row = next(i for i, line in enumerate(explorer.assembly.lines) if line.text == "main:")
    explorer.assembly.hear(row=row)
    assert explorer.source.current == "main.c"


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"scaled_adress": False}, "did you mean 'scaled-address'"),
        ({"stage": "expnad"}, "did you mean 'expand'"),
        ({"tab": "Adresses"}, "did you mean 'Addresses'"),
        ({"machine": "gs464"}, "runs loongson code"),
        ({"target": "x86"}, "unknown target"),
    ],
)
def test_a_wrong_argument_raises(settings, message):
    with pytest.raises(InputError, match=message):
        isalab.explore(FILL, **settings)


NINES = "long f(long x) { return x * 9; }\nint main(int n) { return f(n) + f(n + 1); }\n"


def nines(shift):
    @isalab.gimple_pass
    def times_nine(fn, context):
        """Shift and add."""
        for stmt in list(fn.statements()):
            match stmt:
                case Assign("mul", [x, Const(9)]):
                    rewrite(stmt, "add", emit_before(fn, stmt, "shl", x, shift), x)
                    context.remarks.applied(stmt.origin, "a shift and an add")

    return times_nine


def test_ones_own_pass_has_a_switch_a_stage_and_remarks():
    explorer = opened(NINES, passes=[nines(3)], stage="times-nine", opt=1)
    assert any(line.mark == "+" and "<<" in line.text for line in explorer.stage.lines)
    assert "a shift and an add" in view(explorer, "Remarks").sheet.html
    assert "times-nine" in view(explorer, "Gains").cycles
    assert view(explorer, "Switches").listed.children[0].value == "Your passes"
    switch = explorer.controls.switches["times-nine"]
    assert switch in explorer.controls.toolbar.children and switch.tooltip == "Shift and add."
    switch.value = False
    assert "times-nine" not in explorer.program.stages and explorer.result.exit_code == 27


def test_a_pass_that_is_wrong_is_named_with_its_line():
    explorer = opened(NINES, passes=[nines(2)], stdin="unread")
    assert explorer.result.exit_code == 15 and "changes the result" in explorer.trouble.value
    assert explorer.source.margin["flags"][1]["kind"] == "error"
    explorer.controls.switches["times-nine"].value = False
    assert explorer.result.exit_code == 27 and not explorer.trouble.value
    broken = opened(NINES, passes=[isalab.gimple_pass(lambda fn: 1 / 0, name="broken")])
    assert "ZeroDivisionError" in broken.trouble.value and "1 / 0" in broken.trouble.value


def test_stop_ends_a_compilation_and_it_can_go_on():
    started, is_endless = threading.Event(), True

    @isalab.gimple_pass
    def dawdle(fn):
        while is_endless:
            started.set()

    explorer = isalab.explore(NINES, passes=[dawdle])
    started.wait()
    explorer.work.stop()
    assert explorer.result is None and explorer.notice.words.startswith("Stopped")
    is_endless = False
    explorer.notice.children[1].click()
    assert explorer.result.exit_code == 27


SIXTEENS = """struct { long key, rest; } table[64];
__attribute__((noinline)) long key(long i) { return table[i].key; }
int main(void) { long at = 0; for (int i = 0; i < 500; i++) at = key(at); return at; }
"""
S16 = {"syntax": "s16addl ra,rb,rc", "meaning": "rc = ra * 16 + rb", "encoding": "like s8addl"}


def test_an_extended_target_is_in_the_menu_beside_its_base():
    target = isalab.extend("sw64", isalab.Instruction(**S16, latency=3))
    explorer = opened(SIXTEENS, target=target, machine="inorder4")
    assert explorer.result.cycles == isalab.compile(SIXTEENS, target).run("inorder4").cycles
    assert any("ra * 16" in tip and "latency 3" in tip for tip in explorer.assembly.content["tips"])
    explorer.controls.target.value = "sw64"
    assert explorer.result.machine.name == "inorder4" and "-s16addl" in marks(explorer.assembly)
    explorer.controls.target.value = target.label
    assert explorer.program.target is target


def test_a_long_listing_is_sent_a_window_at_a_time():
    functions = "".join(f"long f{n}(long x) {{\n return x ^ {n + 1};\n}}\n" for n in range(400))
    explorer = opened(functions + FILL, opt=0, stage="ssa")
    assert explorer.stage.note.startswith("+")
    explorer.source.hear(line=1204, column=0)
    for pane in explorer.stage, explorer.assembly:
        start, sent = pane.content["start"], pane.content["lines"]
        assert len(sent) < len(pane.lines) / 2 and 0 <= pane.lit["reveal"][0] - start < len(sent)
        for near in [*range(0, len(pane.lines), 170), len(pane.lines) - 1]:
            pane.hear(near=near)
            line = pane.content["lines"][near - pane.content["start"]]
            assert line == pane.lines[near].text.expandtabs(2)
    assert 1204 not in explorer.source.margin["heat"]
    explorer.source.hear(drawn=[1000, 400])
    assert 1204 in explorer.source.margin["heat"]


def test_a_pair_is_one_click_from_being_an_instruction():
    explorer = opened(SIXTEENS)
    before, pairs = explorer.result, isalab.candidates(explorer.result)
    number = next(n for n, pair in enumerate(pairs) if pair.producer == "sll")
    view(explorer, "Pairs").sheet.hear(press=number)
    assert explorer.result.instructions == before.instructions - pairs[number].count
    assert explorer.result.exit_code == before.exit_code and "was: sw64" in explorer.figures.value


def test_the_edit_tab_follows_the_slider_and_saving_owns_up_to_its_text():
    explorer = opened(NINES, opt=0, args=["one"])
    edit = view(explorer, "Edit")
    view(explorer, "Save")
    explorer.slider.select("ssa")
    assert view(explorer, "Edit").text == explorer.program.stages["ssa"]
    edit.text = edit.text.replace("* 9", "* 2")
    assert edit.result.exit_code == 10 and "Edit tab" in view(explorer, "Save").caveat.words


def test_an_edit_arrives_as_lines_and_is_refused_over_another_text():
    explorer, edited = opened(), FILL.replace("a[4]", "a[9]")
    for checksum, status in (1, 5), (zlib.adler32(edited.encode()), 4):
        explorer.source.splice("main.c", ["    return a[9];"], 8, 2, checksum, "a window")
        assert explorer.result.exit_code == status


def test_input_that_is_typed_while_the_output_tab_is_drawn_is_heard():
    explorer = isalab.explore("int main(int count, char **words) { return count; }")
    explorer.wait()
    console = explorer.tabs.pages["Output"].view

    def type_meanwhile(_change):
        typist = threading.Thread(target=setattr, args=(console.stdin, "value", "typed"))
        typist.start()
        typist.join()

    console.args.observe(type_meanwhile, "value")
    explorer.controls.change(args=("a",))
    explorer.wait()
    assert explorer.controls.setup.stdin == b"typed"
