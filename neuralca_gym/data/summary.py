"""What a landscape or a fire holds, as lines of text."""

from datetime import timedelta

import numpy as np

from neuralca_gym.data.fire import Fire
from neuralca_gym.data.fuels import FUEL_NAMES
from neuralca_gym.data.landscape import Landscape
from neuralca_gym.data.layers import LAYERS
from neuralca_gym.data.rasters import Grid
from neuralca_gym.data.weather import DailyWeather
from neuralca_gym.data.wind import Wind, describe_days, to_speed_and_bearing


def describe_landscape(landscape: Landscape) -> list[str]:
    lines = [f"{landscape.name}: {Grid.of(landscape)}; {landscape.burnable.mean():.0%} can burn", ""]
    for name, (unit, _, _) in LAYERS.items():
        layer = getattr(landscape, name)
        if name in landscape.absent_layers:
            content = "absent"
        elif name == "fuel_model":
            counts = np.bincount(layer.ravel())
            commonest = [code for code in np.argsort(-counts)[:5] if counts[code]]
            content = ", ".join(f"{FUEL_NAMES[code]} ({code}) {counts[code] / layer.size:.0%}" for code in commonest)
        else:
            content = f"{layer.min():.0f} to {layer.max():.0f}"
        lines.append(f"{name:<21}{unit:<17}{content}")
    return lines


def describe_wind(wind: Wind) -> str:
    kind = "uniform" if wind.grid is None else "rasters"
    return f"{'wind':<21}{'m/s at 10 m':<17}" + (f"{kind}, {describe_days(wind.dates)}" if wind.dates else "absent")


def describe_weather(weather: DailyWeather) -> str:
    content = f"{', '.join(weather.columns)}; {describe_days(weather.dates)}" if weather.dates else "absent"
    return f"{'weather':<38}{content}"


def describe_fire(fire: Fire) -> list[str]:
    lines = [*describe_landscape(fire.landscape), describe_wind(fire.wind), describe_weather(fire.weather), ""]
    lines.append(f"{'':>3}  {'date':<10}{'burned ha':>12}{'growth ha':>12}  mean wind")
    areas = [np.count_nonzero(burned) * fire.landscape.cell_ha for burned in fire.burned]
    for number, (day, area, growth) in enumerate(zip(fire.dates, areas, np.diff(areas, prepend=0), strict=True), 1):
        wind = ""
        if (vectors := fire.wind.on(day)) is not None:
            speed, bearing = to_speed_and_bearing(vectors[0].mean(), vectors[1].mean())
            wind = f"  {speed:.1f} m/s from {bearing:.0f}"
        lines.append(f"{number:>3}  {day}{area:>12,.1f}{growth:>12,.1f}{wind}")
    days = [fire.dates[0] + timedelta(n) for n in range((fire.dates[-1] - fire.dates[0]).days)]
    skipped = [day for day in days if day not in fire.dates]
    gaps = f"No observation on {describe_days(skipped)}." if skipped else "No gaps between the observations."
    return [*lines, "", gaps, *fire.wind.notes(days), *fire.weather.notes(days)]
