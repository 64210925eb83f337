"""A widget for each option of the registry, and the board that sets them all out in groups."""

from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets

from isalab.gimple import pipeline as gimple_pipeline
from isalab.options import Option, flag
from isalab.profiles import GUIDED
from isalab.rtl import pipeline as rtl_pipeline
from isalab.ui.explorer.trial import Setup
from isalab.ui.markup import text

CHOSEN = "isalab-chosen"


def switch_for(option: Option, layout: ipywidgets.Layout) -> Any:
    common = {"description": option.name, "tooltip": option.help, "layout": layout}
    if option.choices:
        return ipywidgets.Dropdown(options=option.choices, **common)
    if isinstance(option.defaults[0], bool):
        return ipywidgets.Checkbox(indent=False, **common)
    if isinstance(option.defaults[0], str):
        return ipywidgets.Text(placeholder="default", continuous_update=False, **common)
    return ipywidgets.BoundedIntText(max=2**31, **common)


def grouped(setup: Setup) -> dict[str, list[str]]:
    """The target's options under headings. Each is in the first group that it fits."""
    left, declared = sorted(setup.options), setup.options.declared
    members = {
        "Your passes": {each.name for each in setup.passes},
        setup.target.built_in.title: {name for name in left if declared[name].targets},
        "Guided by a profile": {name.replace("_", "-") for name in GUIDED},
        "GIMPLE passes": {each.name for each in gimple_pipeline.PASSES},
        "RTL passes": {each.name for each in rtl_pipeline.PASSES},
        "Other switches": {name for name in left if isinstance(declared[name].defaults[0], bool)},
        "Settings": set(left),
    }
    groups = {}
    for heading, names in members.items():
        groups[heading] = [name for name in left if name in names]
        left = [name for name in left if name not in names]
    return groups


class Switchboard(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self, switches: Mapping[str, Any], reset: Callable[[], None]) -> None:
        self._switches = switches
        self._groups: dict[str, list[str]] = {}
        self._boxes: dict[str, tuple[ipywidgets.Label, ipywidgets.Box]] = {}
        self.search = ipywidgets.Text(placeholder="Find a switch, by name or by what it does")
        self.search.add_class("isalab-search").observe(lambda _: self._list(), "value")
        self._reset = ipywidgets.Button(description="Back to this level's defaults")
        self._reset.on_click(lambda _: reset())
        self._flags = ipywidgets.HTML()  # a Label would read `$` as mathematics
        self._nothing = ipywidgets.Label("No switch of this target fits those words.")
        self.listed = ipywidgets.Box().add_class("isalab-groups")
        top = ipywidgets.HBox([self.search, self._reset, self._flags]).add_class("isalab-controls")
        super().__init__([top, self.listed])

    def show(self, setup: Setup) -> None:
        chosen = {name: value for name, value in setup.switches.items() if name in setup.options}
        self._flags.value = text(" ".join([f"-O{setup.opt}", *map(flag, chosen, chosen.values())]))
        self._reset.disabled = not setup.switches
        for name, switch in self._switches.items():
            (switch.add_class if name in chosen else switch.remove_class)(CHOSEN)
        self._groups = grouped(setup)
        self._list()

    def _list(self) -> None:
        words = self.search.value.lower().split()
        shown: list[ipywidgets.Widget] = []
        for heading, names in self._groups.items():
            about = {
                name: f"{heading} {name} {self._switches[name].tooltip}".lower() for name in names
            }
            if found := [name for name in names if all(word in about[name] for word in words)]:
                if heading not in self._boxes:
                    box = ipywidgets.Box().add_class("isalab-switches")
                    self._boxes[heading] = ipywidgets.Label(heading), box
                self._boxes[heading][1].children = [self._switches[name] for name in found]
                shown += self._boxes[heading]
        self.listed.children = shown or [self._nothing]
