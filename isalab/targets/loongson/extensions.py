"""The 3A's own loads and stores: those that add an index register, and those of 128 bits."""

from collections.abc import Iterator

from isalab.isa.table import Format, Row, Timing

INDEXED = Format("op:6 rs:r5 rt:r5|ft:f5 rd:r5 imm:s8 fn:3")
QUAD = Format("op:6 rs:r5 rt:r5|ft:f5 float:1 imm:s9*16 quad:1 rq:r5|fq:f5")


def _row(syntax: str, layout: Format, timing: Timing, rtl: str, **fields: int) -> Row:
    # QEMU 7.2 loses an indexed load into $f0, and MIPS64 has indexed floating accesses already.
    selectable = layout is INDEXED and timing in ("load", "store")
    feature = "gs-indexed" if layout is INDEXED else "pair-saves"
    return Row(syntax, layout(**fields), timing, rtl, feature=feature, selectable=selectable)


def _indexed() -> Iterator[Row]:
    for fn, size, code, extend in [
        (0, "bx", "mem8", "sext8"), (1, "hx", "mem16", "sext16"), (2, "wx", "mem32", "sext32"),
        (3, "dx", "mem64", ""), (6, "wxc1", "memf32", ""), (7, "dxc1", "mem64", ""),
    ]:  # fmt: skip
        load: Timing = "fload" if fn > 3 else "load"
        store: Timing = "fstore" if fn > 3 else "store"
        t, place = "ft" if fn > 3 else "rt", f"{code}[rs + rd + imm]"
        operands = f"{size} {t},imm(rs,rd)"
        yield _row(f"gsl{operands}", INDEXED, load, f"{t} = {extend}({place})", op=0x36, fn=fn)
        yield _row(f"gss{operands}", INDEXED, store, f"{place} = {t}", op=0x3E, fn=fn)


def _quads() -> Iterator[Row]:
    """The first operand goes with the higher address."""
    low, high = "mem128[rs + imm]", "mem64[rs + (imm + 8)]"
    forms: list[tuple[str, str, Timing, Timing]] = [
        ("q", "r", "load", "store"),
        ("qc1", "f", "fload", "fstore"),
    ]
    for is_float, (size, r, load, store) in enumerate(forms):
        operands, fields = f"{size} {r}q,{r}t,imm(rs)", {"float": is_float, "quad": 1}
        yield _row(f"gsl{operands}", QUAD, load, f"{r}t = {low}; {r}q = {high}", op=0x32, **fields)
        yield _row(f"gss{operands}", QUAD, store, f"{low} = {r}t; {high} = {r}q", op=0x3A, **fields)


def rows() -> Iterator[Row]:
    yield from _indexed()
    yield from _quads()
