"""Random programs from Csmith, compiled under random options, against the host GCC's checksum.

    python benchmarks/csmith.py FIRST LAST [--each-switch] [--keep DIR]

A seed decides the program, the target and the options, so a run can resume at any seed. Programs
that take the host over a second are counted and skipped: many of Csmith's never end. A failure is
printed with the flags that repeat it, and `isalab blame` takes the same flags.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import isalab
from isalab import compiler, profiles, targets
from isalab.diagnostics import InputError
from isalab.gimple.feedback import key_of
from isalab.options import LEVELS, REGISTRY

HEADERS = "/usr/include/csmith"
NATIVE_SECONDS = 1
MAX_INSTRUCTIONS = 4_000_000_000
VALUES = {
    "inline-limit": [0, 10, 40, 200],
    "unroll-factor": ["2", "4", "8", "16"],
    "align-loops": [0, 4, 16, 64],
    "layout-seed": [0, 1, 2],
    "runtime-alias": ["off", "distance", "pairwise", "exact", "range"],
    "alias-modulus": ["4096", "none"],
    "tune": ["", "inorder4", "mips5kc", "loongson3b"],
    "prefetch-distance": [0, 32, 128, 100_000],
}


def generate(seed, folder, *flags):
    """Write a seed's program, and give its path and what GCC's build prints; None if it is slow."""
    source, native = Path(folder, f"{seed}.c"), Path(folder, "native")
    options = ["--no-packed-struct", "--no-argc", "--concise", *flags]
    subprocess.run(["csmith", "-s", str(seed), *options, "-o", source], cwd=folder, check=True)
    subprocess.run(["gcc", "-w", f"-I{HEADERS}", source, "-o", native], check=True)
    try:
        done = subprocess.run([native], capture_output=True, check=True, timeout=NATIVE_SECONDS)
    except subprocess.TimeoutExpired:
        return source, None
    return source, done.stdout


def switches(target):
    """The options that are on or off."""
    options = (o for o in REGISTRY.values() if o.applies_to(target) and o.name != "verify")
    return [option for option in options if isinstance(option.defaults[0], bool)]


def random_settings(seed):
    """Keywords for `isalab.compile`. A third keep a level's defaults, which most users run."""
    choose = random.Random(seed)
    target = choose.choice(targets.NAMES)
    arch = choose.choice(targets.load(target).architectures)
    level, share = choose.choice([*LEVELS, 2, 3]), choose.choice([0, 0.1, 0.4])
    flipped = {o.name: not o.defaults[level] for o in switches(target) if choose.random() < share}
    if share:
        flipped |= {name: choose.choice(values) for name, values in VALUES.items()}
    if choose.random() < 0.25:
        flipped |= {name.replace("_", "-"): True for name in profiles.GUIDED}
        flipped |= {"profile": choose.choice(["true", "unrelated", "unrelated", ""])}
    return {"target": target, "arch": arch, "opt": level, "verify": seed % 4 == 0, **flipped}


def profile_for(source, kind, target):
    """A true profile, or one that fits the program but has counts that no run could give."""
    if not kind:
        return ()
    program = isalab.compile(source, target, 0, includes=[HEADERS])
    if kind == "true":
        return isalab.record_profile(program, program.run(timing=False))
    choose, functions = random.Random(source.name), {}
    for fn in program.functions("gimple").values():
        counted = functions[key_of(fn)] = profiles.tables("functions")
        counted["blocks"][0,] = choose.choice([0, 100, 10_000])
        for index, block in enumerate(fn.blocks):
            for way in range(len(block.successors)):
                counted["edges"][index, way] = choose.choice([0, 1, 2, 10, 1000])
    return profiles.ExecutionProfile(1, functions)


def each_switch_off(seed):
    target = targets.NAMES[seed % len(targets.NAMES)]
    return [{"target": target, "opt": 3, o.name: False} for o in switches(target) if o.defaults[3]]


def as_flags(settings):
    def flag(name, value):
        if name in ("target", "arch", "profile"):
            return f"--{name} {value}"
        if isinstance(value, bool):
            return f"-f{name}" if value else f"-fno-{name}"
        return f"-O{value}" if name == "opt" else f"-f{name}={value}"

    return " ".join([f"-I{HEADERS}", *(flag(*item) for item in settings.items())])


def check(source, expected, settings):
    """What is wrong with the lab's build of a program; empty if nothing is."""
    try:
        profile = profile_for(source, settings.get("profile"), settings.get("target", "sw64"))
        settings = {"verify": True, **settings, "profile": profile}
        program = isalab.compile(source, includes=[HEADERS], **settings)
    except InputError as error:
        return f"refused: {error}"
    except Exception as error:  # a crash of the compiler is a finding like any other
        return f"crashed: {error!r}"
    result = program.run(timing=False, max_instructions=MAX_INSTRUCTIONS)
    if (result.exit_code, result.stdout) == (0, expected):
        return ""
    return f"exit {result.exit_code}, {result.fault or result.stdout}, not {expected}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("first", type=int)
    parser.add_argument("last", type=int)
    parser.add_argument("--each-switch", action="store_true", help="-O3, less one switch at a time")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save failing programs here")
    flags = parser.parse_args()
    counts = Counter(passed=0, failed=0, slow=0)
    for seed in range(flags.first, flags.last + 1):
        with tempfile.TemporaryDirectory() as folder:
            source, expected = generate(seed, folder)
            outcome = "passed" if expected else "slow"
            trials = each_switch_off(seed) if flags.each_switch else [random_settings(seed)]
            for settings in trials if expected else ():
                if problem := check(source, expected, settings):
                    outcome = "failed"
                    print(f"seed {seed}: {as_flags(settings)}: {problem}")
            if outcome == "failed" and flags.keep:
                flags.keep.mkdir(parents=True, exist_ok=True)
                (flags.keep / source.name).write_bytes(source.read_bytes())
        compiler.forget()
        counts[outcome] += 1
        print(
            f"to seed {seed}:", ", ".join(f"{n} {name}" for name, n in counts.items()), flush=True
        )
    return int(counts["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
