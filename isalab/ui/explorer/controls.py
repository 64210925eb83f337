"""The target, level, machine and switches, as widgets. The switches come from the registry."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets

from isalab import sim, targets
from isalab.options import LEVELS, Option, Setting
from isalab.presentation.words import shorten
from isalab.ui.controls import Quiet, offer
from isalab.ui.explorer.switchboard import switch_for
from isalab.ui.explorer.trial import Guide, Setup

MAX_IN_TOOLBAR = 3  # switches
MAX_TITLE = 28  # characters
PROFILE_HELP = (
    "Guide the compiler by the profile that was given, or else record one from the present run. "
    "The Switches tab groups the passes that it guides."
)


class Controls:
    """Holds the setup. `toolbar` has the main choices, and `switches` a widget an option."""

    def __init__(self, setup: Setup, on_change: Callable[[], None]) -> None:
        self.setup, self._on_change = setup, on_change
        self._quiet = Quiet()
        self._targets = {name: targets.load(name) for name in targets.NAMES}
        machines = [*map(sim.load_machine, sim.machine_names())]
        self._machines = {t: [m.name for m in machines if t in m.targets] for t in targets.NAMES}
        levels = [(f"-O{level}", level) for level in LEVELS]
        self.target = self._menu("Target", "The instruction set", [], self._choose_target)
        self.level = self._menu("Level", "How hard to optimise", levels, self._choose_level)
        self.arch = self._menu(
            "Arch", "The instructions that the compiler may use", [], self._choose_arch
        )
        self.machine = self._menu(
            "Machine", "The processor whose timing is simulated", [], self._choose_machine
        )
        layout = ipywidgets.Layout()  # one for all, since each would be a message to the browser
        declared = setup.options.declared
        self.switches = {name: switch_for(option, layout) for name, option in declared.items()}
        for name, switch in self.switches.items():
            self._listen(switch, partial(self._choose_switch, declared[name]))
        self.profile = ipywidgets.Checkbox(
            description="profile", tooltip=PROFILE_HELP, indent=False
        )
        self._listen(self.profile, self._choose_profile)
        self.toolbar = ipywidgets.HBox().add_class("isalab-controls")
        self._note_given(setup)
        self._show()

    def load(self, setup: Setup) -> None:
        """Start again from another setup, as if the cell had given it."""
        self._note_given(setup)
        self._take(setup)

    def _note_given(self, setup: Setup) -> None:
        """What no menu could bring back once the user had left it."""
        self._named_in_cell = [*dict.fromkeys([*(p.name for p in setup.passes), *setup.switches])]
        self._given = setup.guide if setup.guide and setup.guide.profile else None
        machine = setup.machine
        self._own_machines = {machine.name: machine} if isinstance(machine, sim.Machine) else {}

    def change(self, **fields: Any) -> None:
        self._take(replace(self.setup, **fields))

    def _take(self, setup: Setup) -> None:
        if setup != self.setup:
            self.setup = setup
            self._show()
            self._on_change()

    def reset(self) -> None:
        self.change(switches={})

    def _choose_target(self, label: str) -> None:
        self._take(self.setup.with_target(self._targets[label]))

    def _choose_level(self, level: int) -> None:
        self.change(opt=level)

    def _choose_arch(self, name: str) -> None:
        self.change(arch=name)

    def _choose_machine(self, name: str) -> None:
        self.change(machine=self._own_machines.get(name, name))

    def _choose_profile(self, is_wanted: bool) -> None:
        self.change(guide=self._given or Guide() if is_wanted else None)

    def _choose_switch(self, option: Option, value: Setting) -> None:
        switches = {**self.setup.switches, option.name: value}
        if value == option.defaults[self.setup.opt]:
            del switches[option.name]  # so that it follows the level again
        self.change(switches=switches)

    def _menu(self, label: str, help: str, options: list[Any], choose: Callable[..., None]) -> Any:
        menu = ipywidgets.Dropdown(description=label, tooltip=help, options=options)
        self._listen(menu, choose)
        return menu

    def _listen(self, widget: Any, choose: Callable[..., None]) -> None:
        widget.observe(lambda change: None if self._quiet else choose(change.new), "value")

    def _show(self) -> None:
        """Make the widgets say what the setup says, without taking that for the user's choice."""
        setup, options = self.setup, self.setup.options
        target = self._targets[setup.target.label] = setup.target
        titles = tuple((shorten(each.title, MAX_TITLE), n) for n, each in self._targets.items())
        own_machines = [n for n, m in self._own_machines.items() if target.name in m.targets]
        arch, machine = setup.arch or target.architecture(None), setup.machine_name
        machines = dict.fromkeys([*self._machines[target.name], *own_machines, machine])
        with self._quiet:
            offer(self.target, titles, target.label)
            offer(self.arch, dict.fromkeys([*target.architectures, arch]), arch)
            offer(self.machine, machines, machine)
            self.level.value = setup.opt
            self.profile.value = setup.guide is not None
            for name, value in options.items():
                self.switches[name].value = value
        own = [name for name in options if options.declared[name].targets]
        featured = [name for name in self._named_in_cell if name in options] or own[:1]
        menus = [self.target, self.level, *[self.arch] * (len(self.arch.options) > 1), self.machine]
        switches = [self.switches[name] for name in featured[:MAX_IN_TOOLBAR]]
        self.toolbar.children = [*menus, *switches, self.profile]
