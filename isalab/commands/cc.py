"""`isalab cc`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from isalab.arguments import add_compile_flags, compile_keywords
from isalab.commands.terminal import check_output, progress_line, show_warnings, write_output
from isalab.diagnostics import InputError

if TYPE_CHECKING:
    from isalab.driver.program import Program


def main(parser: ArgumentParser, words: list[str]) -> int:
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("-o", dest="output", metavar="OUT", help="the output; - is standard output")
    form = parser.add_mutually_exclusive_group().add_argument
    form("-S", dest="dump", action="store_const", const="final", help="write assembly")
    form("-E", dest="preprocess", action="store_true", help="write preprocessed C")
    form("--dump", metavar="PASS", help="write the GIMPLE or RTL after a pass")
    form("--remarks", action="store_true", help="write what each pass did, and declined to do")
    parser.add_argument("--emit-relocs", "-Wl,--emit-relocs", action="store_true",
                        help="keep the relocations, which `isalab postlink` needs")  # fmt: skip
    add_compile_flags(parser)
    parser.add_argument("--machine", metavar="NAME", help="for `run`; it does not change the code")
    if "-c" in words:
        parser.error("there are no object files; give all the C files in one command")
    flags = parser.parse_intermixed_args(words)
    is_text = flags.dump or flags.preprocess or flags.remarks
    output = flags.output or ("-" if is_text else "a.out")
    suffix = ".c" if flags.preprocess else ".s" if flags.dump == "final" else ""
    check_output(output, [*flags.files, *(flags.profile or ())], suffix)
    content = _text(flags) if is_text else _executable(flags)
    write_output(output, content, is_executable=not is_text)
    return 0


def build(flags: Namespace) -> "Program":
    from isalab import driver

    settings = driver.configure(**compile_keywords(flags))
    files = driver.read_files(flags.files)
    with progress_line() as report:
        program = driver.build(files, settings, report=report)
    show_warnings(program.warnings, flags)
    return program


def _executable(flags: Namespace) -> bytes:
    from isalab.binary import write_elf

    program = build(flags)
    return write_elf(program.executable, program.target.dialect, flags.emit_relocs)


def _text(flags: Namespace) -> str:
    from isalab import cfront, driver
    from isalab.compiler.compilation import Compilation

    settings = driver.configure(**compile_keywords(flags))
    files = driver.read_files(flags.files)
    if flags.preprocess:
        return "".join(cfront.preprocess(*file, settings.environment()) for file in files.items())
    compilation = Compilation(files, settings, snapshots=flags.dump not in (None, "final"))
    show_warnings(compilation.warnings, flags)
    if flags.remarks:
        return "".join(f"{remark}\n" for remark in compilation.remarks)
    if flags.dump == "final":
        if len(files) > 1 and flags.output not in (None, "-"):
            raise InputError("error: each file has assembly of its own; give -S one at a time")
        return compilation.assembly
    return compilation.stages[flags.dump]
