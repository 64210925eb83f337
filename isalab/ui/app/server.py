"""Voilà, on loopback and with a token. It passes a kernel nothing but the widgets' messages."""

import os
import webbrowser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import psutil
from tornado.ioloop import PeriodicCallback
from tornado.web import Finish, HTTPError
from traitlets.config import Config
from voila.app import Voila

from isalab.ui.app.visit import SCRATCH

HERE = Path(__file__).parent
MAX_PAGES = 50  # open at once; each has a kernel
IDLE_SECONDS = 2 * 60 * 60  # then a page's kernel ends, though the page may still be open
KERNEL_BYTES = 1536 << 20  # behind the limits that a page explains, for what they do not foresee


def serve(arguments: list[str]) -> int:
    others = os.environ.get("JUPYTER_PATH", "").split(os.pathsep)
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [str(HERE / "jupyter"), *others]))
    with TemporaryDirectory(prefix="isalab-app-") as folder:
        (scratch := Path(folder, "scratch")).mkdir()
        os.environ[SCRATCH] = str(scratch)
        server = PageServer.instance(config=_settings(), private=Path(folder))
        server.initialize(arguments)
        server.start()
    return 0


def _settings() -> Config:
    voila = {
        "notebook_path": str(HERE / "page" / "explorer.ipynb"),
        "ip": "127.0.0.1",
        "auto_token": True,
        "config_file_paths": [],  # a voila.py in the working folder is no part of this page
    }
    page = {
        "template": "isalab",
        "allow_template_override": "NO",
        "allow_theme_override": "NO",  # the page changes its theme itself
        "file_allowlist": [],
        "extension_allowlist": [
            "@jupyter-widgets/jupyterlab-manager",
            "@voila-dashboards/widgets-manager8",
            "anywidget",
        ],
        "prelaunch_hook": _admit,
    }
    kernels = {"cull_idle_timeout": IDLE_SECONDS, "cull_connected": True, "cull_busy": True}
    return Config(
        Voila=voila,
        VoilaConfiguration=page,
        MappingKernelManager=kernels,
        # Or any visitor could set the password of the lecturer's own Jupyter.
        PasswordIdentityProvider={"allow_password_change": False},
    )


def _admit(request: Any, **_: object) -> None:
    if len(request.kernel_manager.list_kernel_ids()) >= MAX_PAGES:
        request.set_status(503)
        raise Finish(f"isalab serves {MAX_PAGES} pages at once. Close one, or try again later.")
    # Reading it sets the cookie without which a page that closes may not end its kernel.
    request.xsrf_token  # noqa: B018


def _resident_bytes(kernel: psutil.Process) -> int:
    """On Windows, the Python of a virtual environment is a child of the process that is started."""
    family = [kernel, *(kernel.children() if psutil.WINDOWS else ())]
    return sum(process.memory_info().rss for process in family)


class PageServer(Voila):  # type: ignore[misc]
    def __init__(self, private: Path, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.connection_dir_root = str(private)

    def init_settings(self) -> dict[str, Any]:
        # On loopback, a request under another host's name comes from a page that has no right to.
        return {**super().init_settings(), "allow_remote_access": self.ip != "127.0.0.1"}

    def listen(self) -> None:
        PeriodicCallback(self._end_large_kernels, 500).start()
        super().listen()

    async def _end_large_kernels(self) -> None:
        kernels = self.kernel_manager
        for name in kernels.list_kernel_ids():
            with suppress(psutil.Error, HTTPError):  # it has ended meanwhile
                pid = getattr(kernels.get_kernel(name).provisioner, "pid", None)
                if pid and _resident_bytes(psutil.Process(pid)) > KERNEL_BYTES:
                    self.log.warning("Ending kernel %s, which has too much memory", name)
                    await kernels.shutdown_kernel(name, now=True)

    def launch_browser(self) -> None:
        """Voilà's own leaves the token out. It goes in a file, as others can see a command line."""
        address = f"{self.connection_url}?token={self.identity_provider.token}"
        door = Path(self.connection_dir_root, "open.html")
        door.write_text(f'<meta http-equiv="refresh" content="0;url={address}">', encoding="utf-8")
        self.log.info("If no browser opens, give it the address above.")
        Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()
