"""Reading and writing Dinero traces."""

import gzip

import numpy as np
import pytest

from isalab import cache
from isalab.diagnostics import InputError

TEXT = "# by hand\n2 400100\n\n  0\t0X7FFF00aB  a café\n1 ffffffffffffffff# top"
EXPECTED = [(2, 0x400100), (0, 0x7FFF00AB), (1, 2**64 - 1)]


def references(path):
    pieces = cache.read_trace(path)
    return [pair for k, a in pieces for pair in zip(k.tolist(), a.tolist(), strict=True)]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_files_as_people_save_them(tmp_path, newline, encoding, pack):
    (tmp_path / "t").write_bytes(pack(TEXT.replace("\n", newline).encode(encoding)))
    assert references(tmp_path / "t") == EXPECTED


@pytest.mark.parametrize(
    ("line", "column", "cause"),
    [
        ("7 100", 1, "starts with 0"),
        ("r 100 4", 1, "extended format"),
        ("20 100", 1, "starts with 0"),
        ("\0\1\2", 1, "starts with 0"),
        ("0", 2, "hexadecimal"),
        ("0 0x", 5, "hexadecimal"),
        ("0 12g4", 5, "hexadecimal"),
        ("0 -4", 3, "hexadecimal"),
        ("0 10000000000000000", 3, "64 bits"),
    ],
)
def test_an_error_names_its_line_however_far_in(tmp_path, line, column, cause):
    (tmp_path / "t").write_text("2 4000\n" * 200_000 + line + "\n0 0\n")
    with pytest.raises(InputError, match=f"t:200001:{column}: error: .*{cause}"):
        references(tmp_path / "t")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(gzip.compress(b"0 0\n" * 999)[:-9], "ended before"), (b"0" * (3 << 20), "longer than")],
    ids=["cut short", "endless line"],
)
def test_a_broken_file_is_refused(tmp_path, content, cause):
    (tmp_path / "t").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        references(tmp_path / "t")


def test_a_missing_file_or_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="absent: error: No such file"):
        references(tmp_path / "absent")
    with pytest.raises(InputError, match=r"absent/t: error: .*No such file"):
        cache.write_trace(tmp_path / "absent" / "t", [])


def test_an_empty_trace_has_no_misses(tmp_path):
    (tmp_path / "t").touch()
    assert cache.simulate_file(tmp_path / "t", size=64, block=16, ways=1)["demand_misses"] == 0


@pytest.mark.parametrize(("name", "unpack"), [("t.din", bytes), ("t.din.gz", gzip.decompress)])
def test_writing(tmp_path, name, unpack):
    pairs = [*EXPECTED, (0, 0), *((1, 1 << bit) for bit in range(64))]
    kinds, addresses = zip(*pairs, strict=True)
    piece = np.array(kinds, np.uint8), np.array(addresses, np.uint64)
    assert cache.write_trace(tmp_path / name, [piece, piece]) == 2 * len(pairs)
    text = unpack((tmp_path / name).read_bytes()).decode()
    assert text == "".join(f"{kind} {address:x}\n" for kind, address in pairs) * 2
