"""The Python, and the shell command, that repeat what an explorer shows. Each stands alone."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from isalab import sim
from isalab.compiler.compilation import is_assembly
from isalab.diagnostics import InputError
from isalab.options import flag
from isalab.paths import read_source
from isalab.profiles import ExecutionProfile
from isalab.targets.target import Target
from isalab.ui.explorer.state import State
from isalab.ui.explorer.trial import Guide, Setup

TARGET_FILE, PROFILE_FILE = "target.toml", "run.profile"


def as_python(state: State) -> str:
    """A cell that opens the explorer as it is now, and leaves it in the variable `explorer`."""
    setup, usual = state.setup, State(state.setup)
    machine, overrides = _as_built_in(setup)
    chosen = {
        "arch": setup.arch,
        "machine": machine,
        "set": overrides,
        "includes": list(setup.includes),
        "defines": dict(setup.defines),
        "args": list(setup.args),
        "stdin": setup.stdin,
        "stage": state.stage != usual.stage and state.stage,
        "tab": state.tab != usual.tab and state.tab,
        "selection": state.selection.line and tuple(state.selection),
    }
    keywords: dict[str, object] = {"opt": setup.opt}
    keywords |= {name.replace("-", "_"): value for name, value in setup.switches.items()}
    keywords |= {key: value for key, value in chosen.items() if value}
    words = [f"target={'target' if setup.target.invented else repr(setup.target.name)}"]
    words += [f"{key}={value!r}" for key, value in keywords.items()]
    passes = ", ".join(each.name.replace("-", "_") for each in setup.passes)
    words += [f"passes=[{passes}]"] if passes else []
    words += [f"profile={_profile_in_python(setup, setup.guide)}"] if setup.guide else []
    files = "".join(f"    {name!r}: {literal(text)},\n" for name, text in setup.files.items())
    call = f"isalab.explore(files, {', '.join(words)})"
    needs = f"# First run the cells that define {passes}: this one does not hold them.\n"
    head = f"{needs * bool(passes)}import isalab\n\n{_extending(setup.target)}"
    return f"{head}files = {{\n{files}}}\nexplorer = {call}\nexplorer\n"


def _extending(target: Target) -> str:
    lines = [f"target = isalab.extend(\n    {target.name!r},\n"]
    for each in target.invented:
        given = ", ".join(f"{key}={value!r}" for key, value in asdict(each).items() if value)
        lines.append(f"    isalab.Instruction({given}),\n")
    return "".join(lines) + ")\n" if target.invented else ""


def literal(text: str) -> str:
    """Python for some text, on its own lines where that is possible."""
    is_plain = _is_plain(text) and "'''" not in text and not text.endswith(("'", "\\"))
    return f"r'''{text}'''" if is_plain else repr(text)


def _is_plain(text: str) -> bool:
    """Whether it survives a clipboard, a terminal and a source file."""
    return text.replace("\n", "").replace("\t", "").isprintable()


def _profile_in_python(setup: Setup, guide: Guide) -> str:
    if guide.paths:
        return repr(list(guide.paths))
    if not guide.profile or guide.recorded_from == replace(setup, guide=None):
        return "True"
    return f"isalab.profiles.parse({_for_the_compiler(guide.profile)!r}, 'profile')"


def _for_the_compiler(profile: ExecutionProfile) -> str:
    """The counts by address are most of a profile, and only the post-link optimiser reads them."""
    return replace(profile, executables={}).text()


def _as_built_in(setup: Setup) -> tuple[str | None, dict[str, str]]:
    """A built-in machine, and the overrides that make it the setup's."""
    if not isinstance(setup.machine, sim.Machine):
        return setup.machine, dict(setup.overrides)
    usual, own = replace(setup, machine=None, overrides={}).model, setup.model
    return None, {key: str(own[key]) for key in own.parameters if own[key] != usual[key]}


def as_command(setup: Setup) -> str:
    """For a POSIX shell. Text that is not on disk as it stands is written to a new folder."""
    setup, guide = _without_passes(setup), setup.guide
    if guide and not guide.profile:
        raise InputError("error: the profile has not been recorded yet")
    needed = {TARGET_FILE: setup.target.toml} if setup.target.invented else {}
    names, includes, profiles = list(setup.files), setup.includes, guide.paths if guide else ()
    if needed or setup.confined or not _are_on_disk(setup.files) or (guide and not profiles):
        places = _places([*names, *includes])
        needed |= {places[n]: _named(text, n, places[n]) for n, text in setup.files.items()}
        names = [places[name] for name in names]
        includes = tuple(each for at in includes for each in (places[at], os.path.abspath(at)))
        if guide and guide.profile:
            needed[PROFILE_FILE], profiles = _for_the_compiler(guide.profile), (PROFILE_FILE,)
    words = ["isalab", "run", *_flags(setup), *(f"-I{folder}" for folder in includes)]
    words += [f"--profile={path}" for path in profiles]
    words += [f"./{name}" if name.startswith("-") else name for name in names if _is_compiled(name)]
    words += ["--", *setup.args] if setup.args else []
    run = " ".join(map(_quoted, words))
    run = f"{_printf(setup.stdin)} | {run}" if setup.stdin else f"{run} </dev/null"
    if not needed:
        return run + "\n"
    writes = "".join(_writing(name, text) for name, text in needed.items())
    return f'(\ncd "$(mktemp -d)" || exit\n{writes}{run}\n)\n'


def _without_passes(setup: Setup) -> Setup:
    own = {each.name: setup.options[each.name] for each in setup.passes}
    if on := ", ".join(f"'{name}'" for name, is_on in own.items() if is_on):
        advice = "switch it off, or repeat this in Python"
        raise InputError(
            f"error: a shell cannot run a pass that is written in a cell ({on}); {advice}"
        )
    return replace(
        setup, passes=(), switches={n: v for n, v in setup.switches.items() if n not in own}
    )


def _is_compiled(name: str) -> bool:
    return not name.endswith(".h")


def _are_on_disk(files: Mapping[str, str]) -> bool:
    try:
        return all(os.path.isfile(n) and read_source(Path(n)) == text for n, text in files.items())
    except InputError:
        return False


def _places(names: Iterable[str]) -> dict[str, str]:
    """Where each goes inside the new folder. They keep their places relative to one another."""
    places = {name: os.path.normpath(name) for name in names}
    if any(os.path.isabs(place) or os.pardir in Path(place).parts for place in places.values()):
        root = os.path.commonpath([os.path.dirname(os.path.abspath(name)) for name in places])
        places = {name: os.path.relpath(name, root) for name in places}
    return {name: Path(place).as_posix() for name, place in places.items()}


def _named(text: str, name: str, place: str) -> str:
    """`assert` puts the file's name among the data, where its length moves everything else."""
    if name == place or is_assembly(name) or not ("assert" in text or "__FILE__" in text):
        return text
    escaped = name.replace("\\", "\\\\").replace('"', '\\"')
    return f'#line 1 "{escaped}"\n{text}'


def _flags(setup: Setup) -> Iterator[str]:
    machine, overrides = _as_built_in(setup)
    yield from ("--target", TARGET_FILE if setup.target.invented else setup.target.name)
    yield f"-O{setup.opt}"
    yield from ("--arch", setup.arch) if setup.arch else ()
    yield from map(flag, setup.switches, setup.switches.values())
    for name, value in setup.defines.items():
        yield f"-U{name}" if value is None else f"-D{name}={value}"
    yield from ("--machine", machine) if machine else ()
    for key, value in overrides.items():
        yield from ("--set", f"{key}={value}")


def _writing(name: str, text: str) -> str:
    folder = os.path.dirname(name)
    making = f"mkdir -p -- {_quoted(folder)}\n" if folder else ""
    if not _is_plain(text):
        return f"{making}{_printf(text.encode(errors='surrogateescape'))} >{_quoted(name)}\n"
    end = "END"
    while end in text:
        end += "_"
    lines = text.removesuffix("\n")
    return f"{making}cat >{_quoted(name)} <<'{end}'\n{lines}\n{end}\n"


def _quoted(word: str) -> str:
    is_text = word == word.encode(errors="replace").decode()
    return shlex.quote(word) if is_text else f'"$({_printf(os.fsencode(word))})"'


def _printf(data: bytes) -> str:
    """A command that prints any bytes."""
    special = {ord("\n"): r"\n", ord("\\"): "\\\\", ord("%"): "%%"}
    spelt = (special.get(b) or (chr(b) if 32 <= b < 127 else f"\\{b:03o}") for b in data)
    return f"printf -- {shlex.quote(''.join(spelt))}"
