"""`isalab lab --app`, started as a lecturer starts it and used as a student uses it."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, Request, build_opener, urlopen

import psutil
import pytest
import websocket
from playwright.sync_api import expect

from isalab.cli import main
from tests.ui.browser import PATIENCE, Lab, Server

UNWARMED = "from isalab.lab import warming; warming.warm = id"  # to save time


@contextmanager
def served(folder, *flags, setting=""):
    """The command, run in a folder that holds files which are none of the page's business."""
    for name in "private.h", "private.png":
        (folder / name).write_text("confidential words")
    (folder / "voila.py").write_text("c.Voila.base_url = '/elsewhere/'")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    script = f"from isalab.ui.app import server\n{setting}\nfrom isalab.cli import main\nmain()"
    command = [sys.executable, "-Pc", script, "lab", "--app", "--no-browser", f"--port={port}"]
    private = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"
    environment = os.environ | {name: str(folder / name) for name in private}
    with (log := folder / "log").open("w") as file:
        process = subprocess.Popen([*command, *flags], cwd=folder, env=environment, stderr=file)
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while not (found := re.search(r"(http://\S+)/\?token=(\w{32,})", log.read_text())):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        server = Server(folder, *found.groups())
        server.process = psutil.Process(process.pid)
        yield server
        kernels = server.process.children()
    finally:
        process.terminate()
        process.wait()
    assert not psutil.wait_procs(kernels, timeout=10)[1]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with served(tmp_path_factory.mktemp("app")) as server:
        yield server


def get(app, path, has_token=True, **headers):
    headers |= {"Authorization": f"token {app.token}"} if has_token else {}
    try:
        with urlopen(Request(app.url + path, headers=headers)) as response:
            return response.status, response.read().decode()
    except HTTPError as error:
        return error.code, error.read().decode()


def new_kernel(app):
    """The page names its kernel before the explorer has been made."""
    with urlopen(f"{app.url}/?token={app.token}") as page:
        return next(filter(None, map(re.compile(rb'"kernelId": "(.*?)"').search, page)))[1].decode()


def test_it_listens_on_loopback_and_wants_its_token(app):
    listening = [each for each in app.process.net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    _, page = get(app, "/", has_token=False)
    assert "kernelId" not in page and "token" in page
    assert get(app, "/", Host="classroom.invalid")[0] == 403


def test_the_token_lets_a_visitor_in_but_sets_no_password(app):
    visitor = build_opener(HTTPCookieProcessor())
    secret = re.search(rb'name="_xsrf" value="(.*?)"', visitor.open(app.url).read())[1]
    form = {"_xsrf": secret, "password": app.token, "new_password": "mine now"}
    with visitor.open(f"{app.url}/login", urlencode(form).encode()) as page:
        assert any(b"kernelId" in line for line in page)
    assert not list((app.folder / "JUPYTER_CONFIG_DIR").rglob("*.json"))


def test_it_hands_out_no_other_file(app):
    up = "..%2f" * 12 + str(app.folder).lstrip("/")
    mounts = "", "/voila/files", "/voila/static", "/voila/labextensions", "/voila/api/themes"
    for mount in *mounts, "/voila/templates/isalab/static", "/voila/render", "/api/contents":
        for name in (
            "private.png",
            f"{up}/private.png",
            f"{app.folder}/private.png",
            "explorer.ipynb",
        ):
            status, text = get(app, f"{mount}/{name}")
            assert status >= 400 and "confidential" not in text, (mount, name)


def test_the_page_can_run_no_python(app):
    address = f"{app.url.replace('http', 'ws')}/api/kernels/{new_kernel(app)}/channels"
    channel = websocket.create_connection(f"{address}?token={app.token}", timeout=60)
    for kind in "execute_request", "complete_request", "inspect_request", "kernel_info_request":
        header = {"msg_id": kind, "msg_type": kind, "session": "s", "version": "5.3"}
        content = {"code": "1 + 1", "silent": False, "cursor_pos": 0}
        message = {"header": header, "parent_header": {}, "metadata": {}, "content": content}
        channel.send(json.dumps({**message, "channel": "shell"}))
    # A kernel answers in order, so the others went unheard.
    while (reply := json.loads(channel.recv()))["channel"] != "shell":
        pass
    channel.close()
    assert reply["parent_header"]["msg_id"] == "kernel_info_request"


def wait_until_ended(app, kernel):
    deadline = time.monotonic() + PATIENCE / 1000
    while get(app, f"/api/kernels/{kernel}")[0] != 404:
        assert time.monotonic() < deadline
        time.sleep(0.5)


def test_a_kernel_that_grows_too_large_is_ended(tmp_path):
    with served(tmp_path, setting=f"{UNWARMED}; server.KERNEL_BYTES = 100 << 20") as app:
        wait_until_ended(app, new_kernel(app))


def test_a_crowd_is_refused_until_an_idle_kernel_ends(tmp_path):
    setting = f"{UNWARMED}; server.MAX_PAGES, server.IDLE_SECONDS = 1, 5"
    with served(tmp_path, "--MappingKernelManager.cull_interval=1", setting=setting) as app:
        kernel = new_kernel(app)
        assert get(app, "/")[0] == 503
        wait_until_ended(app, kernel)


def test_a_folder_is_refused(capsys):
    assert main(["lab", "--app", "mine"]) == 1
    assert "takes no DIR" in capsys.readouterr().err


def test_a_student_uses_the_page(app, browser):
    lab = Lab(browser, app)
    page = lab.page
    page.goto(f"{app.url}/?token={app.token}")
    editor = page.get_by_label("C source")
    expect(page.locator(".isalab-figure").first).to_contain_text("cycles")
    lab.screenshot("app-light")

    page.get_by_role("button", name="Dark theme").click()
    for part in "body", ".isalab-explorer":
        expect(page.locator(part)).to_have_css("background-color", "rgb(17, 17, 17)")
    for tab in "Pipeline", "Cache":
        page.get_by_role("tab", name=tab).click()
        page.locator(".isalab-tabs canvas:visible").first.wait_for()
    lab.screenshot("app-dark")

    editor.fill(f'#include "{app.folder}/private.h"')
    expect(page.locator(".isalab-foot").first).to_contain_text("cannot find the header")
    editor.fill('#include <stdio.h>\nint main(void) { printf("%d apples", 6 * 7); }')
    page.get_by_role("tab", name="Output").click()
    expect(page.locator(".isalab-tabs")).to_contain_text("42 apples")

    kernel = json.loads(page.locator("#jupyter-config-data").text_content())["kernelId"]
    page.reload()
    expect(page.get_by_role("button", name="Light theme")).to_be_visible()
    page.get_by_role("button", name="Bring back my edits").click()
    expect(page.locator(".isalab-tabs")).to_contain_text("42 apples")
    assert get(app, f"/api/kernels/{kernel}")[0] == 404
    problems = list(lab.problems)
    lab.context.close()
    assert not problems
