"""Own instructions and formats in a notebook: bit fields, meanings and free codes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from isalab.isa.table import Format, Operand, Row
from isalab.presentation.words import counted
from isalab.rtl.spellings import why_unselectable
from isalab.targets.invention.encodings import Slot, as_runs, free_opcodes, slots

if TYPE_CHECKING:
    from isalab.targets.target import Target

MOST_GROUPS = 3
# Tints over the page's own colours, which suit a light theme and a dark one.
_CODE, _REGISTER, _NUMBER = "#8884", "#0072b244", "#e69f0044"
_MONO = "font-family:var(--jp-code-font-family,monospace)"


def _code(text: str) -> str:
    # MathJax skips <code>, so a `$` stays text.
    return f'<code style="white-space:pre-wrap">{escape(text)}</code>'


def _holds(field: Operand) -> str:
    if field.bank:
        return "register" if field.bank == "int" else "FP register"
    step = f" by {field.values.step}" if field.values.step > 1 else ""
    return f"{field.values[0]} to {field.values[-1]}{step}"


def _box(slot: Slot, name: str, content: str, tint: str) -> str:
    small = "font-size:11px;opacity:.8"
    return (
        f'<div style="flex:{slot.width} 1 0;text-align:center;white-space:nowrap" '
        f'title="{escape(f"bits {slot.bits}: {name}, {content}")}">'
        f'<div style="{small}">{slot.bits}</div>'
        f'<div style="border:1px solid #888;margin-right:-1px;padding:2px 4px;background:{tint}">'
        f'<b style="{_MONO}">{escape(name)}</b><div style="font-size:12px">{escape(content)}</div>'
        "</div></div>"
    )


def _word(boxes: Iterable[str]) -> str:
    return f'<div style="display:flex;max-width:720px;margin:2px 0 4px">{"".join(boxes)}</div>'


def _field_box(slot: Slot, name: str, field: Operand) -> str:
    return _box(slot, name, _holds(field), _REGISTER if field.bank else _NUMBER)


def _row_box(slot: Slot, row: Row) -> str:
    for name in row.operands.keys() & slot.names:
        return _field_box(slot, name, row.operands[name])
    name = next((name for name in slot.names if name in row.encoding.fixed), "unused")
    return _box(slot, name, f"{slot.of(row.match):0{slot.width}b}", _CODE)


def _is_code(slot: Slot, format: Format) -> bool:
    """Whether a field tells instructions apart. A format gives those no letter of a kind."""
    return slot.names != ["_"] and f"{slot.names[0]}:{slot.width}" in format.layout.split()


def _format_box(slot: Slot, format: Format) -> str:
    name, field = slot.names[0], format.fields[slot.names[0]]
    if name == "_":
        return _box(slot, "unused", "0", _CODE)
    if _is_code(slot, format):
        return _box(slot, name, "a code", _CODE)
    if len(slot.names) > 1:
        return _box(slot, " | ".join(slot.names), "register", _REGISTER)
    return _field_box(slot, name, field)


def _row_html(row: Row, encoding: str) -> str:
    cycles = f"{counted(row.latency, 'cycle')} on every machine"
    latency = cycles if row.latency else "that of its class on each machine"
    why = why_unselectable(row)
    return (
        f'<div style="margin:10px 0"><b>{_code(row.syntax)}</b> means {_code(row.rtl)}'
        + _word(_row_box(slot, row) for slot in slots(row.encoding.format))
        + f"<div>Encoding: {_code(encoding)}. Latency: {latency}. Ports: those of "
        + f"{_code(row.timing)}.</div>"
        + (f"<div>The compiler never selects it: {escape(why)}.</div>" if why else "")
        + "</div>"
    )


def target_html(target: "Target") -> str:
    base, own = target.built_in, target.isa.own_rows
    title = f"<b>{escape(base.title)}</b>: {len(base.isa.rows)} built-in instructions"
    rows = (_row_html(row, it.encoding) for row, it in zip(own, target.invented, strict=True))
    return f"<div>{title}{f' and {len(own)} of your own' if own else ''}{''.join(rows)}</div>"


@dataclass(frozen=True, repr=False)
class Formats:
    """What `isalab.formats` gives."""

    target: "Target"

    @property
    def free_opcodes(self) -> list[int]:
        return free_opcodes(self.target.isa)

    def _rows(self, name: str) -> list[Row]:
        return [r for r in self.target.isa.rows if r.encoding.format is self.target.formats[name]]

    def free_codes(self, name: str) -> dict[str, list[int]]:
        """The values of `fn` that no word has, by the other codes that a format is used with."""
        format, free = self.target.formats[name], dict[str, list[int]]()
        others = [s.names[0] for s in slots(format) if _is_code(s, format) and s.names != ["fn"]]
        rows = self._rows(name) if "fn" in format.fields else []
        used = Counter(tuple(row.encoding.fixed.get(n, 0) for n in others) for row in rows)
        for values, _ in used.most_common(MOST_GROUPS):
            codes, field = dict(zip(others, values, strict=True)), format.fields["fn"]
            mask = sum(format.fields[n].place(-1) for n in [*codes, "fn"])
            word = sum(format.fields[n].place(value) for n, value in codes.items())
            near = [row for row in self.target.isa.rows if row.match >> 26 == codes["op"]]
            free[" ".join(f"{n}={value:#04x}" for n, value in codes.items())] = [
                fn
                for fn in range(1 << field.width)
                if all((row.match ^ (word | field.place(fn))) & row.mask & mask for row in near)
            ]
        return free

    def _notes(self, name: str) -> list[str]:
        examples = [row.syntax for row in self._rows(name)[:2]]
        free = self.free_codes(name).items()
        return [
            *([f"as in: {'; '.join(examples)}"] if examples else []),
            *(f"free fn with {others}: {as_runs(codes)}" for others, codes in free),
        ]

    def _heading(self) -> str:
        return f"{self.target.title}. Free opcodes, for any format: {as_runs(self.free_opcodes)}"

    def __repr__(self) -> str:
        lines = [self._heading()]
        for name, format in self.target.formats.items():
            lines += ["", f"{name}  {format.layout}", *(f"    {n}" for n in self._notes(name))]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        parts = [
            f'<div style="margin:10px 0;max-width:720px"><b>{_code(name)}</b>'
            + _word(_format_box(slot, format) for slot in slots(format))
            + "".join(f"<div>{escape(note)}</div>" for note in self._notes(name))
            + "</div>"
            for name, format in self.target.formats.items()
        ]
        return f"<div><p>{escape(self._heading())}</p>{''.join(parts)}</div>"
