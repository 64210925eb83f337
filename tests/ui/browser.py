"""A real JupyterLab and a real browser with no network, for tests and benchmarks."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
from playwright.sync_api import expect, sync_playwright

from isalab.lab import copy_course, jupyter_command

SCREENSHOTS = Path(__file__).parents[2] / "test-results"
PATIENCE = 120_000  # milliseconds; only a failing test waits so long
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
expect.set_options(timeout=PATIENCE // 2)


class Server:
    """What `isalab lab` starts, kept apart from the user's own Jupyter settings."""

    def __init__(self, folder, url, token):
        self.folder, self.url, self.token = folder, url, token
        self.numbers = count(1)


@contextmanager
def jupyterlab(scratch):
    folder, runtime = scratch / "course", scratch / "runtime"
    copy_course(folder)
    private = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    environment = os.environ | {name: str(scratch / name) for name in private}
    environment["JUPYTER_RUNTIME_DIR"] = str(runtime)
    options = ["--no-browser", "--ServerApp.port=0", "--LabApp.expose_app_in_browser=True"]
    log = scratch / "jupyter.log"
    with log.open("w") as file:
        command = jupyter_command(folder, options)
        process = subprocess.Popen(command, env=environment, stdout=file, stderr=file)
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        record = runtime / f"jpserver-{process.pid}.json"
        while not (record.exists() and record.read_text().rstrip().endswith("}")):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        info = json.loads(record.read_text())
        yield Server(folder, f"http://127.0.0.1:{info['port']}", info["token"])
    finally:
        process.terminate()
        process.wait()


@contextmanager
def chromium(path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


class Lab:
    """One browser window on JupyterLab, the size of a small laptop's screen."""

    def __init__(self, browser, server):
        self.server, self.folder = server, server.folder
        self.problems = []
        self.context = browser.new_context(viewport={"width": 1366, "height": 768})
        self.context.set_default_timeout(PATIENCE)
        self.context.route(lambda url: urlsplit(url).hostname != "127.0.0.1", self._refuse)
        self.page = self._new_page()

    def _new_page(self):
        page = self.context.new_page()
        page.on("console", self._note_console)
        page.on("pageerror", lambda error: self.problems.append(f"exception: {error.stack}"))
        return page

    def open_file(self, path):
        """Another tab, which shows this file as HTML."""
        page = self._new_page()
        page.set_content(path.read_text(encoding="utf-8"))
        return page

    def open(self, path):
        """Open a notebook, such as "notebooks/01-tour.ipynb", and wait for its kernel."""
        workspace = f"{self.server.url}/lab/workspaces/w{next(self.server.numbers)}"
        self.page.goto(f"{workspace}/tree/{path}?token={self.server.token}")
        self._wait_for_kernel()

    def run(self, *cells):
        """Open a new notebook of these code cells beside the course's, and run them all."""
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        path = f"notebooks/test-{next(self.server.numbers)}.ipynb"
        (self.folder / "notebooks").mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, self.folder / path)
        self.open(path)
        self.run_all()

    def run_all(self):
        self.command("notebook:run-all-cells")
        errors = self.page.locator(".jp-OutputArea-output[data-mime-type$='jupyter.error']")
        tracebacks = self.page.locator(".jp-OutputArea-output", has_text="Traceback (most")
        failures = errors.or_(tracebacks).all_inner_texts()
        assert not failures, failures[0]

    def command(self, name, **arguments):
        """Do what a JupyterLab menu item does, and wait for it."""
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def reload(self):
        """Save the notebook and load the page again. The kernel lives on."""
        self.command("docmanager:save")
        self.page.reload()
        self._wait_for_kernel()

    def set_theme(self, name):
        """Change to "Light" or "Dark"."""
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        self.page.wait_for_selector(
            f"body[data-jp-theme-name='JupyterLab {name}']", state="attached"
        )
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def screenshot(self, name):
        self.page.screenshot(path=SCREENSHOTS / f"{name}.png")

    def close(self):
        """Shut the window and its kernels, and put the theme back."""
        self.context.close()
        self.context = self.context.browser.new_context()
        api = f"{self.server.url}/api/sessions"
        headers = {"Authorization": f"token {self.server.token}"}
        for session in self.context.request.get(api, headers=headers).json():
            self.context.request.delete(f"{api}/{session['id']}", headers=headers)
        theme = f"{self.server.url}/lab/api/settings/@jupyterlab/apputils-extension:themes"
        self.context.request.put(theme, headers=headers, data={"raw": "{}"})
        self.context.close()

    def _wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def _refuse(self, route):
        self.problems.append(f"request to the network: {route.request.url}")
        route.abort()

    def _note_console(self, message):
        if message.type == "error":
            self.problems.append(f"console: {message.text} ({message.location['url']})")
