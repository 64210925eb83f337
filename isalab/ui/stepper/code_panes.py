"""The source and the disassembly. What they hold changes seldom, and their marks at every step."""

from typing import Any

from isalab.compiler.compilation import is_assembly
from isalab.diagnostics import printable
from isalab.stepping import Frame, Stepper
from isalab.stepping.code import Code, Line
from isalab.ui.panes.syntax import GRAMMARS, grammar_of

WINDOW = 128  # instructions; a longer function is listed from one such stretch back to one ahead

PLACES = {
    "next": "This runs next.",
    "calling": "A call made here has not returned yet.",
    "failed": "The program faulted here.",
}
Pane = dict[str, Any]
Row = tuple[str, str, str]  # the margin, the text, and where a click sets a breakpoint


def _content(rows: list[Row], grammar: str, **rest: object) -> Pane:
    return {"rows": [[printable(part) for part in row] for row in rows], "grammar": grammar, **rest}


def key_of(place: Line | int) -> str:
    """How the page names a breakpoint."""
    return hex(place) if isinstance(place, int) else printable(f"{place[0]}:{place[1]}")


def source(code: Code, file: str) -> Pane:
    if file not in code.launch.sources:
        note = (
            f"Pass sources=[...] to see {file}." if file else "The executable has no line numbers."
        )
        return _content([], "", note=printable(note), file=printable(file), files=code.files)
    has_code = set(code.lines_with_code)
    rows = [
        (str(number), text.rstrip("\r"), key_of((file, number)) * ((file, number) in has_code))
        for number, text in enumerate(code.launch.sources[file].removesuffix("\n").split("\n"), 1)
    ]
    files = [printable(each) for each in code.files]
    return _content(rows, grammar_of(file), file=printable(file), files=files)


def stretch(code: Code, address: int) -> range:
    """What to list around an address: its function, or all of a hand-written file."""
    addresses, file = code.routine_at(address).addresses, (code.line_at(address) or ("", 0))[0]
    middle = address - address % (4 * WINDOW)
    near = range(middle - 4 * WINDOW, middle + 8 * WINDOW, 4)
    if is_assembly(file):
        own = [each for each in near if (code.line_at(each) or ("", 0))[0] == file]
        return range(own[0], own[-1] + 4, 4)
    if len(addresses) <= 3 * WINDOW:
        return addresses
    return range(max(addresses.start, near.start), min(addresses.stop, near.stop), 4)


def listing(code: Code, addresses: range, with_source: bool) -> Pane:
    rows: list[Row] = []
    last = None
    for address in addresses:
        routine, line = code.routine_at(address), code.line_at(address)
        if routine.name and routine.addresses.start == address:
            rows.append(("", f"{routine.name}:", ""))
        if with_source and line and line != last and not is_assembly(line[0]):
            rows.append(("", f"# {line[1]}: {code.launch.text_of(*line).strip()}", key_of(line)))
        indent = "   " if code.is_delay_slot(address) else " "
        note = "  # nop" * code.is_nop(address)
        rows.append((f"{address:x}", indent + code.text(address) + note, key_of(address)))
        last = line
    return _content(rows, GRAMMARS["assembly"])


def marks(stepper: Stepper, frame: Frame, own: Frame | None, addresses: range) -> Pane:
    """`frame` is the one that is listed, and `own` the nearest that is in the user's source."""
    code = stepper.code
    line = code.line_at(frame.address)
    state = "failed" if stepper.fault else "next"

    def here(place: Line | int, address: int) -> list[str]:
        kind = state if address == stepper.pc else "calling"
        return [key_of(place), kind, PLACES[kind]]

    return {
        "in_listing": here(frame.address, frame.address),
        "in_source": own and here((own.file, own.line), own.address),
        "related": [key_of(each) for each in addresses if line and code.line_at(each) == line],
        "breaks": [key_of(place) for place in stepper.breakpoints],
        "stops": [key_of(at) for each in stepper.breakpoints.values() for at in each],
    }
