import os

import pytest

from tests.references import tool
from tests.ui.browser import chromium


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running while it is open, so no module inherits one."""
    with chromium(tool("chromium")) as browser:
        yield browser


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))


def fail_if_skipped_in_ci(report):
    """CI installs every reference tool, so a skip there means that a check was lost."""
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report
