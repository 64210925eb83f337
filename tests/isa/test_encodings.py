"""Encodings against other assemblers: recorded LLVM output for SW64, and GNU as for Loongson."""

import re
from pathlib import Path
from random import Random

import pytest

from isalab.binary import assemble_words
from isalab.isa.expr import Sym
from tests.binary.gnu import gnu_words
from tests.isa.engines import LOONGSON, SW64
from tests.isa.probes import some_operands

LINES = (Path(__file__).parent / "vectors/sw64-encodings.tsv").read_text().splitlines()
SCALAR = [
    (int(word, 16), text)
    for word, text in (line.split("\t") for line in LINES if not line.startswith("#"))
    if not text.startswith(("v", "ldwe", "ldse", "ldde"))
]
ADDRESS = SW64.base


def test_sw64_vectors_assemble():
    words = assemble_words("\n".join(text for _, text in SCALAR), "vectors.s", SW64)
    assert [(word, text) for word, (_, text) in zip(words, SCALAR, strict=True)] == SCALAR


def test_sw64_vectors_disassemble():
    prefetches = {"ldw": "s_fillcs", "ldl": "s_fillde", "flds": "fillde", "fldd": "fillde_e"}
    for word, text in SCALAR:
        expected = re.sub(r"\.([-+]\d+)", lambda m: hex(ADDRESS + int(m[1])), text)
        if load := re.fullmatch(rf"({'|'.join(prefetches)}) \$f?31,(.*)", text):  # the same word
            expected = f"{prefetches[load[1]]} {load[2]}"
        assert SW64.isa.format(*SW64.isa.decode(word, ADDRESS)) == expected


def test_sw64_vectors_leave_no_row_out():
    assert {SW64.isa.decode(word, ADDRESS)[0] for word, _ in SCALAR} == set(SW64.isa.rows)


def is_refused_by_gnu(row, operands):
    """Linking through a source register cannot be restarted after an exception."""
    if row.mnemonic.startswith("jalr"):
        return operands["rd"] is operands["rs"]
    return "zal" in row.mnemonic and operands["rs"].number == 31


def test_loongson_rows_encode_as_gnu_as_does(tmp_path):
    rng, isa, lines = Random(3), LOONGSON.isa, []
    for row in isa.rows * 12:
        operands = some_operands(rng, isa, row, [])
        if "target" in operands:
            distance = operands["target"] if row.operands["target"].kind == "b" else 8
            operands["target"] = Sym(".", distance)
        if not is_refused_by_gnu(row, operands):
            lines.append(isa.format(row, operands))
    assert {line.split()[0] for line in lines} == set(isa.rows_by_mnemonic)
    text = ".set noreorder\n.set noat\n" + "\n".join(lines) + "\n"
    ours, theirs = assemble_words(text, "rows.s", LOONGSON), gnu_words(text, tmp_path)
    assert dict(zip(lines, ours, strict=True)) == dict(zip(lines, theirs, strict=False))


@pytest.mark.parametrize("dialect", [SW64, LOONGSON], ids=lambda dialect: dialect.isa.name)
def test_decoding_undoes_encoding(dialect):
    rng, isa = Random(4), dialect.isa
    for row in isa.rows * 8:
        operands = some_operands(rng, isa, row, ["$31", "$f31"], address=0x1800_0000 - 4)
        word = row.encode(operands, 0x1800_0000 - 4)
        if "target" not in operands or operands["target"] < 0x2000_0000:
            assert isa.decode(word, 0x1800_0000 - 4) == (row, operands)


@pytest.mark.parametrize("dialect", [SW64, LOONGSON], ids=lambda dialect: dialect.isa.name)
def test_a_word_that_decodes_prints_as_text_that_assembles_to_it(dialect):
    rng, isa, words, lines = Random(5), dialect.isa, [], [".set noreorder"]
    for row in isa.rows * 20:
        word = (row.match | rng.getrandbits(32) & ~row.mask) ^ 1 << rng.randrange(32)
        if decoded := isa.decode(word, dialect.base + 4 * len(words)):
            words.append(word)
            lines.append(isa.format(*decoded))
    assert len(words) > 10 * len(isa.rows)
    assert assemble_words("\n".join(lines), "words.s", dialect) == words
