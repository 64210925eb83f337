"""Files of code and prose, each edited by two people who sometimes make the same change."""

from collections.abc import Callable

from isalab.studies.inputs.dice import Dice
from isalab.studies.inputs.text import Writer


def generate(dice: Dice, scale: int) -> str:
    writer, out = Writer(dice), []
    kinds = [(writer.code, ".c", 200), (writer.prose, ".txt", 70)]
    for new_line, suffix, size in kinds * scale:
        base = [new_line() for _ in range(dice.between(size * 3 // 4, size * 5 // 4))]
        shared = _edited(writer, base, new_line, dice.between(0, 2))
        out += [f"%%% base {writer.name()}{suffix}", *base]
        for branch in ("ours", "theirs"):
            edits = dice.between(size // 24, size // 14)
            out += [f"%%% {branch}", *_edited(writer, shared, new_line, edits)]
    return "\n".join(out) + "\n"


def _edited(writer: Writer, lines: list[str], new_line: Callable[[], str], edits: int) -> list[str]:
    dice, lines = writer.dice, list(lines)
    for _ in range(edits):
        at, span = dice.between(0, len(lines) - 1), dice.favour(range(1, 9))
        match dice.pick(("insert", "delete", "rewrite", "reword", "reword", "move")):
            case "insert":
                lines[at:at] = [new_line() for _ in range(span)]
            case "delete":
                del lines[at : at + span]
            case "rewrite":
                lines[at : at + span] = [new_line() for _ in range(dice.between(1, span + 1))]
            case "reword":
                lines[at : at + span] = [_reworded(writer, line) for line in lines[at : at + span]]
            case "move":
                moved = lines[at : at + span + 2]
                del lines[at : at + span + 2]
                to = dice.between(0, len(lines))
                lines[to:to] = moved
    return lines


def _reworded(writer: Writer, line: str) -> str:
    return line.replace(writer.dice.pick(line.split()), writer.word(), 1)
