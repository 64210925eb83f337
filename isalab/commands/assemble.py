"""`isalab as`."""

from argparse import ArgumentParser
from pathlib import Path


def main(parser: ArgumentParser, words: list[str]) -> int:
    parser.add_argument("file", metavar="FILE.s")
    parser.add_argument("--target", metavar="T|FILE.toml", help="the instruction set")
    parser.add_argument("--hex", action="store_true", help="print one hex word a line, and no more")
    flags = parser.parse_args(words)

    from isalab import binary, targets
    from isalab.paths import read_source

    dialect = targets.load(flags.target or targets.DEFAULT).dialect
    text = read_source(Path(flags.file))
    executable = binary.link_whole(binary.assemble(text, flags.file, dialect), dialect)
    if flags.hex:
        lines = [f"{word:08x}" for _, word in executable.words()]
    else:
        lines = [line.text for line in binary.disassemble(executable, dialect.isa)]
    print(*lines, sep="\n", end="\n" if lines else "")
    return 0
