"""Builds the task of a real fire, from one of its observations on."""

from datetime import date, timedelta
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.coarse import Coarsening
from neuralca_gym.data.fire import Fire
from neuralca_gym.data.folder import read_fire
from neuralca_gym.errors import InputError
from neuralca_gym.forecast.assimilation import Outset
from neuralca_gym.limits import MAX_GROUND_BYTES, check_limit
from neuralca_gym.task.config import TaskConfig
from neuralca_gym.task.openings import RecordedOpening
from neuralca_gym.task.task import Task
from neuralca_gym.task.world import World, real_site, task_model


def historical_world(config: TaskConfig, source: str | Path | Fire, start: int) -> World:
    """Unless the configuration says otherwise, it runs to the last observation, even if the fire leaves the map."""
    fire = source if isinstance(source, Fire) else read_fire(source)
    if not isinstance(start, int | np.integer) or not 0 <= start < len(fire.dates):
        raise InputError(f"start = {start!r}: {fire.name} has observations 0 to {len(fire.dates) - 1}.")
    defaults = {
        "horizon_days": (fire.dates[-1] - fire.dates[start]).days or config.horizon_days,
        "end_on_escape": False,
        "cell_m": fire.landscape.cell_m,
    }
    rules = config.rules.model_copy(update={name: defaults[name] for name in defaults.keys() - config.model_fields_set})
    days = [fire.dates[start] + timedelta(days=day) for day in range(rules.horizon_days + 1)]

    model = task_model(config)
    model.require(
        fire.name, fire.absent_layers + (("wind",) if fire.wind.dates and fire.wind.on(days[0]) is None else ())
    )
    cells = Coarsening(fire.landscape, rules.cell_m)
    site = real_site(model, cells, config)
    (fitted,) = Outset(model, site.ground, fire.first(start + 1), cells, days).runs(assimilate=start > 0)
    fire = cells.fire(fire)

    mean_wind, wind_absent, wind_fields = _wind(fire, days, fire.burned[start])
    outside_first = fire.burned.sum(axis=(1, 2)) - fire.burned[0].sum()
    opening = RecordedOpening(
        fire=jax.tree.map(jnp.asarray, fitted.fire),
        weather=jnp.asarray(np.column_stack([mean_wind, fitted.dryness]), jnp.float32),
        wind_absent=jnp.asarray(wind_absent),
        wind_fields=wind_fields,
        pace=jnp.asarray(fitted.pace, jnp.float32),
        first_seen=jnp.asarray(len(fire.dates) - fire.burned.sum(axis=0, dtype=np.int16)),
        observation=jnp.array([fire.dates.index(day) if day in fire.dates else -1 for day in days]),
        observed_cells=jnp.asarray(outside_first, jnp.int32),
    )
    task = Task(model.replace(outlook=None), site, opening, rules, fire.landscape.shape)
    return World(task, (fire.landscape,), fire, int(start))


def _wind(
    fire: Fire, days: list[date], burned: NDArray[np.bool_]
) -> tuple[NDArray[np.float32], NDArray[np.bool_], jax.Array | None]:
    """Each day's mean wind over the burned cells, whether it is absent, and its field where it is not uniform."""
    shape = (len(days), 2, *burned.shape)
    varies = fire.wind.grid is not None
    if varies:
        check_limit(f"{fire.name}: bytes of wind for {len(days)} days", 4 * float(np.prod(shape)), MAX_GROUND_BYTES)
    means, absent = np.zeros(shape[:2], np.float32), np.zeros(len(days), bool)
    fields = np.zeros(shape, np.float32) if varies else None
    for index, day in enumerate(days):
        wind = fire.wind.on(day)
        if wind is None:
            absent[index] = True
        elif fields is None:
            means[index] = wind
        else:
            fields[index], means[index] = wind, wind[:, burned].mean(axis=1)
    return means, absent, None if fields is None else jnp.asarray(fields)
