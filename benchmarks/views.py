"""Time the cache, pipeline, folding and post-link views in a browser, from a key to the repaint.

    python benchmarks/views.py [--large]

`--large` uses a program of 5,000 lines, which runs ten times as long. A control has answered when
its picture is repainted, or when Stop appears. On a busy computer, go by the CPU time, which adds
up the browser, the server and the kernel.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.ui.browser import Lab, chromium, jupyterlab

USUAL = "source = isalab.paths.KERNELS / 'calculator.c'"
LARGE = """
function = '''long f{n}(long x)
{{
    for (int i = 0; i < 8; i++) {{
        if (x & 1)
            x = x * 3 + table[(x + {n}) & 8191];
        else
            table[i * {n} & 8191] = x >>= 1;
    }}
    return x;
}}
'''
source = 'long table[8192];' + ''.join(function.format(n=n) for n in range(500))
calls = ''.join(f'x += f{n}(x);' for n in range(500))
source += f'int main(void) {{ long x = 1; for (int i = 0; i < 200; i++) {{ {calls} }} return !x; }}'
"""
RUN = "program = isalab.compile(source, 'loongson')\nresult = program.run()\nprint(result)"
# For each view, its controls in the order of use: a role, a name, and the key to press.
VIEWS = {
    "isalab.caches(result)": [
        *(("button", name, "Enter") for name in ("By owner", "Evictions", "Set map", "Sizes")),
        *(("button", name, "Enter") for name in ("Step", "Next", "Next miss", "By line")),
        ("combobox", "size", "ArrowUp"),
    ],
    "isalab.pipeline(result)": [
        *[("button", "Later", "Enter")] * 2,
        ("combobox", "rows", "ArrowDown"),
        ("checkbox", "ports, queues", "Space"),
    ],
    "isalab.fold(result, result)": [
        *(("slider", name, "ArrowRight") for name in ("size", "size", "block", "ways")),
        ("checkbox", "load forwarding", "Space"),
    ],
    "isalab.rewriting(isalab.postlink.optimise(program))": [
        ("button", "Calls", "Enter"),
        ("slider", "edges", "ArrowRight"),
        *(("button", name, "Enter") for name in ("Chains", "Next", "Two ends", "Branches")),
        ("slider", "offset bits", "ArrowLeft"),
    ],
}
WATCH = """view => {
  let start, stop;
  addEventListener("keydown", (event) => (start = event.timeStamp), { once: true, capture: true });
  const drawn = () => [...view.querySelectorAll(".isalab-plot, .isalab-step, svg")]
    .filter((it) => it.checkVisibility() && it.ariaBusy !== "true")
    .map((it) => it.dataset.drawn ?? it.innerHTML).join();
  const before = drawn();
  window.timed = new Promise((resolve) => {
    function look() {
      if (view.querySelector(".isalab-work button")?.checkVisibility())
        stop ??= performance.now() - start;
      if (!drawn() || drawn() === before) return requestAnimationFrame(look);
      setTimeout(() => resolve([performance.now() - start, stop ?? 0]));
    }
    look();
    setTimeout(() => resolve([0, stop ?? 0]), 8000);
  });
}"""


def cpu_milliseconds():
    return 1000 * sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children(True))


def settle(page):
    while True:
        before = cpu_milliseconds()
        page.wait_for_timeout(400)
        if cpu_milliseconds() - before < 60:
            return


def measure(page, view, controls):
    view.scroll_into_view_if_needed()
    for role, name, key in controls:
        view.get_by_role(role, name=name, exact=True).focus()
        settle(page)
        view.evaluate(WATCH)
        before = cpu_milliseconds()
        page.keyboard.press(key)
        drawn, stop = page.evaluate("window.timed")
        cpu = cpu_milliseconds() - before
        progress = f"; Stop at {stop:.0f} ms" if stop else ""
        outcome = f"{drawn:5.0f} ms, {cpu:5.0f} ms of CPU" if drawn else "no new picture"
        print(f"  {name:16}{outcome}{progress}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--large", action="store_true")
    source = LARGE if parser.parse_args().large else USUAL
    with (
        tempfile.TemporaryDirectory() as scratch,
        jupyterlab(Path(scratch)) as server,
        chromium(shutil.which("chromium")) as browser,
    ):
        lab = Lab(browser, server)
        lab.run(f"import isalab.paths\n{source}\n{RUN}", *VIEWS)
        print(lab.page.locator(".jp-OutputArea-output").first.inner_text())
        for number, (call, controls) in enumerate(VIEWS.items()):
            print(call)
            measure(lab.page, lab.page.locator(".isalab").nth(number), controls)
        lab.close()


if __name__ == "__main__":
    main()
