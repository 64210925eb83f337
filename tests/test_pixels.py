"""The pixel kernels draw what their definitions say, in plain C and with the built-ins."""

import re
from functools import cache

import numpy as np
import pytest

import isalab
from isalab.diagnostics import InputError
from isalab.paths import KERNELS
from isalab.ui.images import read_ppm, show_images
from tests.references import qemu
from tests.runtime.harness import run_bytes

Y, X = np.mgrid[:48, :96]
each_kernel = pytest.mark.parametrize("name", ["fill", "blend", "ellipse"])


def source(name):
    return KERNELS / "pixels" / f"{name}.c"


@cache
def build(name, has_mmi):
    return isalab.compile(source(name), "loongson", defines={"MMI": 1} if has_mmi else {})


def channels(colour):
    return np.array([colour >> 16 & 255, colour >> 8 & 255, colour & 255])


def mixed(top, bottom, weight):
    return (top * weight[..., None] + bottom * (256 - weight[..., None])) // 256


def by_definition(name):
    text = source(name).read_text().replace("WIDTH, HEIGHT", "96, 48")
    found = re.findall(r"(\d+), (\d+), (\d+), (\d+), (0xff\w{6})", text)
    shapes = [[int(number, 0) for number in shape] for shape in found]
    image = np.full((48, 96, 3), 0xF4)
    if name == "blend":
        alpha, board = X * 255 // 95, np.where((X ^ Y) & 8, 0x30, 0xE0)
        return mixed(
            np.dstack([5 * Y, 114 + X, 240 - 5 * Y]), board[..., None], alpha + alpha // 128
        )
    for x, y, a, b, colour in shapes:
        if name == "fill":
            image[y : y + b, x : x + a] = channels(colour)
        else:
            is_inside = ((X - x) * b) ** 2 + ((Y - y) * a) ** 2 <= (a * b) ** 2
            image = mixed(channels(colour), image, 150 * is_inside)
    return image


@each_kernel
@pytest.mark.parametrize("has_mmi", [False, True])
def test_the_picture_here_and_under_qemu(name, has_mmi):
    program = build(name, has_mmi)
    result = program.run(args=["ppm"], timing=False)
    assert result.exit_code == 0
    assert (read_ppm(result.stdout) == by_definition(name)).all()
    assert run_bytes(program.elf, qemu(), ["ppm", "2"], b"") == (0, result.stdout)


@each_kernel
def test_the_built_ins_take_fewer_cycles(name):
    assert build(name, True).run().cycles < build(name, False).run().cycles


def test_the_view_compares_pictures_and_escapes_labels():
    black, spotted = b"P6\n# note\n2 1\n255\n" + bytes(6), b"P6 2 1 255 " + bytes(5) + b"\n"
    view = show_images({"<a>": black, "b": black, "c": spotted})
    assert repr(view) == "<a>: 2 x 1 pixels\nb: identical to <a>\nc: differs from <a> in 1 pixel"
    assert view._repr_html_().count("<img") == 3
    assert "<a>" not in view._repr_html_()


@pytest.mark.parametrize("data", [b"checksum 0\n", b"P6 2 2 255 abc", b"P6 0 0 255 "])
def test_what_is_no_picture_is_refused(data):
    with pytest.raises(InputError, match="'mine'"):
        show_images({"mine": data})
