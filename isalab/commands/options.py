"""`isalab options`: the reference that docs/options.md holds, made from the registry."""

from argparse import ArgumentParser
from collections.abc import Iterator

from isalab.options import LEVELS, REGISTRY, Option


def main(parser: ArgumentParser, words: list[str]) -> int:
    parser.parse_args(words)
    print(*_page(), sep="\n")
    return 0


def _page() -> Iterator[str]:
    from isalab import driver, sim, targets  # noqa: F401 (the driver's passes declare options)

    yield "# Targets and options\n"
    yield "`isalab options` prints this page from the option registry.\n"
    yield "| `--target` | `--arch` (default: the last) | `--machine` (default: the first) |"
    yield "|---|---|---|"
    for target in map(targets.load, targets.NAMES):
        machines = [m for m in sim.machine_names() if target.name in sim.load_machine(m).targets]
        machines.sort(key=target.default_machine.__ne__)
        yield f"| {target.name} | {', '.join(target.architectures)} | {', '.join(machines)} |"
    yield "\nAn option is `-fNAME`, `-fno-NAME` or `-fNAME=VALUE` in a shell, a keyword with"
    yield "underscores in Python (`scaled_address=False`), and a switch in the explorer.\n"
    yield "| Option | Default | What it does |"
    yield "|---|---|---|"
    for name, option in sorted(REGISTRY.items()):
        only = f" ({' and '.join(option.targets)} only)" if option.targets else ""
        choices = "=" + "\\|".join(option.choices) if option.choices else ""
        yield f"| `{name}{choices}` | {_default(option)} | {option.help}{only} |"


def _default(option: Option) -> str:
    if not isinstance(option.defaults[0], bool):
        values = [str(value) or "the target's machine" for value in option.defaults]
        return values[0] if len(set(values)) == 1 else f"{', '.join(values)} at -O0 to -O3"
    first = next((level for level in LEVELS if option.defaults[level]), None)
    return "off" if first is None else f"on from -O{first}" if first else "on"
