"""The flags that several commands share, with each other and with the `%%isalab` magic."""

import argparse
from typing import Any, NoReturn

from isalab.diagnostics import InputError

# What may follow -O. As in GCC, a number above 3 means 3.
_LEVELS = {str(n): min(n, 3) for n in range(10)} | {"": 1, "g": 1, "s": 2, "z": 2, "fast": 3}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: error: {message}")


def _definition(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    return name, value if equals else "1"


def switch(text: str) -> tuple[str, str | bool]:
    name, equals, value = text.partition("=")
    return (name, value) if equals else (name.removeprefix("no-"), not name.startswith("no-"))


def override(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not of the form KEY=VALUE")
    return key.strip(), value.strip()


def whole_number(text: str) -> int:
    if not text.replace("_", "").isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number")
    return int(text.replace("_", ""))


def add_machine_flags(group: argparse._ActionsContainer) -> None:
    add = group.add_argument
    add("--machine", metavar="NAME|FILE.toml", help="the core whose timing is simulated")
    add("--set", action="append", default=[], type=override, metavar="KEY=VALUE",
        help="override a parameter of the machine, as in l1d.size=8K")  # fmt: skip


def add_sweep_flags(parser: argparse.ArgumentParser) -> None:
    """For a command that makes many runs."""
    add = parser.add_argument
    add("--no-cache", dest="cache", action="store_false", help="make every run afresh")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--workers", type=int, metavar="N", help="local processes; by default one for each core")
    add("--max-instructions", type=int, metavar="N", help="give up on a run after N")
    add("--no-output-check", action="store_true", help="for programs that print the time")


def add_compile_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("compiling").add_argument
    add("--target", metavar="T|FILE.toml", help="the instruction set; `isalab options` lists them")
    add("--arch", metavar="A", help="which of the target's instructions the code may use")
    for name, level in _LEVELS.items():
        help = argparse.SUPPRESS
        if name == "0":
            help = "no optimisation; also -O1, -O2 (the default) and -O3"
        add(f"-O{name}", dest="opt", action="store_const", const=level, help=help)
    add("-I", dest="includes", action="append", metavar="DIR", help="search DIR for headers")
    macro: dict[str, Any] = {"dest": "defines", "action": "append"}
    add("-D", **macro, type=_definition, metavar="NAME[=VALUE]", help="define a macro")
    add("-U", **macro, type=lambda name: (name, None), metavar="NAME", help="undefine a macro")
    add(
        "-f",
        dest="switches",
        action="append",
        type=switch,
        metavar="[no-]NAME[=VALUE]",
        help="set an option; `isalab options` lists them",
    )
    add("--profile", action="append", metavar="FILE", help="use a profile; several add up")
    add("-w", dest="quiet", action="store_true", help="print no warnings")
    add("-Werror", dest="is_strict", action="store_true", help="fail if there are warnings")
    # Flags that makefiles pass to GCC, and that ask for nothing that is not done anyway.
    add("-l", dest="ignored", choices=["m", "c"], help=argparse.SUPPRESS)
    add("-W", "-std", dest="ignored", help=argparse.SUPPRESS)
    inert = "-g -g0 -g1 -g2 -g3 -ggdb -ansi -pedantic -pipe -static"
    add(*inert.split(), dest="ignored", action="store_true", help=argparse.SUPPRESS)


def compile_keywords(flags: argparse.Namespace) -> dict[str, Any]:
    """The flags that were given, as keyword arguments of `isalab.compile`."""
    given = {
        name: getattr(flags, name) for name in ("target", "arch", "opt", "includes", "profile")
    }
    given["defines"] = dict(flags.defines) if flags.defines else None
    reserved = {*given, "source", "snapshots", "machine", "set", "passes"}
    for name, value in flags.switches or ():
        if name in reserved:
            raise InputError(f"error: unknown option '{name}'")
        given[name.replace("-", "_")] = value
    return {name: value for name, value in given.items() if value is not None}


def parse_compile_flags(words: list[str]) -> dict[str, Any]:
    """The first line of a `%%isalab` cell, as keyword arguments of `isalab.explore`."""
    parser = Parser(prog="%%isalab", add_help=False, allow_abbrev=False)
    add_compile_flags(parser)
    add_machine_flags(parser)
    flags = parser.parse_args(words)
    running = {"machine": flags.machine, "set": dict(flags.set)}
    return compile_keywords(flags) | {name: value for name, value in running.items() if value}
