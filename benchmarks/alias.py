"""Time from a key on a slider to the repainted disambiguation view, measured in the browser.

    python benchmarks/alias.py [--moves N]

Each move gives a problem that has not been solved before. The clock stops at the first frame that
is painted after the last picture to change has reached the page. On a busy computer, go by
the CPU time, which adds up all processes and threads.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.ui.browser import Lab, chromium, expect, jupyterlab

LOOPS = {
    "copy": "[Load(0, 4), Store(0, 4)], step=4",
    "stencil": "[Load(-512, 8), Load(-8, 8), Load(8, 8), Load(512, 8), Store(0, 8)], step=8",
    "ten pairs, strided": "[*(Load(12 * n, 4) for n in range(5)), Store(0, 4), Store(20, 4)], "
    "step=40, iterations=4, method='exact'",
    "closed form": "[Load(0, 4), Store(0, 4)], step='h', iterations='N'",
}
# Where a slider is, and the picture that its move changes last.
SLIDERS = {
    "h": (".isalab-field:has(> :text-is('step h'))", "derivation"),
    "N": (".isalab-field:has(> :text-is('N'))", "derivation"),
    "offset": (".isalab-access .isalab-field", "derivation"),
    "d": (".isalab-field:has(> :text('d = '))", "bytes"),
}
WATCH = """(handle, picture) => {
  const target = handle.closest(".isalab-alias").querySelector(`.isalab-alias-${picture}`);
  let start;
  addEventListener("keydown", (event) => (start = event.timeStamp), { once: true, capture: true });
  window.timed = new Promise((resolve) => {
    const watcher = new MutationObserver(() => {
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    watcher.observe(target, { childList: true, subtree: true });
  });
}"""


def cpu_milliseconds():
    """Of the browser, the server and the kernel, and of the driver that presses the keys."""
    return 1000 * sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children(True))


def measure(page, view, moves):
    for name, (selector, picture) in SLIDERS.items():
        field = view.locator(selector).first
        if field.locator("input").input_value().isalpha():
            continue  # moving it would replace the symbol
        handle = field.get_by_role("slider").element_handle()
        handle.focus()
        page.wait_for_timeout(1000)
        times, before = [], cpu_milliseconds()
        for _ in range(moves):
            handle.evaluate(WATCH, picture)
            page.keyboard.press("ArrowRight")
            times.append(page.evaluate("window.timed"))
            page.wait_for_timeout(200)
        cpu = (cpu_milliseconds() - before) / moves
        median = statistics.median(times)
        yield f"{name}: median {median:.0f} ms, most {max(times):.0f}; CPU {cpu:.0f} ms a move"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--moves", type=int, default=8, choices=range(1, 13), metavar="N")
    moves = parser.parse_args().moves
    path = shutil.which("chromium") or sys.exit("This needs chromium on PATH.")
    with (
        tempfile.TemporaryDirectory() as scratch,
        jupyterlab(Path(scratch)) as server,
        chromium(path) as browser,
    ):
        lab = Lab(browser, server)
        cells = [f"isalab.disambiguate({arguments})" for arguments in LOOPS.values()]
        lab.run("import isalab\nfrom isalab.alias import Load, Store", *cells)
        for number, loop in enumerate(LOOPS, 1):
            cell = lab.page.locator(".jp-Cell").nth(number)
            cell.evaluate("cell => cell.scrollIntoView()")
            expect(cell).to_contain_text("The fast copy may run")
            for line in measure(lab.page, cell, moves):
                print(f"{loop}, {line}", flush=True)
        lab.close()


if __name__ == "__main__":
    main()
