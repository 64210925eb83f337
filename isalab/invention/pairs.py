"""`isalab.candidates`: the dependent pairs that execute most, each a possible instruction."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from pathlib import PurePath
from typing import Any, NamedTuple

from isalab import targets
from isalab.diagnostics import InputError, printable
from isalab.driver.program import Runnable
from isalab.invention.code import Code, Site
from isalab.invention.fusion import Fused, describe, fuse
from isalab.sim import Result
from isalab.targets.invention.instruction import Instruction

LINES_SHOWN = 2
_COLUMNS = {
    "#": "Its index in this list.",
    "producer → consumer": "The second reads what the first has set, within one basic block.",
    "runs": "How often the pair was executed.",
    "share": "Of all the instructions executed: the most that fusing the pair can remove.",
    "value dies": "The runs in which nothing else reads the value between the two. "
    "Only then does the producer go.",
    "where": "The lines of C, the busiest first.",
    "as one instruction": "The fused meaning. Open it for an Instruction to paste.",
}


class Kind(NamedTuple):
    """What makes two sites the same pair."""

    producer: str
    consumer: str
    fused: Fused


@dataclass(frozen=True)
class Pair:
    producer: str  # mnemonics
    consumer: str
    count: int  # how often it ran
    dies: int  # in how many of those runs the consumer is the value's only reader
    lines: tuple[tuple[str, int], ...]  # the consumers' files and lines, the busiest first
    meaning: str
    instruction: Instruction | None  # None if a user cannot add it, as with a branch


class Candidates(list[Pair]):
    """The pairs, the commonest first, which a notebook shows as a table."""

    def __init__(self, pairs: list[Pair], instructions: int) -> None:
        super().__init__(pairs)
        self.instructions = instructions

    def _rows(self) -> list[list[str]]:
        return [
            [
                str(number),
                f"{pair.producer} → {pair.consumer}",
                f"{pair.count:,}",
                f"{pair.count / self.instructions:.1%}",
                f"{pair.dies / pair.count:.0%}",
                places_text(pair.lines),
                pair.meaning,
            ]
            for number, pair in enumerate(self)
        ]

    def _title(self) -> str:
        return f"Dependent pairs among {self.instructions:,} simulated instructions"

    def __repr__(self) -> str:
        rows = [list(_COLUMNS), *self._rows()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "\n".join([self._title(), *lines])

    def _repr_html_(self) -> str:
        def line(tag: str, cells: list[str]) -> str:
            sides = ["left", "left", "right", "right", "right", "left", "left"]
            both = zip(sides, cells, strict=True)
            return "<tr>" + "".join(f'<{tag} style="text-align:{s}">{c}</{tag}>' for s, c in both)

        rows = [line("th", [f'<abbr title="{h}">{name}</abbr>' for name, h in _COLUMNS.items()])]
        for pair, texts in zip(self, self._rows(), strict=True):
            cells = list(map(escape, texts))
            cells[1] = f'<span style="white-space:nowrap">{cells[1]}</span>'
            cells[-2:] = (f"<code>{cell}</code>" for cell in cells[-2:])  # MathJax skips these
            if pair.instruction:
                paste = f'<code style="user-select:all">{escape(repr(pair.instruction))}</code>'
                cells[-1] = f"<details><summary>{cells[-1]}</summary>Paste: {paste}</details>"
            else:
                cells[-1] += " (cannot be added)"
            rows.append(line("td", cells))
        return f"<div><p>{self._title()}</p><table>{''.join(rows)}</table></div>"


def places_text(lines: tuple[tuple[str, int], ...]) -> str:
    names = [f"{PurePath(file).name}:{n}" if file else "(no line)" for file, n in lines]
    more = [f"{len(names) - LINES_SHOWN} more"] if names[LINES_SHOWN:] else []
    return printable(", ".join(names[:LINES_SHOWN] + more))


def kinds_of(code: Code, counts: Mapping[int, int]) -> dict[Kind, list[Site]]:
    kinds: dict[Kind, list[Site]] = {}
    linked = {fixed.place for fixed in code.executable.read_relocations()}
    for site in code.sites(counts):
        # Half of a symbol's address only looks like a constant: the linker fills it in.
        is_linked = not linked.isdisjoint(a for a in site[:2] if not code[a].shape.jumps)
        if not is_linked and (fused := fuse(code, site)):
            names = (code[address].row.mnemonic for address in (site.producer, site.consumer))
            kinds.setdefault(Kind(next(names), next(names), fused), []).append(site)
    return kinds


def lines_of(code: Code, counts: Mapping[int, int]) -> tuple[tuple[str, int], ...]:
    """Those of some addresses, the busiest first."""
    lines: Counter[tuple[str, int]] = Counter()
    for address, count in counts.items():
        lines[code.executable.origin_at(address)[:2]] += count
    return tuple(line for line, _ in lines.most_common())


def candidates(run: Runnable | Result, top: int = 10, **how: Any) -> Candidates:
    """The `top` pairs of dependent instructions that execute most, with their fused meanings.

    A program is run first, with any keywords that `Program.run` takes.
    """
    if not isinstance(run, Runnable | Result):
        raise InputError("error: candidates takes a program, from isalab.compile, or a run of one")
    if type(top) is not int or top < 1:
        raise InputError(f"error: top must be a whole number from 1 up, not {top!r}")
    result = run.run(**{"timing": False, **how}) if isinstance(run, Runnable) else run
    target, counts = targets.load(result.isa.name), result.profile.by_address()
    code = Code(result.executable, result.isa, target.backend_class)
    kinds = kinds_of(code, counts)
    totals = Counter({kind: sum(counts[s.consumer] for s in it) for kind, it in kinds.items()})
    pairs, names = [], Counter(row.mnemonic for row in result.isa.own_rows)
    for kind, count in totals.most_common(top):
        sites, name = kinds[kind], f"{kind.producer}_{kind.consumer}"[:28]
        names[name] += 1
        described = describe(kind.fused, f"{name}{names[name] if names[name] > 1 else ''}", target)
        dies = sum(counts[site.consumer] for site in sites if code.dies(site))
        lines = lines_of(code, {site.consumer: counts[site.consumer] for site in sites})
        pairs.append(Pair(kind.producer, kind.consumer, count, dies, lines, *described))
    return Candidates(pairs, result.instructions)
