"""Units in their many printed forms, and the one form that a result carries."""

import re
from functools import lru_cache

from ohmyvet.vet.knowledge.lazy_pattern import lazy_pattern

_MICRO = r"(?:[µμu]|mc|micro)"
_PER = r" ?/ ?"
_VOLUME = rf"(?:{_MICRO}l|mm\^?[3³]|cu\.? ?mm|cmm|nl|pl|lit(?:er|re)|l)"
_POWER = r"10(?:(?:\^|\*\*?|e)\d{1,2}|[⁰¹²³⁴-⁹]{1,2})"
_TIMES = r"(?:[x×*] ?)"
# A copy from a page loses the superscript.
_FLAT_POWER = r"[x×] ?10 ?(?:3|6|9|12)"
_COUNTED = r"(?:cells|platelets|leu[ck]ocytes|neutrophils|lymphocytes|[wr]bcs?)"
_MULTIPLE = (
    rf"(?:{_TIMES}?(?:{_POWER}|1,?000(?:,?000)?(?=/))|{_FLAT_POWER}|10(?:9|12)(?=/l)"
    r"|k|m|lakhs?|thou(?:s|sand)?|mil(?:l|lions?|h[oõ]es)?|mio\.?|tsd\.?|cells|c[eé]l)"
)
_AMOUNT = rf"(?:(?:{_MICRO}|[mnpk])?(?:mol|eq|osm(?:ol)?|kat|iu|ui|u|gm?))"
UNIT = (
    rf"(?:(?:{_MULTIPLE}(?: ?{_COUNTED})?)?(?:{_PER}| ?\b(?:per|por) ){_VOLUME}|t/l"
    rf"|{_AMOUNT}{_PER}(?:100 ?ml|[dm]?l(?:it(?:er|re))?)|(?:mosm(?:ol)?|mmol)/kg|l/l"
    rf"|[x×] ?{_POWER}|{_FLAT_POWER}"
    r"|(?:/ ?|per )?[hl]pf|/ ?100 ?wbcs?|mm ?hg|kpa|fl|[µμu]m[3³]|pg|fmol|sec(?:ond)?s?"
    r"|(?-i:[mµμunp]M)|(?:mg|gm?) ?%|%)"
)

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_COUNT = lazy_pattern(rf"(?P<multiple>{_MULTIPLE})?(?:cells)?/(?P<volume>{_VOLUME})")
_NAMED_POWERS = {"k": 3, "mil": 3, "m": 6, "t": 3, "l": 5, "c": 0}
_VOLUME_POWERS = {"nl": 3, "pl": 6}
_WORDS = {
    "iu": "U", "ui": "U", "u": "U", "l": "L", "dl": "dL", "ml": "mL", "100ml": "dL", "gm": "g",
    "meq": "mEq", "mosm": "mOsm", "mosmol": "mOsm", "miu": "mU", "mu": "mU", "uiu": "µU",
    "uu": "µU", "ug": "µg", "umol": "µmol", "ukat": "µkat", "fl": "fL", "um3": "fL",
    "mmhg": "mmHg", "kpa": "kPa", "sec": "s", "secs": "s", "second": "s", "seconds": "s",
    "hpf": "HPF", "lpf": "LPF", "100wbc": "100 WBC", "100wbcs": "100 WBC", "g%": "g/dL",
    "gm%": "g/dL", "mg%": "mg/dL",
}  # fmt: skip
_CELLS_PER_MICROLITRE = {
    "/µL": 1,
    "10³/µL": 1e3,
    "10⁵/µL": 1e5,
    "10⁹/L": 1e3,
    "10⁶/µL": 1e6,
    "10¹²/L": 1e6,
}
_MONOVALENT = ("sodium", "potassium", "chloride", "bicarbonate", "anion_gap")
_TENFOLD = {("g/dL", "g/L"): 10, ("g/L", "g/dL"): 0.1, ("L/L", "%"): 100, ("%", "L/L"): 0.01}
_COUNT_UNITS = {0: "/µL", 3: "10³/µL", 5: "10⁵/µL", 6: "10⁶/µL"}


@lru_cache(maxsize=512)
def standard_unit(printed: str, *, counted: bool = False) -> str:
    """One spelling for each unit. Beside a cell count (`counted`), `G/l` is giga, not grams."""
    printed = printed.strip("()[]. ")
    if printed in ("k", "K"):
        return "10³/µL"
    if re.fullmatch("[mµμunp]M", printed):
        printed = f"{printed[0]}mol/L"
    printed = re.sub(rf"(?i){_COUNTED}(?= ?/| per )", "cells", printed)
    printed = re.sub(r"(?i)(?<=l)it(?:er|re)$", "", printed)
    if not re.fullmatch(UNIT, printed, re.IGNORECASE):
        return printed
    unit = re.sub(r"\b(?:per|por) ", "/", printed.lower()).replace(" ", "")
    unit = re.sub("[µμ]|mc|micro", "u", unit)
    if unit == "t/l" or (counted and unit == "g/l"):
        return "10¹²/L" if unit == "t/l" else "10⁹/L"
    if counted and unit[0] in "x×" and "/" not in unit:
        # Nobody counts cells in thousands a litre, or in billions a microlitre.
        unit += "/l" if unit.translate(_SUPERSCRIPTS).endswith(("9", "12")) else "/ul"
    if count := _COUNT.fullmatch(unit):
        return _count_unit(count["multiple"] or "c", count["volume"]) or printed
    if unit in ("hpf", "lpf"):
        unit = "/" + unit
    return "/".join(_WORDS.get(part, part) for part in unit.translate(_SUPERSCRIPTS).split("/"))


def cells_per_microlitre(unit: str | None) -> float | None:
    """How many cells a microlitre one of this standard unit stands for."""
    return _CELLS_PER_MICROLITRE.get(unit or "")


def same_scale(first: str, second: str) -> bool:
    """Whether a number means the same in these two standard units."""
    cells = cells_per_microlitre(first)
    return first == second or (cells is not None and cells == cells_per_microlitre(second))


def conversion(source: str, target: str, analyte: str) -> float | None:
    """Return what one `source` is in `target`, where the two differ only by a power of ten."""
    if cells_per_microlitre(source) and cells_per_microlitre(target):
        return _CELLS_PER_MICROLITRE[source] / _CELLS_PER_MICROLITRE[target]
    same = source == target or ({source, target} == {"mEq/L", "mmol/L"} and analyte in _MONOVALENT)
    return 1 if same else _TENFOLD.get((source, target))


def _count_unit(multiple: str, volume: str) -> str | None:
    digits = re.sub(r"\D", "", multiple.translate(_SUPERSCRIPTS))
    if not digits:
        million = multiple.startswith(("mill", "milh", "mio"))
        power = 6 if million else _NAMED_POWERS.get(multiple, _NAMED_POWERS[multiple[0]])
    else:
        power = len(digits) - 1 if digits.startswith("1000") else int(digits[2:])
    if volume == "l":
        return {6: "/µL", 9: "10⁹/L", 12: "10¹²/L"}.get(power)
    return _COUNT_UNITS.get(power + _VOLUME_POWERS.get(volume, 0))
