"""Dinero's traditional trace format: on each line a label, a hexadecimal address, and any comment.

Files are read and written in pieces, so a trace may be far larger than memory. They may be gzipped,
have any line endings, be UTF-16 (as PowerShell saves output), and hold blank lines and # comments.
"""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isalab.cache.trace import FETCH, Addresses, Kinds, References
from isalab.diagnostics import CompileError, Diagnostic, InputError, Origin
from isalab.jit import inline, kernel
from isalab.storage import disk

Bytes = NDArray[np.uint8]

PIECE = 1 << 20  # characters read at a time, and so the longest line
LONGEST_WRITTEN = len("2 0123456789abcdef\n")
NEWLINE, TAB, SPACE, HASH, ZERO, LOWER_A, LOWER_X = b"\n\t #0ax"
LOWER = 0x20  # the bit that makes a letter lower case

FINE, BAD_LABEL, BAD_ADDRESS, LONG_ADDRESS = range(4)
FAULTS = {
    BAD_LABEL: "a line starts with 0 (read), 1 (write) or 2 (instruction fetch), then a space; "
    "Dinero's other labels and its extended format are not supported",
    BAD_ADDRESS: "expected a hexadecimal address",
    LONG_ADDRESS: "the address does not fit in 64 bits",
}


def read(path: Path) -> Iterator[References]:
    """The references of a Dinero file, in pieces."""
    lines_before = 0
    for text in read_lines(path):
        data = np.frombuffer(text.encode("ascii", "replace"), np.uint8)
        most = len(data) // len("0 0\n")
        kinds, addresses = np.empty(most, np.uint8), np.empty(most, np.uint64)
        count, lines, at, fault = parse(data, kinds, addresses)
        lines_before += lines
        if fault:
            start = text.rfind("\n", 0, at) + 1
            line = text[start : text.index("\n", at)][:100]
            shown = "".join(c if c.isprintable() or c == "\t" else "?" for c in line)
            origin = Origin(str(path), lines_before + 1, at - start + 1)
            raise CompileError(Diagnostic(origin, "error", FAULTS[fault], shown))
        yield References(kinds[:count], addresses[:count])


def read_lines(path: Path) -> Iterator[str]:
    """A file's text, in pieces that each end with a newline."""
    try:
        with path.open("rb") as raw:
            file: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            wide = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            with io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig", "replace") as text:
                while piece := text.read(PIECE):
                    rest = "" if piece.endswith("\n") else text.readline(PIECE)
                    if len(rest) == PIECE:
                        raise InputError(f"{path}: error: a line is longer than {PIECE >> 20} MB")
                    yield (piece + rest).removesuffix("\n") + "\n"
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: error: {getattr(error, 'strerror', None) or error}") from None


def write(path: Path, trace: Iterable[Any]) -> int:
    """Write pieces that start with (kinds, addresses), gzipped if the name ends in .gz.

    Returns the number of references.
    """
    count = 0
    with disk.writing(path) as raw:
        is_packed = path.suffix == ".gz"
        with gzip.GzipFile(path.name, "wb", 1, raw) if is_packed else nullcontext(raw) as file:
            for kinds, addresses, *_ in trace:
                text = np.empty(len(kinds) * LONGEST_WRITTEN, np.uint8)
                file.write(text[: render(kinds, addresses, text)].data)
                count += len(kinds)
    return count


@inline
def skip_blanks(data: Bytes, at: int) -> int:
    while data[at] == SPACE or data[at] == TAB:
        at += 1
    return at


@inline
def hex_digit(character: int) -> int:
    if ZERO <= character < ZERO + 10:
        return character - ZERO
    return (character | LOWER) - LOWER_A + 10 if 0 <= (character | LOWER) - LOWER_A < 6 else -1


@inline
def parse_reference(data: Bytes, at: int) -> tuple[int, int, int]:
    """The address of the line whose label is at `at`, where reading stopped, and any fault."""
    if not ZERO <= data[at] <= ZERO + FETCH or data[at + 1] > SPACE:
        return 0, at, BAD_LABEL
    at = skip_blanks(data, at + 1)
    if data[at] == ZERO and data[at + 1] | LOWER == LOWER_X:
        at += 2
    start, address = at, 0
    while hex_digit(data[at]) >= 0:
        if address >> 60:
            return 0, start, LONG_ADDRESS
        address = address << 4 | hex_digit(data[at])
        at += 1
    is_whole = at > start and data[at] in (NEWLINE, SPACE, TAB, HASH)
    return address, at, FINE if is_whole else BAD_ADDRESS


@kernel
def parse(data: Bytes, kinds: Kinds, addresses: Addresses) -> tuple[int, int, int, int]:
    """Parse whole lines. Returns the references and lines read, the place reached, and a fault."""
    count = lines = at = 0
    while at < len(data):
        at = label = skip_blanks(data, at)
        if data[at] != NEWLINE and data[at] != HASH:
            address, at, fault = parse_reference(data, at)
            if fault:
                return count, lines, at, fault
            kinds[count], addresses[count] = data[label] - ZERO, address
            count += 1
        while data[at] != NEWLINE:
            at += 1
        at += 1
        lines += 1
    return count, lines, at, FINE


@kernel
def render(kinds: Kinds, addresses: Addresses, text: Bytes) -> int:
    """Write the lines into `text`, and return their length."""
    at = 0
    for i in range(len(kinds)):
        address = np.int64(addresses[i])
        text[at], text[at + 1] = ZERO + kinds[i], SPACE
        at += 2
        digits = 1
        while digits < 16 and address >> 4 * digits:
            digits += 1
        for place in range(digits - 1, -1, -1):
            digit = address >> 4 * place & 15
            text[at] = digit + (ZERO if digit < 10 else LOWER_A - 10)
            at += 1
        text[at] = NEWLINE
        at += 1
    return at
