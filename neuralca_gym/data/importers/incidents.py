"""Telling the incidents in one file apart, and choosing one."""

import re

import numpy as np

from neuralca_gym.data.importers.features import Features
from neuralca_gym.errors import InputError

ALL_INCIDENTS = "all"

# Field names without their spaces, best first.
_FIELDS = (r"(poly|attr)?incid(ent)?(n|na|nam|name)?|fire(name)?", r"(poly)?irwin(id)?|(fire|event|incident)id", "name")
# What a placemark's name says about the stage of a fire, and not about which fire it is.
_STAGE = (
    r"\S*\d\S*|\b(day|perim\w*|origin|point|ignition|final|start|spot|burn\w*|area|polygon|untitled|of|am|pm|"
    r"ir|heat|intense|scattered|isolated|sources?)\b"
)


def of_incident(layers: list[Features], incident: str, where: str) -> list[Features]:
    """The features that have `incident` for a name or an id."""
    wanted = _key(incident)
    chosen = []
    for layer in layers:
        keep = np.array([_key(name) == wanted for name in _names(layer)], bool)
        if not keep.any():
            keep |= _key(layer.layer) == wanted
            for texts in layer.fields.values():
                keep |= np.isin(texts, [text for text in set(texts) if _key(text) == wanted])
        chosen += [layer.select(keep)] if keep.any() else []
    if layers and not chosen:
        known = ", ".join(_distinct(layers)[:20]) or "none by name"
        raise InputError(f"{where} has no incident {incident!r}. It has: {known}.")
    return chosen


def refuse_several_incidents(layers: list[Features], where: str) -> None:
    if len(names := _distinct(layers)) > 1:
        raise InputError(
            f"{where} has {len(names)} incidents on this landscape: {', '.join(names[:20])}. "
            f"Choose one with --incident, or join them with --incident {ALL_INCIDENTS}."
        )


def _key(name: str) -> str:
    return " ".join(word for word in name.casefold().strip("{} ").split() if word != "fire")


def _names(layer: Features) -> list[str]:
    """Each feature's incident; empty where it has none."""
    for pattern in _FIELDS:
        for field, texts in layer.fields.items():
            if re.fullmatch(pattern, field.replace(" ", "")) and texts.any():
                if field != "name":
                    return list(texts)
                return [re.sub(_STAGE, "", text.casefold().replace("_", " ")).strip(" -:,()") for text in texts]
    return [""] * len(layer.shapes)


def _distinct(layers: list[Features]) -> list[str]:
    return sorted({_key(name): name for layer in layers for name in _names(layer) if _key(name)}.values())
