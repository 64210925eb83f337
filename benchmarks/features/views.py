"""The views: the cell that opens each, and its controls. Selectors are Playwright's."""

from collections.abc import Callable
from typing import NamedTuple

from features.cases import AT_ONCE

SETUP = """import isalab
from pathlib import Path
from isalab.alias import Load, Store
files = [*map(Path, {files!r})]
program = isalab.compile(files, "loongson")
result = program.run()"""
PLOT, PAGE, BOARD = ".isalab-plot[data-drawn]", ".isalab-postlink-page", ".isalab-step-board"
RESULTS = ".isalab-results"
TABS = (
    "Step", "Remarks", "Addresses", "Flow graph", "Registers", "Edit", "Cycles", "Gains",
    "Pipeline", "Cache", "Layout", "Pairs", "Save",
)  # fmt: skip


class Control(NamedTuple):
    use: Callable  # is given the view, and how often it has been used before
    answer: str  # CSS for what it changes
    uses: int = 4
    target: float = AT_ONCE
    is_stopped: bool = False  # Stop is pressed as soon as it shows
    must_answer: bool = False  # progress and Stop will not do in place of the answer
    still: int = 350  # milliseconds with no change and no Stop, after which the answer is whole


class View(NamedTuple):
    cell: str
    drawn: str  # CSS for what is there at last
    controls: dict[str, Control]
    before: str = ""  # code that is not timed
    takes_a_program: bool = True


def click(*selectors):
    """Each in turn."""
    return lambda view, n: view.locator(selectors[n % len(selectors)]).first.click()


def press(selector, *keys):
    return lambda view, n: view.locator(selector).first.press(keys[n % len(keys)])


def keyed(role, name, key, answer=PLOT, uses=1):
    """A control that is found as a screen reader finds it, and worked from the keyboard."""
    return {name: Control(press(f"role={role}[name='{name}']", key), answer, uses)}


def buttons(*names, answer=PLOT, uses=1):
    each = (keyed("button", name, "Enter", answer, uses) for name in names)
    return {name: control for one in each for name, control in one.items()}


def tab(title):
    is_long = title == "Gains"  # it compiles the program once for each switch
    return Control(click(f"role=tab[name='{title}']"), ".isalab-tabs", 1, is_stopped=is_long)


def flip(*switches):
    """A different switch each time, so that nothing compiled before can be used."""
    return click(*(f".isalab-switches label:has(:text-is('{name}')) input" for name in switches))


def loop(arguments, sliders=("step h", "N", "d = ")):
    """Each move of a slider gives a problem that has not been solved before."""

    def slider(field, picture="derivation"):
        move = press(f"{field} [role=slider]", "ArrowRight")
        return Control(move, f".isalab-alias-{picture}", target=0.15, must_answer=True)

    controls = {"offset": slider(".isalab-access .isalab-field")}
    for name in sliders:
        field = (
            f".isalab-field:has(> :text('{name}'))"
            if "=" in name
            else f".isalab-field:has(> :text-is('{name}'))"
        )
        controls[name.strip(" =")] = slider(field, "bytes" if "=" in name else "derivation")
    cell = f"isalab.disambiguate({arguments})"
    return View(cell, ".isalab-alias-derivation *", controls, takes_a_program=False)


def kernel(name):
    flips = {
        "RTL switch": flip("scaled-address", "schedule", "cse", "hoist-insns"),
        "GIMPLE switch": flip("sink", "licm", "merge-tests", "reassociate"),
    }
    controls = {label: Control(use, RESULTS, must_answer=True) for label, use in flips.items()}
    cell = f"isalab.explore(isalab.paths.KERNELS / '{name}', tab='Switches')"
    return View(cell, ".isalab-figure", controls, takes_a_program=False)


def scroll(view, n):
    view.locator(".isalab-listing").last.hover()
    view.page.mouse.wheel(0, 100_000)


# An editor compiles after a pause in the typing, or at Shift+Enter. This waits the pause out.
KEY = Control(
    press("textarea", "Enter"), ".isalab-painted", 2, is_stopped=True, must_answer=True, still=1000
)
COPY = "[Load(0, 4), Store(0, 4)]"
STRIDED = "[*(Load(12 * n, 4) for n in range(5)), Store(0, 4), Store(20, 4)]"
VIEWS = {
    "explore": View(
        "isalab.explore(files, tab='Switches')",
        ".isalab-figure",
        {
            "RTL switch": Control(flip("schedule", "cse"), RESULTS, 2),
            "GIMPLE switch": Control(flip("licm", "sink"), RESULTS, 2),
            "pass slider": Control(press("[aria-label=Pass]", "ArrowRight"), ".isalab-pane"),
            "a C line": Control(
                click(*(f".isalab-line:text-is('{n}')" for n in (9, 11, 13, 15))), ".isalab-pane"
            ),
            "mark changes": Control(click("text=mark changes"), ".isalab-pane", 2),
            "scroll far": Control(scroll, ".isalab-listing", 1),
            "a key": KEY,
            "edit": Control(press("textarea", "Space+Shift+Enter"), RESULTS, 1),
            **{f"tab {title}": tab(title) for title in TABS},
        },
    ),
    "explore squares.c": kernel("squares.c"),
    "explore dijkstra.c": kernel("dijkstra.c"),
    "pipeline": View(
        "isalab.pipeline(result)",
        PLOT,
        buttons("Later", uses=4)
        | keyed("combobox", "rows", "ArrowDown", uses=2)
        | keyed("checkbox", "ports, queues", "Space", uses=2),
    ),
    "caches": View(
        "isalab.caches(result)",
        PLOT,
        keyed("combobox", "size", "ArrowUp", uses=4)
        | buttons("By owner", "Set map", "Sizes")
        | buttons("Evictions", answer=f"{PLOT}, .widget-html-content")  # words, if there are none
        | buttons("Step", answer=".isalab-step, .widget-html-content:has(.isalab-step)"),
    ),
    "fold": View(
        "isalab.fold(result, other)",
        PLOT,
        keyed("slider", "size", "ArrowRight", uses=4)
        | keyed("slider", "block", "ArrowRight", uses=2)
        | keyed("checkbox", "load forwarding", "Space", uses=2),
        "other = isalab.compile(files, 'loongson', 0).run()",
    ),
    "rewriting": View(
        "isalab.rewriting(better, page='chains')",
        f"{PAGE} svg",
        buttons("Next", answer=PAGE, uses=4)
        | buttons("Calls", "Two ends", "Branches", answer=PAGE),
        "better = isalab.postlink.optimise(program, isalab.record_profile(program, result))",
    ),
    "step": View(
        "isalab.step(program)",
        ".isalab-step-next",
        buttons("Instruction", "Over", answer=BOARD, uses=4) | buttons("Continue", answer=BOARD),
    ),
    "edit": View(
        "isalab.edit(program, 'ssa')",
        ".isalab-figure",
        {
            "a mistake, then a change": Control(
                press("textarea", "?+Shift+Enter", "Backspace+Space+Shift+Enter"), RESULTS, 2
            ),
            "a key": KEY,
        },
    ),
    "export a picture": View(
        "display(shown); await shown.export('view.png', overwrite=True)",
        ".jp-OutputArea-executeResult",
        {},
        "shown = isalab.explore(files); shown.wait()",
    ),
    "disambiguate a copy": loop(f"{COPY}, step=4"),
    "disambiguate ten pairs": loop(f"{STRIDED}, step=40, iterations=4, method='exact'"),
    "disambiguate in closed form": loop(f"{COPY}, step='h', iterations='N'", ()),
}
