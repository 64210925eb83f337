"""The program's arguments and standard input, and what it printed."""

import shlex

import ipywidgets

from isalab.ui.explorer.controls import Controls
from isalab.ui.explorer.trial import Trial
from isalab.ui.explorer.widgets import faint, text

MAX_SHOWN = 20_000  # bytes of each stream
MAX_WARNINGS = 20
NO_INPUT = "The program asked for input and found none. Type it in the Input box."


class Console(ipywidgets.HBox):  # type: ignore[misc]
    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        setup = controls.setup
        self.output = ipywidgets.HTML().add_class("isalab-output")
        self.args = ipywidgets.Text(
            shlex.join(setup.args),
            description="Arguments",
            placeholder="as in a shell; Enter runs",
            continuous_update=False,
        )
        self.stdin = ipywidgets.Textarea(
            setup.stdin[:MAX_SHOWN].decode(errors="replace"),
            description="Input",
            placeholder="standard input; leaving the box runs",
            continuous_update=False,
            disabled=len(setup.stdin) > MAX_SHOWN,  # editing the part shown would drop the rest
            rows=3,
        )
        self._complaint = ipywidgets.Label().add_class("isalab-bad")
        self.args.observe(self._read_args, "value")
        self.stdin.observe(lambda change: controls.change(stdin=change.new.encode()), "value")
        inputs = ipywidgets.VBox([self.args, self.stdin, self._complaint])
        super().__init__([self.output, inputs.add_class("isalab-inputs")])

    def show(self, trial: Trial) -> None:
        result = trial.result
        html = _stream(result.stdout, "") + _stream(result.stderr, "isalab-bad")
        if result.fault:
            html += f'<pre class="isalab-bad">{text(result.fault)}</pre>'
        warnings = "\n".join(map(str, trial.code.warnings[:MAX_WARNINGS]))
        self.output.value = (
            (html or faint("The program printed nothing."))
            + faint(NO_INPUT) * trial.lacked_input
            + f'<pre class="isalab-warnings">{text(warnings)}</pre>' * bool(warnings)
        )

    def _read_args(self, _change: object) -> None:
        try:
            args = tuple(shlex.split(self.args.value))
        except ValueError as error:
            self._complaint.value = f"Arguments: {str(error).lower()}"
        else:
            self._complaint.value = ""
            self._controls.change(args=args)


def _stream(data: bytes, css_class: str) -> str:
    if not data:
        return ""
    shown = f'<pre class="{css_class}">{text(data[:MAX_SHOWN].decode(errors="replace"))}</pre>'
    return shown + faint(f"Only the first {MAX_SHOWN:,} bytes are shown.") * (len(data) > MAX_SHOWN)
