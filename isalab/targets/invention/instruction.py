"""An instruction as a user describes it."""

import re
from dataclasses import KW_ONLY, dataclass
from typing import NoReturn

from isalab.diagnostics import InputError, printable
from isalab.isa.table import MAX_OWN_LATENCY

MAX_TEXT = 2000


@dataclass(frozen=True)
class Instruction:
    """One more instruction for `isalab.extend`.

        Instruction("s16addl ra,rb,rc", meaning="rc = ra * 16 + rb", encoding="like s8addl")

    The operands are named after fields of its format; `isalab.formats` lists those. `encoding` is
    a format and its fixed fields ("OP op=0x10 fn=0x0e") or "like" another instruction. Free codes
    are found for what it leaves out. `timing` is the class whose ports it uses, by default the
    one that its meaning suggests. Without a `latency`, it takes as long as that class does.
    """

    syntax: str
    _: KW_ONLY
    meaning: str = ""
    encoding: str = ""
    latency: int | None = None
    timing: str = ""

    def __post_init__(self) -> None:
        for part in "syntax", "meaning", "encoding", "timing":
            text = getattr(self, part)
            if not isinstance(text, str):
                self.refuse(part, f"it must be text, not {text!r}")
            if len(text) > MAX_TEXT:
                self.refuse(part, f"it is longer than the limit of {MAX_TEXT} characters")
            if odd := re.search(r"[^\t\n\r -~]", text):
                self.refuse(part, f"{odd[0]!a} is not a printable ASCII character", odd.start())
        cycles = range(1, MAX_OWN_LATENCY + 1)
        if self.latency is not None and (
            type(self.latency) is not int or self.latency not in cycles
        ):
            allowed = f"a whole number of cycles from 1 to {MAX_OWN_LATENCY}"
            self.refuse("latency", f"it must be {allowed}, not {self.latency!r}")

    @property
    def mnemonic(self) -> str:
        return "".join(str(self.syntax).split()[:1])

    def refuse(self, part: str, why: str, at: int = -1) -> NoReturn:
        """Raise the error for one part, with a caret under the character at an index, if given."""
        message = f"error: in the {part} of '{self.mnemonic[:40]}': {why}"
        if at >= 0:
            text = getattr(self, part)
            before = text[:at].rpartition("\n")[2]
            line = before + text[at:].partition("\n")[0]
            message += f"\n    {line.expandtabs(1)}\n    {' ' * len(before)}^"
        raise InputError(printable(message))

    def __repr__(self) -> str:
        """As it would be written in a cell."""
        given = (f"{name}={value!r}" for name, value in vars(self).items() if value)
        return f"isalab.Instruction({', '.join([repr(self.syntax), *list(given)[1:]])})"

    def _repr_html_(self) -> str | None:
        from isalab.targets.invention.extension import preview

        return preview(self)
