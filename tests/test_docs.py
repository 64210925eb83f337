"""The manual stays true: its links lead somewhere, and its reference is current."""

import re
from pathlib import Path

import pytest

import isalab
from isalab.cli import COMMANDS, main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    links = re.findall(r"\[[^\]\n]+\]\(([\w./-]+\.\w+)(?:#[^)]*)?\)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_options_page_is_what_the_registry_prints(capsys):
    assert main(["options"]) == 0
    assert capsys.readouterr().out == (ROOT / "docs/options.md").read_text()


def test_every_command_and_name_is_described():
    commands, api = ((ROOT / "docs" / name).read_text() for name in ("commands.md", "api.md"))
    assert [name for name in COMMANDS if f"isalab {name}" not in commands] == []
    assert [name for name in isalab.__all__ if f"isalab.{name}" not in api] == []
