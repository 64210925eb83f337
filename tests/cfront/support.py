"""Runs the front end, and GCC's, on a piece of text."""

import subprocess

import pytest

from isalab import cfront
from isalab.diagnostics import CompileError
from isalab.gimple.verify import verify
from isalab.paths import PACKAGE
from tests.references import tool

ENV = cfront.Environment(
    (PACKAGE / "targets/loongson/include", PACKAGE / "runtime/include"),
    (),
    "typedef void *__builtin_va_list;\n",
)


def translate(text, name="t.c"):
    result = cfront.translate(name, text, ENV)
    for function in result.unit.functions.values():
        verify(function)
    return result


def error_of(text, name="t.c"):
    with pytest.raises(CompileError) as caught:
        translate(text, name)
    return caught.value.diagnostic


def gcc(text, *options):
    command = [tool("gcc"), "-std=gnu11", "-xc", *options, "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True)
