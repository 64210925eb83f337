"""The sections of the ELF file, before and after, and the functions that were kept as they are."""

from collections import Counter
from collections.abc import Iterator
from io import BytesIO

from elftools.elf.elffile import ELFFile

from isalab.binary import elf
from isalab.binary.elf import Section
from isalab.postlink import Optimised
from isalab.presentation.glossary import marked
from isalab.presentation.words import counted
from isalab.ui.controls import swatch
from isalab.ui.markup import table, text
from isalab.ui.shapes import CHARACTER_WIDTH, box, svg, words

WIDTH, LEFT, BAR = 900, 50, 26
HOLDS = {
    "instructions": "instructions",
    "constants": "read-only data",
    "data": "variables",
    "relocations": "[relocations]; not loaded",
    "other": "for debuggers and linkers; not loaded",
}
KNOWN = {
    ".got": "the global offset table: addresses that code loads",
    ".bss": "variables that start as zero; takes no room in the file",
    ".symtab": "the names of functions and variables; not loaded",
    ".debug_line": "the C line of each instruction; not loaded",
}


def sections_of(data: bytes) -> list[Section]:
    file = ELFFile(BytesIO(data))
    fields = "sh_offset", "sh_size", "sh_flags", "sh_addr"
    kinds = {"SHT_NOBITS": elf.SHT_NOBITS, "SHT_RELA": elf.SHT_RELA}
    return [
        Section(each.name, kinds.get(each["sh_type"], 0), *(each[field] for field in fields))
        for each in file.iter_sections()
    ]


def kind_of(section: Section) -> str:
    if section.flags & elf.SHF_EXECINSTR:
        return "instructions"
    if section.flags & elf.SHF_ALLOC:
        return "data" if section.flags & elf.SHF_WRITE else "constants"
    return "relocations" if section.type == elf.SHT_RELA else "other"


def file_html(result: Optimised) -> str:
    files = {"before": result.old_sections, "after": sections_of(result.elf)}
    old, new = ({s.name: s for s in sections if s.size} for sections in files.values())
    rows = [_row(old.get(name), new.get(name)) for name in old | new]
    headings = "section", "holds", "bytes before", "after", "address before", "after"
    sheet = f'<div class="isalab-postlink-scroll" tabindex="0">{table(headings, rows)}</div>'
    return _bars(files) + sheet + _kept(result)


def _bars(files: dict[str, list[Section]]) -> str:
    """Both files to one scale, by offset."""
    stored = {when: [s for s in each if s.type != elf.SHT_NOBITS] for when, each in files.items()}
    longest = max(s.offset + s.size for sections in stored.values() for s in sections)
    scale, shapes = (WIDTH - LEFT) / longest, []
    for row, (when, sections) in enumerate(stored.items()):
        top = row * (BAR + 6)
        shapes.append(words(when, 0, top + 17, "start"))
        for section in sections:
            shapes += _shapes(section, scale, top)
    shapes.append(words(0, LEFT, 2 * BAR + 20, "start"))
    shapes.append(words("offset in the file (bytes)", WIDTH / 2, 2 * BAR + 20))
    shapes.append(words(f"{longest:,}", WIDTH, 2 * BAR + 20, "end"))
    return svg(WIDTH, 2 * BAR + 28, "The sections of each file, to scale", shapes)


def _shapes(section: Section, scale: float, top: int) -> Iterator[str]:
    x, width = LEFT + section.offset * scale, section.size * scale
    if section.size:
        tip = f"{section.name}: {section.size:,} bytes at offset {section.offset:#x}"
        yield box(kind_of(section), x, top, width, BAR, tip)
    if width > CHARACTER_WIDTH * len(section.name):
        yield words(section.name, x + width / 2, top + 17, kind="said")


def _row(old: Section | None, new: Section | None) -> list[str]:
    section = old or new
    assert section
    kind = kind_of(section)
    return [
        f"{swatch(kind=kind)}<code>{text(section.name)}</code>",
        marked(KNOWN.get(section.name, HOLDS[kind])),
        *(f"{each.size:,}" if each else "none" for each in (old, new)),
        *(f"<code>{it.address:#x}</code>" if it and it.address else "" for it in (old, new)),
    ]


def _kept(result: Optimised) -> str:
    if not result.kept:
        return ""
    rows = [
        (
            text(reason),
            ", ".join(text(name) for name, why in result.kept.items() if why == reason),
        )
        for reason, _ in Counter(result.kept.values()).most_common()
    ]
    summary = f"<summary>{counted(len(result.kept), 'function')} kept unchanged</summary>"
    return f"<details>{summary}{table(['reason', 'functions'], rows)}</details>"
