"""Each lesson from top to bottom, in a new kernel, until all its views have drawn."""

import sys

from features.cases import ISALAB, Case, Failed, Row, finish
from isalab.paths import NOTEBOOKS

LESSON_SECONDS = 30
RUN = """
import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], as_version=4)
notebook.cells.append(nbformat.v4.new_code_cell('''
import gc, isalab.ui.work
for each in gc.get_objects():
    if type(each) is isalab.ui.work.Work:
        each.wait()
'''))
nbclient.execute(notebook, timeout=600, store_widget_state=False)
"""


def cases(inputs):
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        yield Case("python", f"notebook {path.stem}", path.name, LESSON_SECONDS, judged="cold")


def measure(wanted, scratch):
    finish([*ISALAB, "lab", scratch / "lessons", "--copy-only"])
    for case in wanted:
        try:
            done = finish([sys.executable, "-c", RUN, case.how], scratch / "lessons/notebooks")
            yield Row(case, done.seconds, None, done.megabytes)
        except Failed as error:
            yield Row.failure(case, error)
