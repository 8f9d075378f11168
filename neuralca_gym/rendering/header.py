"""The strip above the map: title, caption and wind."""

import math

import numpy as np
from PIL import Image, ImageDraw

from neuralca_gym.rendering.lettering import greys, write
from neuralca_gym.rendering.palette import Canvas
from neuralca_gym.rendering.scene import Scene

TITLE_PX, CAPTION_LINE_PX = 28, 20
HEADER_PX = TITLE_PX + 2 * CAPTION_LINE_PX + 4
WIND_WIDTH_PX, DIAL_PX = 92, 48
CALM_MS = 0.05  # prints as 0.0

_OVERSAMPLING = 3
# (downwind, across) corners, in dial radii.
_ARROW = ((0.85, 0), (0.15, 0.42), (0.15, 0.13), (-0.8, 0.13), (-0.8, -0.13), (0.15, -0.13), (0.15, -0.42))


def draw_header(area: Canvas, scene: Scene) -> None:
    if scene.wind is not None:
        _draw_wind(area[:, -WIND_WIDTH_PX:], float(np.mean(scene.wind[0])), float(np.mean(scene.wind[1])))
        area = area[:, :-WIND_WIDTH_PX]
    write(area[:TITLE_PX], scene.title, 21, bold=True)
    for number, line in enumerate(scene.caption.split("\n", 1)):
        write(area[TITLE_PX + number * CAPTION_LINE_PX :][:CAPTION_LINE_PX], line, 15)


def _draw_wind(area: Canvas, east_ms: float, north_ms: float) -> None:
    """An arrow that points the way the wind blows, over its speed."""
    speed = math.hypot(east_ms, north_ms)
    side = DIAL_PX * _OVERSAMPLING
    radius = side / 2
    dial = Image.new("L", (side, side))
    pen = ImageDraw.Draw(dial)
    pen.ellipse((0, 0, side - 1, side - 1), outline=110, width=_OVERSAMPLING)
    if speed >= CALM_MS:
        downwind = complex(east_ms, -north_ms) / speed  # the picture's y runs south
        corners = (complex(radius, radius) + radius * downwind * complex(*corner) for corner in _ARROW)
        pen.polygon([(corner.real, corner.imag) for corner in corners], fill=255)
    area[:DIAL_PX, (WIND_WIDTH_PX - DIAL_PX) // 2 :][:, :DIAL_PX] = greys(dial.reduce(_OVERSAMPLING))
    write(area[DIAL_PX:][:CAPTION_LINE_PX], f"Wind {speed:.1f} m/s", 12, centred=True)
