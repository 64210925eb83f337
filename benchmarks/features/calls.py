"""The public functions, in a live process that has compiled and run the program once.

Each row is a fork of that process, so its first call pays for what the function imports and loads.
The compiler forgets its results before each call. Peak memory includes the live process's.
"""

import json
import os
import resource
import subprocess
import sys
from itertools import groupby
from pathlib import Path

from features.cases import AT_ONCE, Case, Clock, Row

REPEAT_SECONDS = 2
SETUP = """
import isalab
program = isalab.compile(files, "loongson")
result = program.run()
"""
SCALED_ADD = (
    "isalab.Instruction('lsa4 rd,rs,rt', meaning='rd = rs * 4 + rt', encoding='like daddu')"
)
EXTENDED = f"target = isalab.extend('loongson', {SCALED_ADD})"
OWN_PASS = """
@isalab.{}_pass
def look(function):
    'Visit every block.'
    assert all(function.blocks)
"""
OTHER = "other = program.run('godson2e')"
PROFILED = "profile = isalab.record_profile(program, result)"
TRACED = "trace = list(isalab.cache.only(result.references(), 'data'))"
GRID = "[1024 << n for n in range(9)], [16, 32, 64, 128], [1, 2, 4]"
LOOP = "[isalab.alias.Load(0, 4), isalab.alias.Store(0, 4)]"
STEPPER = "stepper = isalab.step(program)"

# The code that is timed, its seconds, and what is done before the clock starts.
ALONE = {
    "load_machine": ("isalab.load_machine('gs464')", AT_ONCE),
    "alias.solve": (f"isalab.alias.solve({LOOP}, step=4, iterations=8).steps", AT_ONCE),
    "formats": ("isalab.formats('sw64')", AT_ONCE),
    "extend": (EXTENDED, AT_ONCE),
    "extend, compile and compare": (
        f"{EXTENDED}; isalab.compare(result, isalab.compile(files, target))._repr_html_()",
        1,
    ),
    "reproduce": ("isalab.reproduce('scaled-address', files, quick=True, cache=False)", 20),
    "tune": ("isalab.tune(files[0], budget=10, progress=False, cache=False)", 20),
}
ON_A_PROGRAM = {
    "compile": ("isalab.compile(files, 'loongson').elf", 1),
    "program.stages": ("[*map(str, isalab.compile(files, snapshots=True).stages.values())]", 2),
    "program.assembly and remarks": (
        "program.assembly._repr_html_(), program.remarks._repr_html_()",
        AT_ONCE,
    ),
    "program.run": ("program.run()", AT_ONCE),
    "program.run without timing": ("program.run(timing=False)", AT_ONCE),
    "program.edit": ("program.edit('ssa', text)", 2, "text = str(program.stages['ssa']) + '\\n'"),
    "load": ("isalab.load('b.elf')", AT_ONCE, "Path('b.elf').write_bytes(program.elf)"),
    "result.by_line": ("result.by_line(), result.by_function(), result._repr_html_()", AT_ONCE),
    "result.window": ("result.window(result.instructions - 100, 50)", AT_ONCE),
    "compare": ("isalab.compare(result, other)._repr_html_()", AT_ONCE, OTHER),
    "record_profile": (PROFILED, 2),
    "compile with a profile": ("isalab.compile(files, 'loongson', profile=profile)", 2, PROFILED),
    "cache.simulate": (
        "isalab.cache.simulate(iter(trace), size='8K', block=32, ways=2)",
        AT_ONCE,
        TRACED,
    ),
    "cache.sweep": (f"isalab.cache.sweep(iter(trace), {GRID})", AT_ONCE, TRACED),
    "postlink.optimise": ("isalab.postlink.optimise(program)", 3),
    "sweep, 8 points": (
        "isalab.sweep(source, {'licm': [False, True]}, set={'memory.latency': range(100, 104)},"
        " cache=False, progress=False)",
        3,
        "source = files[0] if len(files) == 1 else files[0].parent",
    ),
    "candidates": ("isalab.candidates(result)", 1),
    "compile for an extended target": ("isalab.compile(files, target)", 1, EXTENDED),
    "explain": ("isalab.explain(own)", 1, f"{EXTENDED}; own = isalab.compile(files, target)"),
    "gimple_pass": ("isalab.compile(files, passes=[look])", 2, OWN_PASS.format("gimple")),
    "rtl_pass": ("isalab.compile(files, passes=[look])", 2, OWN_PASS.format("rtl")),
    "explore, without a page": ("isalab.explore(files).wait()", 3),
    "explorer.save and restore": (
        "shown.save('x.isalab', overwrite=True); isalab.explore(Path('x.isalab')).wait()",
        3,
        "shown = isalab.explore(files); shown.wait()",
    ),
    "step": (STEPPER, AT_ONCE),
    "step to the end and back": ("stepper.restart().run().back(1000)", AT_ONCE, STEPPER),
}
ON_GENERATED = {"blame --quick": ("isalab.blame(files, args=[1], quick=True)", 5)}


def cases(inputs):
    def case(name, entry, each, seconds):
        return Case("python", name, (entry[0], "".join(entry[2:])), seconds, each)

    for name, entry in ALONE.items():
        yield case(name, entry, inputs[0], entry[1])
    for each in inputs:
        for name, entry in (ON_A_PROGRAM | (ON_GENERATED if each.is_generated else {})).items():
            yield case(name, entry, each, each.allow(entry[1]))


def measure(wanted, scratch):
    for each, its_cases in groupby(wanted, lambda case: case.input):
        its_cases = list(its_cases)
        request = [Clock.is_cpu, [*map(str, each.files)], [case.how for case in its_cases]]
        command = [sys.executable, "-m", __name__, json.dumps(request)]
        paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
        with subprocess.Popen(
            command, cwd=each.folder, env=environment, stdout=subprocess.PIPE
        ) as live:
            for case in its_cases:
                answer = json.loads(live.stdout.readline() or '"the live process ended"')
                yield Row.failure(case, answer) if isinstance(answer, str) else Row(case, *answer)


def _time(code, before, names):
    """Cold, warm and megabytes."""
    from isalab import compiler

    exec(before, names)
    times = []
    while len(times) < 2 and sum(times) < REPEAT_SECONDS:
        compiler.forget()
        clock = Clock()
        exec(code, names)
        times.append(clock.seconds())
    return *[*times, None][:2], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def _serve(is_cpu, files, calls):
    Clock.is_cpu = is_cpu
    answers, sys.stdout = sys.stdout, sys.stderr
    names = {"Path": Path, "files": [*map(Path, files)], "__name__": "notebook"}
    exec(SETUP, names)
    for code, before in calls:
        if not (child := os.fork()):
            try:
                answer = _time(code, before, names)
            except Exception as error:
                answer = f"{type(error).__name__}: {error}".splitlines()[0]
            print(json.dumps(answer), file=answers, flush=True)
            return
        if os.waitpid(child, 0)[1]:
            return


if __name__ == "__main__":
    _serve(*json.loads(sys.argv[1]))
