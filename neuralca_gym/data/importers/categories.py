"""Which layers and categories of a user's features are the fire, among clouds, flight areas and fire lines."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.importers.features import Features, shapely
from neuralca_gym.data.tables import plain
from neuralca_gym.errors import InputError

ALL = "all"

# Patterns for labels without their spaces.
_NOT_BURNED = (
    r"cloudcover|nodata|areaofinterest|aoi$|coveredby|flight(area|line|path|restriction)|tfr$|"
    r"image(ry)?(footprint|extent|area)|notanaly[sz]ed|unburn|evacuation|retardant|dozerline|handline|fuelbreak|"
    r"possible(ir)?heat|studyarea|builtup|hydrography|physiography|transportation|facilities|landuse"
)
_NOT_BURNED_BESIDE_OTHERS = r"clouds?$|smoke$|closure|planned|proposed|predicted|forecast"  # alone, it is just a name
_BURNED = (
    r"perim|burn(t|ed)|burn(area|scar)|scar$|observedevent|(intense|scattered|isolated)heat|heatsource|"
    r"fire(area|boundary|extent|polygon|edge)|origin$|ignition|hotspot|spotfire|wildfire$"
)
# What a name says about when a fire was mapped, and not about what the shape is.
_WHEN = (
    r"\b(fire|day|night|layer|final|am|pm|z|utc|[ecmp][sd]t|(mon|tues|wednes|thurs|fri|satur|sun)day|"
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)\b"
)
_AGENCY_FIELD = r"(poly)?featu(rec(at(egory)?)?)?"  # NIFC's, whose values are a fixed list
_CATEGORY_FIELD = r"(feature|obj|poly|polygon)?(category|type|class|kind)|notation|layer"
_DELETED_FIELD = r"(poly)?delet(e|ethis)?"


def choose_features(
    layers: list[Features], names: Sequence[str], categories: Sequence[str], where: str, notes: list[str]
) -> list[Features]:
    """Keep what the user names. Where nothing is named, leave out what says that it is not burned ground."""
    found = ", ".join(dict.fromkeys(layer.layer for layer in layers))
    for name in set(names) - {ALL}:
        if not any(_is_called(layer, name) for layer in layers):
            raise InputError(f"{where} has no layer {name!r}. It has: {found}.")
    if names and ALL not in names:
        exact = [layer for layer in layers if plain(layer.layer) in map(plain, names)]
        partial = [name for name in names if plain(name) not in (plain(layer.layer) for layer in exact)]
        layers = [one for one in layers if any(one is e for e in exact) or any(_is_called(one, n) for n in partial)]
    left_out: list[str] = []
    kept = []
    for layer in layers:
        keep = ~_deleted(layer)
        left_out += ["features marked for deletion"] * (not keep.all())
        if categories:
            keep &= _in_categories(layer, categories)
        elif not names and _is_not_burned(layer.layer, alone=len(layers) == 1):
            left_out.append(layer.layer)
            continue
        else:
            for field, labels in _labels(layer).items():
                alone = len(set(labels)) == 1
                others = [label for label in dict.fromkeys(labels) if _is_other(field, label, alone)]
                keep &= ~np.isin(labels, others)
                left_out += others
        kept += [layer.select(keep)] if keep.any() else []
    if layers and not kept:
        listed = ", ".join(dict.fromkeys(text for one in layers for texts in _labels(one).values() for text in texts))
        what = f"of the category {', '.join(categories)}" if categories else "that is marked as burned ground"
        raise InputError(
            f"{where} has no feature {what}. Its layers are: {found}. Its categories are: {listed[:400] or 'none'}. "
            "Say which is the fire with --perimeters-layer or --category."
        )
    if left_out:
        notes.append(f"Left out as not the fire: {', '.join(dict.fromkeys(left_out))}.")
    return kept


def refuse_unclear_categories(layers: list[Features], where: str) -> None:
    """Ask if a field sorts areas into several kinds, and one does not say that it is the fire."""
    for layer in (layer for layer in layers if shapely.get_dimensions(layer.shapes).any()):
        for field, labels in _labels(layer).items():
            kinds = sorted(label for label in set(labels) if _kind(label))
            unknown = [kind for kind in kinds if not _says(kind, f"{_BURNED}|fire$")]
            marked_as_fire = any(_says(label, "fire$") for label in set(labels) - set(kinds))
            if field != "name" and unknown and len(set(map(_kind, kinds))) + marked_as_fire > 1:
                listed = ", ".join(sorted(filter(None, set(labels)))[:20])
                raise InputError(
                    f"{where}: the field {field!r} has several categories: {listed}. "
                    f"Say which are the fire with --category, or join them with --category {ALL}."
                )


def refuse_unclear_layers(layers: list[Features], given_files: Collection[Path], where: str) -> None:
    """Ask if layers that came together differ by more than their dates, and one does not say that it is the fire."""
    alone = {path for path in given_files if sum(layer.path == path for layer in layers) == 1}
    kinds: dict[str, bool] = {}
    for layer in layers:
        if layer.path not in alone:
            labels = [layer.layer, *(texts[0] for texts in _labels(layer).values())]
            kind = _kind(layer.layer)
            kinds[kind] = kinds.get(kind, True) and (not kind or any(_says(label, _BURNED) for label in labels))
    if len(kinds.keys() - {""}) > 1 and not all(kinds.values()):
        names = list(dict.fromkeys(layer.layer for layer in layers))
        raise InputError(
            f"{where} has several layers on this landscape: {', '.join(names[:20])}. "
            f"Say which are the fire with --perimeters-layer, or join them with --perimeters-layer {ALL}."
        )


def _kind(label: str) -> str:
    return " ".join(re.sub(_WHEN, " ", plain(re.sub(r"\d+", " ", label))).split())


def _says(label: str, pattern: str) -> bool:
    return bool(re.search(pattern, _squeezed(label)))


def _squeezed(label: str) -> str:
    return re.sub(r"v?\d+| ", "", plain(label))


def _is_not_burned(label: str, alone: bool) -> bool:
    words = plain(label).split()
    pattern = _NOT_BURNED if alone else f"{_NOT_BURNED}|{_NOT_BURNED_BESIDE_OTHERS}"
    return any(re.match(pattern, _squeezed(" ".join(words[start:]))) for start in range(len(words)))


def _is_called(layer: Features, name: str) -> bool:
    return plain(name).replace(" ", "") in plain(f"{layer.layer} {layer.path.name}").replace(" ", "")


def _fields(layer: Features, pattern: str) -> dict[str, NDArray[np.object_]]:
    return {name: texts for name, texts in layer.fields.items() if re.fullmatch(pattern, name.replace(" ", ""))}


def _labels(layer: Features) -> dict[str, NDArray[np.object_]]:
    return _fields(layer, f"{_AGENCY_FIELD}|{_CATEGORY_FIELD}|name")


def _is_other(field: str, label: str, alone: bool) -> bool:
    if _is_not_burned(label, alone and field == "name"):
        return True
    if not label or not re.fullmatch(_AGENCY_FIELD, field.replace(" ", "")):
        return False
    return not _says(label, _BURNED) and not (_says(label, "fire$") and alone)


def _deleted(layer: Features) -> NDArray[np.bool_]:
    marks = [[text.lower().startswith("yes") for text in texts] for texts in _fields(layer, _DELETED_FIELD).values()]
    return np.logical_or.reduce(np.array(marks, bool).reshape(-1, len(layer.shapes)))


def _in_categories(layer: Features, categories: Sequence[str]) -> NDArray[np.bool_]:
    """Each category is a value of any field, or FIELD=VALUE."""
    keep = np.full(len(layer.shapes), ALL in categories)
    for category in categories:
        field, _, value = category.rpartition("=")
        for name, texts in layer.fields.items():
            if plain(field) in ("", name):
                keep |= np.isin(texts, [text for text in set(texts) if plain(text) == plain(value)])
    return keep
