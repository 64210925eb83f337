"""The simulator's speed, side by side with llvm-mca (timing) and QEMU (execution only).

    python benchmarks/simulator.py [--instructions N] [FOLDER or FILE.c ...]

Each kernel's argument is raised until it runs about N instructions. All times are CPU seconds.
isalab's include decoding the program, but not loading the engine. llvm-mca is given the kernel's
hottest MIPS64 instructions, and its start-up is taken off. QEMU runs the very same Loongson
executable, and must print the same; there is no QEMU for SW64 to compare with.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from programs import QEMU, find_programs

import isalab
from isalab import sim
from isalab.sim.decode import decoder_for

MCA = ["llvm-mca", "-mtriple=mips64el", "-mcpu=mips64r2", "-all-views=false", "-summary-view"]
MCA_INSTRUCTIONS = 2_000_000
HOTTEST = 100
COLUMNS = ("llvm-mca", "sw3231", "gs464", "sw64", "loongson", "QEMU")


def child(command, stdin=b""):
    """Its output and its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def simulate(program, args, timing):
    """The result, and instructions a second."""
    decoder_for.cache_clear()  # as in a new process
    start = time.process_time()
    result = program.run(args=args, timing=timing)
    seconds = time.process_time() - start
    if result.exit_code != 0:
        raise SystemExit(f"{program}: {result}")
    return result, result.instructions / seconds


def mca_speed(files):
    result = isalab.compile(files, target="loongson", arch="mips64r2").run(timing=False)
    profile, isa = result.profile, result.isa
    lines = []
    for address in np.sort(profile.addresses[np.argsort(-profile.counts)[:HOTTEST]]).tolist():
        row, operands = isa.decode(result.launch.word_at(address), address)
        if not row.delay_slots and row.timing != "system":  # it follows no branches
            lines.append(isa.format(row, operands))
    text = "\n".join([".set noat", *lines, ""]).encode()
    iterations = MCA_INSTRUCTIONS // len(lines)
    seconds = child([*MCA, f"-iterations={iterations}"], text)[1]
    return iterations * len(lines) / (seconds - child([*MCA, "-iterations=1"], text)[1])


def measure(files, instructions, folder):
    """Instructions a second, for each of COLUMNS."""
    sw64, loongson = (isalab.compile(files, target=name) for name in ("sw64", "loongson"))
    once, thrice = (loongson.run(args=[n], timing=False).instructions for n in (1, 3))
    args = [max(1, 2 * instructions // max(thrice - once, once // 100))]
    speeds = {"llvm-mca": mca_speed(files)}
    for program in (sw64, loongson):
        speeds[program.target.default_machine] = simulate(program, args, timing=True)[1]
        result, speeds[program.target.name] = simulate(program, args, timing=False)
    executable = folder / "kernel"
    executable.write_bytes(loongson.elf)
    executable.chmod(0o755)
    output, seconds = child([*QEMU, executable, str(args[0])])
    if output != result.stdout:
        raise SystemExit(f"{files[0]}: QEMU prints something else")
    return speeds | {"QEMU": result.instructions / seconds}


def show(name, speeds):
    print(f"{name:16}" + "".join(f"{speeds[c] / 1e6:10.1f}" for c in COLUMNS), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*")
    parser.add_argument("--instructions", type=int, default=100_000_000)
    options = parser.parse_args()
    sim.warm()
    print(f"{'':16}{'with timing':^30}{'execution only':^30}")
    print(f"{'million a second':16}" + "".join(f"{column:>10}" for column in COLUMNS))
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, files in find_programs(options.folders).items():
            rows.append(measure(files, options.instructions, Path(folder)))
            show(name, rows[-1])
    mean = {column: geometric_mean(row[column] for row in rows) for column in COLUMNS}
    show("geometric mean", mean)
    timed = geometric_mean([mean["sw3231"], mean["gs464"]])
    print(f"timing runs {timed / mean['llvm-mca']:.1f} times llvm-mca's instructions a second")
    print(f"--no-timing takes {mean['QEMU'] / mean['loongson']:.1f} times QEMU's time")


if __name__ == "__main__":
    main()
