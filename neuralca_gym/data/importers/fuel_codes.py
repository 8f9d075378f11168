"""From the codes of a fuel or land-cover layer to FBFM40."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.fuels import FUEL_NAMES
from neuralca_gym.data.importers.bands import Band, words
from neuralca_gym.data.tables import read_table
from neuralca_gym.errors import InputError

ANDERSON = "anderson"
FuelCodes = str | dict[float, int]  # ANDERSON, or the FBFM40 code for each of the layer's

_CODE_OF = {name: code for code, name in FUEL_NAMES.items()}
# Our choice of one FBFM40 model for each of Anderson's 13, in their order.
_FOR_ANDERSON = ("GR4", "GS2", "GR7", "SH5", "GS2", "SH4", "SH4", "TL3", "TL6", "TU5", "SB1", "SB2", "SB3")
_ANDERSON_CODES = {float(number): _CODE_OF[name] for number, name in enumerate(_FOR_ANDERSON, 1)}


def parse_fuel_codes(given: str | Path | Mapping[int, int | str] | None) -> FuelCodes | None:
    """What the user says of the fuel codes: that they are Anderson's, or a table of them, or its CSV file."""
    if given is None:
        return None
    if isinstance(given, Mapping):
        return _lookup("fuel_codes", [(str(code), str(model)) for code, model in given.items()])
    if str(given).lower() == ANDERSON:
        return ANDERSON
    path = Path(given).expanduser()
    if not path.is_file():
        raise InputError(f"--fuel-codes {given} is neither {ANDERSON} nor a file.")
    table = read_table(path, _begins_table, "two columns, such as code,fbfm40")
    columns = [index for index, name in enumerate(table.header) if name]
    model = next((index for index in columns if re.search(r"fbfm ?40", table.header[index])), columns[1])
    others = [index for index in columns if index != model]
    code = next((index for index in others if re.search(r"\b(code|value)\b", table.header[index])), others[0])
    headless = [table.headings] if table.header[code].isdigit() else []
    return _lookup(path, [(row[code], row[model]) for row in headless + table.rows])


def to_fbfm40(
    codes: NDArray[np.float32], missing: NDArray[np.bool_], band: Band, given: FuelCodes | None, notes: list[str]
) -> NDArray[np.float32]:
    """NaN where there is no fuel code. `missing` marks what stands for none, unless the user's table lists it."""
    table = given if isinstance(given, dict) else {}
    codes = np.where((missing | (codes <= 0)) & ~np.isin(codes, list(table)), np.nan, codes)
    name = words(band.name)
    anderson = given == ANDERSON or band.farsite or bool(re.search(r"\b(anderson|nffl|(f|fm|fbfm) 13|fbfm$)\b", name))
    anderson &= given == ANDERSON or not band.needs_conversion
    # Beside a table, other codes are kept only if the layer says that they are fuel models.
    standard = not band.needs_conversion and (not table or anderson or re.search(r"\b(fbfm|fm? 40)\b", name))
    lookup: dict[float, int] = {code: code for code in FUEL_NAMES} if standard or given == ANDERSON else {}
    lookup |= (_ANDERSON_CODES if anderson else {}) | table
    found = np.unique(codes[~np.isnan(codes)]).tolist()
    if unknown := [code for code in found if code not in lookup]:
        raise InputError(f"{band}: {_explain(unknown, band, bool(table))}")
    if table:
        notes.append("Converted fuel to FBFM40 by the table of --fuel-codes.")
    if set(found) & _ANDERSON_CODES.keys() - table.keys():
        notes.append("Converted Anderson's 13 fuel models to similar FBFM40 models. The real FBFM40 layer is better.")
    models = np.array([*(lookup[code] for code in found), np.nan], np.float32)
    return models[np.searchsorted(found, codes)]  # NaN sorts last


def _begins_table(names: list[str]) -> bool:
    """A header, or the first row of a table that has none."""
    if len(names) == 2 and names[0].isdigit():
        return bool(re.fullmatch(r"[a-z]{0,2}\d+", names[1]))
    named = any(re.search(r"fbfm|\b(fuel|model|code|value|to)\b", name) for name in names)
    return named and sum(map(bool, names)) >= 2 and not names[0][:1].isdigit()


def _explain(unknown: list[float], band: Band, has_table: bool) -> str:
    listed = ", ".join(f"{code:g}" for code in unknown[:20]) + (", ..." if len(unknown) > 20 else "")
    by_table = "Map them to FBFM40 with --fuel-codes TABLE.csv, whose columns are code,fbfm40."
    if has_table:
        return f"the table of --fuel-codes lacks the codes {listed}. Add the FBFM40 model of each."
    if band.needs_conversion:
        return f"its header says that the fuel codes {listed} need a conversion file. {by_table}"
    if set(unknown) <= _ANDERSON_CODES.keys():
        return (
            f"the fuel codes {listed} are not FBFM40's, and the file does not say whose they are. {by_table} "
            f"If they are Anderson's 13 models, give --fuel-codes {ANDERSON}."
        )
    return f"the fuel codes {listed} are not FBFM40's. {by_table}"


def _lookup(where: object, pairs: list[tuple[str, str]]) -> dict[float, int]:
    lookup: dict[float, int] = {}
    for code, model in pairs:
        number, target = (re.sub(r"[.,]0+$", "", text.strip()) for text in (code, model))
        fbfm40 = int(target) if target.isdecimal() else _CODE_OF.get(target.upper())
        if not re.fullmatch(r"-?\d+", number) or fbfm40 not in FUEL_NAMES:
            raise InputError(
                f"{where}: {code!r} and {model!r} are not a whole number and an FBFM40 model, such as 102 or GR2."
            )
        if lookup.setdefault(float(number), fbfm40) != fbfm40:
            raise InputError(f"{where}: the code {number} is given two fuel models. Keep one.")
    return lookup
