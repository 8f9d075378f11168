import subprocess
import sys

import pytest
from data.made_files import square, write_geojson
from PIL import Image

from neuralca_gym.cli import main


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code


def test_import_then_inspect(dem, tmp_path, out, capsys):
    features = (square(5, 5, 10), {"date": "2020-08-01"}), (square(5, 5, 20), {"date": "2020-08-04"})
    (tmp_path / "wind.csv").write_text("date,speed_kmh,from_deg\n2020-08-01,18,45\n")
    inputs = "--landscape", dem, "--perimeters", write_geojson(tmp_path / "a.json", *features)
    assert run("import", *inputs, "--wind", tmp_path / "wind.csv", "--out", out) == 0
    assert run("inspect", out, "--out", tmp_path / "fire.png") == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "elevation m 100 to 835" in printed
    assert "2 2020-08-04 36.0 27.0 5.0 m/s from 45" in printed
    assert "No observation on 2020-08-02 to 2020-08-03" in printed
    assert Image.open(tmp_path / "fire.png").width > 500


def test_options_settle_what_files_leave_open(dem, tmp_path, out, text_file):
    station = text_file("Quand;FF;DD;TT", "2020-08-01 01:00;10;27;50", "2020-08-01 15:00;10;27;86")
    perimeters = write_geojson(tmp_path / "a.json", (square(5, 5, 2), {"kind": "A"}), (square(5, 5, 9), {"kind": "B"}))
    options = ["--perimeters", perimeters, "--category", "kind=A", "--date", "2020-08-01", "--wind", station]
    options += [f"--column={pair}" for pair in ("time=Quand", "speed=FF", "direction=DD", "temperature=TT")]
    options += [f"--unit={pair}" for pair in ("speed=knots", "direction=tens of degrees", "temperature=F")]
    assert run("import", "--landscape", dem, *options, "--wind-timezone", "local", "--out", out) == 0
    assert (out / "wind.csv").read_text().splitlines()[1:] == ["2020-08-01,5.1444,270.00"]
    assert (out / "weather.csv").read_text().split() == ["date,tmax_c,wind_mean_ms", "2020-08-01,30,5.14444"]


def test_inspect_takes_a_landscape(folder, tmp_path, capsys):
    (folder / "burned.tif").unlink()
    assert run("inspect", folder, "--out", tmp_path) == 0
    assert "40 x 50 cells of 30" in capsys.readouterr().out
    assert (tmp_path / "fire_inspect.png").exists()


def test_import_overwrites_nothing(dem, folder, capsys):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert run("import", "--landscape", dem, "--out", folder) == 1
    assert "already exists" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_only_perimeters_need_the_gis_extra(dem, tmp_path):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['h5py', 'pyogrio', 'shapely', 'tzfpy', 'xarray', 'pandas']))\n"
    )
    script += "from neuralca_gym.cli import main; main()"
    command = [sys.executable, "-c", script, "import", "--landscape", dem, "--out"]
    subprocess.run([*command, tmp_path / "ground"], check=True)
    assert (tmp_path / "ground/slope.tif").exists()
    (tmp_path / "wind.csv").write_text("date,speed_ms,from_deg\n2020-08-01,5,45\n")
    subprocess.run([*command, tmp_path / "windy", "--wind", tmp_path / "wind.csv"], check=True)
    assert (tmp_path / "windy/wind.csv").exists()
    refused = subprocess.run([*command, tmp_path / "fire", "--perimeters", dem], capture_output=True, text=True)
    assert refused.stderr.startswith("Error: This needs pyogrio, which comes with the 'gis' extra")
