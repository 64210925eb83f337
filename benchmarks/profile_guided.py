"""Simulated cycles of profile-guided builds, ours and GCC's, against GCC's plain -O2 on gs464.

    python benchmarks/profile_guided.py [APPLICATION...]

Each is trained on the application's 20 training inputs and measured on its measuring input. As in
code_quality.py, all use MIPS64r2 instructions and the same C library. GCC trains under QEMU.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean

from code_quality import GCC, by_gcc
from programs import QEMU, find_programs

import isalab
from isalab import profiles
from isalab.studies import suite

OURS = {"target": "loongson", "arch": "mips64r2"}
# What our headers name and glibc lacks.
GLUE = """#include <math.h>
int __errno;
int __classify(double x, double least) {
    return __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x);
}
"""


def ours_guided(program, runs):
    plain = isalab.compile(program.files, **OURS)
    results = (plain.run(None, run.args, run.stdin, timing=False) for run in runs)
    counts = [isalab.record_profile(plain, result) for result in results]
    return isalab.compile(program.files, **OURS, profile=counts, **profiles.GUIDED)


def gcc_guided(files, runs, folder):
    """GCC's counters need glibc, so its training build is linked with that."""
    (folder / "glue.c").write_text(GLUE)
    (folder / "bits").mkdir()
    (folder / "bits/setjmp.h").write_text("typedef long jmp_buf[64];\n")  # glibc's is longer
    for path in files:
        command = [
            GCC[0],
            f"-I{folder}",
            *GCC[1:],
            "-fprofile-generate",
            "-c",
            path,
            "-o",
            folder / f"{path.stem}.o",
        ]
        subprocess.run(command, check=True)
    parts = [*folder.glob("*.o"), folder / "glue.c", "-lm", "-o", folder / "train"]
    subprocess.run(
        [*GCC, "-static", "-Wl,--defsym=setjmp=_setjmp", "-fprofile-generate", *parts], check=True
    )
    for run in runs:
        command = [*QEMU, folder / "train", *run.args]
        subprocess.run(command, input=run.stdin, stdout=subprocess.DEVNULL, check=True)
    strict = ["-Werror=missing-profile", "-Werror=coverage-mismatch"]
    return by_gcc(files, lambda path: ["-fprofile-use", "-dumpbase", folder / path.stem, *strict])


def measure(name, files):
    program, runs = suite.by_name(name), suite.training(name)
    with tempfile.TemporaryDirectory() as folder:
        builds = by_gcc(files), ours_guided(program, runs), gcc_guided(files, runs, Path(folder))
    plain, *guided = results = [build.run("gs464", program.args, program.stdin) for build in builds]
    if any((result.exit_code, result.stdout) != (0, plain.stdout) for result in results):
        raise SystemExit(f"{name}: the builds print different things")
    return [result.cycles / plain.cycles for result in guided]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="APPLICATION", help="by default, all")
    files, rows = find_programs([suite.APPLICATIONS]), []
    print(f"{'':16}{'isalab':>8}{'GCC':>8}")
    for name in parser.parse_args().names or files:
        rows.append(measure(name, files[name]))
        print(f"{name:16}" + "".join(f"{ratio:8.3f}" for ratio in rows[-1]), flush=True)
    means = map(geometric_mean, zip(*rows, strict=True))
    print(f"{'geometric mean':16}" + "".join(f"{mean:8.3f}" for mean in means))


if __name__ == "__main__":
    main()
