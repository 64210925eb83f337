"""Time from a key on a slider to the repainted disambiguation view, measured in the browser.

    python benchmarks/alias.py [--moves N]

Each move gives a problem that has not been solved before. The clock stops at the first frame that
is painted after the last picture to change has reached the page.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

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
    watcher.observe(target, { childList: true });
  });
}"""


def measure(lab, arguments, moves):
    lab.run("import isalab\nfrom isalab.alias import *", f"isalab.disambiguate({arguments})")
    view = lab.page.locator(".isalab-alias")
    expect(view).to_contain_text("The fast copy may run")
    view.evaluate("view => view.scrollIntoView()")
    for name, (selector, picture) in SLIDERS.items():
        field = view.locator(selector).first
        if field.locator("input").input_value().isalpha():
            continue  # moving it would replace the symbol
        handle, times = field.get_by_role("slider"), []
        for _ in range(moves):
            lab.page.wait_for_timeout(200)
            handle.evaluate(WATCH, picture)
            handle.press("ArrowRight")
            times.append(lab.page.evaluate("window.timed"))
        yield name, times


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
        for loop, arguments in LOOPS.items():
            lab = Lab(browser, server)
            for slider, times in measure(lab, arguments, moves):
                median = statistics.median(times)
                print(f"{loop}, {slider}: median {median:.0f} ms, most {max(times):.0f}")
            lab.close()


if __name__ == "__main__":
    main()
