"""The last step: functions and data as lines of assembly, in GNU syntax.

Each function and variable has a section of its own, so the linker can leave out what is unused.
"""

import struct
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from isalab.diagnostics import NOWHERE, Origin
from isalab.gimple import ir as gimple
from isalab.isa.expr import Reg, Sym
from isalab.listing import Line
from isalab.rtl.asm_row import AsmRow
from isalab.rtl.backend import Backend
from isalab.rtl.ir import POOL_PREFIX, Block, Function
from isalab.rtl.select import Selector

HELP = "Write the finished instructions and the data as assembly."
TEXT_PREFIX, COLD_SUFFIX = ".text.", ".cold"
_STRUCT_CODES = {2: "h", 4: "i", 8: "q"}
_TEXT = frozenset(b"\t\n\r\x1b" + bytes(range(0x20, 0x7F)))
_ESCAPES = {byte: f"\\{byte:03o}" for byte in range(256) if not 0x20 <= byte < 0x7F}
_ESCAPES |= {9: "\\t", 10: "\\n", 13: "\\r", 34: '\\"', 92: "\\\\"}


def _quoted(data: bytes) -> str:
    return '"' + data.decode("latin-1").translate(_ESCAPES) + '"'


def _opening(symbol: gimple.Function | gimple.Global, section: str, align: int) -> Iterator[Line]:
    kind = "function" if section == "text" else "object"
    yield Line(f"\t.section .{section}.{symbol.name}")
    yield Line(f"\t.balign {align}")
    if symbol.is_exported:
        yield Line(f"\t{'.weak' if symbol.is_weak else '.globl'} {symbol.name}")
    if not symbol.name.startswith(".L"):
        yield Line(f"\t.type {symbol.name}, @{kind}")
    yield Line(f"{symbol.name}:", symbol.origin)


def function_lines(source: gimple.Function, fn: Function) -> list[Line]:
    tables = {block.table: block.successors for block in fn.blocks if block.table}
    named = _symbols(fn) | {entry.label for entries in tables.values() for entry in entries}
    split = next((n for n, block in enumerate(fn.blocks) if block.is_cold), len(fn.blocks))
    lines = list(_code(source, fn.blocks[:split], named, fn, fn.alignment))
    if cold := fn.blocks[split:]:
        part = replace(source, name=source.name + COLD_SUFFIX, is_exported=False)
        lines += _code(part, cold, named, fn, 4)
    for table, entries in tables.items():
        lines += _constant_opening(table, 8)
        lines += [Line(f"\t.8byte {entry.label}") for entry in entries]
    return lines


def _code(
    symbol: gimple.Function, blocks: list[Block], named: set[str], fn: Function, align: int
) -> Iterator[Line]:
    select = Selector(fn, fn.origin)
    fn.backend.nop(select)
    nop = select.out[0]
    ids = count(zlib.crc32(symbol.name.encode()) * 10_000)  # for %=, unique in the whole file
    yield from _opening(symbol, "text", align)
    for block in blocks:
        if block.label in named:
            yield Line(f"{block.label}:")
        for insn in block.insns:
            if isinstance(insn.row, AsmRow):
                names = [reg.name for reg in insn.operands.values() if isinstance(reg, Reg)]
                text = insn.row.text.format(*names, id=next(ids))
                yield from inline_lines(text, insn.origin, fn.backend)
                continue
            is_nop = insn.row is nop.row and insn.operands == nop.operands
            text = "nop" if is_nop else fn.backend.isa.format(insn.row, insn.operands)
            yield Line("\t" + text, insn.origin)
    yield Line(f"\t.size {symbol.name}, .-{symbol.name}")


def inline_lines(text: str, origin: Origin, backend: Backend) -> list[Line]:
    """The user's own assembly, read as a file of it would be: with delay slots filled and so on."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if lines and backend.directives:
        defaults = [directive.replace(".set no", ".set ") for directive in backend.directives]
        lines = ["; ".join([".set push", *defaults]), *lines, ".set pop"]
    return [Line("\t" + line, origin) for line in lines]


def _symbols(fn: Function) -> set[str]:
    return {v.name for insn in fn.insns() for v in insn.operands.values() if isinstance(v, Sym)}


def pooled_constants(fn: Function) -> list[str]:
    return sorted(name for name in _symbols(fn) if name.startswith(POOL_PREFIX))


def _constant_opening(label: str, align: int) -> list[Line]:
    return [Line(f"\t.section .rodata{label}"), Line(f"\t.balign {align}"), Line(f"{label}:")]


def pool_lines(names: Iterable[str]) -> Iterator[Line]:
    for name in names:
        digits = name.removeprefix(POOL_PREFIX)
        yield from _constant_opening(name, len(digits) // 2)
        yield Line(f"\t.{len(digits) // 2}byte 0x{digits}")


def global_lines(variable: gimple.Global) -> Iterator[Line]:
    is_zero = not variable.pointers and not variable.data.strip(b"\0")
    section = "rodata" if variable.is_readonly else "bss" if is_zero else "data"
    yield from _opening(variable, section, variable.align)
    done = 0
    for offset, pointer in [*sorted(variable.pointers.items()), (variable.size, None)]:
        for text in _bytes_text(variable.data[done:offset], offset - done, variable.align, done):
            yield Line("\t" + text, variable.origin)
        if pointer:
            target = f"{pointer.of}{pointer.offset:+}" if pointer.offset else pointer.of
            yield Line(f"\t.8byte {target}", variable.origin)
        done = offset + 8
    if not variable.name.startswith(".L"):
        yield Line(f"\t.size {variable.name}, {variable.size}")


def _bytes_text(data: bytes, size: int, align: int, start: int) -> Iterator[str]:
    """Directives for `size` bytes that begin with `data`: as text, or as numbers if aligned."""
    data = data.rstrip(b"\0")
    unit = min(align, 8)
    if data and (unit == 1 or (start | size) % unit or _TEXT.issuperset(data)):
        is_string = size == len(data) + 1
        yield f"{'.asciz' if is_string else '.ascii'} {_quoted(data)}"
        size -= is_string
    elif data:
        data += bytes(-len(data) % unit)
        numbers = struct.unpack(f"<{len(data) // unit}{_STRUCT_CODES[unit]}", data)
        for first in range(0, len(numbers), 8):
            yield f".{unit}byte {', '.join(map(str, numbers[first : first + 8]))}"
    if size > len(data):
        yield f".zero {size - len(data)}"


def with_locations(lines: Iterable[Line]) -> str:
    """The text for the assembler, with directives that carry each line's origin."""
    files: dict[str, int] = {}
    out: list[str] = []
    current: Origin = NOWHERE
    for text, origin in lines:
        if text.startswith("\t.section"):
            current = NOWHERE
        elif origin != current and origin.file:
            if origin.file not in files:
                files[origin.file] = len(files) + 1
                name = _quoted(origin.file.encode(errors="surrogateescape"))
                out.append(f"\t.file {len(files)} {name}")
            out.append(f"\t.loc {files[origin.file]} {origin.line} {origin.column}")
            current = origin
        out.append(text)
    return "\n".join([*out, ""])
