"""What a user should know about a run: absent input, and growth that the model cannot follow."""

from collections.abc import Sequence
from datetime import date

from scipy.ndimage import find_objects, maximum_filter

from neuralca_gym.data.fire import Fire
from neuralca_gym.data.landscape import CELL_M
from neuralca_gym.data.wind import describe_days
from neuralca_gym.model.settings import Settings


def input_notes(fire: Fire, days: Sequence[date]) -> list[str]:
    """`days` are those whose wind the run uses."""
    absent = [f"Absent layers: {', '.join(fire.absent_layers)}."] if fire.absent_layers else []
    return absent + (fire.wind.notes(days) if fire.wind.dates else [])


def outrun_dates(fire: Fire, settings: Settings) -> list[date]:
    """The observations that lie further from the one before than one cell a micro-step."""
    dates = []
    for window in find_objects(fire.burned[-1].view("u1")):
        for index, day in enumerate(fire.dates[1:]):
            before, after = fire.burned[index][window], fire.burned[index + 1][window]
            reach = min(settings.micro_steps * (day - fire.dates[index]).days, max(before.shape))
            if (after & ~maximum_filter(before, 2 * reach + 1)).any():
                dates.append(day)
    return dates


def outrun_notes(fire: Fire, settings: Settings) -> list[str]:
    if not (dates := outrun_dates(fire, settings)):
        return []
    return [
        f"The observed fire outran the {settings.micro_steps * CELL_M / 1000:g} km a day that the model's front can "
        f"reach, in the steps ending {describe_days(dates)}."
    ]
