"""A pass that a user writes in a cell. It belongs to the compilations that it is given to.

It is ordinary Python, which may read any global, so nothing that it has touched is remembered.
"""

import inspect
import os
import re
import sys
import sysconfig
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from types import FrameType
from typing import Any

from isalab import progress
from isalab.diagnostics import InputError, Origin
from isalab.gimple import ir as gimple
from isalab.gimple import rewrite as gimple_rewrite
from isalab.listing import Language
from isalab.options import Option, from_level
from isalab.passes import BrokenRule, Context, Pass
from isalab.paths import PACKAGE
from isalab.remarks import Remark
from isalab.rtl import ir as rtl
from isalab.rtl import rewrite as rtl_rewrite

EVENTS_BETWEEN_ANNOUNCEMENTS = 2000
MAX_FRAMES_SHOWN = 4
_NOT_THE_USERS = tuple(
    f"{folder}{os.sep}" for folder in (PACKAGE, *map(sysconfig.get_path, ("stdlib", "purelib")))
)


class PassError(InputError):
    """A user's pass raised, or left code that breaks a rule."""


@dataclass(frozen=True, repr=False)
class OwnPass(Pass[Any]):
    language: Language
    after: str  # the stage that it follows
    changes_result: bool

    def __repr__(self) -> str:
        return f"<{self.language.upper()} pass '{self.name}', after '{self.after}'>"

    @property
    def switch(self) -> Option:
        return Option(self.name, self.help, from_level(0))

    def apply(self, fn: gimple.Function | rtl.Function, context: Context) -> None:
        """Run it, bring up to date what follows from its changes, and verify the function."""
        settle = _settler(fn)
        made, first = context.remarks.made, len(context.remarks.made)
        where = f"error: the pass '{self.name}', in the function '{fn.name}',"
        try:
            with _interruptible(f"{self.name} in {fn.name}"):
                returned = self.run(fn, context)  # type: ignore[func-returns-value]
        except (Exception, SystemExit) as error:
            raise PassError(f"{where} {_raised(error)}") from error
        if returned is not fn and isinstance(returned, gimple.Function | rtl.Function):
            raise PassError(f"{where} returns another function; change the one that it is given")
        made[first:] = [_placed(remark, where) for remark in made[first:]]
        try:
            settle()
        except BrokenRule as error:
            raise PassError(f"{where} breaks a rule: {error.rule}\n{error.excerpt}") from None
        except Exception as error:
            message = f"leaves something that is not {self.language.upper()}: {_summary(error)}"
            raise PassError(f"{where} {message}") from error


def _settler(fn: gimple.Function | rtl.Function) -> Callable[[], None]:
    """Note how a function is now, and give what is to be done once a pass has changed it."""
    if isinstance(fn, rtl.Function):
        return partial(rtl_rewrite.settle, fn, rtl_rewrite.states(fn))
    before = gimple_rewrite.footprint(fn)

    def settle() -> None:
        gimple_rewrite.settle(fn)
        gimple_rewrite.doubt_facts(fn, before)

    return settle


def gimple_pass(
    run: Callable[..., object] | None = None,
    /,
    *,
    after: str | OwnPass = "ssa",
    name: str | None = None,
    changes_result: bool = False,
) -> Any:
    """Make `def run(fn, context)` a pass over each GIMPLE function, for `compile(passes=[...])`.

    It runs after the stage `after`. Its name is the function's, with hyphens, and its help is the
    docstring's first line. Unless `changes_result`, every run is checked against one without it.
    """
    make = partial(_make, "gimple", after, name, changes_result)
    return make if run is None else make(run)


def rtl_pass(
    run: Callable[..., object] | None = None,
    /,
    *,
    after: str | OwnPass = "expand",
    name: str | None = None,
    changes_result: bool = False,
) -> Any:
    """As `gimple_pass`, for a pass over each RTL function."""
    make = partial(_make, "rtl", after, name, changes_result)
    return make if run is None else make(run)


def _make(
    language: Language, after: str | OwnPass, name: str | None, changes_result: bool, run: Any
) -> OwnPass:
    if not callable(run):
        raise InputError(f'error: a pass is a function; write @{language}_pass(after="...")')
    name = str(name or getattr(run, "__name__", "")).replace("_", "-")
    if not re.fullmatch(r"[^\W\d][\w-]*", name):
        raise InputError(f"error: '{name}' is no name for a pass; give one with name=\"...\"")
    if inspect.isgeneratorfunction(run) or inspect.iscoroutinefunction(run):
        raise InputError(f"error: the pass '{name}' has `yield` or `async`, so it would never run")
    if _takes(run, 2):
        with_context = run
    elif _takes(run, 1):
        with_context = partial(_without_context, run)
    else:
        raise InputError(f"error: the pass '{name}' must take (fn, context), or (fn)")
    written = run.__doc__ if inspect.isroutine(run) else ""
    summary = (written or "").strip().partition("\n")[0] or "A pass of your own."
    stage = after.name if isinstance(after, OwnPass) else str(after).replace("_", "-")
    return OwnPass(name, summary, with_context, True, False, language, stage, changes_result)


def _takes(run: Callable[..., object], arguments: int) -> bool:
    try:
        inspect.signature(run).bind(*range(arguments))
    except TypeError:
        return False
    return True


def _without_context(run: Callable[[Any], object], fn: Any, _context: Context) -> object:
    return run(fn)


def _placed(remark: Remark, where: str) -> Remark:
    """A remark may be made about a statement, in place of its origin."""
    origin = getattr(remark.origin, "origin", remark.origin)
    if not isinstance(origin, Origin):
        raise PassError(f"{where} makes a remark with no place; give (stmt.origin, message)")
    return remark._replace(origin=origin, message=str(remark.message))


def _summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _raised(error: BaseException) -> str:
    """The exception, and the user's own lines that led to it, the innermost first."""
    stack = traceback.extract_tb(error.__traceback__)
    frames = [f for f in reversed(stack) if not f.filename.startswith(_NOT_THE_USERS)]
    lines = [f"raises {_summary(error)}"]
    for frame in frames[:MAX_FRAMES_SHOWN]:
        path = Path(frame.filename)
        lines.append(f"  in {frame.name}, line {frame.lineno} of ")
        lines[-1] += path.name if path.is_file() and not path.stem.isdecimal() else "its cell"
        lines += [f"{frame.lineno:5} | {frame.line}"] if frame.line else []
    return "\n".join(lines)


@contextmanager
def _interruptible(step: str) -> Iterator[None]:
    """An interrupt reaches only the main thread. On another, let Stop be heard as the pass runs."""
    if threading.current_thread() is threading.main_thread():
        yield
        return
    events = count(1)

    def on_event(_frame: FrameType, _event: str, _arg: object) -> Any:
        if next(events) % EVENTS_BETWEEN_ANNOUNCEMENTS == 0:
            progress.announce(step)
        return on_event

    def on_call(frame: FrameType, event: str, arg: object) -> Any:
        # `while True: pass` is one jump to itself, which never starts a line.
        frame.f_trace_opcodes = not frame.f_code.co_filename.startswith(_NOT_THE_USERS)
        return on_event(frame, event, arg)

    usual = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(usual)
