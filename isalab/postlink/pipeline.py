"""The optimiser from end to end: lift, run the passes that are on, lay out, write."""

import os
import time
from collections.abc import Callable, Iterable

from isalab import profiles
from isalab.binary import read_elf, write_elf
from isalab.compiler.compilation import collector_paused
from isalab.diagnostics import InputError
from isalab.driver.program import Program, machine_for
from isalab.options import Options, Setting
from isalab.paths import read_file
from isalab.postlink import frames, unwind
from isalab.postlink.addresses import Addresses
from isalab.postlink.calls import make_calls_direct
from isalab.postlink.constants import propagate_constants
from isalab.postlink.dead import remove_dead_code, remove_unreachable
from isalab.postlink.image import Image
from isalab.postlink.inline import inline_calls
from isalab.postlink.layout import as_it_was, lay_out
from isalab.postlink.lift import lift
from isalab.postlink.model import Lifted
from isalab.postlink.opening import open_program
from isalab.postlink.options import FEWEST_OFFSET_BITS, changes_anything, settle
from isalab.postlink.output import Writer
from isalab.postlink.references import Reference, find_references
from isalab.postlink.result import Optimised
from isalab.postlink.slots import reschedule
from isalab.profiles import AnyProfile, ExecutionProfile, Tables

PASSES: list[tuple[str, Callable[[Lifted], None]]] = [
    ("unreachable-code", remove_unreachable),
    ("direct-calls", make_calls_direct),
    ("constants", propagate_constants),
    ("dead-code", remove_dead_code),
    ("inline-calls", inline_calls),
    ("dead-code", remove_dead_code),
    ("unreachable-code", remove_unreachable),
    ("reschedule", reschedule),
]
# Data moves by a multiple of this, so that it keeps its pages and its place in every cache.
STRIDE = 1 << 20
ROOM = 3  # times the size of the code, for it to grow into
MAX_CODE_BYTES = 32 << 20


def optimise(
    source: Program | bytes | str | os.PathLike[str],
    profile: AnyProfile | Iterable[AnyProfile] | None = None,
    opt: int = 2,
    *,
    progress: Callable[[str], None] = lambda stage: None,
    **options: Setting,
) -> Optimised:
    """Rewrite a static executable: a path, its bytes, or what `isalab.compile` gave.

    `opt=0` turns every pass off. Further keywords are those of `OPTIONS`, as in `two_ended=False`.
    `progress` is told each stage as it starts, and may raise to stop.
    """
    started, values = time.perf_counter(), settle(opt, options)
    image = _read(source)
    _check_limits(image, int(values["offset-bits"]))
    machine = machine_for(image.target, str(values["tune"]), {})
    counts = _counts(image, profile) if profile else None
    with collector_paused():
        progress("lifting")
        program = _lift(image, values, counts)
        everything = list(program.routines.values())
        cache_size = machine["l1i.size"] // machine["l1i.ways"]
        if is_rearranged := changes_anything(values):
            _run_passes(program, progress)
            progress("laying out")
            unwind.empty_stale_entries(program)
        layout = lay_out(program, cache_size) if is_rearranged else as_it_was(program)
        progress("writing")
        addresses = Addresses(program, layout, is_rearranged)
        data = Writer(program, addresses).write()
    sources = source.sources if isinstance(source, Program) else {}
    runnable = image.target, read_elf(data, image.name), sources
    seconds = time.perf_counter() - started
    return Optimised(*runnable, data, seconds, program, everything, layout, addresses, cache_size)


def _read(source: Program | bytes | str | os.PathLike[str]) -> Image:
    if isinstance(source, Program):
        data = write_elf(source.executable, source.target.dialect, emit_relocs=True)
        return Image(data, source.files[0])
    if isinstance(source, bytes):
        return Image(source, "the executable")
    if not isinstance(source, str | os.PathLike):
        raise InputError("error: give the path of an executable, its bytes, or a compiled program")
    return Image(read_file(os.fspath(source)), os.fspath(source))


def _check_limits(image: Image, bits: int) -> None:
    if len(image.code) > MAX_CODE_BYTES:
        raise image.refusal(f"it has more code than the limit of {MAX_CODE_BYTES >> 20} MB")
    fields = (field for row in image.target.isa.rows for field in row.operands.values())
    widest = next(field.width for field in fields if field.kind == "b")
    if bits and not FEWEST_OFFSET_BITS <= bits <= widest:
        raise InputError(
            f"error: option 'offset-bits' takes {FEWEST_OFFSET_BITS} to {widest}, "
            f"which is all that {image.target.name} can encode, not {bits}"
        )


def _counts(image: Image, given: AnyProfile | Iterable[AnyProfile]) -> Tables:
    digest, some = image.executable.digest, []
    for each in [given] if isinstance(given, ExecutionProfile | str | os.PathLike) else given:
        some.append(profiles.merge(each))
        if digest not in some[-1].executables:
            name = "" if isinstance(each, ExecutionProfile) else f" '{os.fspath(each)}'"
            raise image.refusal(f"the profile{name} is of another executable; record it again")
    return profiles.merge(some).executables[digest]


def _lift(image: Image, values: dict[str, Setting], counts: Tables | None) -> Lifted:
    target, references = image.target, list(find_references(image))
    compiling = Options(target.name, 2, {"tune": values["tune"]})
    backend = target.backend(target.architectures[0], compiling)
    shift = _shift(image, references, values) if changes_anything(values) else 0
    program = Lifted(image, backend, values, shift, bytearray(image.data), counts is not None)
    lift(program, references, counts)
    return program


def _shift(image: Image, references: list[Reference], values: dict[str, Setting]) -> int:
    """How far the data moves. It is settled first, so that its addresses are plain constants."""
    room = -(-ROOM * len(image.code) // STRIDE) * STRIDE
    lower = room + image.target.dialect.base - image.extent.start // STRIDE * STRIDE
    is_worth_it = any(each.slot for each in references) and image.extent.stop + room >= 1 << 31
    fits = image.extent.stop + lower < (1 << 31) - STRIDE
    return lower if values["low-addresses"] and is_worth_it and fits else room


def _run_passes(program: Lifted, progress: Callable[[str], None]) -> None:
    if program.shift < 0:
        program.pass_name = "low-addresses"
        start = program.image.extent.start + program.shift
        program.applied(program.routines[program.entry.name], f"the program moves to {start:#x}")
    open_program(program)
    for routine in program.lifted():
        frames.mark_saves(routine.fn)
    for name, run in PASSES:
        if program.options[name]:
            program.pass_name = name
            progress(name)
            run(program)
