"""Results whose value does not simply follow their name: `PCV/TS 48/8.2`, "positive for FeLV"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ohmyvet.labs.analytes import identify
from ohmyvet.labs.context import around, context_doubt
from ohmyvet.labs.rows import Found, in_order
from ohmyvet.labs.tokens import tokenize
from ohmyvet.labs.vocabulary import ADVICE

_HALF = r"(\d{1,4}(?:\.\d{1,3})?%?|(?:neg|pos)(?:[ai]tive)?)"
_PAIR = re.compile(
    rf"\b(\w{{1,12}})/(\w{{1,12}})[:=* ]{{1,4}}{_HALF} ?/ ?{_HALF}(?![\w/]|\.\d)", re.IGNORECASE
)
_NAME = r"(?!positive|negative)\w{1,20}+(?: (?:canis|antigen|antibod\w{1,3}))?+"
_JOIN = r"(?:,? and |,? or |, |/)"
# A later name with a result of its own, as in "and FIV was negative", is not in the list.
_TESTED_FOR = re.compile(
    rf"\b(positive|negative) for ({_NAME}(?:{_JOIN}{_NAME}(?={_JOIN}|[.;)]|$)){{0,6}})",
    re.IGNORECASE,
)


def read_idioms(text: str) -> tuple[list[Found], str]:
    """The results, and the text with them blanked."""
    found: list[Found] = []

    def taken(idiom: re.Match[str]) -> str:
        rows = [
            in_order(name, tokenize(value)) for name, value in _readings(idiom) if identify(name)
        ]
        context = around(idiom.string, *idiom.span())
        if not ADVICE.search(context[0]):
            doubt = context_doubt(*context)
            found.extend(Found(replace(row, doubt=doubt), *idiom.span()) for row in rows)
        return ";".ljust(len(idiom[0])) if rows else idiom[0]

    return found, _TESTED_FOR.sub(taken, _PAIR.sub(taken, text))


def _readings(idiom: re.Match[str]) -> Iterator[tuple[str, str]]:
    if idiom.re is _PAIR:
        # Both must be known: the P of "T/P 101/120" is a pulse.
        if all(map(identify, idiom.group(1, 2))):
            yield from zip(idiom.group(1, 2), idiom.group(3, 4), strict=True)
    else:
        yield from ((name, idiom[1]) for name in re.split(_JOIN, idiom[2]))
