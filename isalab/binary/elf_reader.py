"""Read a static ELF64 executable, ours or another linker's."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from itertools import pairwise
from typing import Any

from isalab.binary import elf
from isalab.binary.executable import Executable, LineTable, Segment, Symbol
from isalab.diagnostics import NOWHERE, InputError, Origin

ADDRESS_LIMIT = 1 << 48
_TYPES = {
    "ET_REL": "an object file, not a linked executable",
    "ET_DYN": "a shared library or a position-independent executable; link it with -static",
    "ET_CORE": "a core dump, not an executable",
}


@contextmanager
def _opened(data: bytes, name: str, what: str) -> Iterator[Any]:
    from elftools.elf.elffile import ELFFile  # slow to import, and only this reader needs it

    try:
        yield ELFFile(BytesIO(data))
    except InputError as error:
        raise InputError(f"{name}: error: {error}") from None
    except Exception as error:  # on damaged input pyelftools raises errors of every kind
        raise InputError(f"{name}: error: {what} is truncated or damaged ({error})") from None


def _check_identity(data: bytes, name: str) -> None:
    for is_wrong, problem in [
        (data[:4] != b"\x7fELF", "not an ELF file"),
        (len(data) < elf.HEADER.size, "the ELF file is truncated"),
        (data[4:5] == b"\1", "a 32-bit ELF file; only 64-bit ones are supported"),
        (data[5:6] == b"\2", "a big-endian ELF file; only little-endian ones are supported"),
    ]:
        if is_wrong:
            raise InputError(f"{name}: error: {problem}")


def _bytes(data: bytes, offset: int, size: int) -> bytes:
    if size and offset + size > len(data):
        raise InputError(
            f"the ELF file is truncated: {offset + size} bytes long, it has {len(data)}"
        )
    return data[offset : offset + size]


def _segment(data: bytes, header: Any) -> Segment:
    address, size, flags = header["p_vaddr"], header["p_memsz"], header["p_flags"]
    if header["p_filesz"] > size or address + size > ADDRESS_LIMIT:
        raise InputError(f"the segment at {address:#x} is damaged")
    contents = _bytes(data, header["p_offset"], header["p_filesz"])
    return Segment(address, contents, size, bool(flags & elf.PF_W), bool(flags & elf.PF_X))


def _symbols(data: bytes, table: Any) -> Iterator[Symbol]:
    # A C library has thousands of symbols, and pyelftools takes 30 times as long over each.
    strings = _bytes(data, table.stringtable["sh_offset"], table.stringtable["sh_size"])
    entries = elf.SYMBOL.iter_unpack(_bytes(data, table["sh_offset"], table["sh_size"]))
    for start, info, _, section, address, size in entries:
        if start and section and info & 15 <= elf.STT_FUNC:
            name = strings[start : strings.index(0, start)].decode(errors="surrogateescape")
            yield Symbol(name, address, size, info & 15 == elf.STT_FUNC, info >> 4 != 0)


def _code(sections: list[Any], segments: list[Segment]) -> list[range]:
    loaded = [range(s.address, s.address + len(s.data)) for s in segments if s.is_executable]
    code = [
        range(section["sh_addr"], section["sh_addr"] + section["sh_size"])
        for section in sections
        if section["sh_flags"] & elf.SHF_EXECINSTR and section["sh_size"]
    ]
    for extent in code:
        if not any(extent[0] in segment and extent[-1] in segment for segment in loaded):
            raise InputError(f"the code at {extent.start:#x} is in no executable segment")
    return sorted(code or loaded, key=lambda extent: extent.start)


def _file_names(program: Any) -> dict[int, str]:
    """By number. Those in the compiler's own directory stay relative, as they were given."""
    first = 0 if program["version"] >= 5 else 1
    directories = dict(enumerate(program["include_directory"], first))
    names = {}
    for number, entry in enumerate(program["file_entry"], first):
        is_inside = entry.dir_index and not entry.name.startswith(b"/")
        path = directories[entry.dir_index] + b"/" + entry.name if is_inside else entry.name
        names[number] = path.decode(errors="surrogateescape")
    return names


def _read_lines(data: bytes, name: str) -> LineTable:
    origins: dict[int, Origin] = {}
    with _opened(data, name, "its line information") as file:
        if not file.get_section_by_name(".debug_line"):
            return []
        dwarf = file.get_dwarf_info(follow_links=False)
        for program in filter(None, map(dwarf.line_program_for_CU, dwarf.iter_CUs())):
            names = _file_names(program)
            for state in filter(None, (entry.state for entry in program.get_entries())):
                if state.end_sequence:  # another sequence may start at this very address
                    origins.setdefault(state.address, NOWHERE)
                else:
                    origin = Origin(names[state.file], state.line, state.column)
                    origins[state.address] = origin if state.line else NOWHERE
    return sorted(origins.items())


def read_elf(data: bytes, name: str) -> Executable:
    """`name` is what messages call the file. The caller checks that it knows the machine."""
    _check_identity(data, name)
    with _opened(data, name, "the ELF file") as file:
        if file["e_type"] != "ET_EXEC":
            raise InputError(_TYPES.get(file["e_type"], "not an executable"))
        _bytes(data, file["e_shoff"], file["e_shnum"] * file["e_shentsize"])
        headers = [segment.header for segment in file.iter_segments()]
        if any(header["p_type"] in ("PT_INTERP", "PT_DYNAMIC") for header in headers):
            raise InputError("a dynamically linked executable; link it with -static")
        loads = [h for h in headers if h["p_type"] == "PT_LOAD" and h["p_memsz"]]
        segments = sorted(_segment(data, header) for header in loads)
        if any(a.address + a.size > b.address for a, b in pairwise(segments)):
            raise InputError("the ELF file is damaged: its segments overlap")
        sections = list(file.iter_sections())
        code = _code(sections, segments)
        if not any(file["e_entry"] in extent for extent in code):
            raise InputError(f"its entry point, {file['e_entry']:#x}, is not in its code")
        tables = [section for section in sections if section["sh_type"] == "SHT_SYMTAB"]
        own = [
            _bytes(data, s["sh_offset"], s["sh_size"]) for s in sections if s.name == elf.EXTENSION
        ]
        loaded_headers = (
            (h["p_vaddr"] + file["e_phoff"] - h["p_offset"], len(headers))
            for h in loads
            if 0 <= file["e_phoff"] - h["p_offset"] < h["p_filesz"]
        )
        return Executable(
            machine=elf.Header(*elf.HEADER.unpack_from(data)).machine,  # pyelftools gives a name
            entry=file["e_entry"],
            segments=segments,
            code=code,
            symbols=[symbol for table in tables[:1] for symbol in _symbols(data, table)],
            read_lines=partial(_read_lines, data, name),
            program_headers=next(loaded_headers, (0, 0)),
            extension=b"".join(own).decode(),
        )
