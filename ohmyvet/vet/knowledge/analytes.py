"""The table of known analytes, and which of them a printed name means."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from ohmyvet.vet.knowledge.loading import read_table
from ohmyvet.vet.knowledge.words import plain_words

WHITE_CELLS = ("neutrophils", "bands", "lymphocytes", "monocytes", "eosinophils", "basophils")
CELL_COUNTS = frozenset(
    {*WHITE_CELLS, "wbc", "rbc", "platelets", "reticulocytes", "atypical_cells"}
)

URINE_WORDS = frozenset({"urine", "urinary", "urinalysis", "ua", "urina", "orina", "urin", "harn"})
FLUID_WORDS = frozenset(
    {"fluid", "effusion", "csf", "cerebrospinal", "synovial", "pleural", "peritoneal", "marrow"}
)
_BLOOD_WORDS = frozenset({"serum", "plasma", "blood", "venous", "arterial", "whole"})
_FILLER = _BLOOD_WORDS | {
    "count", "counts", "level", "levels", "activity", "absolute", "abs", "test",
    "ratio", "percent", "percentage", "pct", "calculated", "calc", "manual", "automated", "fasting",
    "idexx", "catalyst", "ps", "dipstick", "strip", "sediment", "s", "fluoride", "tipicos", "to",
    "value", "values", "concentrations", "activities", "enzyme", "random", "spot", "estimated",
}  # fmt: skip
# Words that make another analyte of the name before the bracket: "Calcium (ionised, pH 7.4)".
_QUALIFIERS = frozenset(
    {"ionized", "ionised", "free", "corrected", "direct", "indirect", "conjugated", "post"}
)
_MEASURED_IN_URINE = ("urine_specific_gravity", "urine_ph", "urine_creatinine")
_CALCIUM_ION = re.compile(r"\bca(?:\+\+|2\+|²⁺)", re.IGNORECASE)
_COLOUR_COUNT = re.compile(r"\b(white|red)(?: blood)? count", re.IGNORECASE)
_INITIAL_POINT = re.compile(r"(?<=\b[A-Z])\.(?=[A-Z]\b)")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]?")


class Analyte(NamedTuple):
    key: str
    name: str
    group: str
    spellings: tuple[str, ...]


@cache
def analytes() -> Mapping[str, Analyte]:
    table = read_table("analytes.toml")
    return {
        key: Analyte(key, spellings[0], group, tuple(spellings))
        for group, entries in table.items()
        for key, spellings in entries.items()
    }


@lru_cache(maxsize=4096)
def identify(name: str, *, urine: bool = False, percent: bool = False) -> str | None:
    """The key that a printed name means.

    `urine` settles a name that blood and urine share, unless the name says which it is.
    `percent` chooses a white cell's or reticulocyte's share over its count.
    """
    words = frozenset(plain_words(name))
    if words & FLUID_WORDS:
        return None
    if words & URINE_WORDS:
        return _look_up(_respelled(name), urine=True)
    # "Blood glucose" names its specimen; "white blood cells" does not.
    if words & _BLOOD_WORDS and not words & {"cells", "cell", "hemoglobin"}:
        urine = False
    if name.lower().startswith("bacteria,"):
        return "urine_bacteria"
    plain = _respelled(name)
    key = _look_up(plain, urine=urine) or _look_up(plain, urine=not urine) or _by_keyword(words)
    share = f"{key}_percent"
    percent = percent or "%" in name or bool(words & {"percent", "percentage", "pct"})
    return share if percent and share in analytes() else key


def has_share(name: str) -> bool:
    """Whether the test is also reported as a percentage, as white cells and proteins are."""
    return f"{identify(name)}_percent" in analytes()


def is_tested_by_presence(key: str) -> bool:
    """Whether "positive" or "seen" says that the test is abnormal."""
    return analytes()[key].group in ("urine", "serology", "smear") and key not in _MEASURED_IN_URINE


def _respelled(name: str) -> str:
    name = _CALCIUM_ION.sub("iCa", name)
    # As a spelling in the table, "white count" would make a test of "white" alone.
    name = _COLOUR_COUNT.sub(lambda found: f"{found[1]} cell", name)
    return _INITIAL_POINT.sub("", name)


def _look_up(name: str, *, urine: bool) -> str | None:
    if _indexed_words(urine=urine).isdisjoint(plain_words(name)):
        return None
    index = _index(urine=urine)
    if key := index.get(_essence(name)) or index.get(_essence(name) - {"concentration"}):
        return key
    aside = " ".join(_BRACKETED.findall(name))
    if not aside or _QUALIFIERS.intersection(plain_words(name)) - _essence(
        _BRACKETED.sub("", name)
    ):
        return _restated(name, index)
    return index.get(_essence(_BRACKETED.sub(" ", name)))


def _restated(name: str, index: Mapping[frozenset[str], str]) -> str | None:
    """A name given twice over, as in `ALT/SGPT` or `Hematocrit HCT`."""
    words = plain_words(name)[:8]
    for cut in range(1, len(words)):
        key = index.get(frozenset(words[:cut]))
        if key and key == index.get(frozenset(words[cut:])):
            return key
    return None


def _by_keyword(words: frozenset[str]) -> str | None:
    """Timed samples, sediments and infections, whose names laboratories compose freely."""
    before = words & {"pre", "baseline", "basal", "resting", "fasting", "fasted", "preprandial"}
    after = words & {"post", "after", "stimulated", "postprandial"}
    if "cortisol" in words and "creatinine" not in words:
        if before:
            return "cortisol"
        if words & {"dex", "dexamethasone", "lddst", "ldds", "8", "8h", "8hr"}:
            return "cortisol_post_dexamethasone"
        return "cortisol_post_acth" if after else None
    if "bile" in words and (before or after):
        return "bile_acids" if before else "bile_acids_post"
    if sediment := words & {"casts", "crystals"}:
        return f"urine_{min(sediment)}"
    named = {key for spelling, key in _infections() if spelling <= words}
    return named.pop() if len(named) == 1 else None


@lru_cache(maxsize=4096)
def _essence(name: str) -> frozenset[str]:
    words = frozenset(plain_words(name)) - URINE_WORDS
    return words - _FILLER or words


@cache
def _index(*, urine: bool) -> Mapping[frozenset[str], str]:
    index: dict[frozenset[str], str] = {}
    for analyte in analytes().values():
        if (analyte.group == "urine") == urine and not analyte.key.endswith("_percent"):
            for spelling in analyte.spellings:
                index.setdefault(_essence(spelling), analyte.key)
    return index


@cache
def _indexed_words(*, urine: bool) -> frozenset[str]:
    return frozenset[str]().union(*_index(urine=urine))


@cache
def _infections() -> list[tuple[frozenset[str], str]]:
    index = _index(urine=False)
    return [(words, key) for words, key in index.items() if analytes()[key].group == "serology"]
