"""The program's arguments, input and machine parameters, and what it printed."""

import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets

from isalab.diagnostics import InputError, printable
from isalab.ui.controls import Quiet
from isalab.ui.explorer.controls import Controls
from isalab.ui.explorer.trial import Trial
from isalab.ui.markup import faint, text
from isalab.ui.runs import MAX_SHOWN, output_html

MAX_WARNINGS = 20
NO_INPUT = "The program asked for input and found none. Type it in the Input box."


class Console(ipywidgets.HBox):  # type: ignore[misc]
    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self._quiet = Quiet()
        self.output = ipywidgets.HTML().add_class("isalab-output")
        self.args = ipywidgets.Text(
            description="Arguments",
            placeholder="as in a shell; Enter runs",
            continuous_update=False,
        )
        self.stdin = ipywidgets.Textarea(
            description="Input",
            placeholder="standard input; leaving the box runs",
            continuous_update=False,
            rows=2,
        )
        self.overrides = ipywidgets.Text(
            description="Set",
            tooltip="Override parameters of the machine, as --set does",
            placeholder="machine, as in l1d.size=8K",
            continuous_update=False,
        )
        self._complaint = ipywidgets.HTML().add_class("isalab-bad")
        self._show_setup()
        boxes = [self.args, self.stdin, self.overrides]
        for box, read in zip(boxes, (_read_args, _read_input, _read_overrides), strict=True):
            box.observe(partial(self._read, read), "value")
        inputs = ipywidgets.VBox([*boxes, self._complaint])
        super().__init__([self.output, inputs.add_class("isalab-inputs")])

    def show(self, trial: Trial) -> None:
        self._show_setup()
        warnings = "\n".join(map(str, trial.code.warnings[:MAX_WARNINGS]))
        self.output.value = (
            output_html(trial.result)
            + faint(NO_INPUT) * trial.lacked_input
            + f'<pre class="isalab-warnings">{text(warnings)}</pre>' * bool(warnings)
        )

    def _show_setup(self) -> None:
        """A restored explorer brings input of its own."""
        setup = self._controls.setup
        overrides = (f"{key}={value}" for key, value in setup.overrides.items())
        with self._quiet:
            self.args.value = printable(shlex.join(setup.args))
            self.overrides.value = shlex.join(overrides)
            self.stdin.value = setup.stdin[:MAX_SHOWN].decode(errors="replace")
        self.stdin.disabled = len(setup.stdin) > MAX_SHOWN  # editing a part would drop the rest
        self._complaint.value = ""

    def _read(self, read: Callable[[str], dict[str, Any]], change: Any) -> None:
        if self._quiet:
            return
        try:
            fields = read(change.new)
            replace(self._controls.setup, **fields).check()
        except (ValueError, InputError) as error:
            reason = str(error).split("error: ")[-1]
            self._complaint.value = text(f"{change.owner.description}: {reason}")
        else:
            self._complaint.value = ""
            self._controls.change(**fields)


def _read_args(typed: str) -> dict[str, Any]:
    return {"args": tuple(shlex.split(typed))}


def _read_input(typed: str) -> dict[str, Any]:
    return {"stdin": typed.encode()}


def _read_overrides(typed: str) -> dict[str, Any]:
    return {"overrides": dict(word.partition("=")[::2] for word in shlex.split(typed))}
