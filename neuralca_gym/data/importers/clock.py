"""Time zones: what a file or the user says of its times, and the fire's own clock."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Final, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from neuralca_gym.data.dates import ZONE_HOURS, Moment
from neuralca_gym.data.importers.placement import centre_of, require_crs
from neuralca_gym.data.rasters import Grid
from neuralca_gym.data.tables import plain
from neuralca_gym.errors import InputError, import_extra

LOCAL: Final = "local"
Zone = tzinfo | Literal["local"]

_US_ZONES = {"pacific": ("America/Los_Angeles", -8), "mountain": ("America/Denver", -7)}
_US_ZONES |= {"central": ("America/Chicago", -6), "eastern": ("America/New_York", -5)}
_OFFSET = r"(?:UTC|GMT|^) ?([+-])(\d\d?)(?::?(\d\d))?(?!\d)"
_REGION = r"\b(?:Africa|America|Asia|Atlantic|Australia|Canada|Etc|Europe|Indian|Pacific|US)/[\w/+-]+"


class LocalClock:
    """Puts times on the fire's own clock. Its zone is looked up only when a time needs it."""

    def __init__(self, grid: Grid, zone_name: str | None, notes: list[str]) -> None:
        self._grid, self._notes = grid, notes
        zone = parse_zone(zone_name, "--timezone")
        self._zone = zone if isinstance(zone, tzinfo) else None

    def local(self, moment: Moment, where: object, zone: Zone | None = None) -> Moment:
        """The time on that clock, with no zone. One that has none is in `zone`, or UTC. A calendar day stays."""
        if not isinstance(moment, datetime):
            return moment
        if moment.tzinfo is None:
            if isinstance(zone, str):
                return moment
            moment = moment.replace(tzinfo=zone or UTC)
        return moment.astimezone(self._fire_zone(where)).replace(tzinfo=None)

    def zoned(self, moment: datetime) -> datetime:
        """A time on that clock, with its zone."""
        return moment.replace(tzinfo=moment.tzinfo or self._fire_zone("the options"))

    def _fire_zone(self, where: object) -> tzinfo:
        if self._zone is None:
            require_crs(self._grid, f"the times in {where} (or give --timezone)")
            self._zone = ZoneInfo(import_extra("tzfpy", "gis").get_tz(*centre_of(self._grid, "the landscape")))
            self._notes.append(f"Days are local days in {self._zone}.")
        return self._zone


def parse_zone(name: str | None, option: str) -> Zone | None:
    if not name:
        return None
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        if "/" not in name and (zone := zone_in(name)):
            return zone
        raise InputError(
            f"{option} {name!r} is not a known time zone. Give one such as America/Denver, UTC, UTC-7 or local."
        ) from error


def zone_in(text: str) -> Zone | None:
    """The zone that a heading or a remark states, as in "Time (PDT)", "GMT-07:00" or "date_local"."""
    if region := re.search(_REGION, text):
        return parse_zone(region[0], "The zone")
    if (offset := re.search(_OFFSET, text, re.IGNORECASE)) and int(offset[2]) < 15:
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    if (
        coast := re.search(rf"\b({'|'.join(_US_ZONES)})(?: (standard|daylight)| time|$)", plain(text))
    ) and "austral" not in plain(text):
        name, hours = _US_ZONES[coast[1]]
        return timezone(timedelta(hours=hours + (coast[2] == "daylight"))) if coast[2] else ZoneInfo(name)
    for word in plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)).split():
        if word.upper() in ZONE_HOURS:
            return timezone(timedelta(hours=ZONE_HOURS[word.upper()]))
        if word in ("local", "localtime", "lst", "ldt", "lt", "oficial"):
            return LOCAL
    return None
