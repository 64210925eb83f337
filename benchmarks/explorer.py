"""Time from a click on a switch to the repainted explorer, measured in the browser.

    python benchmarks/explorer.py [--switches NAME,NAME] [--flips N] [FILE.c ...]

Before each flip the program moves down a line, so that no earlier flip's code can be reused.
The clock stops at the first frame that is painted after the new cycle count reaches the page.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from isalab.lab import warm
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
    arguments = parser.parse_args()
    path = shutil.which("chromium") or sys.exit("This needs chromium on PATH.")
    warm()
    with (
        tempfile.TemporaryDirectory() as scratch,
        jupyterlab(Path(scratch)) as server,
        chromium(path) as browser,
    ):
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
