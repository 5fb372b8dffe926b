"""The table of known analytes, and which of them a printed name means."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Analyte:
    key: str
    name: str
    group: str
    spellings: tuple[str, ...]


@cache
def analytes() -> Mapping[str, Analyte]:
    table = tomllib.loads(files("ohmyvet.labs").joinpath("analytes.toml").read_text("utf-8"))
    return {
        key: Analyte(key, spellings[0], group, tuple(spellings))
        for group, entries in table.items()
        for key, spellings in entries.items()
    }


def identify(name: str) -> str | None:
    """The key that a printed name means."""
    return _index().get(_words(name))


def _words(name: str) -> frozenset[str]:
    plain = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    return frozenset(re.findall(r"[a-z0-9]+|%", plain))


@cache
def _index() -> Mapping[frozenset[str], str]:
    known = reversed(list(analytes().values()))
    return {_words(spelling): analyte.key for analyte in known for spelling in analyte.spellings}
