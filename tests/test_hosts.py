"""As much of Windows and macOS as can be played on any host. Neither is run here."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import isalab
from isalab.paths import PACKAGE

POSIX_MODULES = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"}
POSIX_NAMES = re.compile(
    r"os\.(exec.*|fork.*|get.*[ug]id|killpg|[fl]?chown|fchmod|mkfifo|nice|p(read|write)|sched_.*"
    r"|setsid|statvfs|sysconf|uname|wait[34]?|O_(CLOEXEC|DIRECTORY|NO[FN].*|TMPFILE))"
    r"|signal\.(SIG(ALRM|CHLD|HUP|KILL|PIPE|QUIT|USR.)|alarm|pause|pthread_.*|setitimer)"
    r"|mmap\.(MAP|PROT|MADV)_.*|(np|ctypes)\.(u?long|longdouble|c_long)|time\.clock_gettime"
)
DEEP = "int main(void) { volatile int a = 3; return " + "(" * 990 + "a" + ")" * 990 + "; }"


def complaints(node):
    match node:
        case ast.Import(names=names) if POSIX_MODULES & {each.name for each in names}:
            yield "a module that Windows lacks"
        case ast.ImportFrom(module=module) if module in POSIX_MODULES:
            yield "a module that Windows lacks"
        case ast.Attribute(value=ast.Name()) if POSIX_NAMES.fullmatch(ast.unparse(node)):
            yield ast.unparse(node)
        case ast.Call(func=ast.Attribute(attr="read_text" | "write_text"), keywords=keywords):
            if "encoding" not in [keyword.arg for keyword in keywords]:
                yield "the host's own encoding"
        case ast.keyword(arg="dir_fd" | "preexec_fn" | "pass_fds"):
            yield f"{node.arg}, which Windows lacks"
        case ast.Constant(value=str(text)) if text.startswith(("/proc/", "/dev/", "/tmp")):
            yield text


def test_the_package_asks_nothing_of_one_system_alone():
    assert [
        f"{path.relative_to(PACKAGE)}:{node.lineno}: {complaint}"
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        for complaint in complaints(node)
    ] == []


def test_windows_names_and_line_ends_reach_the_line_table(tmp_path):
    name = "C:\\Users\\Zoë 龙\\a b.c"
    program = isalab.compile({name: "int main(void) {\r\n return 4 + \\\r\n 3;\r\n}\r\n"})
    (tmp_path / "a.out").write_bytes(program.elf)
    result = isalab.load(tmp_path / "a.out").run()
    assert result.exit_code == 7 and (name, 2) in result.by_line()


def test_a_header_keeps_the_name_that_it_was_given():
    files = {
        "./a/../b/main.c": '#include "n.h"\nint main(void) { return N; }',
        "./b/n.h": "#define N 5",
    }
    program = isalab.compile(files)
    assert program.run().exit_code == 5 and program.sources.keys() == files.keys()


def test_a_narrow_locale_a_small_stack_and_no_fork(tmp_path):
    source = '#include <stdio.h>\nint main(void) { puts("龙"); return getchar() + getchar(); }'
    Path(tmp_path, "a.c").write_text(source, encoding="utf-8")
    script = f"""
import os, sys, threading
for name in "fork execv getuid O_NOFOLLOW O_NONBLOCK sched_getaffinity".split():
    delattr(os, name)
import isalab, isalab.cli
threading.stack_size(1 << 20)
thread = threading.Thread(target=lambda: print(len(isalab.compile({DEEP!r}).elf) > 0, flush=True))
thread.start()
thread.join()
sys.exit(isalab.cli.main(["run", "-q", "a.c"]))
"""
    narrow = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=b"\r\x1a",
        cwd=tmp_path,
        env=os.environ | narrow,
        capture_output=True,
    )
    assert (done.stdout, done.returncode) == ("True\n龙\n".encode(), 13 + 26), done.stderr
