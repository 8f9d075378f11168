"""The wind of a fire folder: `wind.csv`, or `wind_u.tif` with `wind_v.tif`."""

import csv
from datetime import date
from pathlib import Path

import numpy as np

from neuralca_gym.data.rasters import Grid, open_raster, read_band, write_raster
from neuralca_gym.data.wind import Wind, to_speed_and_bearing, to_vectors
from neuralca_gym.files import replacing


def read_wind(folder: Path, fire_grid: Grid) -> Wind:
    if (folder / "wind_u.tif").exists():
        parts = []
        for name in ("wind_u.tif", "wind_v.tif"):
            with open_raster(folder / name) as source:
                parts.append(np.stack([read_band(source, band) for band in source.indexes]))
                dates, grid = tuple(map(date.fromisoformat, source.descriptions)), Grid.of(source)
        return Wind(dates, np.stack(parts, 1), grid, fire_grid)
    if (folder / "wind.csv").exists():
        rows = list(csv.DictReader((folder / "wind.csv").read_text("utf-8-sig").splitlines()))
        vectors = to_vectors([float(row["speed_ms"]) for row in rows], [float(row["from_deg"]) for row in rows])
        return Wind(tuple(date.fromisoformat(row["date"]) for row in rows), vectors)
    return Wind()


def write_wind(folder: Path, wind: Wind) -> None:
    days = [day.isoformat() for day in wind.dates]
    if wind.grid is not None:
        write_raster(folder / "wind_u.tif", wind.vectors[:, 0], wind.grid, days)
        write_raster(folder / "wind_v.tif", wind.vectors[:, 1], wind.grid, days)
    elif days:
        polar = [to_speed_and_bearing(u, v) for u, v in wind.vectors]
        rows = [f"{day},{speed:.4f},{bearing:.2f}\n" for day, (speed, bearing) in zip(days, polar, strict=True)]
        with replacing(folder / "wind.csv") as partial:
            partial.write_text("date,speed_ms,from_deg\n" + "".join(rows), encoding="utf-8")
