"""Loongson: MIPS64 release 2, with the 3A's extensions."""

from isalab.options import Option, Setting, declare, from_level

ALWAYS, NEVER = (True,) * 4, (False,) * 4


def _declare(name: str, defaults: tuple[Setting, ...], help: str) -> None:
    declare(Option(name, help, defaults, targets=("loongson",)))


_declare(
    "fill-delay-slots",
    from_level(1),
    "Put useful work after each jump, where it runs either way, rather than a nop.",
)
_declare(
    "got-calls",
    NEVER,
    "Call as old MIPS compilers did: set up gp, load the address from the GOT, then jalr.",
)
_declare(
    "gs-muldiv",
    ALWAYS,
    "Multiply and divide with the 3A's three-operand instructions, which leave HI and LO alone.",
)
_declare(
    "gs-indexed",
    from_level(1),
    "Use the 3A's loads and stores that add two registers, such as gsldx.",
)
_declare(
    "pair-saves",
    from_level(1),
    "Save and restore registers two at a time, with the 3A's 128-bit loads and stores.",
)
_declare(
    "kernel-mode",
    NEVER,
    "The FPU may be off, as in a kernel: do not pair saves unless -ftune names a 3B.",
)
_declare(
    "prefetch",
    NEVER,  # data that is in the cache already pays for the requests and gains nothing
    "Fetch data early, for __builtin_prefetch and in loops that step through memory.",
)
_declare("prefetch-distance", (128,) * 4, "How many bytes ahead of a loop to prefetch, at least.")
_declare(
    "odd-fp-registers",
    ALWAYS,
    "Keep values in odd floating registers too, which O32 code with FR=0 may not.",
)
_declare(
    "inline-rounding",
    from_level(1),
    "Do floor, ceil, trunc, round, lround and hypot with instructions, without a call.",
)
