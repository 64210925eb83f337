import pytest

from tests.ui.browser import Lab, jupyterlab


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("jupyter")) as server:
        yield server


@pytest.fixture
def lab(browser, server, request):
    """A window on JupyterLab. A console error or a request to the network fails the test."""
    lab = Lab(browser, server)
    yield lab
    problems = list(lab.problems)
    lab.screenshot(request.node.name)
    lab.close()
    assert not problems, "\n".join(problems)
