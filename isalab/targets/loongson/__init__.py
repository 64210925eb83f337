"""Loongson: MIPS64 release 2, with the 3A's extensions."""

from isalab.options import Option, declare, from_level

declare(
    Option(
        "fill-delay-slots",
        "Put useful work after each jump, where it runs either way, rather than a nop.",
        from_level(1),
        targets=("loongson",),
    )
)
declare(
    Option(
        "got-calls",
        "Call as old MIPS compilers did: set up gp, load the address from the GOT, then jalr.",
        (False,) * 4,
        targets=("loongson",),
    )
)
