"""The panes that show values, as HTML."""

import struct
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby, islice

from isalab.cfront import types
from isalab.compiler.compilation import is_assembly
from isalab.diagnostics import InputError
from isalab.presentation.glossary import explained, marked, term
from isalab.presentation.words import counted, shorten
from isalab.sim.memory import BadAddress
from isalab.stepping import Frame, Stepper
from isalab.stepping.instruction import Field
from isalab.stepping.registers import as_float, float_text, number_text, value_text
from isalab.stepping.values import text_of
from isalab.stepping.variables import Variable
from isalab.ui.markup import faint, text
from isalab.ui.stepper.code_panes import key_of

RADIXES = ("auto", "hex", "decimal", "float")
UNITS = {"bytes": "B", "short": "h", "int": "i", "long": "q", "float": "f", "double": "d"}
MEMORY_ROWS = 32  # of 8 bytes
MAX_FRAMES, MAX_FRAME_WORDS, MAX_VARIABLES, MAX_SCALARS, MAX_OUTPUT = 24, 24, 100, 32, 20_000


class Changes:
    """Marks what differs from how it was shown at the position before."""

    def __init__(self) -> None:
        self._position = -1
        self._earlier: dict[Hashable, str] = {}
        self._now: dict[Hashable, str] = {}

    def reach(self, position: int) -> None:
        if position != self._position:
            self._position, self._earlier, self._now = position, self._now, {}

    def cell(self, key: Hashable, words: str) -> str:
        self._now[key] = words
        was = self._earlier.get(key, words)
        return text(words) if was == words else _changed(words, was)


def _changed(words: str, was: str) -> str:
    return f'<mark title="was {text(shorten(was, 200))}">{text(words)}</mark>'


def _acting(html: str, title: str, **message: object) -> str:
    """Something that sends a message when it is clicked."""
    [(name, value)] = message.items()
    return f'<button data-{name}="{text(value)}" title="{text(title)}">{html}</button>'


def status(stepper: Stepper, frames: Sequence[Frame], chosen: int) -> str:
    """The open calls, the outermost first, and why the program is not going on."""
    crumbs = []
    for name, same in groupby(enumerate(frames), key=lambda each: each[1].function):
        numbers = [number for number, _ in same]
        label = text(name or "??") + f" \u00d7{len(numbers)}" * (len(numbers) > 1)
        label = f"<b>{label}</b>" if chosen in numbers else label
        crumbs.append(_acting(label, "Show where this call is", frame=numbers[0]))
    if frames[-1].function != "main" and frames[-1].return_address is not None:
        crumbs.append(f"\u2026 ({stepper.process.depth:,} deep)")
    calls = f"{term('call stack', 'Calls')}: " + " \u203a ".join(reversed(crumbs))
    if stepper.fault:
        return f'{calls} <b class="isalab-bad">Fault: {text(stepper.ending)}.</b>'
    reasons = {
        f"The program {stepper.ending}.": stepper.has_ended,
        f"This page runs at most {stepper.limit:,} instructions.": stepper.position
        >= stepper.limit,
        "Stopped.": stepper.was_stopped,
        "At a breakpoint.": stepper.is_at_breakpoint,
    }
    return f"{calls} <b>{next((words for words, holds in reasons.items() if holds), '')}</b>"


def breakpoints(stepper: Stepper) -> str:
    chips = []
    for place in stepper.breakpoints:
        if isinstance(place, int):
            name = stepper.code.name_of(place)
        else:
            name = f"line {place[1]}" if len(stepper.code.files) == 1 else key_of(place)
        chips.append(
            _acting(f"{text(name)} \u00d7", "Remove this breakpoint", toggle=key_of(place))
        )
    return "".join(chips)


def registers(stepper: Stepper, radix: str) -> str:
    isa, cells = stepper.program.target.isa, []

    def written(bits: int, number: int) -> str:
        reg = stepper.names[number].reg
        if radix == "float":
            return float_text(*as_float(bits, isa))
        return {"hex": hex(bits % 2**64), "decimal": str(bits)}.get(radix) or value_text(
            bits, reg, isa
        )

    for kind, bank in groupby(stepper.names, key=lambda each: each.reg.bank):
        rows = []
        for reg, name, role in bank:
            old, new = stepper.earlier.bits[reg.number], stepper.registers.bits[reg.number]
            words = written(new, reg.number)
            value = text(words) if old == new else _changed(words, written(old, reg.number))
            spelt = f"${reg.number}" if reg.bank == "int" else ""
            rows.append(
                f'<div><abbr title="{text(name)}: {text(role)}">{text(name)}<i>{spelt}</i></abbr>'
                f'<span title="{new % 2**64:#018x} = {new}">{value}</span></div>'
            )
        height = len(rows) if kind == "float" else (len(rows) + 1) // 2  # a double takes the width
        cells.append(f'<section style="--rows:{height}">{"".join(rows)}</section>')
    return "".join(cells)


def _field(field: Field) -> str:
    bits = f"bits {field.low + field.width - 1} to {field.low}"
    what = f"the operand {field.operand}" if field.operand else "fixed for this instruction"
    return (
        f'<div class="{"isalab-step-operand" * bool(field.operand)}" style="flex:{field.width}" '
        f'title="{text(field.name)}, {bits}: {text(what)}">'
        f"<small>{text(field.name.strip('_')) or '&nbsp;'}</small>"
        f"<code>{field.bits:0{field.width}b}</code>"
        f"<small>{text(field.operand or hex(field.bits))}</small></div>"
    )


def instruction(stepper: Stepper) -> str:
    it = stepper.instruction
    slot = f" {marked('in a [delay slot]')}" * it.is_delay_slot
    rows = {
        term("meaning", "Means"): it.meaning,
        explained("Here", "The meaning, with each operand's present value put in."): it.with_values,
        explained("So", "What this instruction will do when it runs."): "; ".join(it.outcome),
    }
    meaning = "".join(
        f"<span>{label}</span><code>{text(words)}</code>" for label, words in rows.items() if words
    )
    return (
        f'<div><p><code><b>{text(it.text)}</b></code>{slot}<span class="isalab-faint">'
        f"{term('bit field', f'{it.word:#010x}')}</span></p>"
        f'<div class="isalab-step-fields">{"".join(map(_field, it.fields))}</div></div>'
        f'<div class="isalab-step-meaning">{meaning}</div>'
    )


def variables(stepper: Stepper, changes: Changes) -> str:
    def row(variable: Variable, scope: object) -> str:
        value = stepper.value(variable, MAX_SCALARS)
        declared = variable.type.declare(variable.name)
        about = declared if variable.is_typed else f"{variable.name}: no type is known, only a size"
        name = f'<abbr title="{text(about)}">{text(variable.name)}</abbr>'
        if value is None:
            why = "It has not been set yet, or is not needed again and its register was reused."
            return f'<tr class="isalab-faint"><td>{name}<td>{explained("not held", why)}<td>'
        place = text(stepper.where(variable))
        if isinstance(variable.place, int):
            place = _acting("&amp;", f"Show its memory, at {place}", look=place)
        cell = changes.cell((scope, variable.name, declared), text_of(value))
        if isinstance(variable.type, types.Pointer):
            cell = _acting(cell, "Show the memory that it points to", look=text_of(value))
        return f'<tr><td>{name}<td>{cell}<td class="isalab-faint">{place}'

    own, scope = stepper.locals(), (stepper.function, stepper.process.depth)
    rows = [row(each, scope) for each in (own or [])[:MAX_VARIABLES]]
    if statics := stepper.debug.globals:
        rows.append(f'<tr><th colspan="3">{term("global variable", "Globals")}')
        rows += [row(each, each.place) for each in statics[:MAX_VARIABLES]]
    note = ""
    if own is None and stepper.line and not (stepper.has_ended or is_assembly(stepper.file)):
        note = "Locals are shown for C that the lab compiled at -O0."
    return faint(note) * bool(note) + f"<table>{''.join(rows)}</table>"


def _stack_words(stepper: Stepper, frame: Frame, changes: Changes) -> Iterator[str]:
    own = stepper.debug.in_frame(frame.address, frame.memory.stop)
    addresses = range(frame.memory.start & -8, frame.memory.stop, 8)
    for address in addresses[:MAX_FRAME_WORDS]:
        try:
            [word] = struct.unpack("<q", stepper.process.memory.read(address, 8))
        except BadAddress:
            return
        notes = [note for each in own if (note := _part_at(each, address))]
        if word == frame.return_address:
            notes = [term("return address")]
        offset = f"sp+{address - stepper.sp}"
        yield (
            f'<tr><td class="isalab-faint" title="{address:#x}">{offset}'
            f"<td>{changes.cell(('stack', address), number_text(word))}<td>{', '.join(notes)}"
        )
    if len(addresses) > MAX_FRAME_WORDS:
        more = f"{counted(len(addresses) - MAX_FRAME_WORDS, 'more word')}\u2026"
        rest = hex(addresses[MAX_FRAME_WORDS])
        yield f'<tr><td><td colspan="2">{_acting(more, "Show them under Memory", look=rest)}'


def _part_at(variable: Variable, address: int) -> str:
    """What of a variable is in the 8 bytes at an address."""
    assert isinstance(variable.place, int)
    type, start = variable.type, address - variable.place
    if not -8 < start < type.size:
        return ""
    if not isinstance(type, types.Array) or not type.of.size:
        return text(variable.name)
    first, last = max(start, 0) // type.of.size, min(start + 7, type.size - 1) // type.of.size
    return text(f"{variable.name}[{first}{f'..{last}' * (last > first)}]")


def stack(stepper: Stepper, frames: Sequence[Frame], changes: Changes) -> str:
    parts = []
    for number, frame in enumerate(frames):
        name = _acting(text(frame.function or "??"), "Show where this call is", frame=number)
        place = f"line {frame.line}, " if frame.line else ""
        size = counted(max(frame.memory.stop - frame.memory.start, 0), "byte")
        parts.append(
            f'<tbody><tr><th colspan="3">{name} {place}{size}'
            + "".join(_stack_words(stepper, frame, changes))
        )
    return f"<table>{''.join(parts)}</table>"


def memory(stepper: Stepper, where: str, offset: int, unit: str, changes: Changes) -> str:
    try:
        start = stepper.address_of(where) + offset
        stepper.memory(start, 1)
    except InputError as error:
        return faint(str(error).removeprefix("error: ").rstrip(".") + ".")
    rows, code = [], UNITS[unit]
    for address in range(start, start + 8 * MEMORY_ROWS, 8):
        try:
            data = stepper.process.memory.read(address, 8)
        except BadAddress:
            break
        size, cells = struct.calcsize(code), []
        for index, [value] in enumerate(struct.iter_unpack(f"<{code}", data)):
            words = f"{value:02x}" if code == "B" else str(value)
            words = float_text(value, 8 * size) if isinstance(value, float) else words
            cells.append(f"<td>{changes.cell((unit, address + index * size), words)}")
        letters = "".join(chr(byte) if 32 <= byte < 127 else "\u00b7" for byte in data)
        cells += [f'<td class="isalab-faint">{text(letters)}'] * (code == "B")
        rows.append(f'<tr><td class="isalab-faint">{address:x}{"".join(cells)}')
    return f"<table>{''.join(rows)}</table>"


def output(stepper: Stepper) -> str:
    parts = [
        f'<pre class="{kind}">{"&hellip;" * (len(data) > MAX_OUTPUT)}'
        f"{text(data[-MAX_OUTPUT:].decode(errors='replace'))}</pre>"
        for data, kind in ((stepper.stdout, ""), (stepper.stderr, "isalab-bad"))
        if data
    ]
    return "".join(parts) or faint("Nothing yet.")


def frames_shown(stepper: Stepper) -> list[Frame]:
    """The innermost, and not those of the start-up code that called `main`."""
    frames = list(islice(stepper.frames(), MAX_FRAMES))
    mains = [number for number, frame in enumerate(frames) if frame.function == "main"]
    return frames[: mains[-1] + 1] if mains else frames
