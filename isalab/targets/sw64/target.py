"""The parts of SW64, put together."""

from pathlib import Path

from isalab.targets.sw64.backend import SW64
from isalab.targets.sw64.dialect import DIALECT
from isalab.targets.sw64.linux import LINUX
from isalab.targets.sw64.table import NAMED_FORMATS
from isalab.targets.target import Target

TARGET = Target(
    name="sw64",
    title="Sunway SW64",
    dialect=DIALECT,
    linux=LINUX,
    backend_class=SW64,
    default_machine="sw3231",
    architectures=("sw6b",),
    prelude="""\
#define __sw_64__ 1
typedef struct { char *__base; int __offset; } __builtin_va_list;
""",
    folder=Path(__file__).parent,
    formats=NAMED_FORMATS,
)
