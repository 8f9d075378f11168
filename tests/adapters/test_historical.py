import gymnasium as gym
import numpy as np
import pytest
import rasterio

from neuralca_gym import HISTORICAL, InputError
from neuralca_gym.cli import build_app
from neuralca_gym.data.folder import read_fire

STAND_BY = np.zeros(5, int)


def replay(env):
    """Each day's info and p_fire."""
    days, ended = [], False
    env.reset(seed=0)
    while not ended:
        _, _, terminated, truncated, info = env.step(STAND_BY)
        days.append((info, env.unwrapped.get_state().fire.p_fire))
        ended = terminated or truncated
    return days


def test_standing_by_reports_iou_on_each_observed_day(small_fire):
    burned, days = read_fire(small_fire).burned, replay(gym.make(HISTORICAL, fire=small_fire))
    assert ["iou" in info for info, _ in days] == [True, False, True, True]
    for observed, (info, p_fire) in zip(burned[1:], [days[0], *days[2:]], strict=True):
        predicted, observed = (p_fire > 0.5) & ~burned[0], observed & ~burned[0]
        assert info["iou"] == pytest.approx((predicted & observed).sum() / (predicted | observed).sum())
        assert info["burned_ha"] == pytest.approx(p_fire.sum() * 0.09, rel=1e-4)


@pytest.mark.parametrize(("start", "command"), [(0, ["replay"]), (1, ["forecast", "--until", "2"])])
def test_standing_by_equals_the_command(small_fire, tmp_path, start, command):
    build_app()([*command, str(small_fire), "--out", str(tmp_path)], standalone_mode=False)
    with rasterio.open(tmp_path / "burn_probability.tif") as raster:
        expected = raster.read()
    days = replay(gym.make(HISTORICAL, fire=small_fire, start=start))
    np.testing.assert_allclose([p_fire for _, p_fire in days], expected[: len(days)], atol=5e-3)


def test_the_papers_weights_run_as_published(shared):
    reference = shared / "reference"
    env = gym.make(HISTORICAL, fire=reference / "parity", model=reference / "best_loss.eqx", horizon_days=3)
    ours = np.stack([p_fire for _, p_fire in replay(env)])
    assert abs(ours - np.load(reference / "parity/expected.npz")["p_fire"]).mean() < 1e-4


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"start": 4}, "observations 0 to 3"), ({"size": 64}, "own grid"), ({"fire": None}, "needs fire=")],
)
def test_wrong_arguments_are_named(small_fire, settings, message):
    with pytest.raises(InputError, match=message):
        gym.make(HISTORICAL, **{"fire": small_fire} | settings)
