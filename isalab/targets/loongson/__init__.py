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
