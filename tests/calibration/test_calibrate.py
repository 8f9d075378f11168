import csv
from dataclasses import replace

import jax
import numpy as np
import pytest
from handmade import plain
from made_fires import disc, drawn_fire, generated_fire

from neuralca_gym.calibration.examples import cut_examples
from neuralca_gym.calibration.prior import PRETRAINED, SETTINGS, cut_patches
from neuralca_gym.calibration.recipes import _untrained, calibrate, preset
from neuralca_gym.calibration.sources import read_cut_fire, training_fires
from neuralca_gym.calibration.stages import ForecastStage, PriorStage
from neuralca_gym.calibration.training import Checkpoint, train
from neuralca_gym.cli import main
from neuralca_gym.data.folder import write_fire
from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.errors import InputError
from neuralca_gym.forecast.comparison import compare
from neuralca_gym.forecast.run import forecast
from neuralca_gym.model.outlook import initial_outlook
from neuralca_gym.model.storage import load_model

SMALL = (24, 20)


def small_fire(*radii):
    return drawn_fire(plain(SMALL), [disc(SMALL, radius) for radius in radii])


def test_calibration_learns_to_forecast_the_fires_of_another_world():
    """There, fires lose half of their speed each day, where calibration starts from a sixth."""
    prior, rng = load_model(PRETRAINED), np.random.default_rng(0)

    def fire(seed):
        landscape = generate_landscape(seed, (160, 160 - 16 * (seed % 2)))
        landscape = replace(landscape, fuel_model=np.full(landscape.shape, 122, np.int16))
        return generated_fire(prior, landscape, rng.normal(0, 1, (5, 2)), rng.uniform(1, 2) * 0.5 ** np.arange(5))

    fitted, _ = calibrate([fire(seed) for seed in range(4)], preset(epochs=5))
    unseen = [fire(seed) for seed in (10, 11, 12)]

    def agreement(model):
        return np.mean([compare(forecast(one, 2, model=model)).means["model"].growth_iou for one in unseen])

    assert agreement(prior.replace(outlook=initial_outlook(jax.random.key(0)))) < 0.66
    assert agreement(fitted) > 0.7
    assert fitted.settings.dryness_decay == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("stop", [1, 3])
def test_an_interrupted_run_resumes_exactly(stages, tmp_path, stop):
    model = _untrained(0).replace(outlook=initial_outlook(jax.random.key(0)))

    class Interrupted(Checkpoint):
        def save(self, state, history):
            super().save(state, history)
            if len(history) == stop:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(model, stages, Interrupted(tmp_path / "run.npz", "same"))
    resumed, whole = train(model, stages, Checkpoint(tmp_path / "run.npz", "same")), train(model, stages)
    assert resumed[1] == whole[1]
    assert [epoch[:2] for epoch in whole[1]] == [("prior", 1), ("prior", 2), ("fires", 1), ("fires", 2)]
    jax.tree.map(np.testing.assert_array_equal, resumed[0], whole[0])


@pytest.fixture(scope="module")
def stages():
    patches = cut_patches([generate_landscape(0, (32, 32))], SETTINGS, count=64)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(PriorStage, "UPDATES", 4)
        patch.setattr(ForecastStage, "MIN_UPDATES", 2)
        yield [
            PriorStage(patches, 2, 0),
            ForecastStage([cut_examples(small_fire(2, 5, 8), SETTINGS)], patches, 2, 0, 1e-3, 1.0),
        ]


def test_the_command_fits_only_the_first_observations_and_keeps_another_runs_checkpoint(tmp_path, capsys):
    write_fire(tmp_path / "a", small_fire(2, 5, 8))
    out, checkpoint = tmp_path / "mine.npz", tmp_path / "mine.checkpoint.npz"
    arguments = ["calibrate", str(tmp_path / "a"), "--until", "2", "--preset", "paper", "--epochs", "2"]
    np.savez(checkpoint, fingerprint="another run", history="[]")
    with pytest.raises(SystemExit, match="1"):
        main([*arguments, "--out", str(out)])
    assert "other fires or options" in capsys.readouterr().err
    assert checkpoint.exists()

    with pytest.raises(SystemExit, match="0"):
        main([*arguments, "--out", str(out), "--restart"])
    expected, history = calibrate([small_fire(2, 5)], preset("paper", epochs=2))
    jax.tree.map(np.testing.assert_array_equal, load_model(out).params, expected.params)
    rows = csv.DictReader((tmp_path / "mine.history.csv").read_text().splitlines())
    assert [float(row["loss"]) for row in rows] == [epoch.loss for epoch in history]
    assert not checkpoint.exists()

    weights = out.read_bytes()
    with pytest.raises(SystemExit, match="1"):
        main([*arguments, "--seed", "1", "--out", str(out)])
    assert "--overwrite" in capsys.readouterr().err
    assert out.read_bytes() == weights


def test_each_fire_has_its_own_cut_and_a_corpus_gives_only_its_training_fires(tmp_path):
    write_fire(tmp_path / "a", small_fire(2, 4, 6, 8))
    cuts = [(f"{tmp_path}/a:2", None), (f"{tmp_path}/a:2", 3), (f"{tmp_path}/a", 3), (f"{tmp_path}/a:9", None)]
    assert [len(read_cut_fire(*cut).dates) for cut in cuts] == [2, 2, 3, 4]
    (tmp_path / "index.csv").write_text("Fire;Split\na;Train\nb;test\nc;validation\n")
    assert training_fires(tmp_path) == [str(tmp_path / "a")]
    (tmp_path / "index.csv").write_text("fire,split\na,train\nb,trian\n")
    with pytest.raises(InputError, match="line 3: the split is 'trian'"):
        training_fires(tmp_path)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: calibrate([]), "at least one fire"),
        (lambda: calibrate([small_fire(2)]), "drawn has one observation"),
        (lambda: calibrate([small_fire(2, 2)]), "no fire grows"),
        (lambda: preset("best"), "front or paper"),
        (lambda: preset(learning_rate=float("nan")), "learning rate"),
        (lambda: preset(epochs=-1), "0 or more"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_damaged_checkpoint_is_named(tmp_path):
    (tmp_path / "run.npz").write_bytes(b"cut short")
    with pytest.raises(InputError, match=r"run\.npz is a damaged checkpoint"):
        Checkpoint(tmp_path / "run.npz", "").load()
