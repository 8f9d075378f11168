"""The files that `neuralca replay` and `neuralca forecast` write."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np

from neuralca_gym.data.export import write_arrival_day, write_daily_raster, write_perimeters
from neuralca_gym.forecast.comparison import Comparison, compare, describe, write_metrics
from neuralca_gym.forecast.run import Forecast
from neuralca_gym.forecast.scores import BURNED_ABOVE
from neuralca_gym.rendering import Frame, Painter, Scene, side_by_side, write_gif
from neuralca_gym.rendering.charts import write_error_maps, write_score_chart
from neuralca_gym.results import replacing_results

MARGIN = 30  # cells round the fire in pictures
ERROR_MAPS = 3
SCORE_FILES = ("metrics.csv", "scores.png", "errors.png")
FILES = ("burn_probability.tif", "arrival_day.tif", "perimeters.geojson", "forecast.gif", "replay.gif", *SCORE_FILES)


def write_report(folder: Path, run: Callable[[], Forecast], name: str = "forecast") -> str:
    """Write rasters, perimeters, NAME.gif and, where later observations exist, the scores. Returns a summary.

    The forecast is run only once the folder is known to be free for them.
    """
    with replacing_results(folder, FILES) as partial:
        summary = _write_files(partial, run(), name)
    return f"{summary}\nWrote {folder}"


def _write_files(folder: Path, forecast: Forecast, name: str) -> str:
    fire = forecast.fire
    burned = np.concatenate([forecast.start_perimeter[None], forecast.probability > BURNED_ABOVE])
    dates = (forecast.start_date, *forecast.dates)
    write_daily_raster(folder / "burn_probability.tif", forecast.probability, forecast.dates, fire.landscape)
    write_arrival_day(folder / "arrival_day.tif", burned, dates, fire.landscape)
    write_perimeters(folder / "perimeters.geojson", burned, dates, fire.landscape)

    comparison = compare(forecast)
    last_observed = fire.burned[forecast.until - 1 + len(comparison.dates)]
    view = _zoom(forecast, (forecast.probability[-1] > 0.05) | last_observed)
    write_gif(folder / f"{name}.gif", _frames(view, name, beside=bool(comparison.dates)))
    before, after = (mask.sum() * fire.landscape.cell_ha for mask in (burned[0], burned[-1]))
    lines = [f"{fire.name}: {before:,.0f} ha on {dates[0]}; {name} {after:,.0f} ha on {dates[-1]}.", *forecast.notes]
    if comparison.dates:
        _write_scores(folder, view, comparison)
        lines += ["", f"Means over {len(comparison.dates)} later observation(s):", describe(comparison.means), ""]
    return "\n".join(lines)


def _zoom(forecast: Forecast, shown: np.ndarray) -> Forecast:
    rows, columns = (slice(max(index.min() - MARGIN, 0), index.max() + MARGIN + 1) for index in np.nonzero(shown))
    return replace(
        forecast,
        fire=forecast.fire.crop(rows.start, columns.start, rows.stop - rows.start, columns.stop - columns.start),
        probability=forecast.probability[:, rows, columns],
        burning=forecast.burning[:, rows, columns],
    )


def _frames(forecast: Forecast, name: str, beside: bool) -> Iterator[Frame]:
    """Each day's forecast and, if `beside`, the latest observation next to it."""
    fire, start = forecast.fire, forecast.start_perimeter.astype(np.float32)
    painter = Painter(fire.landscape)
    days = zip(forecast.dates, forecast.probability, forecast.burning, strict=True)
    for day, p_fire, burning in [(forecast.start_date, start, np.zeros_like(start)), *days]:
        latest = bisect_right(fire.dates, day) - 1
        observed = fire.burned[latest]
        caption = f"{name.capitalize()} for {day}: {(p_fire > BURNED_ABOVE).sum() * fire.landscape.cell_ha:,.0f} ha"
        title = f"{fire.name}, day {(day - forecast.start_date).days}"
        wind = fire.wind.on(max(day - timedelta(1), forecast.start_date))
        scenes = [Scene(p_fire, burning.astype(np.float32), observed=observed, wind=wind, title=title, caption=caption)]
        if beside:
            caption = f"Observed on {fire.dates[latest]}: {observed.sum() * fire.landscape.cell_ha:,.0f} ha"
            scenes.append(Scene(observed.astype(np.float32), title=fire.name, caption=caption))
        yield side_by_side(map(painter.frame, scenes))


def _write_scores(folder: Path, forecast: Forecast, comparison: Comparison) -> None:
    fire = forecast.fire
    metrics, chart, maps = (folder / name for name in SCORE_FILES)
    title = f"{fire.name}, known up to {forecast.start_date}"
    write_metrics(metrics, comparison)
    elapsed = [(day - forecast.start_date).days for day in comparison.dates]
    write_score_chart(chart, title, {name: (elapsed, scores) for name, scores in comparison.scores.items()})
    panels = {}
    for index in np.linspace(0, len(elapsed) - 1, ERROR_MAPS).astype(int):
        predicted = forecast.probability[elapsed[index] - 1] > BURNED_ABOVE
        panels[f"{comparison.dates[index]}, day {elapsed[index]}"] = predicted, fire.burned[forecast.until + index]
    write_error_maps(maps, title, fire.landscape, forecast.start_perimeter, panels)
