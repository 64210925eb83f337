"""Running a study to its report, and running it again from its manifest."""

import os
import platform
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from isalab.diagnostics import InputError
from isalab.paths import fingerprint
from isalab.presentation.words import counted
from isalab.studies.bench import Bench
from isalab.studies.points import digest
from isalab.studies.report import folder
from isalab.studies.report.claims import Paper, judge, load_paper
from isalab.studies.report.document import Report
from isalab.studies.report.parts import Results, Table
from isalab.studies.suite import Workload
from isalab.studies.sweeps import AnyProgram, workloads

MAX_INSTRUCTIONS = 2_000_000_000  # in one run; a study makes dozens of each program
LIBRARIES = "isalab", "numpy", "numba", "pandas", "matplotlib"

PathName = str | os.PathLike[str]


def reproduce(
    study: str,
    programs: AnyProgram | Iterable[AnyProgram] | Mapping[str, str] = (),
    *,
    out: PathName | None = None,
    quick: bool = False,
    check_output: bool = True,
    max_instructions: int = MAX_INSTRUCTIONS,
    **how: Any,
) -> Report:
    """Run a study, on its own programs or on those given, and write its report to `out` if given.

    `programs` and the other keywords (`cache`, `scheduler`, `workers`...) are as for `sweep`.
    """
    paper, own = load_paper(study), workloads(programs)
    if out is not None:
        folder.check(Path(out), study)
    checks = {"check_output": check_output, "max_instructions": max_instructions}
    bench = Bench(quick, own, {**how, **checks})
    results = import_module(f"isalab.studies.papers.{study.replace('-', '_')}").run(bench)
    recipe = {
        "study": study,
        "simulated": True,
        "settings": {"quick": quick, **checks},
        "own_programs": [{**_run_as_json(it), "files": dict(it.files)} for it in own],
        "versions": {"python": platform.python_version(), **{n: version(n) for n in LIBRARIES}},
        "code": fingerprint(),
        "claims": digest(asdict(paper)),
        **bench.inputs(),
    }
    report = _report(paper, bench, results, recipe)
    if out is not None:
        report.write(out)
    return report


def _report(paper: Paper, bench: Bench, results: Results, recipe: dict[str, Any]) -> Report:
    verdicts, sensitivity = judge(paper, results.evidence)
    changes = [
        (*key, ", ".join(f"{name} = {value}" for name, value in changed.items()) or "nothing")
        for key, changed in bench.varied.items()
    ]
    parts = [
        Table("claims", "The paper's claims beside our figures, with 95% intervals.", verdicts),
        *results.parts,
        Table("sensitivity", "Each claim under other assumptions about the machine.", sensitivity),
        Table(
            "variations",
            "What each variation changes. Sourced parameters are left as they are.",
            pd.DataFrame(changes, columns=["machine", "variation", "changes"]),
        ),
    ]
    by_name = {part.name: part for part in parts}
    assert len(by_name) == len(parts) and "runs" not in by_name, "two parts would share a file"
    runs = bench.without_failures(pd.concat(table.convert_dtypes() for table in bench.runs))
    count = runs["program"].nunique()
    scope = (
        f"{'A quick run. ' if bench.quick else ''}Every figure is simulated: {len(runs):,} runs of "
        f"{counted(count, 'program')}, in {len(bench.layouts)} shuffled layouts."
    )
    left_out = [f"{name} failed and is left out: {why}" for name, why in bench.failures.items()]
    findings = [*left_out, *results.findings]
    return Report(paper, scope, findings, by_name, runs, bench.failures, recipe)


def check(manifest: PathName, *, out: PathName | None = None, **how: Any) -> list[str]:
    """Repeat the run that a manifest describes, with nothing cached, and list what differs.

    The files beside the manifest are checked too. If none differs, the list is empty.
    """
    path = Path(manifest, folder.MANIFEST) if Path(manifest).is_dir() else Path(manifest)
    recorded = folder.read_manifest(path)
    own, settings = _recorded_run(path, recorded)
    problems = [
        f"{name} has been changed since it was written"
        for name, expected in recorded["files"].items()
        if (path.parent / name).exists() and folder.hash_on_disk(path.parent / name) != expected
    ]
    report = reproduce(recorded["study"], own, out=out, **settings, **how | {"cache": False})
    now = {name: folder.hash_of(data) for name, data in report.tables()}
    then = {name: it for name, it in recorded["files"].items() if name.endswith(".csv")}
    differing = [f"{n} comes out differently" for n in now | then if now.get(n) != then.get(n)]
    return [*problems, *differing, *(_causes(recorded, report.recipe) if differing else ())]


def _run_as_json(it: Workload) -> dict[str, Any]:
    stdin, training = b64encode(it.stdin).decode(), [*map(_run_as_json, it.training)]
    return {"name": it.name, "args": it.args, "stdin": stdin, "training": training}


def _run_from_json(it: Any, files: Mapping[str, str]) -> Workload:
    files = {name: str(text) for name, text in files.items()}
    args, stdin = tuple(map(str, it["args"])), b64decode(it["stdin"])
    training = tuple(_run_from_json(each, files) for each in it["training"])
    return Workload(str(it["name"]), files, args, stdin, training)


def _recorded_run(path: Path, recorded: dict[str, Any]) -> tuple[list[Workload], dict[str, Any]]:
    try:
        own = [_run_from_json(it, it["files"]) for it in recorded["own_programs"]]
        kinds = {"quick": bool, "check_output": bool, "max_instructions": int}
        return own, {name: kind(recorded["settings"][name]) for name, kind in kinds.items()}
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path}: error: the manifest is damaged: {error!r}") from None


def _causes(then: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for key in "code", "claims", "programs", "machines", "versions":
        if then.get(key) != now[key]:
            yield f"a possible cause: the manifest records other {key} than this installation has"
