import errno
import os
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from data.made_files import SHAPE, square, write_geojson

from neuralca_gym.data.folder import read_fire, read_landscape, write_fire
from neuralca_gym.data.importers import import_fire
from neuralca_gym.data.rasters import Grid, write_raster

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and signals")


@contextmanager
def files_of_at_most(size):
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("existing", [False, True])
@pytest.mark.parametrize("short_by", [1, 100, 600])
def test_an_import_onto_a_full_disk_is_an_error_and_leaves_nothing(dem, tmp_path, out, existing, short_by):
    perimeters = write_geojson(
        tmp_path / "a.json", *((square(5, 5, n), {"date": f"2020-08-{n}"}) for n in range(10, 30))
    )
    import_fire(dem, perimeters, out=tmp_path / "whole")
    if existing:
        out.mkdir()
    before = set(tmp_path.rglob("*"))
    with files_of_at_most((tmp_path / "whole/burned.tif").stat().st_size - short_by), pytest.raises(OSError) as error:
        import_fire(dem, perimeters, out=out)
    assert error.value.filename == str(out)
    assert set(tmp_path.rglob("*")) == before


def test_a_raster_that_does_not_fit_leaves_the_earlier_one(folder, tmp_path):
    grid, path = Grid.of(read_landscape(folder)), tmp_path / "result.tif"
    write_raster(path, np.zeros((1, *SHAPE), np.float32), grid)
    earlier = path.read_bytes()
    with files_of_at_most(4096), pytest.raises(OSError, match=r"result\.tif"):
        write_raster(path, np.random.default_rng(0).random((1, *SHAPE), np.float32), grid)
    assert path.read_bytes() == earlier


def test_a_disk_that_reports_being_full_late(folder, out, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_fire(out, read_fire(folder))
    assert not out.exists()


@pytest.mark.parametrize("moved", [1, 2, 4])
def test_ctrl_c_while_an_empty_folder_is_filled_leaves_it_empty(folder, out, monkeypatch, moved):
    rename, arrived = Path.rename, []

    def interrupted(path, target):
        rename(path, target)
        arrived.append(target.name)
        if len(arrived) == moved:
            signal.default_int_handler(signal.SIGINT, None)  # a background job ignores the signal itself

    out.mkdir()
    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_fire(out, read_fire(folder))
    assert list(out.iterdir()) == []
    assert "elevation.tif" not in arrived[: min(moved, 3)]


def test_the_working_folder_is_filled_and_not_replaced(dem, out, monkeypatch):
    (out / "lost+found").mkdir(parents=True)  # as on a new file system
    monkeypatch.chdir(out)
    before = out.stat().st_ino
    import_fire(dem, out=".")
    assert out.stat().st_ino == before
    assert sorted(path.name for path in Path().iterdir()) == ["aspect.tif", "elevation.tif", "lost+found", "slope.tif"]
