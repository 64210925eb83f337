"""`isalab grade`. The marks are written as CSV, and each total goes to standard error."""

import csv
import io
import sys
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from isalab.commands.terminal import check_output, show_progress, write_output
from isalab.diagnostics import InputError, printable
from isalab.paths import NOTEBOOKS

COLUMNS = "submission", "lesson", "exercise", "points", "out_of", "comment"


def main(parser: ArgumentParser, words: list[str]) -> int:
    parser.epilog = "A notebook is a program, and runs with your rights."
    add = parser.add_argument
    add("places", nargs="+", type=Path, metavar="PATH", help="a notebook, or a folder of them")
    add("-o", dest="output", default="-", metavar="FILE.csv", help="where the marks go")
    add("--course", type=Path, default=NOTEBOOKS, metavar="DIR", help="your own lessons and checks")
    add("--timeout", type=int, default=120, metavar="S", help="for each cell; 120 by default")
    add("--workers", type=int, metavar="N", help="notebooks at a time")
    flags = parser.parse_intermixed_args(words)
    if flags.timeout < 1 or (flags.workers is not None and flags.workers < 1):
        parser.error("--timeout and --workers must be at least 1")

    import loky

    from isalab.course.grading import grade, notebooks_in
    from isalab.course.lessons import read_lesson
    from isalab.lab import warming

    lessons = notebooks_in(flags.course)
    paths = list(dict.fromkeys(path for place in flags.places for path in notebooks_in(place)))
    check_output(flags.output, map(str, [*lessons, *paths]))
    course = [lesson for lesson in map(read_lesson, lessons) if lesson.exercises]
    if not course:
        raise InputError(f"{flags.course}: error: no notebook here has a check")
    if not warming.is_warm():  # or the first cells would be timed building the C library
        warming.warm(show_progress)

    table, status = io.StringIO(), 0
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(COLUMNS)
    # loky knows a container's share of the cores. With more kernels, right answers would time out.
    pool = ThreadPoolExecutor(flags.workers or loky.cpu_count())
    try:
        for path, job in [(it, pool.submit(grade, it, course, flags.timeout)) for it in paths]:
            try:
                marks = job.result()
            except InputError as error:
                print(printable(str(error)), file=sys.stderr)
                writer.writerow(map(_as_text, (path, "", "", "", "", error)))
                status = 1
                continue
            for it in marks:
                figures = f"{it.points:g}", f"{it.out_of:g}"
                writer.writerow(map(_as_text, (path, it.lesson, it.exercise, *figures, it.comment)))
            total = f"{sum(it.points for it in marks):g} of {sum(it.out_of for it in marks):g}"
            print(printable(f"{path}: {total}"), file=sys.stderr)
    finally:
        pool.shutdown(cancel_futures=True)
    write_output(flags.output, table.getvalue())
    return status


def _as_text(value: object) -> str:
    """Students choose the names of their files, and a spreadsheet would run some as formulas."""
    text = printable(str(value))
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
