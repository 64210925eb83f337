"""Pictures that programs have written, side by side."""

import re
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from io import BytesIO

import numpy as np
from matplotlib.image import imsave
from numpy.typing import NDArray

from isalab.diagnostics import InputError
from isalab.presentation.words import counted

_HEADER = re.compile(rb"P6(?:\s|#.*\n)+(\d{1,5})(?:\s|#.*\n)+(\d{1,5})(?:\s|#.*\n)+255\s")
SHOWN_WIDTH = 320  # a narrower picture is enlarged by a whole factor


def read_ppm(data: bytes, label: str = "this") -> NDArray[np.uint8]:
    """The rows of a binary PPM file, each pixel as red, green and blue."""
    if not (header := _HEADER.match(data)):
        raise InputError(f"error: '{label}' is no P6 picture with 255 levels; give a kernel 'ppm'")
    width, height, body = int(header[1]), int(header[2]), data[header.end() :]
    if not 0 < len(body) == 3 * width * height:
        raise InputError(f"error: '{label}' has {len(body):,} bytes for {width} x {height} pixels")
    return np.frombuffer(body, np.uint8).reshape(height, width, 3)


class Images:
    def __init__(self, pictures: Mapping[str, NDArray[np.uint8]]) -> None:
        self.pictures = pictures

    def verdict(self, label: str) -> str:
        """How a picture compares with the first."""
        (first, reference), picture = next(iter(self.pictures.items())), self.pictures[label]
        if label == first or picture.shape != reference.shape:
            return f"{picture.shape[1]} x {picture.shape[0]} pixels"
        count = int((picture != reference).any(axis=2).sum())
        if not count:
            return f"identical to {first}"
        return f"differs from {first} in {counted(count, 'pixel')}"

    def __repr__(self) -> str:
        return "\n".join(f"{label}: {self.verdict(label)}" for label in self.pictures)

    def _repr_html_(self) -> str:
        figures = "".join(map(self._figure, self.pictures))
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{_ROW}">{figures}</div>'

    def _figure(self, label: str) -> str:
        picture, png = self.pictures[label], BytesIO()
        imsave(png, picture, format="png")
        width = picture.shape[1] * max(1, SHOWN_WIDTH // picture.shape[1])
        return (
            f'<figure style="margin:0"><img alt="{escape(label)}" width="{width}"'
            f' style="image-rendering:pixelated"'
            f' src="data:image/png;base64,{b64encode(png.getvalue()).decode()}">'
            f"<figcaption><b>{escape(label)}</b>: {escape(self.verdict(label))}</figcaption>"
            "</figure>"
        )


_ROW = "display:flex; flex-wrap:wrap; gap:16px"


def show_images(outputs: Mapping[str, bytes]) -> Images:
    """Show PPM pictures under their labels, and say how each compares with the first."""
    return Images({label: read_ppm(data, label) for label, data in outputs.items()})
