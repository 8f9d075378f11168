import numpy as np
import pytest
from PIL import Image, ImageSequence

from neuralca_gym.errors import InputError
from neuralca_gym.rendering import palette, side_by_side, write_gif, write_png


def speckled(seed, shape=(60, 80)):
    """Every colour of the palette, at random."""
    return palette.COLOURS[np.random.default_rng(seed).integers(len(palette.COLOURS), size=shape)]


def test_a_gif_keeps_every_colour_loops_and_lingers_at_the_end(tmp_path):
    frames = [speckled(seed) for seed in range(3)]
    write_gif(tmp_path / "new folder" / "fire.gif", iter(frames), seconds_per_frame=0.25)
    with Image.open(tmp_path / "new folder" / "fire.gif") as gif:
        assert gif.info["loop"] == 0
        read = [(np.array(image.convert("RGB")), image.info["duration"]) for image in ImageSequence.Iterator(gif)]
    np.testing.assert_array_equal([pixels for pixels, _ in read], frames)
    assert [duration for _, duration in read] == [250, 250, 2250]


def test_a_gif_stores_only_what_changes(tmp_path):
    frames = np.array([speckled(0, (300, 300))] * 10)
    for day, frame in enumerate(frames):
        frame[day, day] = frame[-day - 1, -day - 1] = palette.COLOURS[palette.FLAMES]
    write_gif(tmp_path / "one.gif", frames[:1])
    write_gif(tmp_path / "ten.gif", frames)
    assert (tmp_path / "ten.gif").stat().st_size < 1.3 * (tmp_path / "one.gif").stat().st_size


@pytest.mark.parametrize(
    ("frames", "seconds", "cause"),
    [
        ([], 0.5, "no frames"),
        ([None], 0.5, "rgb_array"),
        ([speckled(0) / 255], 0.5, "uint8"),
        ([speckled(0), speckled(0, (10, 10))], 0.5, "differ in size"),
        ([speckled(0)], 0, "seconds_per_frame"),
        ([speckled(0)], float("nan"), "seconds_per_frame"),
    ],
)
def test_a_refused_gif_leaves_the_old_file(tmp_path, frames, seconds, cause):
    path = tmp_path / "fire.gif"
    path.write_bytes(b"old")
    with pytest.raises(InputError, match=cause):
        write_gif(path, frames, seconds)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_png_reads_back_the_same(tmp_path):
    write_png(tmp_path / "fire.png", speckled(0))
    with Image.open(tmp_path / "fire.png") as png:
        np.testing.assert_array_equal(png, speckled(0))


def test_side_by_side_pads_the_shorter_frame_with_paper():
    left, right = speckled(0, (4, 6)), speckled(1, (8, 2))
    both = side_by_side([left, right])
    assert (both.shape, both.dtype) == ((8, 8, 3), np.uint8)
    np.testing.assert_array_equal(both[:4, :6], left)
    np.testing.assert_array_equal(both[:, 6:], right)
    assert (both[4:, :6] == palette.COLOURS[palette.PAPER]).all()
