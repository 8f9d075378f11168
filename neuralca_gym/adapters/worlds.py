"""From an environment's id and keywords to its World."""

from pathlib import Path
from typing import Any

from neuralca_gym import HISTORICAL, SUPPRESSION
from neuralca_gym.adapters.spaces import check_batch
from neuralca_gym.data.fire import Fire
from neuralca_gym.errors import InputError
from neuralca_gym.task.config import TaskSource, load_config
from neuralca_gym.task.world import World, suppression_world


def build_world(
    env_id: str,
    task: TaskSource = None,
    fire: str | Path | Fire | None = None,
    start: int | None = None,
    *,
    batch: int = 1,
    **settings: Any,
) -> World:
    """`batch` is how many environments it is for, so that too many are refused before any ground is generated."""
    if env_id not in (SUPPRESSION, HISTORICAL):
        raise InputError(f"Unknown environment {env_id!r}. Choose {SUPPRESSION} or {HISTORICAL}.")
    config = load_config(task, **settings)
    if env_id == SUPPRESSION:
        if fire is not None or start is not None:
            raise InputError(f"fire= and start= belong to {HISTORICAL}. For real ground here, give landscape=.")
        if config.landscape is None:
            check_batch(batch, config.size)
        return suppression_world(config)
    if fire is None:
        raise InputError(f'{HISTORICAL} needs fire=, a fire folder or a name such as "Pier_2017".')
    for name in ("size", "landscape", "split"):
        if settings.get(name) is not None:
            raise InputError(f"{name}= does not apply to {HISTORICAL}, which runs on the fire's own grid.")
    from neuralca_gym.task.history import historical_world

    return historical_world(config, fire, 0 if start is None else start)
