"""Every notebook runs from top to bottom, in a copy of the course, as a student would run it."""

import nbformat
import pytest
from nbclient import NotebookClient

from isalab.lab import copy_course
from isalab.paths import NOTEBOOKS

NAMES = sorted(path.name for path in NOTEBOOKS.glob("*.ipynb"))

# A view works on a thread and shows its own failures, so the cell that made it succeeds anyway.
WAIT_FOR_VIEWS = """
import gc
from isalab.ui.work import Work
for each in gc.get_objects():
    if type(each) is Work:
        each.wait()
"""


@pytest.mark.parametrize("name", NAMES)
def test_is_stored_without_outputs(name):
    notebook = nbformat.read(NOTEBOOKS / name, as_version=4)
    nbformat.validate(notebook)
    assert not [cell for cell in notebook.cells if cell.get("outputs")]
    assert "widgets" not in notebook.metadata


@pytest.mark.parametrize("name", NAMES)
def test_runs(name, tmp_path):
    copy_course(tmp_path)
    notebook = nbformat.read(NOTEBOOKS / name, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(WAIT_FOR_VIEWS))
    NotebookClient(notebook, timeout=600, store_widget_state=False).execute(
        cwd=tmp_path / "notebooks"
    )
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert outputs
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
