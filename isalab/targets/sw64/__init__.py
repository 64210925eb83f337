"""Sunway SW64, as in the SW3231."""

from isalab.options import Option, declare, from_level

declare(
    Option(
        "scaled-address",
        "Multiply by 4 or 8 and add in one instruction, such as s8addl.",
        from_level(1),
        targets=("sw64",),
    )
)
