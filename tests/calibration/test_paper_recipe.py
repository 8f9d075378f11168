import jax
import jax.numpy as jnp
import numpy as np
import pytest
from handmade import plain
from made_fires import disc, drawn_fire

from neuralca_gym.calibration.losses import paper_loss
from neuralca_gym.calibration.recipes import calibrate, preset
from neuralca_gym.calibration.stages import paper_day_loss
from neuralca_gym.data.folder import read_fire
from neuralca_gym.model.automaton import ignite
from neuralca_gym.model.day import Weather
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.storage import load_model
from neuralca_gym.model.terrain import read_terrain
from neuralca_gym.model.weights import Model


def test_loss_terms_and_gradient_match_the_authors_program(shared):
    model, fire = load_model(shared / "reference/best_loss.eqx"), read_fire(shared / "reference/parity")
    expected = np.load(shared / "reference/parity/expected.npz")
    target, weather = expected["target"] > 0, Weather.of(fire.wind.on(fire.dates[0]))
    (total, after), gradient = jax.jit(jax.value_and_grad(paper_day_loss, has_aux=True))(
        model, read_terrain(fire.landscape, model.settings), ignite(fire.burned[0]), weather, target
    )
    for name, term in paper_loss(after.p_fire, target)._asdict().items():
        assert term == pytest.approx(expected[f"loss_{name}"], rel=0.02), name
    assert total == pytest.approx(expected["loss"], rel=0.02)
    wanted = expected["grad_output_bias"]
    assert np.linalg.norm(gradient.params["output_bias"] - wanted) < 0.05 * np.linalg.norm(wanted)


def test_loss_terms_by_hand():
    burned = np.zeros((4, 4), bool)
    burned[0, 0] = True  # its ring has three cells
    terms = paper_loss(jnp.full((4, 4), 0.25), jnp.asarray(burned))
    bce = (np.log(4) + (3 * 10 + 12) * np.log(4 / 3)) / 16
    np.testing.assert_allclose(terms, [bce, (9 + 15) / 16 / 16, (1 / 4 - 1 / 9) ** 2, 3, 1 - 0.25 / 4.75], rtol=1e-5)


def test_the_first_update_moves_each_weight_by_the_published_rate():
    fire = drawn_fire(plain((24, 20)), [disc((24, 20), 2), disc((24, 20), 5)], wind=None)
    model, history = calibrate([fire], preset("paper", epochs=1))
    moved = model.params["output_bias"] - Model.initial(jax.random.key(0), Settings()).params["output_bias"]
    np.testing.assert_allclose(moved[np.array([0, 4, 5])], -1e-4, rtol=0.05)  # untrained weights burn far too much
    assert model.settings == Settings(trained_for_absent_layers=True)
    assert [epoch[:2] for epoch in history] == [("paper", 1)]
