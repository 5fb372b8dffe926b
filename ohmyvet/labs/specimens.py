"""Whether a row is of blood, urine or another fluid, since they share many names."""

import re

from ohmyvet.labs.analytes import FLUID_WORDS, URINE_WORDS, identify
from ohmyvet.labs.terms import term_ending
from ohmyvet.labs.vocabulary import plain_words

_URINE = URINE_WORDS | {"sediment", "sedimento", "dipstick", "urianalisis", "urinalise", "eas"}
_FLUID = (FLUID_WORDS - {"fluid"}) | {"cytology", "abdominocentesis", "thoracocentesis"}
_BLOOD = re.compile(
    r"(?:bio)?chem(?:istry|istries|ie)?|superchem|h(?:a?e|a)m(?:atolog|ogram)\w*|cbc|fbc|serum"
    r"|plasma|bloodwork|blutbild|bioquimica|electrolytes|endocrin\w+|coagulation|serology|gas(?:es)?"
)


def specimen_named(text: str) -> str | None:
    """The specimen that a heading or the opening of a sentence names."""
    words = plain_words(text)
    if _URINE.intersection(words):
        return "urine"
    if _FLUID.intersection(words) or {"fluid", "analysis"} <= set(words):
        return "fluid"
    return "blood" if any(map(_BLOOD.fullmatch, words)) or "blood" in words[:2] else None


def analyte_of(
    name: str,
    specimen: str | None,
    unit: str | None,
    low: float | None,
    high: float | None,
    *,
    graded: bool,
) -> str | None:
    """A row's own unit and range outrank its heading, which extraction may have misplaced."""
    percent = unit == "%"
    in_blood = identify(name, percent=percent)
    if in_blood == "reticulocytes" and unit == "pg":
        return "reticulocyte_hemoglobin"
    if specimen == "fluid" and not low:
        return None
    if in_blood == "ph" and low and high:
        urine = high - low >= 1
    elif graded or unit in ("/HPF", "/LPF"):
        urine = True
    elif in_blood == "creatinine":
        urine = specimen == "urine" and unit != "µmol/L" and (high is None or high > 10)
    else:
        urine = specimen == "urine" and not low and unit not in ("g/dL", "10³/µL", "10⁹/L")
    return identify(name, urine=urine, percent=percent) or (_by_term(name) if unit else None)


def _by_term(name: str) -> str | None:
    """A case report names a result by its direction: "hyperkalemia (7.1 mEq/L; RI 3.7-5.5)"."""
    term = term_ending(name)
    keys = term.analytes - {"platelet_estimate"} if term else frozenset()
    return min(keys) if len(keys) == 1 else None
