"""The pass manager: runs the passes that are switched on, and checks and records their work."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from isalab import progress
from isalab.compiler.own_passes import OwnPass
from isalab.diagnostics import InputError, InternalError, did_you_mean
from isalab.gimple import ir as gimple
from isalab.gimple import pipeline as gimple_pipeline
from isalab.gimple import printer as gimple_printer
from isalab.gimple import verify as gimple_verify
from isalab.listing import Language, Line, Listing
from isalab.options import REGISTRY, Option, Options, Setting, declare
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
# A pass's switch is a keyword of `compile`, `explore` and `blame`, so it cannot be one of these.
KEYWORDS = """source target opt arch includes defines profile snapshots passes machine args stdin
    stage tab files quick progress max-steps final"""

Stages = Iterator[tuple[str, Pass[Any]]]
Function = TypeVar("Function", gimple.Function, rtl.Function)


@dataclass
class Record:
    """What the passes leave besides code."""

    wants_snapshots: bool
    snapshots: list[Listing] = field(default_factory=list)
    remarks: Remarks = field(default_factory=Remarks)
    reached: dict[str, int] = field(default_factory=dict)  # how many remarks by each stage's end
    # The options that each GIMPLE snapshot depends on; and snapshots that need no printing again.
    basis: dict[str, dict[str, Setting | None]] = field(default_factory=dict)
    ready: dict[str, Listing] = field(default_factory=dict)

    def note(
        self, stage: str, language: Language, help: str, lines: Callable[[], list[Line]]
    ) -> None:
        self.reached[stage] = len(self.remarks.made)
        if self.wants_snapshots:
            self.snapshots.append(self.ready.get(stage) or Listing(stage, language, lines(), help))

    def still_true(self, options: Options) -> dict[str, Listing]:
        """The snapshots from before any pass looked at an option that is now different."""
        return {it.name: it for it in self.snapshots if options.agree_with(self.basis[it.name])}

    def before(self, stage: str) -> "Record":
        """As it was when a stage had been made and not yet printed."""
        reached = {name: self.reached[name] for name in passed_by(stage, self.reached)}
        snapshots = [each for each in self.snapshots if each.name in reached.keys() - {stage}]
        remarks = Remarks(made=self.remarks.made[: reached[stage]])
        return Record(self.wants_snapshots, snapshots, remarks, reached)

    def distinct_remarks(self) -> list[Remark]:
        """A pass that runs twice may decline the same thing twice."""
        return list(dict.fromkeys(self.remarks.made))


def _in_order(first: str, passes: Sequence[Pass[Any]], own: Sequence[OwnPass]) -> Stages:
    """Every pass, on or off, with its stage's name: `fold`, then `fold2`."""

    def followers(stage: str) -> Stages:
        for each in own:
            if each.after == stage:
                yield each.name, each
                yield from followers(each.name)

    yield from followers(first)
    runs: Counter[str] = Counter()
    for each in passes:
        runs[each.name] += 1
        stage = f"{each.name}{runs[each.name] if runs[each.name] > 1 else ''}"
        yield stage, each
        yield from followers(stage)


def pipeline(language: Language, own: Sequence[OwnPass] = ()) -> dict[str, Pass[Any] | None]:
    """All the stages of one IR, with the pass that makes each. The first has none."""
    is_gimple = language == "gimple"
    first, passes = ("gimple", gimple_pipeline) if is_gimple else ("expand", rtl_pipeline)
    return {first: None, **dict(_in_order(first, passes.PASSES, own))}


def all_stages(options: Options, own: Sequence[OwnPass] = ()) -> dict[str, Pass[Any] | None]:
    """The stages of both IRs that these options give."""
    both = pipeline("gimple", own) | pipeline("rtl", own)
    return {stage: each for stage, each in both.items() if not each or each.is_enabled(options)}


def _after(start: str, stages: dict[str, Pass[Any] | None], options: Options) -> Stages:
    later = list(stages.items())[list(stages).index(start) + 1 :]
    return ((stage, each) for stage, each in later if each and each.is_enabled(options))


def checked_passes(given: object) -> tuple[OwnPass, ...]:
    """The user's passes, if each has a name of its own and a place in the pipeline."""
    own = tuple(given) if isinstance(given, list | tuple) else (given,)
    taken = {*REGISTRY, *KEYWORDS.split(), *pipeline("gimple"), *pipeline("rtl")}
    for each in own:
        if not isinstance(each, OwnPass):
            name = getattr(each, "__name__", each)
            advice = "put @isalab.gimple_pass or @isalab.rtl_pass above a function"
            raise InputError(f"error: {name!r} is not a pass; {advice}")
        if each.name in taken:
            raise InputError(f"error: the name '{each.name}' is taken; call the pass otherwise")
        taken.add(each.name)
    for each in own:
        if each.name not in (known := pipeline(each.language, own)):
            others = [name for name in known if name != each.name]
            hint = did_you_mean(each.after, others) or f"; there are {', '.join(others)}"
            raise InputError(
                f"error: the pass '{each.name}' is to run after '{each.after}', "
                f"which is no stage of {each.language.upper()}{hint}"
            )
    return own


def _check(verify: Callable[[Function], None], fn: Function, stage: str, options: Options) -> None:
    if options[VERIFY.name]:
        try:
            verify(fn)
        except InternalError as error:
            raise InternalError(f"after '{stage}', in {fn.name}: {error}") from None


@contextmanager
def _step(stage: str, function: str) -> Iterator[None]:
    step = f"{stage} in {function}"
    progress.announce(step)
    try:
        yield
    except Exception as error:
        error.add_note(step)
        raise


def _run(each: Pass[Any], stage: str, fn: gimple.Function | rtl.Function, context: Context) -> None:
    context.remarks.function = fn.name
    with _step(stage, fn.name):
        (each.apply if isinstance(each, OwnPass) else each.run)(fn, context)


def optimise(
    unit: gimple.Unit,
    options: Options,
    record: Record,
    own: Sequence[OwnPass] = (),
    start: str = "gimple",
) -> Iterator[str]:
    """Run the GIMPLE passes after `start`, pausing with the name of each stage that is reached."""
    context, stages = Context(options, record.remarks, load_machine), pipeline("gimple", own)

    def reached(stage: str) -> str:
        for fn in unit.functions.values():
            _check(gimple_verify.verify, fn, stage, options)
        help = each.help if (each := stages[stage]) else LOWERING_HELP
        record.basis[stage] = dict(options.consulted)
        record.note(stage, "gimple", help, lambda: gimple_printer.print_unit(unit))
        return stage

    yield reached(start)
    for stage, each in _after(start, stages, options):
        record.remarks.pass_name = each.name
        if each.whole_unit:
            with _step(stage, unit.name):
                each.run(unit, context)
        else:
            for fn in unit.functions.values():
                _run(each, stage, fn, context)
        yield reached(stage)


def generate(
    source: gimple.Function,
    backend: Backend,
    options: Options,
    record: Record,
    own: Sequence[OwnPass] = (),
) -> Iterator[tuple[str, rtl.Function]]:
    """Expand one function and run the RTL passes, pausing at each stage that is reached."""
    record.remarks.pass_name, record.remarks.function = "expand", source.name
    with _step("expand", source.name):
        fn = expand.expand(source, backend, Context(options, record.remarks))
    yield from refine(fn, options, record, own, "expand")


def refine(
    fn: rtl.Function, options: Options, record: Record, own: Sequence[OwnPass], start: str
) -> Iterator[tuple[str, rtl.Function]]:
    """Run the RTL passes after `start`, pausing at each stage that is reached."""
    context, stages = Context(options, record.remarks), pipeline("rtl", own)

    def reached(stage: str) -> tuple[str, rtl.Function]:
        fn.passed = passed_by(stage, stages)
        _check(rtl_verify.verify, fn, stage, options)
        help = each.help if (each := stages[stage]) else expand.HELP
        record.note(stage, "rtl", help, lambda: rtl_printer.print_function(fn))
        return stage, fn

    yield reached(start)
    for stage, each in _after(start, stages, options):
        record.remarks.pass_name = each.name
        _run(each, stage, fn, context)
        yield reached(stage)


def passed_by(stage: str, stages: Iterable[str]) -> list[str]:
    """The stages up to and with this one."""
    names = list(stages)
    return names[: names.index(stage) + 1]
