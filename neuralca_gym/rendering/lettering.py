"""Smooth text in the palette's greys."""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from neuralca_gym.rendering import palette
from neuralca_gym.rendering.palette import Canvas

SMALLEST_FONT_PX = 10


def write(area: Canvas, text: str, size: int, *, bold: bool = False, centred: bool = False) -> None:
    """Write one line on the blank `area`, in smaller letters or cut short if it would not fit."""
    height, width = area.shape
    area[:] = _line(" ".join(text.split())[:width], size, bold, centred, height, width)


def text_width(text: str, size: int) -> int:
    return int(np.ceil(_font(size, False).getlength(text)))


def greys(coverage: Image.Image) -> Canvas:
    """Palette indices for an image that runs from 0 (paper) to 255 (ink)."""
    return palette.PAPER + np.asarray(coverage) // (256 // palette.GREYS)


@lru_cache(maxsize=256)
def _line(text: str, size: int, bold: bool, centred: bool, height: int, width: int) -> NDArray[np.uint8]:
    while size > SMALLEST_FONT_PX and _font(size, bold).getlength(text) > width:
        size -= 1
    font = _font(size, bold)
    while (length := font.getlength(text)) > width and len(text) > 1:
        text = text[: min(int(len(text) * width / length), len(text) - 2)] + "…"
    image = Image.new("L", (width, height))
    ImageDraw.Draw(image).text(((width - length) // 2 if centred else 0, height // 2), text, 255, font, anchor="lm")
    return greys(image)


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    # Matplotlib ships the font; finding its folder is far quicker than importing it.
    matplotlib = find_spec("matplotlib")
    assert matplotlib and matplotlib.origin
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    path = Path(matplotlib.origin).parent / "mpl-data" / "fonts" / "ttf" / name
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
