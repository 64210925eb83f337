"""A whole program, interpreted at one of the compiler's stages.

Both interpreters run the lab's own C library: as GIMPLE beside GIMPLE, and as machine code beside
RTL. Its system calls go to the simulator's Linux, so every stage sees the same outside.
"""

import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from copy import copy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

from isalab import cfront, runtime
from isalab.binary import Executable, assemble, link
from isalab.binary.executable import Segment
from isalab.binary.shadowing import ALLOCATOR
from isalab.compiler import Settings, manager, translated
from isalab.driver.outcomes import Outcome
from isalab.gimple import interpreter as gimple_interpreter
from isalab.gimple import ir as gimple
from isalab.gimple.evaluate import FORMATS
from isalab.gimple.types import Type
from isalab.gimple.world import Fault, Number, World
from isalab.isa.evaluate import signed
from isalab.isa.expr import FIRST_FLOAT, Reg
from isalab.options import Options
from isalab.paths import read_source
from isalab.rtl import assembly
from isalab.rtl import interpreter as rtl_interpreter
from isalab.rtl.interpreter import Routine
from isalab.sim.files import Capture, Files, Journal, Recording
from isalab.sim.memory import PAGE_BITS, READABLE, WRITABLE, Memory
from isalab.sim.system import Exited, Killed, System
from isalab.targets.target import Target

# GIMPLE's variables and functions get their addresses here.
STATIC_AREA = Segment(1 << 16, b"", 1 << 30, is_writable=True, is_executable=False)
GAP_LABEL = "__interpreted."


class Inputs(NamedTuple):
    args: Sequence[bytes]
    open_stdin: Callable[[], BinaryIO]  # from its start, for each run
    files: Sequence[str | Path]


class _Process(World):
    """A world whose memory and system calls are the simulator's."""

    def __init__(self, target: Target, executable: Executable, inputs: Inputs) -> None:
        super().__init__({"__syscall": _Process.call_from_gimple}, size=0)
        self.target, self.output, self.errors = target, Capture(), Capture()
        self.files = Files((inputs.open_stdin(), self.output, self.errors), inputs.files, ())
        memory = Memory(executable, target.linux.page_size)
        self._base, self._bytes, self._pages = memory.base, memory.bytes.data, memory.pages.data
        self._system = System(target.linux, memory, Recording(self.files, Journal()))
        self._calls = 0  # the clock: steps would differ from stage to stage
        self.data_end = memory.base
        self.stack_pointer = self._system.first_stack(executable, [b"program", *inputs.args])

    def _offset(self, address: int, size: int, permission: int, align: int = 1) -> int:
        offset = address - self._base
        pages = self._pages[offset >> PAGE_BITS : (offset + size - 1 >> PAGE_BITS) + 1]
        if size and not (offset >= 0 and pages and all(page & permission for page in pages)):
            verb = "written" if permission == WRITABLE else "read"
            raise Fault(f"nothing can be {verb} at {address % 2**64:#x}")
        if address % align:
            raise Fault(f"misaligned access of {size} bytes at {address:#x}")
        return offset

    def read(self, address: int, size: int) -> bytes:
        offset = self._offset(address, size, READABLE)
        return bytes(self._bytes[offset : offset + size])

    def write(self, address: int, data: bytes) -> None:
        offset = self._offset(address, len(data), WRITABLE)
        self._bytes[offset : offset + len(data)] = data

    def load(self, address: int, type: Type) -> Number:
        offset = self._offset(address, type.size, READABLE, align=type.size)
        value: Number = struct.unpack_from(FORMATS[type], self._bytes, offset)[0]
        return value

    def store(self, address: int, type: Type, value: Number) -> None:
        offset = self._offset(address, type.size, WRITABLE, align=type.size)
        struct.pack_into(FORMATS[type], self._bytes, offset, value)

    def _serve(self, registers: Sequence[int]) -> dict[int, int]:
        self._calls += 1
        return self._system.call(registers, self._calls)

    def call_from_rtl(self, registers: dict[Reg, int]) -> None:
        known = self.target.isa.registers
        changes = self._serve([registers[reg] for reg in known[:FIRST_FLOAT]])
        registers.update((known[number], signed(value)) for number, value in changes.items())

    def call_from_gimple(self, *args: int) -> int:
        """The library's `__syscall`, which is written in assembly."""
        linux = self.target.linux
        given = dict(zip([linux.number_register, *linux.argument_registers], args, strict=False))
        changes = self._serve([given.get(number, 0) for number in range(FIRST_FLOAT)])
        result = signed(changes[linux.result_register])
        return -result if changes[linux.error_register] else result

    def outcome(self, run: Callable[[], object], steps: Callable[[], int]) -> Outcome:
        exit_code, problem = None, ""
        with closing(self.files):
            try:
                run()
            except Exited as exited:
                exit_code = exited.status
            except Killed as killed:
                exit_code = 128 + killed.signal
            except Fault as fault:
                problem = str(fault)
        kept = self.output.getvalue(), self.errors.getvalue()
        return Outcome(*kept, exit_code, problem, steps(), (self.output.unkept, self.errors.unkept))


class _WithLongJumps(gimple_interpreter.Interpreter):
    """Adds `setjmp` and `longjmp`, the rest of what the library has in assembly."""

    def __init__(
        self, library: list[gimple.Unit], units: list[gimple.Unit], world: World, max_steps: int
    ) -> None:
        self._library = library
        self._library_scopes: list[dict[str, int]] = []
        super().__init__([*library, *units], world, max_steps)
        self._marks: dict[Number, tuple[int, gimple_interpreter.Frame, gimple.Call, int]] = {}

    def _place(self, unit: gimple.Unit) -> dict[str, int]:
        """As the linker does, keep the library on its own functions, whatever the program has."""
        symbols = super()._place(unit)
        if len(scopes := self._library_scopes) < len(self._library):
            scopes.append(symbols)
        if unit is self._library[-1]:
            exported = self.exported.items()
            functions = {n: at for n, at in exported if at in self._code and n not in ALLOCATOR}
            for scope in scopes:
                scope.update(functions | scope)
        return symbols

    def _call(self, call: gimple.Call, args: list[Number]) -> Number | None:
        frames, callee = self._frames, self._code.get(int(args[0]))
        if callee == "setjmp":
            here = replace(frames[-1], pending=copy(frames[-1].pending))
            self._marks[args[1]] = len(frames) - 1, here, call, self.world.stack_pointer
            return 0
        if callee != "longjmp":
            return super()._call(call, args)
        if args[1] not in self._marks:
            raise Fault("longjmp to a place that setjmp has not marked")
        depth, there, marking, self.world.stack_pointer = self._marks[args[1]]
        frames[depth:] = [replace(there, pending=copy(there.pending))]
        if marking.result:
            there.values[marking.result] = args[2] or 1
        return None


@cache
def _library_units(target: Target) -> list[gimple.Unit]:
    """The library as it is lowered, so that no pass under suspicion has touched it."""
    settings = Settings(target, target.architectures[0], Options(target.name, 0, {}))
    return [
        cfront.translate(str(path), read_source(path), settings.environment()).unit
        for path in sorted(runtime.FOLDER.glob("lib*/*.c"))
    ]


def _run_gimple(units: list[gimple.Unit], target: Target, inputs: Inputs, limit: int) -> Outcome:
    process = _Process(target, Executable(0, 0, [STATIC_AREA], [], [], list), inputs)
    interpreter = _WithLongJumps(_library_units(target.built_in), units, process, limit)
    return process.outcome(
        lambda: interpreter.call("__start_main", process.stack_pointer), lambda: interpreter.steps
    )


def run_rtl(
    units: Mapping[gimple.Unit, list[Routine]], target: Target, inputs: Inputs, limit: int
) -> Outcome:
    objects, labelled = [], dict[str, Routine]()
    for unit, routines in units.items():
        lines = [line for each in unit.globals.values() for line in assembly.global_lines(each)]
        pool = (name for each in routines for name in assembly.pooled_constants(each.fn))
        lines += assembly.pool_lines(dict.fromkeys(pool))
        for routine in routines:
            label = f"{GAP_LABEL}{len(labelled)}"
            labelled[label] = routine
            lines += routine.gap(label)
        objects.append(assemble(assembly.with_locations(lines), unit.name, target.dialect))
    executable = link(objects, runtime.library(target), target.dialect)
    process = _Process(target, executable, inputs)
    placed = {s.address: labelled[s.name] for s in executable.symbols if s.name in labelled}
    interpreter = rtl_interpreter.Interpreter(
        target.isa, placed, process, process.call_from_rtl, limit
    )
    interpreter.registers[target.isa.registers[target.linux.stack_pointer]] = process.stack_pointer
    return process.outcome(lambda: interpreter.run(executable.entry), lambda: interpreter.steps)


Run = Callable[[Inputs, int], Outcome]  # takes a limit on steps


def stages(files: Mapping[str, str], settings: Settings) -> Iterator[tuple[str, Run]]:
    """Compile C files, pausing at each stage with its name and a way to run the program there."""
    target, options, record = settings.target, settings.options, manager.Record(False)
    settings, own = replace(settings, texts=files), settings.passes
    units = [
        translated(n, text, settings).unit for n, text in files.items() if not n.endswith(".h")
    ]
    optimising = [manager.optimise(unit, options, record, own) for unit in units]
    for stage, *_ in zip(*optimising, strict=True):
        yield stage, lambda inputs, limit: _run_gimple(units, target, inputs, limit)
    sources = [fn for unit in units for fn in unit.functions.values()]
    backend, done = settings.backend(), list[str]()

    def run(inputs: Inputs, limit: int) -> Outcome:
        code = {source: fn for source, (_, fn) in zip(sources, reached, strict=True)}
        routines = {u: [Routine(f, code[f], done) for f in u.functions.values()] for u in units}
        return run_rtl(routines, target, inputs, limit)

    for reached in zip(
        *(manager.generate(f, backend, options, record, own) for f in sources), strict=True
    ):
        done.append(reached[0][0])
        yield done[-1], run
