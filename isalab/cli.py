"""The `isalab` command. Each subcommand is a module of `isalab.commands`, loaded when used."""

import atexit
import gc
import os
import sys
from argparse import REMAINDER, RawDescriptionHelpFormatter
from importlib import import_module

from isalab.arguments import Parser
from isalab.diagnostics import InputError, did_you_mean, printable

COMMANDS = {
    "lab": "open the course in JupyterLab, or serve the explorer alone",
    "grade": "run students' notebooks with the course's checks, and score each exercise",
    "run": "compile and simulate C or assembly files, or simulate an ELF executable",
    "cc": "compile to an executable, to assembly, or to the dump of a pass",
    "blame": "name the first pass that changes a program's output or exit status",
    "as": "assemble a file and print its machine words",
    "objdump": "disassemble an executable",
    "postlink": "optimise a linked executable as a whole, libraries and all",
    "cache": "run a Dinero trace through a cache",
    "input": "print the input of one of the suite's applications",
    "tune": "search for the options that make a program fastest",
    "reproduce": "run a study of a paper, and write its tables, figures and report",
    "warm": "build the C library and the simulator now, for you or for every user",
    "options": "list the targets, machines and -f options",
}
MODULES = {"as": "assemble"}  # `as` is a word of Python's


def main(argv: list[str] | None = None) -> int:
    parser = Parser(
        prog="isalab",
        description="A laboratory for compilers and instruction sets.",
        epilog="commands:\n" + "\n".join(f"  {name:9} {help}" for name, help in COMMANDS.items()),
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    parser.add_argument("command", metavar="COMMAND")
    parser.add_argument("arguments", nargs=REMAINDER, help="see `isalab COMMAND --help`")
    atexit.register(gc.freeze)  # or Python would search all of Numba's objects before it exits
    words = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if words[0] == "help":
        words = [*words[1:2], "--help"]
    for stream, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, stream) is None:  # it was closed before the command began
            setattr(sys, stream, open(os.devnull, mode))  # noqa: SIM115
    try:
        name = _command(parser, words[0])
        command = import_module(f"isalab.commands.{MODULES.get(name, name)}")
        own = Parser(prog=f"isalab {name}", description=COMMANDS[name], allow_abbrev=False)
        status: int = command.main(own, words[1:])
        sys.stdout.flush()
        return status
    except InputError as error:
        print(printable(str(error)), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:  # such as a full disk behind standard output
        print(f"{error.filename or 'isalab'}: error: {error.strerror}", file=sys.stderr)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _command(parser: Parser, word: str) -> str:
    if word in ("-h", "--help"):
        parser.print_help()
        parser.exit()
    if word == "--version":
        print("isalab", import_module("importlib.metadata").version("isalab"))
        parser.exit()
    if word not in COMMANDS:
        hint = f"; to run it, say `isalab run {word}`" if os.path.isfile(word) else ""
        hint = hint or did_you_mean(word, COMMANDS) or f"; the commands are {', '.join(COMMANDS)}"
        parser.error(f"'{word}' is no command{hint}")
    return word
