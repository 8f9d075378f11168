from pathlib import Path

import jax
import numpy as np
import pytest
from handmade import SETTINGS, square
from made_fires import disc, drawn_fire

from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.errors import InputError
from neuralca_gym.forecast.run import forecast
from neuralca_gym.model.automaton import ignite
from neuralca_gym.model.day import Weather
from neuralca_gym.model.ground import prepare_ground
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.simulation import simulate
from neuralca_gym.model.storage import load_model, save_model
from neuralca_gym.model.weights import Model


@pytest.fixture(scope="module")
def model():
    return Model.initial(jax.random.key(0), SETTINGS)


@pytest.fixture
def saved(model, tmp_path):
    save_model(model, tmp_path / "model.npz")
    return tmp_path / "model.npz"


def test_the_published_network_has_36018_parameters():
    params = dict(jax.eval_shape(lambda: Model.initial(jax.random.key(0), Settings())).params)
    del params["canopy_absent"], params["wind_absent"]
    assert sum(leaf.size for leaf in jax.tree.leaves(params)) == 36_018


def test_weights_and_settings_come_back(model, saved):
    loaded = load_model(saved)
    assert loaded.settings == SETTINGS
    jax.tree.map(np.testing.assert_array_equal, loaded.params, model.params)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3}, "format 3.*Upgrade"),
        ({"output_bias": np.zeros(5)}, "output_bias has shape"),
        ({"output_bias": np.full(6, np.nan)}, "not finite"),
        ({"output_bias": np.array([{}] * 6)}, "damaged"),
        ({"settings": '{"p_continue": 7}'}, "p_continue"),
    ],
)
def test_wrong_contents_are_named(saved, change, message):
    np.savez(saved, **dict(np.load(saved)) | change)
    with pytest.raises(InputError, match=f"model.npz.*{message}"):
        load_model(saved)


@pytest.mark.parametrize("suffix", [".npz", ".eqx"])
@pytest.mark.parametrize("length", [0, 10, 5000])
def test_a_truncated_file_is_named(saved, suffix, length):
    cut = saved.with_name("cut" + suffix)
    cut.write_bytes(saved.read_bytes()[:length])
    with pytest.raises(InputError, match=f"cut{suffix} is damaged"):
        load_model(cut)


def test_weights_that_are_not_finite_never_replace_good_ones(model, saved):
    good = saved.read_bytes()
    with pytest.raises(InputError, match="not finite"):
        save_model(model.replace(params=model.params | {"output_bias": np.full(6, np.inf)}), saved)
    assert saved.read_bytes() == good


def test_the_bundled_weights_come_back_with_their_outlook(tmp_path):
    bundled = load_model()
    save_model(bundled, tmp_path / "copy.npz")
    assert bundled.outlook is not None
    jax.tree.map(np.testing.assert_array_equal, load_model(tmp_path / "copy.npz"), bundled)


def test_the_weights_of_release_0_1_open_and_run_as_they_did():
    model = load_model(Path(__file__).with_name("format_1.npz"))
    landscape, perimeter = generate_landscape(3, (128, 128)), square((60, 64), (30, 34), (128, 128))
    days = simulate(model, prepare_ground(model, landscape), ignite(perimeter), [Weather.of((3.0, 0.0))] * 3)
    np.testing.assert_allclose([0.09 * fire.p_fire.sum() for fire in days], [23.35, 102.43, 202.98], rtol=3e-3)
    fire = drawn_fire(landscape, [disc((128, 128), 10), disc((128, 128), 16)], wind=(2, 0))
    for options in ({}, {"ensemble": 2}, {"cell_m": 60}):
        assert 20 < forecast(fire, days=2, model=model, **options).growth_ha.max() < 600
