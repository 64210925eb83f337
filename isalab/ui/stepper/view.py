"""The stepper on the page. Moves are made in turn on a thread, so that Stop is heard."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ipywidgets
from traitlets import Dict

from isalab import progress
from isalab.diagnostics import InputError, Origin
from isalab.driver.program import Program
from isalab.presentation.glossary import meaning
from isalab.stepping import Stepper
from isalab.stepping.stepper import Breakpoint
from isalab.ui import panes
from isalab.ui.drawn import Drawn, script
from isalab.ui.markup import text
from isalab.ui.selection import Selection
from isalab.ui.stepper import code_panes, data_panes
from isalab.ui.theme import Panel
from isalab.ui.work import Job, Work

if TYPE_CHECKING:
    from isalab.ui.explorer.trial import Trial

CSS = panes.CSS + Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
# Each move's label, its key, and what it does forwards and backwards.
MOVES = {
    "forward": ("Instruction", "i", "Run one instruction", "Undo one instruction"),
    "into": ("Into", "s", "To the next line, into calls", "To the line before, into calls"),
    "over": ("Over", "n", "To the next line, over calls", "To the line before, over calls"),
    "out": ("Out", "f", "Until this function returns", "To the call of this function"),
    "run": ("Continue", "c", "To the next breakpoint", "To the breakpoint before"),
}
TERMS = (
    "breakpoint", "instruction number", "source pane", "disassembly", "register", "variable",
    "stack frame", "memory pane", "output pane",
)  # fmt: skip


class Board(Drawn):
    """All the panes. Each trait is sent only when it changes."""

    _esm = script(Path(__file__).with_name("board.js"))
    css_class = "isalab-step-board"
    fixed: "Dict[str, Any]" = Dict().tag(sync=True)
    source: "Dict[str, Any]" = Dict().tag(sync=True)
    listing: "Dict[str, Any]" = Dict().tag(sync=True)
    now: "Dict[str, Any]" = Dict().tag(sync=True)

    def __init__(self, listener: Callable[..., None]) -> None:
        super().__init__()
        self._listener = listener
        self.fixed = {
            "moves": [[name, *about] for name, about in MOVES.items()],
            "terms": {name: meaning(name) for name in TERMS},
            "radixes": list(data_panes.RADIXES),
            "units": list(data_panes.UNITS),
        }

    def hear(self, **message: Any) -> None:
        self._listener(**message)


class StepperView(Panel):
    """Given a `selection`, it has no source pane, and lights its line in the linked views."""

    def __init__(self, stepper: Stepper | None = None, selection: Selection | None = None) -> None:
        self.stepper: Stepper | None = None
        self.selection = selection
        self.board, self.work = Board(self.hear), Work()
        self.board.fixed = self.board.fixed | {"has_source": selection is None}
        self.choices = {"radix": "auto", "unit": "bytes", "look": "", "file": ""}
        self._latest = stepper  # the working thread takes it up between two moves
        self._frame = self._offset = 0
        self._complaint = ""
        self._changes = data_panes.Changes()
        self._shown: dict[str, object] = {}  # what each part of the board was last made from
        self._queue: deque[Callable[[], object]] = deque()
        self._queueing, self._is_working = threading.Lock(), False
        corner = ipywidgets.HBox([self.export_control]).add_class("isalab-step-corner")
        super().__init__([self.board, corner, self.work], css=CSS)
        self.add_class("isalab-stepper")
        if stepper:
            self._follow(stepper)
            self._draw()

    def show(self, trial: "Trial") -> None:
        """Start on an explorer's program. Breakpoints on lines stay."""
        self._latest = Stepper(trial.program, trial.setup.args, trial.setup.stdin)
        self._halt()
        self._ask()

    def _follow(self, stepper: Stepper) -> None:
        for place in self.stepper.breakpoints if self.stepper else ():
            if not isinstance(place, int):
                with suppress(InputError):  # an edit has taken the line away
                    stepper.break_at(f"{place[0]}:{place[1]}")
        self.stepper, self._shown = stepper, {}
        stepper.observers.append(self._ask)

    # What the user asks for.

    def hear(self, do: str, value: Any = None) -> None:
        """A message from the page."""
        if do in ("stop", "restart", "go_to"):
            self._halt()
        if do != "stop":
            self._ask(partial(self._do, do, value))

    def _do(self, what: str, value: Any) -> None:
        if not (stepper := self.stepper):
            return
        self._complaint = ""
        if what == "forward":
            stepper.forward(-1 if value else 1)
        elif what in MOVES:
            getattr(stepper, what)(back=bool(value))
        elif what == "restart":
            stepper.restart()
        elif what == "go_to":
            digits = str(value).replace(",", "").strip()
            stepper.go_to(int(digits) if digits.isdecimal() and len(digits) < 20 else value)
        elif what in ("toggle", "break"):
            self._set_breakpoint(stepper, str(value).strip(), toggles=what == "toggle")
        elif what == "frame":
            self._frame, self.choices["file"] = int(value), ""
        elif what == "page":
            self._offset += int(value) * 8 * data_panes.MEMORY_ROWS
        elif what in self.choices:
            self.choices[what] = str(value)
            self._offset *= what != "look"

    def _set_breakpoint(self, stepper: Stepper, words: str, toggles: bool) -> None:
        """With no words, on the current line, or else on the current instruction."""
        here: Breakpoint = stepper.code.line_at(stepper.pc) or stepper.pc
        words = words or code_panes.key_of(here)
        known = [place for place in stepper.breakpoints if code_panes.key_of(place) == words]
        if known and toggles:
            del stepper.breakpoints[known[0]]
        elif words.startswith("0x") and ":" not in words:
            stepper.break_at(address=stepper.address_of(words))
        else:
            stepper.break_at(words)

    def _halt(self) -> None:
        with self._queueing:
            self._queue.clear()
            self._is_working = False  # so what is asked next is a new job
            self.work.stop()

    def _ask(self, action: Callable[[], object] = lambda: None) -> None:
        """Do something after all that was asked before, and then draw."""
        with self._queueing:
            self._queue.append(action)
            if not self._is_working:
                self._is_working = True
                self.work.start("Running", self._work)

    def _work(self, job: Job) -> None:
        while action := self._next(job):
            try:
                self._act(action, job)
            except InputError as error:
                self._complaint = str(error).replace("error: ", "")
            except Exception:
                self._halt()
                raise
            if not self._queue or job.stop.is_set():
                with progress.listening(lambda _: None):  # drawing goes on after a Stop
                    self._draw()

    def _next(self, job: Job) -> Callable[[], object] | None:
        with self._queueing:
            if job.is_replaced:
                return None
            if job.stop.is_set():
                self._queue.clear()
            self._is_working = bool(self._queue)
            return self._queue.popleft() if self._queue else None

    def _act(self, action: Callable[[], object], job: Job) -> None:
        if not (stepper := self._latest):
            return
        if stepper is not self.stepper:
            self._follow(stepper)
        with stepper.watched(lambda at: job.report(f"Running: instruction {at:,}"), job.stop):
            stepper.observers.remove(self._ask)  # it is drawn anyway
            try:
                action()
            finally:
                stepper.observers.append(self._ask)

    # Drawing.

    def _is_new(self, part: str, made_from: object) -> bool:
        is_new = self._shown.get(part) != made_from
        self._shown[part] = made_from
        return is_new

    def _draw(self) -> None:
        if not (stepper := self.stepper):
            return
        with stepper.lock:
            has_moved = self._is_new("position", stepper.position)
            if has_moved:
                self._frame, self.choices["file"] = 0, ""
            traits, line = self._panes(stepper)
        with self.board.hold_sync():
            for name, value in traits.items():
                setattr(self.board, name, value)
        if self.selection and line and self._is_new("line", (line, stepper.position)):
            self.selection.origin = line

    def _panes(self, stepper: Stepper) -> tuple[dict[str, Any], Origin | None]:
        code, frames, traits = stepper.code, data_panes.frames_shown(stepper), {}
        chosen = min(self._frame, len(frames) - 1)
        own = next((frame for frame in frames[chosen:] if frame.line), None)
        file = self.choices["file"] or (own.file if own else stepper.main_file)
        addresses = code_panes.stretch(code, frames[chosen].address)
        if not self.selection and self._is_new("source", file):
            traits["source"] = code_panes.source(code, file)
        if self._is_new("listing", addresses):
            traits["listing"] = code_panes.listing(code, addresses, self.selection is not None)
        changes, statics = self._changes, stepper.debug.globals
        changes.reach(stepper.position)
        is_named = statics and isinstance(stepper.program, Program)
        look = self.choices["look"] or (f"&{statics[0].name}" if is_named else "$sp")
        complaint = f'<b class="isalab-bad">{text(self._complaint)}</b>' * bool(self._complaint)
        traits["now"] = {
            **code_panes.marks(stepper, frames[chosen], own, addresses),
            "choices": self.choices | {"look": look},
            **_whereabouts(stepper),
            "html": {
                "status": complaint or data_panes.status(stepper, frames, chosen),
                "breakpoints": data_panes.breakpoints(stepper),
                "registers": data_panes.registers(stepper, self.choices["radix"]),
                "instruction": data_panes.instruction(stepper),
                "variables": data_panes.variables(stepper, changes),
                "stack": data_panes.stack(stepper, frames, changes),
                "memory": data_panes.memory(
                    stepper, look, self._offset, self.choices["unit"], changes
                ),
                "output": data_panes.output(stepper),
            },
        }
        return traits, code.executable.origin_at(own.address) if own else None


def _whereabouts(stepper: Stepper) -> dict[str, Any]:
    """The place in the run, and for each move whether it cannot be made back, and forwards."""
    end, disabled = stepper.history.end, {}
    for move in MOVES:
        lacks_lines = move in ("into", "over") and not stepper.code.files
        disabled[move] = [lacks_lines or not stepper.position, lacks_lines or stepper.has_ended]
    return {
        "position": stepper.position,
        "furthest": stepper.history.furthest,
        "number": f"{stepper.position:,}",
        "total": "" if end is None else f"of {end:,}",
        "disabled": disabled,
    }


class Stepping(Stepper):
    """Step through a program, forwards and backwards. In a notebook it shows itself."""

    @cached_property
    def view(self) -> StepperView:
        """Made when first shown. It follows the moves that are made in Python."""
        return StepperView(self)

    async def export(self, path: Path | str, overwrite: bool = False) -> Path:
        return await self.view.export(path, overwrite)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.view._repr_mimebundle_(**options) | {"text/plain": repr(self)}
