"""The parts of Loongson, put together."""

from pathlib import Path

from isalab.options import Options
from isalab.rtl import pairs, prefetch
from isalab.sim.machine import load_machine
from isalab.targets.loongson.backend import Loongson
from isalab.targets.loongson.dialect import DIALECT
from isalab.targets.loongson.linux import LINUX
from isalab.targets.loongson.table import NAMED_FORMATS
from isalab.targets.target import Target

EXTENSIONS = frozenset(["gs-muldiv", "gs-indexed", "pair-saves"])  # switches for the 3A's rows


class _Loongson(Target):
    def features(self, architecture: str, options: Options) -> frozenset[str]:
        features = super().features(architecture, options)
        if "loongson3a" not in features:
            return features - EXTENSIONS
        if options["kernel-mode"] and load_machine(self.tuned_for(options))["core.pairs_use_fpu"]:
            features = features - {pairs.SWITCH} | {pairs.FPU_IS_OFF}
        return features | {prefetch.HAS_EFFECT}


TARGET = _Loongson(
    name="loongson",
    title="Loongson (MIPS64)",
    dialect=DIALECT,
    linux=LINUX,
    backend_class=Loongson,
    default_machine="gs464",
    architectures=("mips64", "mips64r2", "loongson3a"),
    prelude="""\
#define __mips__ 1
#define __mips64 1
#define __MIPSEL__ 1
typedef void *__builtin_va_list;
""",
    folder=Path(__file__).parent,
    formats=NAMED_FORMATS,
    macros={
        "mips64": "#define __mips_isa_rev 1\n",
        "mips64r2": "#define __mips_isa_rev 2\n",
        "loongson3a": "#define __mips_isa_rev 2\n"
        "#define __mips_loongson_ext 1\n#define __mips_loongson_mmi 1\n",
    },
)
