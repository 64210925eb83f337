"""The wheel holds what an installation needs, and declares what it imports."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def name_in(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def test_the_wheel_holds_every_file_of_the_package_and_the_course():
    builder = pytest.importorskip("hatchling.builders.wheel").WheelBuilder(str(ROOT))
    held = {Path(file.distribution_path) for file in builder.recurse_included_files()}
    homes = {"isalab": ".", **dict.fromkeys(["notebooks", "kernels", "data"], "isalab/share")}
    wanted = {
        home / path.relative_to(ROOT)
        for folder, home in homes.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and not {"__pycache__", ".ipynb_checkpoints"} & {*path.parts}
    }
    assert wanted - held == set()
    assert [path for path in held if path.parts[0] != "isalab" or "solutions" in path.parts] == []


def test_every_library_that_is_imported_is_declared():
    imported = set()
    for path in (ROOT / "isalab").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                name = node.module if isinstance(node, ast.ImportFrom) else node.names[0].name
                imported.add(name.partition(".")[0])
    declared, providers = set(map(name_in, PROJECT["dependencies"])), packages_distributions()
    libraries = imported - sys.stdlib_module_names - {"isalab"}
    assert {it for it in libraries if declared.isdisjoint(map(name_in, providers[it]))} == set()


def test_conda_is_asked_for_the_same_versions():
    text = (ROOT / "environment.yml").read_text(encoding="utf-8")
    asked = set(re.findall(r"^  - (\w+[<>=~]\S+)", text, re.MULTILINE))
    assert asked - set(PROJECT["dependencies"]) == {f"python{PROJECT['requires-python']}"}
