"""Voilà, on loopback and with a token. It passes a kernel nothing but the widgets' messages."""

import os
import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from tornado.web import Finish
from traitlets.config import Config
from voila.app import Voila

from isalab.ui.app.visit import SCRATCH

HERE = Path(__file__).parent
MAX_PAGES = 50  # open at once; each has a kernel
IDLE_SECONDS = 2 * 60 * 60  # then a page's kernel ends, though the page may still be open


def serve(arguments: list[str]) -> int:
    others = os.environ.get("JUPYTER_PATH", "").split(os.pathsep)
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [str(HERE / "jupyter"), *others]))
    with TemporaryDirectory(prefix="isalab-app-") as folder:
        (scratch := Path(folder, "scratch")).mkdir()
        os.environ[SCRATCH] = str(scratch)
        server = _Server.instance(config=_settings(), private=Path(folder))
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
        "prelaunch_hook": _refuse_a_crowd,
    }
    kernels = {"cull_idle_timeout": IDLE_SECONDS, "cull_connected": True, "cull_busy": True}
    return Config(Voila=voila, VoilaConfiguration=page, MappingKernelManager=kernels)


def _refuse_a_crowd(request: Any, **_: object) -> None:
    if len(request.kernel_manager.list_kernel_ids()) >= MAX_PAGES:
        request.set_status(503)
        raise Finish(f"isalab serves {MAX_PAGES} pages at once. Close one, or try again later.")


class _Server(Voila):  # type: ignore[misc]
    def __init__(self, private: Path, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.connection_dir_root = str(private)

    def init_settings(self) -> dict[str, Any]:
        # On loopback, a request under another host's name comes from a page that has no right to.
        return {**super().init_settings(), "allow_remote_access": self.ip != "127.0.0.1"}

    def launch_browser(self) -> None:
        """Voilà's own leaves the token out. It goes in a file, as others can see a command line."""
        address = f"{self.connection_url}?token={self.identity_provider.token}"
        door = Path(self.connection_dir_root, "open.html")
        door.write_text(f'<meta http-equiv="refresh" content="0;url={address}">', encoding="utf-8")
        self.log.info("If no browser opens, give it the address above.")
        Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()
