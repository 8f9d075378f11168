"""What a user should know about a run: absent input, how the fire sets out, and where the map ends."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from neuralca_gym.data.fire import Fire
from neuralca_gym.forecast.assimilation import Outset, Run
from neuralca_gym.forecast.evidence import front_of


def input_notes(fire: Fire, days: Sequence[date]) -> list[str]:
    """`days` are those whose wind and weather the run uses."""
    absent = [f"Absent layers: {', '.join(fire.absent_layers)}."] if fire.absent_layers else []
    return absent + (fire.wind.notes(days) if fire.wind.dates else []) + fire.weather.notes(days)


def run_notes(outset: Outset, run: Run, growth_ha: np.ndarray) -> list[str]:
    """`run` is the last of the runs, and `growth_ha` each one's new burn by the last day."""
    ground, perimeter = outset.cells.fine, outset.fire.burned[-1]
    front = front_of(perimeter, ground.burnable)
    if not front.any():
        return ["The fire cannot burn on: there is no fuel beside its perimeter."]
    notes = []
    if outset.fire.weather.dates and not outset.model.settings.local_inputs:
        notes.append("The paper's weights run as published, without weather.csv.")
    if len(outset.fire.dates) == 1 and run.pace.ndim and not outset.started and outset.edge is None:
        notes.append("With one perimeter, the pace is a typical one for its size. A start date or active edge helps.")
    if len(growth_ha) > 1:
        low, middle, high = np.quantile(growth_ha, [0.1, 0.5, 0.9])
        return [*notes, f"New burn: {middle:,.0f} ha in the median member; 80% give {low:,.0f} to {high:,.0f} ha."]
    course = f"Dryness goes from {run.dryness[0]:.2g} on the first day to {run.dryness[-1]:.2g} on the last."
    if not run.pace.ndim:
        return [*notes, f"No assimilation: the whole perimeter starts burning. {course}"]
    active = front & (outset.cells.refine(np.asarray(run.fire.burning)) > 0)
    if not active.any():
        return ["Assimilation: no part of the front is active."]
    return [
        f"Assimilation: {active.sum() / front.sum():.0%} of the front is active, at "
        f"{outset.cells.refine(run.pace)[active].mean():.2f} of the model's own pace on average. {course}",
        *notes,
    ]
