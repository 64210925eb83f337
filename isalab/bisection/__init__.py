"""Finding the first pass that changes what a program does.

The program is interpreted as it is first lowered, and simulated as it is finally linked. If the two
differ, a binary search over the stages between finds a pass whose input is right and whose output
is wrong.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from isalab import driver, targets
from isalab.bisection import interpret
from isalab.bisection.interpret import Inputs
from isalab.compiler import Settings, manager
from isalab.compiler.compilation import is_assembly
from isalab.compiler.own_passes import PassError
from isalab.diagnostics import InputError, InternalError
from isalab.driver import checking
from isalab.driver.outcomes import Outcome, differences, reopener
from isalab.driver.program import Runnable
from isalab.sim.files import path_list
from isalab.sim.launch import argument_words

MAX_STEPS = 5_000_000
FINAL = "final"
ALSO_SUSPECT = {
    "expand": " From here on the C library is compiled too.",
    FINAL: " That leaves the assembler, the linker and the simulator.",
}
CAVEAT = (
    "No pass is at fault if the program has undefined behaviour, or depends on addresses or times."
)


@dataclass(frozen=True, repr=False)
class Verdict:
    stage: str | None  # the first whose result differs, as `--dump` names it; None if all agree
    message: str
    outcomes: dict[str, Outcome]  # of the stages that were run

    def __repr__(self) -> str:
        return self.message


def blame(
    source: driver.Source,
    target: targets.AnyTarget = targets.DEFAULT,
    opt: int = 2,
    *,
    args: Sequence[object] = (),
    stdin: bytes | str | BinaryIO = b"",
    files: Iterable[str | Path] = (),
    max_steps: int = MAX_STEPS,
    quick: bool = False,
    progress: Callable[[str], None] = lambda text: None,
    **options: Any,
) -> Verdict:
    """Name the first pass that changes a program's output or exit status.

    Other keywords are those of `compile` and `run`. The unoptimised program may take `max_steps`
    statements. If it and the simulator agree, the stages between are run too, unless `quick`.
    """
    texts = driver.read_files(source)
    for name in filter(is_assembly, texts):
        raise InputError(f"{name}: error: only C can be interpreted, since assembly has no stages")
    if all(name.endswith(".h") for name in texts):
        raise InputError("error: there is no C file to interpret")
    settings = driver.configure(target, opt, **options)
    options["verify"] = True
    checked = driver.configure(target, opt, **options)
    inputs = Inputs(argument_words(args), reopener(stdin), path_list(files))
    search = _Search(texts, settings, inputs, progress)
    try:
        progress("compiling, with every pass checked")
        for stage, _ in interpret.stages(texts, checked):
            search.names.append(stage)
    except (InternalError, PassError) as error:
        culprit = list(manager.all_stages(checked.options, checked.passes))[len(search.names)]
        lead = (
            "" if isinstance(error, PassError) else f"'{culprit}' breaks a rule of the compiler: "
        )
        return Verdict(culprit, f"{lead}{error}", {})
    return search.verdict(max_steps, quick)


class _Search:
    def __init__(
        self,
        texts: dict[str, str],
        settings: Settings,
        inputs: Inputs,
        progress: Callable[[str], None],
    ) -> None:
        self.texts, self.settings, self.inputs, self.progress = texts, settings, inputs, progress
        self.names: list[str] = []
        self.outcomes: dict[str, Outcome] = {}

    def verdict(self, max_steps: int, quick: bool) -> Verdict:
        names, program = self.names, driver.build(self.texts, self.settings)
        if verdict := self.try_own_passes(program, max_steps):
            return verdict
        first = self.interpreted(0, max_steps)
        if first.steps > max_steps:
            raise InputError(
                f"error: the program takes over {max_steps:,} steps to interpret; "
                "give it less to do, or raise the limit"
            )
        if first.problem:
            message = f"The program goes wrong before any pass has run: {first.problem}"
            return Verdict(names[0], message, self.outcomes)
        args, open_stdin, files = self.inputs
        most = 1000 * first.steps + 100_000_000
        ran = Runnable.run(
            program, None, args, open_stdin(), timing=False, files=files, max_instructions=most
        )
        problem = f"stopped after {most} instructions" if ran.stopped else str(ran.fault or "")
        is_killed = ran.fault is not None and ran.exit_code == first.exit_code
        last = Outcome(
            ran.stdout, ran.stderr, ran.exit_code, "" if is_killed else problem, unkept=ran.unkept
        )
        self.outcomes[FINAL] = last
        # A statement can be many insns, and a stage that needs far more is taken to be in a loop.
        limit = 20 * first.steps + (0 if ran.stopped else 4 * ran.instructions) + 100_000
        if last != first:
            index = bisect_left(
                range(len(names)), True, lo=1, key=lambda i: self.interpreted(i, limit) != first
            )
            return self.accuse([*names, FINAL][index], names[index - 1])
        if quick:
            message = f"'{names[0]}' and the simulator agree: {_summary(first)}."
            return Verdict(None, message, self.outcomes)
        return self.check_between(first, limit)

    def try_own_passes(self, program: driver.EditableProgram, max_steps: int) -> Verdict | None:
        """The user's passes are the likeliest, and their own check names the function too."""
        args, open_stdin, files = self.inputs
        try:
            if checking.suspects(program.compilation):
                most = 1000 * max_steps
                program.run(
                    None, args, open_stdin(), timing=False, files=files, max_instructions=most
                )
        except checking.WrongResult as wrong:
            return Verdict(wrong.pass_name, str(wrong), self.outcomes)
        return None

    def check_between(self, first: Outcome, limit: int) -> Verdict:
        """A later pass may hide the fault of an earlier one."""
        stages, count = interpret.stages(self.texts, self.settings), len(self.names)
        for index, (stage, run) in enumerate(islice(stages, 1, None), 1):
            self.progress(f"the ends agree; interpreting '{stage}', {index + 1} of {count}")
            self.outcomes[stage] = run(self.inputs, limit)
            if self.outcomes[stage] != first:
                return self.accuse(stage, self.names[index - 1])
        message = f"All {count} stages and the simulator agree: {_summary(first)}."
        return Verdict(None, message, self.outcomes)

    def interpreted(self, index: int, limit: int) -> Outcome:
        self.progress(f"interpreting '{self.names[index]}'")
        stage, run = next(islice(interpret.stages(self.texts, self.settings), index, None))
        self.outcomes[stage] = run(self.inputs, limit)
        return self.outcomes[stage]

    def accuse(self, stage: str, before: str) -> Verdict:
        lines = [
            f"The result first changes at '{stage}'; after '{before}' it is still the same."
            + ALSO_SUSPECT.get(stage, ""),
            *(f"  {each}" for each in differences(self.outcomes[before], self.outcomes[stage])),
            CAVEAT,
        ]
        return Verdict(stage, "\n".join(lines), self.outcomes)


def _summary(outcome: Outcome) -> str:
    return f"exit status {outcome.exit_code}, {len(outcome.stdout)} bytes of output"
