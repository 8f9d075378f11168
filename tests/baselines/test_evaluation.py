import json

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasterio.warp import transform_bounds

from neuralca_gym import SUPPRESSION
from neuralca_gym.adapters.worlds import build_world
from neuralca_gym.baselines.agents import load_agent
from neuralca_gym.baselines.evaluation import evaluate, summarise
from neuralca_gym.cli import main


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as exit:
        main([str(argument) for argument in arguments])
    return exit.value.code, capsys.readouterr()


def test_skill_matters(capsys):
    code, output = run(capsys, "evaluate", "none", "random", "heuristic", "--episodes", 64, "--json")
    none, random, heuristic = json.loads(output.out).values()
    assert code == 0
    assert {"return", "days", "burned_ha", "cost_usd", "contained", "escaped"} <= none.keys()
    assert none["cost_usd"] == none["saved"] == 0
    assert heuristic["saved"] == pytest.approx(1 - heuristic["return"] / none["return"])
    assert heuristic["saved"] >= max(0.3, 2 * random["saved"])
    assert 0.3 <= heuristic["contained"] <= 0.8 and heuristic["days"] >= 6


def test_an_episode_does_not_depend_on_its_batch():
    task, agent = build_world(SUPPRESSION).task, load_agent("random")
    together, alone = evaluate(agent, task, [4, 5, 6]), evaluate(agent, task, [5])
    assert {name: values[1] for name, values in together.items()} == {name: values[0] for name, values in alone.items()}


def test_intervals_resample_seeds_in_pairs():
    returns = np.random.default_rng(0).normal(-10, 2, 400)
    summary = summarise({"return": 0.75 * returns}, {"return": returns})
    assert summary["intervals"]["saved"] == pytest.approx([0.25, 0.25])
    assert np.ptp(summary["intervals"]["return"]) == pytest.approx(2 * 1.96 * 1.5 / 20, rel=0.1)


def test_the_demo_shows_a_fire_that_the_crews_contain(capsys, tmp_path):
    code, output = run(capsys, "demo", "--out", tmp_path)
    alone, fought = output.out.splitlines()[:2]
    assert code == 0 and "left the map" in alone and "contained" in fought
    assert Image.open(tmp_path / "demo.gif").n_frames >= 6


def test_an_agents_lines_land_on_the_real_landscape(capsys, tmp_path, shared):
    napa = shared / "landscapes/napa"
    assert run(capsys, "demo", "--landscape", napa, "--out", tmp_path)[0] == 0
    features = json.loads((tmp_path / "treatments.geojson").read_text())["features"]
    assert {"hand_line", "dozer_line"} <= {feature["properties"]["resource"] for feature in features}
    with rasterio.open(napa / "elevation.tif") as raster:
        west, south, east, north = transform_bounds(raster.crs, "EPSG:4326", *raster.bounds)
    for feature in features:
        longitude, latitude = feature["geometry"]["coordinates"][0][0][0]
        assert west < longitude < east and south < latitude < north


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "nobody"], "Unknown agent 'nobody'"),
        (["demo", "--landscape", "nowhere"], "nowhere"),
        (["evaluate", "none", "--model", "lost.npz"], "lost.npz"),
    ],
)
def test_bad_arguments_get_one_line_and_a_failing_exit(capsys, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, output = run(capsys, *arguments)
    assert code == 1 and message in output.err and output.err.count("\n") == 1
    assert not list(tmp_path.iterdir())
