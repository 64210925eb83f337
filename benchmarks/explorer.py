"""Time from a click on a switch to the repainted explorer, measured in the browser.

    python benchmarks/explorer.py [--switches NAME,NAME] [--flips N] [FILE.c ...]
    python benchmarks/explorer.py --large

Before each flip the program moves down a line, so that no earlier flip's code can be reused.
The clock stops at the first frame that is painted after the new cycle count reaches the page.

With --large, each control is used once on the `script` application. Its answer is the first frame
in which the part that it acts on has changed, or Stop is on show.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from isalab.lab.warming import warm
from isalab.paths import KERNELS
from tests.ui.browser import Lab, chromium, expect, jupyterlab

FILES = [KERNELS / f"{name}.c" for name in ("squares", "quicksort", "matmul", "dijkstra")]
SWITCHES = "scaled-address,licm"  # the first redoes the RTL passes, the second everything
FLIP = """async (box, name) => {
  const explorer = box.closest(".isalab-explorer");
  const said = `was: ${name} ${box.checked ? "on" : "off"}`;
  const start = performance.now();
  await new Promise((resolve) => {
    const watcher = new MutationObserver(() => {
      if (!explorer.querySelector(".isalab-status").textContent.endsWith(said)) return;
      watcher.disconnect();
      resolve();
    });
    watcher.observe(explorer, { childList: true, subtree: true });
    box.click();
  });
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""
WATCH = """(explorer, part) => {
  const watch = (window.watch = { pause: 0 });
  const answered = () => (watch.answer ??= performance.now() - watch.start);
  const start = (event) => (watch.start ??= event.timeStamp);
  for (const kind of ["click", "keydown", "wheel"])
    addEventListener(kind, start, { capture: true, once: true });
  new PerformanceObserver((tasks) => {
    for (const task of tasks.getEntries()) watch.pause = Math.max(watch.pause, task.duration);
  }).observe({ type: "longtask" });
  new MutationObserver((changes) => {
    watch.changed = performance.now();
    const isAnswer = ({ target }) => target.closest(`${part}, .isalab-work`);
    if (watch.start && changes.some(isAnswer))
      requestAnimationFrame(() => setTimeout(answered));
  }).observe(explorer, { childList: true, subtree: true, attributeFilter: ["class"] });
}"""
SETTLED = """() => watch.answer && performance.now() - watch.changed > 1500
  && ![...document.querySelectorAll(".isalab-work button")].some((stop) => stop.offsetParent)"""
LARGE = """from isalab.studies import suite
script = suite.by_name("script")
isalab.explore(script.files, stdin=script.stdin)"""


def large_actions(page, explorer):
    """Each action's name, the part that should answer, and how to do it."""
    source, stage, assembly = (f".isalab-panes > :nth-child({n})" for n in (1, 2, 3))
    slider, results = explorer.get_by_role("slider"), ".isalab-results"

    def scroll():
        explorer.locator(assembly).hover()
        page.mouse.wheel(0, 100_000)

    yield "next pass", stage, lambda: slider.press("ArrowRight")
    yield "last pass", stage, lambda: slider.press("End")
    yield "scroll far", assembly, scroll
    yield "select", source, lambda: explorer.locator(assembly).click()
    yield "type", results, lambda: explorer.get_by_label("C source").press("Enter")
    yield "switch", results, explorer.get_by_label("scaled-address").first.click
    yield "mark changes", assembly, explorer.get_by_label("mark changes").click
    for tab in explorer.get_by_role("tab").all()[1:]:
        if tab.inner_text() != "Gains":  # it compiles the program once for each switch
            yield f"{tab.inner_text()} tab", ".isalab-tab-body", tab.click


def measure_large(lab):
    sizes = []

    def count_bytes(socket):
        for event in "framesent", "framereceived":
            socket.on(event, lambda frame: sizes.append(len(frame)))

    lab.page.on("websocket", count_bytes)
    lab.run("import isalab", LARGE)
    explorer = lab.page.locator(".isalab-explorer").first
    explorer.locator(".isalab-status").wait_for()
    print(f"opening: {sum(sizes) / 1000:,.0f} kB")
    for name, part, act in large_actions(lab.page, explorer):
        sizes.clear()
        explorer.evaluate(WATCH, part)
        act()
        lab.page.wait_for_function(SETTLED, polling=200)
        watch = lab.page.evaluate("watch")
        print(
            f"{name}: answer {watch['answer']:.0f} ms, longest pause {watch['pause']:.0f} ms, "
            f"{sum(sizes) / 1000:,.0f} kB",
            flush=True,
        )


def measure(lab, text, switches, flips):
    """The times of each switch, in milliseconds. An even number of flips puts it back."""
    lab.run("import isalab", f"isalab.explore({text!r}, tab='Switches')")
    explorer = lab.page.locator(".isalab-explorer")
    explorer.scroll_into_view_if_needed()
    status = explorer.locator(".isalab-status")
    expect(status).to_contain_text("exit status")
    times = {switch: [] for switch in switches}
    for moves, (switch, _) in enumerate(product(switches, range(flips + flips % 2)), 1):
        explorer.get_by_label("C source").fill("\n" * moves + text)
        expect(status).to_contain_text("before the edit")
        lab.page.wait_for_timeout(300)
        box = explorer.get_by_label(switch, exact=True).last
        times[switch].append(box.evaluate(FLIP, switch))
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="*", type=Path, default=FILES)
    parser.add_argument("--switches", type=lambda text: text.split(","), default=SWITCHES)
    parser.add_argument("--flips", type=int, default=10)
    parser.add_argument("--large", action="store_true")
    arguments = parser.parse_args()
    path = shutil.which("chromium") or sys.exit("This needs chromium on PATH.")
    warm()
    with (
        tempfile.TemporaryDirectory() as scratch,
        jupyterlab(Path(scratch)) as server,
        chromium(path) as browser,
    ):
        if arguments.large:
            measure_large(Lab(browser, server))
            return
        for file in arguments.files:
            lab = Lab(browser, server)
            measured = measure(lab, file.read_text(), arguments.switches, arguments.flips)
            lab.close()
            for switch, times in measured.items():
                print(
                    f"{file.name}, {switch}: median {statistics.median(times):.0f} ms, "
                    f"least {min(times):.0f}, most {max(times):.0f}, in {len(times)} flips"
                )


if __name__ == "__main__":
    main()
