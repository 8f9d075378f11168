"""Joining frames and saving them."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from neuralca_gym.errors import InputError
from neuralca_gym.files import replacing
from neuralca_gym.rendering import palette
from neuralca_gym.rendering.scene import Frame

LAST_FRAME_HOLD_S = 2.0
SHORTEST_FRAME_S, LONGEST_FRAME_S = 0.02, 60.0  # browsers slow down anything shorter


def side_by_side(frames: Iterable[Frame]) -> Frame:
    """The frames from left to right, with their tops aligned."""
    frames = list(frames)
    if not frames:
        raise InputError("There are no frames to put side by side. Give at least one.")
    height = max(len(frame) for frame in frames)
    blank = palette.COLOURS[palette.PAPER]
    return np.hstack([np.vstack([frame, np.tile(blank, (height - len(frame), frame.shape[1], 1))]) for frame in frames])


def write_png(path: str | Path, frame: Frame) -> None:
    with replacing(path) as partial:
        _image(path, frame).save(partial, "PNG")


def write_gif(path: str | Path, frames: Iterable[Frame], seconds_per_frame: float = 0.5) -> None:
    """Save a looping GIF that lingers on its last frame. A painter's frames keep their colours exactly."""
    if not SHORTEST_FRAME_S <= seconds_per_frame <= LONGEST_FRAME_S:
        raise InputError(
            f"seconds_per_frame is {seconds_per_frame}. Give a number from {SHORTEST_FRAME_S} to {LONGEST_FRAME_S:g}."
        )
    images = [_image(path, frame).quantize(method=Image.Quantize.MEDIANCUT) for frame in frames]
    if not images:
        raise InputError(f"{path}: there are no frames to save. Give at least one.")
    if len({image.size for image in images}) > 1:
        raise InputError(f"{path}: the frames differ in size. Draw them all on the same grid.")
    milliseconds = [round(1000 * seconds_per_frame)] * len(images)
    milliseconds[-1] += round(1000 * LAST_FRAME_HOLD_S)
    with replacing(path) as partial:
        images[0].save(partial, "GIF", save_all=True, append_images=images[1:], duration=milliseconds, loop=0)


def _image(path: str | Path, frame: Frame) -> Image.Image:
    pixels = np.asarray(frame)
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,):
        raise InputError(
            f"{path}: a frame must be a uint8 array of shape (height, width, 3), as render_mode='rgb_array' gives, "
            f"not {pixels.dtype} of shape {pixels.shape}."
        )
    return Image.fromarray(pixels)
