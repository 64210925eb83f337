"""The post-link optimiser: what it gains, what it costs, and that its output still works.

    python benchmarks/postlink.py gain [NAME...]     simulated cycles on godson2e, before and after
    python benchmarks/postlink.py cost               time and memory, as the program grows
    python benchmarks/postlink.py suite [NAME...]    the kernels and applications, under QEMU
    python benchmarks/postlink.py csmith FIRST COUNT random programs, under QEMU

They need QEMU and the MIPS64 cross GCC. Checks take -O0, -O2 and -O3 in turn.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import count
from pathlib import Path
from statistics import geometric_mean

from programs import CROSS_GCC, QEMU

import isalab
from isalab import profiles
from isalab.driver.program import Runnable
from isalab.postlink import PASSES, optimise
from isalab.studies import suite

GCC = [CROSS_GCC, "-w", "-static", "-Wl,--emit-relocs"]
OBJCOPY = "mips64el-linux-gnuabi64-objcopy"
BARE = ["-nostdlib", Path(__file__).parents[1] / "tests/postlink/programs/bare.c", "-lgcc"]
LEVELS = "-O0", "-O2", "-O3"
MACHINE = "godson2e"
LONGEST_RUN = 10_000_000  # instructions; many of Csmith's programs never end
SMALL = "--max-funcs", "3", "--max-block-depth", "3"
WITH_GLIBC = 20  # one Csmith program in so many, as it is the same code every time


def gcc(folder, files, *flags):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)
    sources = [name for name in files if name.endswith(".c")]
    subprocess.run([*GCC, *sources, *flags, "-o", "before"], cwd=folder, check=True)
    return Path(folder, "before")


def under_qemu(folder, elf, stdin=b""):
    path = Path(folder, "running")
    path.write_bytes(elf)
    path.chmod(0o755)
    try:
        done = subprocess.run([*QEMU, path], input=stdin, capture_output=True, timeout=30)
    except subprocess.TimeoutExpired:
        return None, b""
    return done.returncode, done.stdout


def profile_of(program, stdin=b"", limit=None):
    result = program.run(stdin=stdin, timing=False, max_instructions=limit)
    return isalab.record_profile(program, result)


def gain(flags):
    speeds, sizes = [], []
    for workload in map(suite.by_name, flags.names or suite.application_names()):
        with tempfile.TemporaryDirectory() as folder:
            if flags.start == "gcc":
                program = isalab.load(source := gcc(folder, workload.files, "-O2", "-lm"))
            else:
                source = program = isalab.compile(workload.files, "loongson", got_calls=True)
            by_address = Runnable(program.target, program.executable, {})
            runs = suite.training(workload, flags.training)
            profile = profiles.merge([profile_of(by_address, run.stdin) for run in runs])
            better = optimise(source, profile, tune=MACHINE)
            emulated = under_qemu(folder, better.elf, workload.stdin)
        old, new = (each.run(MACHINE, stdin=workload.stdin) for each in (program, better))
        if not (old.exit_code, old.stdout) == (new.exit_code, new.stdout) == emulated:
            sys.exit(f"{workload.name}: the output differs")
        speeds.append(old.cycles / new.cycles)
        sizes.append(better.text_bytes / better.old_text_bytes)
        print(
            f"{workload.name:10} speed {speeds[-1] - 1:+6.1%}  text {sizes[-1] - 1:+6.1%}",
            flush=True,
        )
    speed, size = geometric_mean(speeds), geometric_mean(sizes)
    print(f"{'geomean':10} speed {speed - 1:+6.1%}  text {size - 1:+6.1%}  (simulated)")


def cost(flags):
    """Copies of one application, all reachable, make the larger programs."""
    workload = suite.by_name("lalr")
    with tempfile.TemporaryDirectory() as folder:
        gcc(folder, workload.files, "-O2", "-c").rename(Path(folder, "one.o"))
        for copies in flags.copies:
            mains = [f"main{n}" for n in range(copies)]
            for main in mains:
                renaming = ["--redefine-sym", f"main={main}", "-G", main]
                subprocess.run([OBJCOPY, *renaming, "one.o", f"{main}.o"], cwd=folder, check=True)
            text = f"""int {"(), ".join(mains)}(), (*mains[])() = {{{", ".join(mains)}}};
                int main(int argc, char **argv) {{ return mains[argc - 1](argc, argv); }}"""
            path = gcc(folder, {"main.c": text}, *(f"{main}.o" for main in mains), "-lm")
            _time(path, suite.training(workload, 1)[0].stdin)


def _time(path, stdin):
    program = isalab.load(path)
    profile_of(program, stdin).save(path.with_name("profile"), overwrite=True)
    command = ["-m", "isalab", "postlink", path, "-q", "-o", "after", "--profile", "profile"]
    _, status, usage = os.wait4(
        subprocess.Popen([sys.executable, *command], cwd=path.parent).pid, 0
    )
    if status:
        sys.exit("the optimiser failed")
    words, seconds = sum(map(len, program.executable.code)) // 4, usage.ru_utime + usage.ru_stime
    figures = (
        f"{seconds:5.1f} s of CPU, {usage.ru_maxrss >> 10} MB, {1e6 * seconds / words:.0f} µs each"
    )
    print(f"{words:9,} instructions: {figures}", flush=True)


def random_options(choose):
    """Half keep the defaults, which most users run."""
    if choose.random() < 0.5:
        return {}
    options = {o.name: choose.choice(o.choices or [True, True, False]) for o in PASSES}
    return options | {"offset_bits": choose.choice([0, 0, 6, 10])}


def differs(folder, path, profile, options, stdin=b""):
    """What is wrong with a rewritten program; empty if nothing is."""
    try:
        better = optimise(path, profile, **options)
    except Exception as error:  # a crash of the optimiser is a finding like any other
        return f"{options}: {error!r}"
    old, new = (under_qemu(folder, elf, stdin) for elf in (path.read_bytes(), better.elf))
    return "" if old == new and old[1] else f"{options}: {new!r:.100}, not {old!r:.100}"


def check_suite(flags):
    failures = 0
    names = flags.names or [*suite.application_names(), *(each.name for each in suite.kernels())]
    for index, workload in enumerate(map(suite.by_name, names)):
        for level in LEVELS if flags.each_level else [LEVELS[index % 3]]:
            with tempfile.TemporaryDirectory() as folder:
                path = gcc(folder, workload.files, level, "-lm")
                profile = profile_of(isalab.load(path), workload.stdin, limit=1_000_000)
                problem = differs(folder, path, profile, {}, workload.stdin)
            failures += bool(problem)
            print(workload.name, level, problem or "same", flush=True)
    return int(failures > 0)


def check_seed(seed, folder, *flags, glibc=False):
    """As `differs`, or None if the program runs too long. A seed decides all that is random."""
    choose = random.Random(seed)
    command = ["csmith", "-s", str(seed), "--no-argc", "--concise", *flags]
    text = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    library = [] if glibc else BARE
    path = gcc(folder, {"random.c": text}, LEVELS[seed % 3], "-I/usr/include/csmith", *library)
    program = isalab.load(path)
    whole = program.run(timing=False, max_instructions=LONGEST_RUN)
    if whole.stopped:
        return None
    # A profile of part of the run leaves code cold that then does run.
    limit = choose.choice([0, whole.instructions // 4, whole.instructions])
    profile = profile_of(program, limit=limit) if limit else None
    return differs(folder, path, profile, random_options(choose))


def check_csmith(flags):
    counts = Counter(same=0, different=0, slow=0)
    for seed in count(flags.first):
        with tempfile.TemporaryDirectory() as folder:
            glibc = not flags.small and seed % WITH_GLIBC == 0
            problem = check_seed(seed, folder, *SMALL * flags.small, glibc=glibc)
        counts["slow" if problem is None else "different" if problem else "same"] += 1
        if problem:
            print(f"seed {seed}: {problem}")
        print(
            f"to seed {seed}:", ", ".join(f"{n} {name}" for name, n in counts.items()), flush=True
        )
        if counts["same"] + counts["different"] >= flags.count:
            return int(counts["different"] > 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    commands = parser.add_subparsers(required=True)

    def command(name, run):
        (own := commands.add_parser(name)).set_defaults(run=run)
        return own.add_argument

    add = command("gain", gain)
    add("names", nargs="*")
    add("--start", choices=["gcc", "got-calls"], default="gcc", help="GCC's -O2, or -fgot-calls")
    add("--training", type=int, default=4, metavar="N", help="how many inputs to train on")
    command("cost", cost)("copies", nargs="*", type=int, default=[1, 24])
    add = command("suite", check_suite)
    add("names", nargs="*")
    add("--each-level", action="store_true", help="build each program at all three levels")
    add = command("csmith", check_csmith)
    add("first", type=int)
    add("count", type=int)
    add("--small", action="store_true", help="fewer and shallower functions, and never glibc")
    flags = parser.parse_args()
    return flags.run(flags)


if __name__ == "__main__":
    sys.exit(main())
