import csv
from dataclasses import replace

import numpy as np
import pytest
import rasterio
from handmade import plain
from made_fires import days, disc, drawn_fire, generated_fire
from PIL import Image

from neuralca_gym.cli import main
from neuralca_gym.data.folder import read_fire, write_fire
from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.errors import InputError
from neuralca_gym.forecast.comparison import compare
from neuralca_gym.forecast.experiment import paper_crop
from neuralca_gym.forecast.run import forecast
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.storage import load_model
from neuralca_gym.rendering.report import write_report

SHAPE = (120, 128)


def round_fire(*radii, offsets=None, fuel=122, **options):
    return drawn_fire(plain(SHAPE, fuel), [disc(SHAPE, radius) for radius in radii], offsets, **options)


def radii(result):
    return np.sqrt((result.probability > 0.5).sum(axis=(1, 2)) / np.pi)


def run(*arguments):
    with pytest.raises(SystemExit, match="0"):
        main(list(map(str, arguments)))


def test_assimilation_takes_its_pace_from_the_fire_and_not_the_fuel():
    grass, litter = (
        np.array([radii(forecast(round_fire(30 - step, 30, fuel=fuel), days=1))[0] - 30 for step in (3, 12)])
        for fuel in (104, 183)  # on their own, one is seven times as fast as the other
    )
    np.testing.assert_allclose(litter, grass, rtol=0.35)
    for slow, fast in (grass, litter):
        assert 1 < slow < 0.75 * fast and 6 < fast < 24


def test_skipped_days_slow_the_pace_and_each_get_a_band():
    daily, skipping = forecast(round_fire(20, 30), days=3), forecast(round_fire(20, 30, 40, offsets=(0, 4, 7)), 2)
    assert skipping.dates == days(5, 6, 7)
    assert 30 < radii(skipping)[0] < 35 < radii(daily)[0]


def test_only_the_front_that_just_grew_moves_on():
    idle = disc(SHAPE, 8, (60, 15))
    fire = drawn_fire(plain(SHAPE), [idle | disc(SHAPE, radius, (60, 95)) for radius in (8, 14)])
    burned = forecast(fire, days=2, embers=False).probability[-1] > 0.5
    assert burned[disc(SHAPE, 19, (60, 95))].all()
    np.testing.assert_array_equal(burned[:, :40], idle[:, :40])


def test_a_single_cell_is_enough_to_start_from():
    assert 5 < radii(forecast(round_fire(0), days=2))[-1] < 30


def test_a_fire_that_stopped_long_ago_stays_put():
    assert radii(forecast(round_fire(20, 21, 21, 21, offsets=(0, 1, 15, 30))))[-1] == pytest.approx(21, abs=0.2)


def test_later_observations_do_not_reach_the_forecast():
    one, other = (forecast(round_fire(10, 15, last), until=2) for last in (16, 40))
    np.testing.assert_array_equal(one.probability, other.probability)


def test_it_beats_the_baselines_on_a_generated_fire_whose_wind_turns():
    landscape = generate_landscape(2, SHAPE)
    fire = generated_fire(load_model(), landscape, [(3, 0)] * 2 + [(0, 4)] * 3, dryness=0.5)
    means = compare(forecast(fire, until=3)).means
    assert means.pop("model").growth_iou > max(scores.growth_iou for scores in means.values())


def test_dryness_sets_each_days_pace():
    normal, still, doubled = (
        radii(forecast(round_fire(10), days=2, dryness=dryness, assimilation=False)) for dryness in ([1], [1, 0], [2])
    )
    assert still[1] == still[0] == normal[0]
    assert doubled[0] - 10 == pytest.approx(normal[1] - 10, rel=0.2)


def test_an_ensemble_is_seeded_and_spreads_the_probability():
    fire = round_fire(10, 16, wind=(3, 0))
    single = forecast(fire, days=2).probability
    first, again, other = (forecast(fire, days=2, ensemble=8, seed=seed).probability for seed in (0, 0, 1))
    np.testing.assert_array_equal(first, again)
    assert (first != other).any()
    assert (np.diff(first, axis=0) >= 0).all()
    assert (first[:, fire.burned[-1]] == 1).all()
    assert (abs(first - 0.5) < 0.4).sum() > 2 * (abs(single - 0.5) < 0.4).sum()


def test_embers_carry_fire_over_a_break_unless_switched_off():
    fire = round_fire(10, wind=(6, 0))
    fire.landscape.fuel_model[:, 80:83] = 99
    model = load_model().with_settings(ember_rate=20, ember_distance_m=300)
    on, off = (forecast(fire, 1, 3, model, embers=embers).probability[-1, :, 83:].sum() for embers in (True, False))
    assert (on > 1, off) == (True, 0)


@pytest.mark.parametrize(
    "options",
    [
        {"until": 0},
        {"until": 3},
        {"days": 0},
        {"days": 10**9},
        {"ensemble": 0},
        {"seed": -1},
        {"dryness": [np.nan]},
        {"cell_m": 20},
        {"cell_m": np.nan},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match="Give a number from"):
        forecast(round_fire(5, 8), **options)


def test_the_papers_weights_run_as_published_or_refuse(shared):
    weights, parity = shared / "reference/best_loss.eqx", read_fire(shared / "reference/parity")
    expected = np.load(shared / "reference/parity/expected.npz")["p_fire"]
    assert abs(forecast(parity, days=3, model=weights).probability - expected).mean() < 1e-3
    with pytest.raises(InputError, match="lacks canopy_cover, wind"):
        forecast(replace(round_fire(5, wind=None), landscape=replace(plain(SHAPE), canopy_cover=None)), model=weights)


def test_the_commands_write_their_files(tmp_path, capsys):
    folder, out = tmp_path / "$odd_{name$", tmp_path / "out"
    fire = round_fire(8, 14, 22, offsets=(0, 1, 3), wind=None)
    write_fire(folder, fire)
    run("replay", folder, "--out", out)
    assert "Absent layers: wind." in capsys.readouterr().out
    with rasterio.open(out / "burn_probability.tif") as raster:
        assert raster.descriptions == ("2021-08-02", "2021-08-03", "2021-08-04")
        assert (raster.transform, raster.dtypes[0]) == (fire.landscape.transform, "float32")
        burned, observed = (mask & ~fire.burned[0] for mask in (raster.read(3) > 0.5, fire.burned[2]))
    with (out / "metrics.csv").open() as file:
        rows = {(row["forecast"], row["date"]): row for row in csv.DictReader(file)}
    assert {name for name, _ in rows} == {"model", "persistence", "active front", "weighted front"}
    assert float(rows["model", "2021-08-04"]["iou"]) == pytest.approx(
        (burned & observed).sum() / (burned | observed).sum()
    )
    with Image.open(out / "replay.gif") as animation:
        assert animation.n_frames == 4
    assert {"scores.png", "errors.png", "arrival_day.tif", "perimeters.geojson"} < {path.name for path in out.iterdir()}

    run("forecast", folder, "--days", 2, "--out", out)
    with rasterio.open(out / "burn_probability.tif") as raster:
        assert raster.descriptions == ("2021-08-05", "2021-08-06")
    assert not (out / "metrics.csv").exists()


def test_results_replace_only_their_own_kind_and_whole(tmp_path, capsys):
    write_fire(tmp_path / "fire", round_fire(8, 14))
    out = tmp_path / "out"
    command = ["forecast", str(tmp_path / "fire"), "--days", "1", "--out", str(out)]
    run(*command)
    (out / "notes.txt").write_text("mine")
    before = {path.name: path.read_bytes() for path in out.iterdir()}

    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_report(out, interrupted)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before
    for name in ("metrics.csv", "perimeters.geojson"):  # one of the user's own, and a result that was edited
        (out / name).write_text("mine")
        with pytest.raises(SystemExit, match="1"):
            main(command)
        assert name in capsys.readouterr().err
        assert (out / name).read_text() == "mine"
        (out / name).unlink()
    run(*command)
    assert {path.name for path in out.iterdir()} == before.keys()


def test_the_option_scales_the_forecast():
    fire = round_fire(20, 23, 24)
    half, usual = (forecast(fire, days=10, dryness=scale, embers=False).growth_ha[0, -1] for scale in ([0.5], ()))
    assert half == pytest.approx(usual / 2, rel=0.25)


def test_the_experiment_trains_scores_and_charts(tmp_path):
    shape, out = (24, 20), tmp_path / "out"
    for name in ("one", "two"):
        write_fire(tmp_path / name, drawn_fire(plain(shape), [disc(shape, radius) for radius in (2, 4, 6, 8)]))
    run("experiment", tmp_path / "one", tmp_path / "two", "--until", 2, "--epochs", 1, "--out", out)
    assert load_model(out / "weights.npz").settings == Settings()
    rows = list(csv.DictReader((out / "two.csv").read_text().splitlines()))
    assert [row["date"] for row in rows if row["forecast"] == "model"] == ["2021-08-03", "2021-08-04"]
    assert (out / "scores.png").exists()


def test_the_papers_crop_of_bear_is_its_final_bounding_box(shared):
    burned = paper_crop(read_fire(shared / "fires/Bear_2020")).burned[-1]
    assert burned.shape == (287, 415)
    assert all(edge.any() for edge in (burned[:3], burned[-3:], burned[:, :3], burned[:, -3:]))
    assert paper_crop(round_fire(5, name="Bear_2020")) is None
