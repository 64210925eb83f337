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
PLOT = ".isalab-plot[data-drawn]"
TABS = "Remarks", "Addresses", "Cycles", "Gains", "Flow graph", "Registers", "Pipeline", "Cache"


class Control(NamedTuple):
    use: Callable  # is given the view, and how often it has been used before
    answer: str  # CSS for what it changes
    uses: int = 4
    target: float = AT_ONCE


class View(NamedTuple):
    cell: str
    drawn: str  # CSS for what is there at last
    controls: dict[str, Control]
    before: str = ""  # code that is not timed
    takes_a_program: bool = True


def click(*selectors):
    """Each in turn."""
    return lambda view, n: view.locator(selectors[n % len(selectors)]).first.click()


def press(selector, key):
    return lambda view, n: view.locator(selector).first.press(key)


def pick(selector, *labels):
    return lambda view, n: view.locator(selector).first.select_option(label=labels[n % len(labels)])


def button(text):
    return f"role=button[name='{text}']"


def tab(title):
    return f".isalab-tabs .lm-TabBar-tab:has-text('{title}')"


def flip(*switches):
    """A different switch each time, so that nothing compiled before can be used."""
    return click(*(f".isalab-switches label:has(:text-is('{name}')) input" for name in switches))


def drop_down(label):
    return f".widget-dropdown:has(label:text-is('{label}')) select"


def loop(arguments, sliders=("step h", "N", "d = ")):
    """Each move of a slider gives a problem that has not been solved before."""

    def slider(field, picture="derivation"):
        move = press(f"{field} [role=slider]", "ArrowRight")
        return Control(move, f".isalab-alias-{picture}", target=0.15)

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


COPY = "[Load(0, 4), Store(0, 4)]"
STRIDED = "[*(Load(12 * n, 4) for n in range(5)), Store(0, 4), Store(20, 4)]"
VIEWS = {
    "explore": View(
        "isalab.explore(files, tab='Switches')",
        ".isalab-figure",
        {
            "RTL switch": Control(flip("schedule", "cse"), ".isalab-results", 2),
            "GIMPLE switch": Control(flip("licm", "sink"), ".isalab-results", 2),
            "pass slider": Control(press("[aria-label=Pass]", "ArrowRight"), ".isalab-pane"),
            "a C line": Control(
                click(*(f".isalab-line:text-is('{n}')" for n in (9, 11, 13, 15))), ".isalab-pane"
            ),
            "edit": Control(press("[aria-label='C source']", "Enter"), ".isalab-results", 2),
            **{
                f"tab {title}": Control(click(tab(title)), ".isalab-tabs .widget-tab-contents", 1)
                for title in TABS
            },
        },
    ),
    "pipeline": View(
        "isalab.pipeline(result)", PLOT, {"Later": Control(click(button("Later")), PLOT)}
    ),
    "caches": View(
        "isalab.caches(result)",
        PLOT,
        {
            "ways": Control(pick(drop_down("ways"), "1", "2", "8", "16"), PLOT),
            "page": Control(click(button("Sets"), button("Sizes")), PLOT, 2),
        },
    ),
    "fold": View(
        "isalab.fold(result, other)",
        PLOT,
        {"size": Control(press("[role=slider]", "ArrowRight"), PLOT)},
        "other = isalab.compile(files, 'loongson', 0).run()",
    ),
    "rewriting": View(
        "isalab.rewriting(better, page='chains')",
        ".isalab-postlink-page svg",
        {"Next": Control(click(button("Next")), ".isalab-postlink-page")},
        "better = isalab.postlink.optimise(program, isalab.record_profile(program, result))",
    ),
    "step": View(
        "isalab.step(program)",
        ".isalab-step-next",
        {
            "an instruction": Control(click(button("Instruction")), ".isalab-step-board"),
            "Continue": Control(click(button("Continue")), ".isalab-step-board", 1),
        },
    ),
    "edit": View(
        "isalab.edit(program, 'ssa')",
        ".isalab-figure",
        {"a key": Control(press("textarea", "Enter"), ".isalab-results", 2)},
    ),
    "disambiguate a copy": loop(f"{COPY}, step=4"),
    "disambiguate ten pairs": loop(f"{STRIDED}, step=40, iterations=4, method='exact'"),
    "disambiguate in closed form": loop(f"{COPY}, step='h', iterations='N'", ()),
}
