"""One look for every view.

HTML takes its text and background from JupyterLab's CSS variables, so it follows the light and
dark themes. The other colours are the palette's, as variables such as --isalab-blue.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
from IPython.core.getipython import get_ipython
from IPython.display import display
from traitlets import Dict

from isalab.diagnostics import InputError
from isalab.presentation import palette
from isalab.storage import disk
from isalab.ui.export import ExportControl, format_of
from isalab.ui.work import Work

_NAMES = "blue orange green vermilion purple good bad selected heat"
_MARKS = {name: getattr(palette, name.upper()) for name in _NAMES.split()}


def _variables(selector: str, colours: Mapping[str, str]) -> str:
    return f"{selector} {{{''.join(f'--isalab-{k}: {v};' for k, v in colours.items())}}}\n"


CSS = (
    _variables(".isalab", _MARKS | palette.LIGHT_INKS)
    + _variables('[data-jp-theme-light="false"] .isalab', palette.DARK_INKS)
    + Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
)


class Keyboard(anywidget.AnyWidget):
    """Keeps a view's keys from the notebook, names its controls, and explains what has focus."""

    _esm = Path(__file__).with_name("keyboard.js").read_text(encoding="utf-8")
    # By a control's label. ipywidgets drops the tooltip of a control that has one.
    tips: "Dict[str, str]" = Dict().tag(sync=True)


class Panel(ipywidgets.VBox):  # type: ignore[misc]
    """The outermost box of a view: what is inside may use the classes of theme.css, and of `css`.

    The Export button comes last, unless the view has put `export_control` among its children.
    """

    def __init__(self, children: Sequence[ipywidgets.Widget], css: str = "", **traits: Any) -> None:
        style = ipywidgets.HTML(f"<style>{CSS}{css}</style>", layout={"display": "none"})
        parts = list(parts_of(children))
        foot = [] if self.export_control in parts else [self.export_control]
        labelled = (part for part in parts if getattr(part, "description", ""))
        tips = {part.description: part.tooltip for part in labelled if part.tooltip}
        keyboard = Keyboard(tips=tips).add_class("isalab-keyboard")
        super().__init__([style, keyboard, *children, *foot], **traits)
        self.add_class("isalab")

    @cached_property
    def export_control(self) -> ExportControl:
        return ExportControl(f"isalab-{type(self).__name__.removesuffix('View').lower()}")

    async def export(self, path: Path | str, overwrite: bool = False) -> Path:
        """Save the view as it is on the screen, as .png, .svg or .html. Call it with `await`.

        A view that has not been shown yet is shown first. A different file of that name is
        replaced only with `overwrite`.
        """
        path = Path(path).expanduser()
        kind = format_of(path)
        if not hasattr(get_ipython(), "kernel"):
            raise InputError("error: a view is exported from the screen, so show it in a notebook")
        for part in parts_of([self]):  # outer work comes first, since it starts the inner
            if isinstance(part, Work):
                part.wait()
        if not self.export_control.is_on_a_page:
            display(self)  # type: ignore[no-untyped-call]
        disk.write(path, await self.export_control.fetch(kind), overwrite)
        return path

    def _repr_mimebundle_(self, **options: Any) -> Any:
        self.export_control.is_on_a_page = True
        return super()._repr_mimebundle_(**options)

    def __repr__(self) -> str:
        return f"<isalab {type(self).__name__}: run this cell in JupyterLab to see it>"


def parts_of(widgets: Sequence[ipywidgets.Widget]) -> Iterator[ipywidgets.Widget]:
    """These widgets, and then all that is inside them."""
    yield from widgets
    for widget in widgets:
        yield from parts_of(getattr(widget, "children", ()))
