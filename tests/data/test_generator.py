import numpy as np
import pytest
from scipy import ndimage

from neuralca_gym.data.folder import read_landscape
from neuralca_gym.data.fuels import FUEL_NAMES
from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.data.generator.lattice import upstream_sum
from neuralca_gym.data.generator.noise import smooth_noise
from neuralca_gym.data.landscape import OPTIONAL_LAYERS
from neuralca_gym.data.values import settlements
from neuralca_gym.errors import InputError

LAYERS = ("elevation", "slope", "aspect", *OPTIONAL_LAYERS)


@pytest.fixture(scope="module")
def generated():
    return [generate_landscape(seed, (384, 384)) for seed in range(2000, 2032)]


def windows(landscapes):
    return [
        whole.crop(top, left, 128, 128)
        for whole in landscapes
        for top in range(0, whole.shape[0] - 127, 85)
        for left in range(0, whole.shape[1] - 127, 85)
    ]


def mean_slope(landscapes):
    return np.mean([each.slope.mean() for each in landscapes])


def unlike_neighbours(landscapes):
    return np.mean([np.mean(each.fuel_model[1:] != each.fuel_model[:-1]) for each in landscapes])


def fuel_mix(landscapes):
    counts = sum(np.bincount(each.fuel_model[each.burnable], minlength=205) for each in landscapes)
    return counts / counts.sum()


@pytest.mark.parametrize("shape", [(16, 16), (17, 501), (333, 40), (321, 322)])
def test_every_shape_gives_seven_clean_layers(shape):
    landscape = generate_landscape(sum(shape), shape)
    for name in LAYERS:
        layer = getattr(landscape, name)
        assert layer.shape == shape
        assert layer.dtype == (np.int16 if name == "fuel_model" else np.float32)
        assert np.isfinite(layer).all()


def test_the_seed_decides_everything():
    first, again, other = (generate_landscape(seed, (64, 80)) for seed in (3, 3, 7))
    for name in LAYERS:
        np.testing.assert_array_equal(getattr(first, name), getattr(again, name))
        assert not np.array_equal(getattr(first, name), getattr(other, name))


@pytest.mark.parametrize(
    ("seed", "shape", "message"),
    [(-1, (64, 64), "negative"), (0, (15, 64), "at least 16"), (0, (10**5, 10**5), "limit"), (0, (16, 10**6), "limit")],
)
def test_bad_arguments_are_refused(seed, shape, message):
    with pytest.raises(InputError, match=message):
        generate_landscape(seed, shape)


def test_layers_use_landfire_codes_and_classes(generated):
    for landscape in generated:
        assert set(np.unique(landscape.fuel_model)) <= set(FUEL_NAMES)
        assert set(np.unique(landscape.canopy_cover)) <= {0, *range(15, 96, 10)}
        assert set(np.unique(landscape.canopy_height)) <= {0, *range(30, 511, 40)}
        assert landscape.canopy_bulk_density.max() <= 45
        trees = landscape.canopy_cover > 0
        np.testing.assert_array_equal(landscape.canopy_height > 0, trees)
        np.testing.assert_array_equal(landscape.canopy_bulk_density > 0, trees)
        assert trees[landscape.fuel_model > 160].all()
        assert not trees[~landscape.burnable].any()


def test_timber_prefers_high_ground_and_north_faces(generated):
    higher, shadier = [], []
    for landscape in generated:
        timber, northness = landscape.fuel_model > 160, np.cos(np.radians(landscape.aspect))
        open_fuel = landscape.burnable & ~timber
        higher.append(landscape.elevation[timber].mean() - landscape.elevation[open_fuel].mean())
        shadier.append(northness[timber].mean() - northness[open_fuel].mean())
    assert np.median(higher) > 30
    assert np.median(shadier) > 0.2


def test_water_lies_low_and_towns_stand_on_gentle_ground(generated):
    for landscape in generated:
        assert np.median(landscape.elevation[landscape.fuel_model == 98]) < np.median(landscape.elevation)
    assert np.mean([each.slope[settlements(each) > 0].mean() for each in generated]) < 0.8 * mean_slope(generated)


def test_about_half_of_all_windows_hold_a_settlement(generated):
    assert 0.4 < np.mean([settlements(window).any() for window in windows(generated)]) < 0.6


def test_roads_are_common_but_seldom_box_a_fire_in(generated):
    has_road, divided = [], []
    for window in windows(generated):
        has_road.append(np.sum((window.fuel_model == 91) & (settlements(window) == 0)) > 100)
        bodies = np.bincount(ndimage.label(~np.isin(window.fuel_model, (91, 98)), np.ones((3, 3)))[0].ravel())[1:]
        divided.append(bodies.max() < 0.95 * bodies.sum())
    assert np.mean(has_road) > 0.7
    assert np.mean(divided) < 0.05


def test_a_large_map_has_features_of_the_same_size(generated):
    large = [generate_landscape(2003, (1024, 1280))]
    small = generated[3::4]
    assert mean_slope(large) == pytest.approx(mean_slope(small), rel=0.25)
    assert unlike_neighbours(large) == pytest.approx(unlike_neighbours(small), rel=0.35)


@pytest.mark.parametrize(("country", "name"), list(enumerate(["napa", "santa_ana", "ventura", "stanislaus"])))
def test_each_country_resembles_its_real_landscape(shared, generated, country, name):
    real = [
        window for window in windows([read_landscape(shared / "landscapes" / name)]) if window.burnable.mean() > 0.5
    ]
    ours = generated[country::4]
    assert mean_slope(ours) == pytest.approx(mean_slope(real), rel=0.25)
    assert unlike_neighbours(ours) == pytest.approx(unlike_neighbours(real), rel=0.3)
    assert np.minimum(fuel_mix(ours), fuel_mix(real)).sum() > 0.8


def test_upstream_sum_on_a_small_forest():
    parent = np.array([-9999, 0, 1, 1, 3, -9999, 5])
    np.testing.assert_array_equal(upstream_sum(parent, np.arange(1, 8)), [15, 14, 3, 9, 5, 13, 7])


@pytest.mark.parametrize("spacing", [1, 2.5, 6])
def test_noise_is_standard_normal_at_any_spacing(spacing):
    field = smooth_noise(np.random.default_rng(0), (500, 700), spacing)
    assert field.mean() == pytest.approx(0, abs=0.08)
    assert field.std() == pytest.approx(1, abs=0.05)
