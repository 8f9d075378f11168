"""Everything that sets a task, typed and validated, from keywords or a TOML file."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from neuralca_gym.data.landscape import CELL_M
from neuralca_gym.errors import InputError
from neuralca_gym.limits import (
    MAX_CELL_M,
    MAX_DAYS,
    MAX_DRYNESS,
    MAX_GRID_CELLS,
    MAX_TASK_FILE_BYTES,
    MAX_WIND_MS,
    check_limit,
)

MIN_SIDE = 16
REACH = 16  # cells beyond the fire's bounding box within which resources work


def _ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("give the lower bound first")
    return bounds


def _within_limit(shape: tuple[int, int]) -> tuple[int, int]:
    check_limit("cells", shape[0] * shape[1], MAX_GRID_CELLS)
    return shape


Pair = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else (value, value))
Lowercase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Side = Annotated[int, Field(ge=MIN_SIDE)]
Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0, le=1e12)]
Count = Annotated[int, Field(ge=0, le=32)]
Hours = Annotated[float, Field(ge=0, le=24)]
Speed = Annotated[float, Field(ge=0, le=MAX_WIND_MS)]
Dryness = Annotated[float, Field(gt=0, le=MAX_DRYNESS)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class IncidentConfig(Section):
    start_ha: Annotated[tuple[Amount, Amount], Pair, AfterValidator(_ordered)] = (20.0, 70.0)  # at first attack
    rate_noise: Share = 0.15  # standard deviation of the log of a hidden, smooth field on the rates
    spotting: bool = True
    peak_factor: Amount = 15.0  # the afternoon's rate of spread, in cells a micro-step, per unit of hazard
    breach_chance: Share = 0.02  # per 30 m of line and day, at the most intense fire that the line holds


class WeatherConfig(Section):
    wind_ms: Annotated[tuple[Speed, Speed], Pair, AfterValidator(_ordered)] = (1.0, 4.0)  # the prevailing wind
    dryness: Annotated[tuple[Dryness, Dryness], Pair, AfterValidator(_ordered)] = (0.3, 0.6)
    wind_change_ms: Speed = 1.2  # standard deviation of each component round the prevailing wind
    dryness_change: Share = 0.2  # likewise, of its log
    persistence: Share = 0.7  # correlation from one day to the next
    forecast_error: Annotated[float, Field(ge=0, le=10)] = 0.5  # as a share of those standard deviations


class CrewConfig(Section):
    count: Count = 2
    usd_per_day: Amount = 12_000.0
    hours: Hours = 3.0  # of cutting line, a day
    holds_flame_m: Annotated[float, Field(gt=0, le=1000)] = 1.2


class DozerConfig(CrewConfig):
    count: Count = 1
    usd_per_day: Amount = 5_000.0
    hours: Hours = 2.0
    holds_flame_m: Annotated[float, Field(gt=0, le=1000)] = 2.4


class TankerConfig(Section):
    count: Count = 1
    usd_per_day: Amount = 53_000.0
    loads: Amount = 3.0  # a day, each 400 m by 30 m
    fuel_share: Share = 0.15  # of the fuel factor, left under retardant


class HelicopterConfig(Section):
    count: Count = 1
    usd_per_day: Amount = 15_000.0
    hectares: Amount = 6.0  # wetted a day
    knockdown: Share = 0.9  # share of `burning` that water puts out


class RewardConfig(Section):
    usd_per_ha: Amount = 2_000.0
    usd_per_value: Amount = 5_000.0  # for each unit of the values raster; a settlement's cell is one unit
    value_distance_m: Annotated[float, Field(ge=0, le=REACH * CELL_M)] = 90.0  # fire this near destroys a value
    cost_weight: Amount = 1.0
    scale_usd: Annotated[float, Field(ge=1e-3)] = 1e6  # the loss that gives a reward of -1


class Rules(Section):
    """The settings that a compiled step depends on."""

    cell_m: Annotated[float, Field(ge=CELL_M, le=MAX_CELL_M)] = CELL_M
    actions: Annotated[Literal["divisions", "segments"], Lowercase] = "divisions"
    relaxed: bool = False  # soft-edged "segments", which gradients pass through
    horizon_days: Annotated[int, Field(ge=1, le=MAX_DAYS)] = 30
    end_on_escape: bool = True
    indirect_cells: Annotated[int, Field(ge=2, le=REACH)] = 8  # how far ahead of the fire indirect line is built
    incident: IncidentConfig = IncidentConfig()
    weather: WeatherConfig = WeatherConfig()
    crews: CrewConfig = CrewConfig()
    dozers: DozerConfig = DozerConfig()
    tankers: TankerConfig = TankerConfig()
    helicopters: HelicopterConfig = HelicopterConfig()
    reward: RewardConfig = RewardConfig()

    @property
    def cell_ha(self) -> float:
        return self.cell_m**2 / 10_000

    @property
    def value_cells(self) -> int:
        """At least one, or on large cells a town, which does not burn, could never be lost."""
        distance_m = self.reward.value_distance_m
        return max(round(distance_m / self.cell_m), int(distance_m > CELL_M / 2))


class TaskConfig(Rules):
    """The rules, and the ground and model that they are played on."""

    size: Annotated[tuple[Side, Side], Pair, AfterValidator(_within_limit)] = (128, 128)  # rows, columns
    split: Annotated[Literal["train", "test"], Lowercase] = "train"  # of the generated landscapes
    landscape: Path | None = None  # a folder; by default, generated landscapes
    values: Path | None = None  # a raster of values at risk; by default, settlements
    model: Path | None = None  # weights, or "paper"; by default, the bundled ones

    @property
    def rules(self) -> Rules:
        return Rules(**{name: getattr(self, name) for name in Rules.model_fields})


TaskSource = TaskConfig | Mapping[str, Any] | str | Path | None


def load_config(task: TaskSource = None, **settings: Any) -> TaskConfig:
    """The defaults, overridden by `task` (a TOML file, a mapping or a TaskConfig), then by keywords other than None."""
    if isinstance(task, str | Path):
        base, source = _read_task_file(Path(task).expanduser()), f"{task}: "
    elif isinstance(task, TaskConfig | Mapping | None):
        base, source = task.model_dump(exclude_unset=True) if isinstance(task, TaskConfig) else dict(task or {}), ""
    else:
        raise InputError(f"task = {task!r:.80}: give the path of a TOML file, a dict or a TaskConfig.")
    given = {name: value for name, value in settings.items() if value is not None}
    for name, value in given.items():
        both_tables = isinstance(value, Mapping) and isinstance(base.get(name), Mapping)
        base[name] = {**base[name], **value} if both_tables else value
    try:
        config = TaskConfig.model_validate(base)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(("" if fault["loc"][0] in given else source) + _explain(fault)) from None
    if config.relaxed and config.actions != "segments":
        raise InputError('relaxed=True needs actions="segments": divisions are discrete.')
    if not config.crews.count + config.dozers.count + config.tankers.count + config.helicopters.count:
        raise InputError(f"{source}the task has no resources. Give crews, dozers, tankers or helicopters a count.")
    return config


def _read_task_file(path: Path) -> dict[str, Any]:
    try:
        check_limit(f"{path}: bytes", path.stat().st_size, MAX_TASK_FILE_BYTES)
        settings = _lowercase_keys(tomllib.loads(path.read_text("utf-8-sig")), path)
    except OSError as error:
        raise InputError(f"{path}: cannot read this task file ({error.strerror}).") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from None
    if not settings:
        raise InputError(f"{path} holds no settings. For the default task, give no task file.")
    for name in ("landscape", "values", "model"):
        if isinstance(settings.get(name), str) and settings[name] != "paper":
            settings[name] = path.parent / Path(settings[name]).expanduser()
    return settings


def _lowercase_keys(table: dict[str, Any], path: Path) -> dict[str, Any]:
    lowered = {
        key.lower(): _lowercase_keys(value, path) if isinstance(value, dict) else value for key, value in table.items()
    }
    if len(lowered) < len(table):
        raise InputError(f"{path}: a setting stands twice, in different letter case, among {', '.join(table)}.")
    return lowered


def _explain(fault: Any) -> str:
    path = [part for part in fault["loc"] if isinstance(part, str)]
    name = ".".join(path)
    if fault["type"] != "extra_forbidden":
        return f"{name} = {fault['input']!r:.80}: {fault['msg'].removeprefix('Value error, ').rstrip('.')}."
    known = []
    for section, value in TaskConfig():
        known += [section, *(f"{section}.{key}" for key, _ in value)] if isinstance(value, Section) else [section]
    close = [option for option in known if option.endswith(f".{path[-1]}")] or difflib.get_close_matches(name, known, 1)
    return f"unknown setting '{name}'." + (f" Did you mean {' or '.join(map(repr, close))}?" if close else "")
