import itertools
import pickle
import subprocess
import sys

import numpy as np
import pytest

from neuralca_gym.data.folder import read_fire
from neuralca_gym.data.landscape import Landscape, slope_and_aspect
from neuralca_gym.errors import InputError
from neuralca_gym.rendering import Painter, Scene, palette
from neuralca_gym.rendering.pixels import resize

MASKS = ("hand_line", "dozer_line", "retardant", "water", "breached", "observed", "values_lost")
LINES = {
    "hand_line": palette.HAND_LINE,
    "dozer_line": palette.DOZER_LINE,
    "retardant": palette.RETARDANT,
    "water": palette.WATER_DROP,
    "breached": palette.BREACHED,
}


def land(shape=(32, 32), fuel=None):
    flat = np.zeros(shape, np.float32)
    return Landscape("flat", flat, flat, flat, fuel)


def scene(shape=(32, 32), **layers):
    return Scene(np.zeros(shape, np.float32), **layers)


def cells(where, shape=(32, 32)):
    mask = np.zeros(shape, bool)
    mask[where] = True
    return mask


def coloured(pixels, colour):
    return (pixels == palette.COLOURS[colour]).all(-1)


def map_of(painter, shown):
    return painter.frame(shown)[painter.map_area]


def key_of(painter, shown):
    return painter.frame(shown)[painter.map_area[0].stop :]


@pytest.mark.parametrize("shape", [(16, 16), (128, 128), (37, 401), (401, 37), (2, 900), (1, 1), (1316, 1155)])
def test_frames_keep_one_even_size_and_the_grids_proportions(shape):
    painter = Painter(land(shape), np.ones(shape))
    everything = {name: np.ones(shape, bool) for name in MASKS}
    full = scene(shape, burning=np.ones(shape), wind=(3, 4), title="W" * 300, caption="a\nb\nc", **everything)
    for frame in painter.frame(scene(shape)), painter.frame(full):
        assert (frame.shape, frame.dtype) == (painter.shape, np.uint8)
    assert painter.shape[0] % 2 == painter.shape[1] % 2 == 0
    pixels = np.array(map_of(painter, full).shape[:2])
    assert 512 <= pixels.max() <= 700
    np.testing.assert_allclose(pixels, np.array(shape) * pixels.max() / max(shape), atol=1)


def test_burned_ground_is_drawn_where_it_lies():
    painter = Painter(land((16, 32)))
    p_fire = np.zeros((16, 32))
    p_fire[2:5, 20:30] = 1
    burned = coloured(map_of(painter, Scene(p_fire)), palette.BURNED + palette.FLAT_SHADE)
    np.testing.assert_array_equal(burned, np.kron(p_fire, np.ones((16, 16))))


def test_likelier_fire_is_darker():
    p_fire = np.tile(np.linspace(0, 1, 32), (32, 1))
    brightness = map_of(Painter(land()), Scene(p_fire))[0].mean(-1)
    assert (np.diff(brightness) <= 0).all()
    assert len(set(brightness)) == 5


def test_flames_show_at_the_front_and_not_where_they_have_died_down():
    burning = np.full((32, 32), 0.005)
    burning[:, 10] = 0.3
    red, _, blue = np.moveaxis(map_of(Painter(land()), Scene(np.ones((32, 32)), burning)).astype(int), -1, 0)
    np.testing.assert_array_equal(np.flatnonzero((red - blue > 150).any(0)), np.arange(160, 176))


@pytest.mark.parametrize("name", LINES)
def test_a_line_one_cell_wide_survives_shrinking(name):
    shape = (300, 4096)
    painter = Painter(land(shape))
    for column in range(2000, 2007):
        line = coloured(map_of(painter, scene(shape, **{name: cells(np.s_[:, column], shape)})), LINES[name])
        assert line.any(1).mean() > (0.7 if name == "breached" else 0.99)  # that one is striped
        assert np.flatnonzero(line.any(0)) == pytest.approx(column * 640 / 4096 + np.array([-1, 0, 1]), abs=1)


def test_an_overrun_line_shows_over_the_line_that_it_was():
    line = cells(np.s_[10])
    pixels = map_of(Painter(land()), scene(dozer_line=line, breached=line))
    assert coloured(pixels, palette.BREACHED).any()
    assert not coloured(pixels, palette.DOZER_LINE).any()


def test_the_observed_area_is_outlined_and_not_filled():
    edge = coloured(map_of(Painter(land()), scene(observed=cells(np.s_[8:16, 8:24]))), palette.OBSERVED)
    assert np.flatnonzero(edge[200]).tolist() == [127, 128, 383, 384]
    assert np.flatnonzero(edge[:, 200]).tolist() == [127, 128, 255, 256]


def test_only_homes_that_the_fire_took_change_colour():
    painter = Painter(land(), cells(np.s_[4, [4, 28]]) * 2.5)
    pixels = map_of(painter, scene(values_lost=cells(np.s_[:, :16])))
    for colour, column in (palette.LOST_HOME, 4), (palette.HOME, 28):
        found = np.argwhere(coloured(pixels, colour))
        assert len(found)
        assert np.abs(found - np.array([4.5, column + 0.5]) * 16).max() < 20


def test_values_everywhere_do_not_hide_the_flames():
    pixels = map_of(Painter(land(), np.ones((32, 32))), scene(burning=cells(np.s_[3]) * 0.15))
    assert coloured(pixels, palette.FLAMES)[48:64].all()


def test_a_lone_home_shows_wherever_it_lies():
    random = np.random.default_rng(0)
    for _ in range(20):
        shape = tuple(random.integers(100, 900, 2))
        values = cells(tuple(random.integers(shape)), shape)
        assert coloured(map_of(Painter(land(shape), values), scene(shape)), palette.HOME).any()


def test_slopes_facing_north_west_are_lit():
    south, east = np.mgrid[-16:16, -16:16]
    cone = (-15 * np.hypot(south, east)).astype(np.float32)
    brightness = map_of(Painter(Landscape("cone", cone, *slope_and_aspect(cone))), scene()).mean(-1)
    assert brightness[128, 128] > brightness[128, 384] > brightness[384, 384]


def test_fuels_of_one_family_share_a_colour():
    codes = np.array([[101, 109, 121, 141, 161, 189, 204, 91, 98, 99, 92, 0, -9999, 32767]], np.int16)
    row = map_of(Painter(land(codes.shape, codes)), scene(codes.shape))[0, ::37].tolist()
    assert [row.index(colour) for colour in row] == [0, 0, 2, 3, 4, 4, 6, 7, 8, 9, 9, 11, 11, 11]


@pytest.mark.parametrize(("name", "colour"), {**LINES, "observed": palette.OBSERVED}.items())
def test_the_legend_lists_a_layer_that_is_supplied_even_while_it_is_empty(name, colour):
    painter = Painter(land())
    empty = key_of(painter, scene(**{name: np.zeros((32, 32), bool)}))
    assert coloured(empty, colour).any()
    assert not coloured(key_of(painter, scene()), colour).any()
    np.testing.assert_array_equal(empty, key_of(painter, scene(**{name: cells(np.s_[3])})))


@pytest.mark.parametrize(("east", "north"), [(5, 0), (0, 5), (-3, -3), (2, -7)])
def test_the_arrow_points_where_the_wind_blows(east, north):
    dial = Painter(land()).frame(scene(wind=(east, north)))[12:60, -82:-34]
    ink = np.argwhere(dial[..., 0] < 100) - 23.5
    towards_head = ink.mean(0) * (-1, 1)  # the head holds most of the ink
    assert towards_head @ (north, east) / np.hypot(*towards_head) / np.hypot(east, north) > 0.95


@pytest.mark.parametrize(("side", "bar_px"), [(128, 500 / 30 * 4), (1000, 5000 / 30 * 0.64)])
def test_the_scale_bar_is_a_round_distance_long(side, bar_px):
    bar = coloured(key_of(Painter(land((side, side))), scene((side, side)))[11, 12:], palette.INK)
    assert bar.argmin() == round(bar_px)


@pytest.mark.parametrize(
    "text", ["$5 and $6_{x}", "Ñandú Пожар 火", "tab\tand\r\nbreak", "long " * 100_000], ids=range(4)
)
def test_any_text_stays_in_the_header(text):
    painter = Painter(land())
    changed = (painter.frame(scene(title=text, caption=text)) != painter.frame(scene())).any(-1)
    assert changed.any()
    assert not changed[painter.map_area[0].start :].any()


def test_frames_are_independent_and_a_pickled_painter_draws_the_same():
    painter = Painter(land(), cells(np.s_[5]))
    first = painter.frame(scene())
    painter.frame(Scene(np.ones((32, 32)), title="Day 1"))[:] = 0
    np.testing.assert_array_equal(painter.frame(scene()), first)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(painter)).frame(scene()), first)


def test_a_layer_on_another_grid_is_named():
    with pytest.raises(InputError, match=r"retardant has shape \(8, 8\).*\(32, 32\)"):
        Painter(land()).frame(scene(retardant=np.zeros((8, 8), bool)))
    with pytest.raises(InputError, match="values has shape"):
        Painter(land(), np.ones(3))


def test_resizing_loses_no_cell_and_moves_none():
    random = np.random.default_rng(1)
    for _ in range(200):
        grid, shape = random.integers(1, 60, (2, 2))
        cell = random.integers(grid)
        found = np.argwhere(resize(cells(tuple(cell), grid), tuple(shape)))
        assert len(found)
        assert (np.abs((found + 0.5) / shape - (cell + 0.5) / grid) <= 1 / shape + 0.5 / grid).all()


# Machado, Oliveira and Fernandes (2009), full severity, on linear RGB.
VISION = {
    "typical": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("vision", VISION)
def test_marks_that_share_a_shape_differ_in_colour_for_every_eye(vision):
    seen = 255 * ((palette.COLOURS / 255) ** 2.2 @ np.transpose(VISION[vision])).clip(0, 1) ** (1 / 2.2)
    for group in (
        [*LINES.values(), palette.OBSERVED],
        [palette.HOME, palette.LOST_HOME],
        [palette.FLAMES, palette.BURNED + palette.FLAT_SHADE, palette.TIMBER + palette.FLAT_SHADE],
    ):
        for one, other in itertools.combinations(group, 2):
            assert np.linalg.norm(seen[one] - seen[other]) > 60, (one, other)


def test_a_real_fire_keeps_its_share_of_the_map(shared):
    fire = read_fire(shared / "fires" / "Pier_2017")
    painter = Painter(fire.landscape)
    changed = (map_of(painter, Scene(fire.burned[-1])) != map_of(painter, scene(fire.landscape.shape))).any(-1)
    assert changed.mean() == pytest.approx(fire.burned[-1].mean(), rel=0.02)


def test_importing_loads_no_heavy_library():
    check = "import sys, neuralca_gym.rendering; print({'jax', 'matplotlib', 'pygame'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


def test_a_wind_field_is_shown_as_its_mean():
    painter = Painter(land())
    field = np.stack([cells(np.s_[:16]) * 6.0, np.full((32, 32), -4.0)])
    np.testing.assert_array_equal(painter.frame(scene(wind=field)), painter.frame(scene(wind=(3, -4))))
