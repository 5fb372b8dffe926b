"""Whether a row is of blood, urine or another fluid, since they share many names."""

from functools import lru_cache

from ohmyvet.vet.knowledge.analytes import FLUID_WORDS, URINE_WORDS, analytes, identify
from ohmyvet.vet.knowledge.lazy_pattern import lazy_pattern
from ohmyvet.vet.knowledge.magnitudes import magnitude_in, unit_of_value
from ohmyvet.vet.knowledge.wording import term_named
from ohmyvet.vet.knowledge.words import plain_words

_URINE = URINE_WORDS | {"sediment", "sedimento", "dipstick", "urianalisis", "urinalise", "eas"}
_FLUID = (FLUID_WORDS - {"fluid"}) | {"cytology", "abdominocentesis", "thoracocentesis"}
_BLOOD = lazy_pattern(
    r"(?:bio)?chem(?:istry|istries|ie)?|superchem|h(?:a?e|a)m(?:atolog|ogram)\w*|cbc|fbc|serum"
    r"|plasma|bloodwork|blutbild|bioquimica|electrolytes|endocrin\w+|coagulation|serology|gas(?:es)?"
)
_OF_A_FLUID = lazy_pattern(r"(?:fluid|effusion) (?:had|contained)\b(?!.*\b(?:serum|blood|plasma))")


@lru_cache(maxsize=1024)
def specimen_named(text: str) -> str | None:
    """The specimen that a heading or the opening of a sentence names."""
    words = plain_words(text)
    if _URINE.intersection(words):
        return "urine"
    if _FLUID.intersection(words) or {"fluid", "analysis"} <= set(words):
        return "fluid"
    return "blood" if any(map(_BLOOD.fullmatch, words)) or "blood" in words[:2] else None


def specimen_before(opening: str) -> str | None:
    """Return the specimen that a sentence named last. An effusion counts only close by."""
    if _OF_A_FLUID.search(opening):
        return "fluid"
    words = plain_words(opening)
    for distance, word in enumerate(reversed(words)):
        named = specimen_named(word)
        if word == "blood" and _URINE.intersection(words):
            continue
        if named == "fluid" and not {"analysis", "cytology", "fluid", "csf"}.intersection(words):
            named = named if distance < 4 and "," not in opening[-12:] else None
        if named and word != "urinary":
            return named
    return "fluid" if {"fluid", "analysis"} <= set(words) else None


@lru_cache(maxsize=1024)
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
    # "MCHC/CHCM 1.0 (0.9-1.1)" is the ratio of two measures, not one measure under two names.
    if "/" in name and high and not unit and magnitude_in(in_blood, "g/dL"):
        return in_blood if unit_of_value(in_blood, high) else None
    return identify(name, urine=urine, percent=percent) or by_term(name, unit)


def by_term(name: str, unit: str | None) -> str | None:
    """Return the analyte of a value that is named by its direction: "hyperkalemia (7.1 mEq/L)"."""
    term = term_named(name)
    if term is None:
        return None
    fitting = [key for key in term.analytes if magnitude_in(key, unit)]
    if len(term.stands_for) > 1:
        return fitting[0] if len(fitting) == 1 else None
    key = (fitting or term.stands_for)[0]
    return f"{key}_percent" if unit == "%" and f"{key}_percent" in analytes() else key
