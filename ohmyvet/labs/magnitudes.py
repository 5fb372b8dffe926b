"""What size a value can have in each unit."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from ohmyvet.labs.units import cells_per_microlitre


class Magnitude(NamedTuple):
    least: float
    usual_limit: float
    most: float

    def allows(self, value: float) -> bool:
        return self.least <= value <= self.most


def magnitudes(analyte: str | None) -> Mapping[str, Magnitude]:
    """By unit."""
    return _table().get(analyte or "", {})


def magnitude_in(analyte: str | None, unit: str | None) -> Magnitude | None:
    if (analyte or "").endswith("_percent"):
        return Magnitude(0, 0, 100)
    known = magnitudes(analyte)
    if (cells := cells_per_microlitre(unit)) and "/µL" in known:
        return Magnitude(*(count / cells for count in known["/µL"]))
    return known.get(unit or "")


def impossibility(analyte: str | None, value: float, unit: str | None) -> str | None:
    """Why no living dog or cat has this value, if none does."""
    size = magnitude_in(analyte, unit)
    shown = f"{figure(value)} {unit or ''}".strip()
    if size and not size.allows(value):
        return f"{shown} is outside what is possible ({figure(size.least)} to {figure(size.most)})"
    if value < 0 and analyte not in (None, "base_excess", "anion_gap"):
        return f"{shown} is below zero"
    return None


def figure(value: float) -> str:
    return f"{value:.10g}"


@cache
def _table() -> Mapping[str, Mapping[str, Magnitude]]:
    table = tomllib.loads(files("ohmyvet.labs").joinpath("magnitudes.toml").read_text("utf-8"))
    return {
        analyte: {unit: Magnitude(*figures) for unit, figures in units.items()}
        for analyte, units in table.items()
    }
