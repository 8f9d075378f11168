"""The paper's dataset, on a file built to its layout, and downloads, from a server on loopback."""

import subprocess
import threading
from dataclasses import replace
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer

import h5py
import numpy as np
import pytest

from neuralca_gym.cli import main
from neuralca_gym.data import fetch
from neuralca_gym.data.folder import read_fire
from neuralca_gym.data.importers import import_six_fires
from neuralca_gym.data.six_fires import PAPER_CROPS
from neuralca_gym.errors import InputError

VALUES = {"ELEV2020": 900, "SLPD2020": 12, "ASP2020": 45, "230FBFM40": 165, "230CC": 55, "230CH": 190, "230CBD": 11}


@pytest.fixture
def dataset(tmp_path):
    with h5py.File(tmp_path / "built.hdf5", "w") as file:
        for name in PAPER_CROPS:
            group = file.create_group(name)
            bounds = [-1000.0, 1830.0, -775.0, 2000.0]
            group.attrs.update(height=6, width=8, resolution=30, crs="EPSG:3310", bounds_in_3310=bounds)
            for key, value in VALUES.items():
                group[key] = np.full((6, 8), value, np.int16)
                group[key][5, 7] = -9999
            for size, day in enumerate(["2020-08-19", "2020-08-20", "2020-08-22"], 1):
                group[f"fire/{day}"] = np.pad(np.full((size, size), 0.3), ((0, 6 - size), (0, 8 - size)))
                group[f"u_component_of_wind_10m/{day}"] = np.where(np.arange(8) < 7, size, np.full((6, 8), np.nan))
                group[f"v_component_of_wind_10m/{day}"] = np.full((6, 8), -2.0)
    return tmp_path / "built.hdf5"


@pytest.fixture
def served(dataset, tmp_path, monkeypatch):
    """What the server holds, by path. The checksums are set to those of the stand-ins."""
    files = {f"/{fetch.WEIGHTS.path}": b"abc", f"/{fetch.DATASET.path}": dataset.read_bytes()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in files:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(files[self.path])))
            self.end_headers()
            self.wfile.write(files[self.path])

    blob_id = subprocess.run(["git", "hash-object", dataset], capture_output=True, text=True, check=True).stdout.strip()
    sha256_of_abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    monkeypatch.setattr(fetch, "WEIGHTS", replace(fetch.WEIGHTS, checksum=sha256_of_abc))
    monkeypatch.setattr(fetch, "DATASET", replace(fetch.DATASET, checksum=blob_id))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("NEURALCA_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NEURALCA_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield files
        server.shutdown()


def test_the_dataset_becomes_six_complete_folders(dataset, out):
    with pytest.raises(SystemExit, match="0"):
        main(["import", "--six-fires", str(dataset), "--out", str(out)])
    assert sorted(path.name for path in out.iterdir()) == sorted(PAPER_CROPS)
    fire = read_fire(out / "Pier_2017")
    land = fire.landscape
    assert fire.absent_layers == ()
    assert (land.crs.to_epsg(), land.transform[:6]) == (3310, (30, 0, -1000, 0, -30, 2000))
    layers = land.elevation, land.slope, land.aspect, land.fuel_model, land.canopy_cover, land.canopy_height
    assert [layer[0, 0] for layer in (*layers, land.canopy_bulk_density)] == list(VALUES.values())
    assert np.argwhere(~land.burnable).tolist() == [[5, 7]]
    assert fire.burned.sum(axis=(1, 2)).tolist() == [1, 4, 9]
    assert fire.wind.on(date(2020, 8, 21))[:, 0, 6:].tolist() == [[2, 0], [-2, -2]]


def test_a_dataset_that_lacks_its_last_fire_writes_none(dataset, out):
    with h5py.File(dataset, "r+") as file:
        del file["Pier_2017/230CC"]
    with pytest.raises(InputError, match=r"built\.hdf5: cannot read Pier_2017"):
        import_six_fires(dataset, out)
    assert list(out.parent.iterdir()) == [dataset]


def test_a_named_fire_is_fetched_once(served):
    assert read_fire("Bear_2020").dates[0] == date(2020, 8, 19)
    served.clear()
    assert read_fire("Buck_2017").name == "Buck_2017"


def test_a_named_fire_already_in_the_cache_needs_no_download(served, dataset, tmp_path):
    import_six_fires(dataset, tmp_path / "cache/fires")
    served.clear()
    assert read_fire("Pier_2017").burned.shape == (3, 6, 8)


def test_the_command_fills_the_cache(served, tmp_path):
    with pytest.raises(SystemExit, match="0"):
        main(["fetch"])
    assert sorted(path.name for path in (tmp_path / "cache").iterdir()) == ["best_loss.eqx", "dataset.hdf5"]
    assert fetch.paper_weights().read_bytes() == b"abc"


def test_a_wrong_download_is_not_kept(served, tmp_path):
    served[f"/{fetch.WEIGHTS.path}"] = b"ab"
    with pytest.raises(InputError, match="checksum"):
        fetch.paper_weights()
    assert not (tmp_path / "cache/best_loss.eqx").exists()


def test_a_failed_download_gives_the_address_and_the_place(served, tmp_path):
    served.clear()
    with pytest.raises(InputError, match=r"http://127\.0\.0\.1:\d+/result_saved/best_model/best_loss\.eqx") as error:
        fetch.paper_weights()
    assert str(tmp_path / "cache/best_loss.eqx") in str(error.value)


def test_four_of_the_papers_crops_leave_out_the_grids_margin():
    grids = {"Bear_2020": (619, 748), "Brattain_2020": (1085, 1008), "Chimney_2016": (890, 986)}
    for name, (rows, columns) in (grids | {"Ferguson_2018": (1316, 1155)}).items():
        np.testing.assert_allclose(PAPER_CROPS[name], (166, 166, rows - 332, columns - 332), atol=1)
