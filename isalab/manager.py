"""The pass manager: runs the passes that are switched on, and checks and records their work."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from isalab.diagnostics import InternalError
from isalab.gimple import ir as gimple
from isalab.gimple import pipeline as gimple_pipeline
from isalab.gimple import printer as gimple_printer
from isalab.gimple import verify as gimple_verify
from isalab.listing import Language, Line, Listing
from isalab.options import Option, Options, declare
from isalab.passes import Context, Pass
from isalab.remarks import Remark, Remarks
from isalab.rtl import expand
from isalab.rtl import ir as rtl
from isalab.rtl import pipeline as rtl_pipeline
from isalab.rtl import printer as rtl_printer
from isalab.rtl import verify as rtl_verify
from isalab.rtl.backend import Backend
from isalab.sim.machine import load_machine

VERIFY = declare(
    Option("verify", "Check the IR after every pass, and the register allocation.", (False,) * 4)
)
LOWERING_HELP = "Break the C into statements that each do one thing, joined by gotos."

Function = TypeVar("Function", gimple.Function, rtl.Function)


@dataclass
class Record:
    """What the passes leave besides code."""

    wants_snapshots: bool
    snapshots: list[Listing] = field(default_factory=list)
    remarks: Remarks = field(default_factory=Remarks)

    def snapshot(
        self, name: str, language: Language, help: str, lines: Callable[[], list[Line]]
    ) -> None:
        if self.wants_snapshots:
            self.snapshots.append(Listing(name, language, lines(), help))

    def distinct_remarks(self) -> list[Remark]:
        """A pass that runs twice may decline the same thing twice."""
        return list(dict.fromkeys(self.remarks.made))


def stages(passes: Sequence[Pass[Any]], options: Options) -> Iterator[tuple[str, Pass[Any]]]:
    """The passes that are on, with their stages' names: `fold`, then `fold2`."""
    runs: Counter[str] = Counter()
    for each in passes:
        runs[each.name] += 1
        if each.is_enabled(options):
            yield f"{each.name}{runs[each.name] if runs[each.name] > 1 else ''}", each


def _check(verify: Callable[[Function], None], fn: Function, stage: str, options: Options) -> None:
    if options[VERIFY.name]:
        try:
            verify(fn)
        except InternalError as error:
            raise InternalError(f"after '{stage}', in {fn.name}: {error}") from None


def optimise(unit: gimple.Unit, options: Options, record: Record) -> Iterator[str]:
    """Run the GIMPLE passes over a unit, pausing with the name of each stage that is reached."""
    context = Context(options, record.remarks, load_machine)

    def reached(stage: str, help: str) -> str:
        for fn in unit.functions.values():
            _check(gimple_verify.verify, fn, stage, options)
        record.snapshot(stage, "gimple", help, lambda: gimple_printer.print_unit(unit))
        return stage

    yield reached("gimple", LOWERING_HELP)
    for stage, each in stages(gimple_pipeline.PASSES, options):
        record.remarks.pass_name = each.name
        if each.whole_unit:
            each.run(unit, context)
        else:
            for fn in unit.functions.values():
                record.remarks.function = fn.name
                each.run(fn, context)
        yield reached(stage, each.help)


def generate(
    source: gimple.Function, backend: Backend, options: Options, record: Record
) -> Iterator[tuple[str, rtl.Function]]:
    """Expand one function and run the RTL passes, pausing at each stage that is reached."""
    context = Context(options, record.remarks)
    record.remarks.pass_name, record.remarks.function = "expand", source.name
    fn = expand.expand(source, backend, context)

    def reached(stage: str, help: str) -> tuple[str, rtl.Function]:
        _check(rtl_verify.verify, fn, stage, options)
        record.snapshot(stage, "rtl", help, lambda: rtl_printer.print_function(fn))
        return stage, fn

    yield reached("expand", expand.HELP)
    for stage, each in stages(rtl_pipeline.PASSES, options):
        record.remarks.pass_name = each.name
        each.run(fn, context)
        yield reached(stage, each.help)
