"""`isalab objdump`."""

from argparse import ArgumentParser

from isalab.commands.terminal import write_output


def main(parser: ArgumentParser, words: list[str]) -> int:
    parser.add_argument("file", metavar="ELF")
    flags = parser.parse_args(words)

    from isalab import binary, driver

    program = driver.load(flags.file)
    lines = binary.disassemble(program.executable, program.target.isa)
    write_output("-", "".join(line.text + "\n" for line in lines))
    return 0
