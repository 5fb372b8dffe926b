"""When two wordings name one diagnosis."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from ohmyvet.labs.conditions import Condition, conditions
from ohmyvet.labs.words import Lexicon, Word, clauses, cues, read_words, spell, vocabulary

_QUALIFIERS = vocabulary(
    "canine dog cat primary suspected suspect possible probable likely presumed presumptive "
    "early late advanced mild moderate severe concurrent underlying uncomplicated uncontrolled "
    "classic typical spontaneous iris stage i ii iii iv the of in"
)
_SAME = {
    **dict.fromkeys(spell("toxicosis toxicity intoxication"), "poisoning"),
    "syndrome": "disease",
}
# These go only when the table lacks the name with them: "feline leukemia" is not leukemia.
_FELINE = vocabulary("feline")
_OPTIONAL = vocabulary("feline disease infection")
_COURSE = vocabulary("acute chronic")
_OPPOSITES = (_COURSE, vocabulary("primary secondary"), vocabulary("regenerative nonregenerative"))
_ASIDE = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]")
_ABBREVIATION = re.compile(r"\([A-Z]{2,8}\)")
_EXPLANATION = re.compile(r" (?:secondary to|due to|caused by|with|from|[-–]) |[:;,—]", re.I)
_DENIED_BEFORE = cues(
    "not, no, without, never, rather than, instead of, unlike, excluding, ruled out, unlikely,"
    "negative for, absence of, rules out, mimicking"
)
_DENIED_AFTER = cues("ruled out, excluded, unlikely, negative, absent, not")
_NEW_ITEM = vocabulary(", ( ) [ ] - – —")
_CAUSES = vocabulary("due secondary caused from")
_COPULAS = vocabulary(
    "disease syndrome infection is was has been now very effectively definitively : ( , - – — ["
)


def canonical(diagnosis: str) -> str:
    """A key that synonyms share. A name that the table lacks keeps its own words, sorted."""
    if condition := condition_named(diagnosis):
        return condition.name.casefold()
    words = _without(_core(_ABBREVIATION.sub(" ", diagnosis)), _FELINE)
    return " ".join(sorted(words)) or diagnosis.strip().casefold()


def condition_named(diagnosis: str) -> Condition | None:
    """The condition that the whole diagnosis names, asides and qualifiers apart."""
    main = _ASIDE.sub(" ", diagnosis)
    head = _EXPLANATION.split(main, maxsplit=1)[0]
    if _is_denial(diagnosis, head):
        return None
    if found := _look_up(main) or _look_up(head):
        return found
    first, *others = map(_look_up, head.split("/"))
    if others:
        return first if all(other is first for other in others) else None
    aside = _ASIDE.search(diagnosis)
    return _look_up(aside[0]) if aside else None


def names_diagnosis(text: str, accepted: Sequence[str]) -> bool:
    """Whether a listed diagnosis names one of `accepted`, or a synonym of it in the table."""
    return any(_names(text, label) for label in accepted)


def _names(text: str, label: str) -> bool:
    said, meant = set(spell(text)), set(spell(label))
    if any(said & pair and meant & pair and not said & meant & pair for pair in _OPPOSITES):
        return False
    if spell(text) == spell(label):
        return bool(meant)
    condition = condition_named(label)
    return any(
        not _denied(clause, first, after)
        for clause in clauses(text)
        for first, after in _places(clause, label, condition)
    )


def _places(
    clause: Sequence[Word], label: str, condition: Condition | None
) -> Iterator[tuple[int, int]]:
    """Where the label stands, unless as part of another condition's name."""
    kept = [index for index, word in enumerate(clause) if _counts(word.text)]
    core = [clause[index]._replace(text=_plain(clause[index].text)) for index in kept]
    if condition:
        spans = [
            (match.first, match.after)
            for match in _lexicon().scan(core)
            if match.meaning is condition
        ]
    else:
        words = _without(_core(_ASIDE.sub(" ", label)), _FELINE)
        phrase = Lexicon([(" ".join(words), True)])
        spans = [(match.first, match.after) for match in phrase.scan(core)]
    return ((kept[first], kept[after - 1] + 1) for first, after in spans)


def _denied(clause: Sequence[Word], first: int, after: int) -> bool:
    if _denied_before(clause[max(0, first - 6) : first]):
        return True
    rest = [word for word in clause[after : after + 8] if word.text not in _COPULAS]
    denial = _DENIED_AFTER.at(rest, 0) if rest else None
    if denial and rest[0].text == "not":
        # "Addison's, not diabetes" denies what follows; "diabetes not supported" what precedes.
        return len(rest) == 1 or rest[1].text in ("supported", "present", "found", "likely")
    return denial is not None


def _denied_before(before: Sequence[Word]) -> bool:
    """A denial reaches to the next item or cause: "anemia without regeneration due to CKD"."""
    denials = list(_DENIED_BEFORE.scan(before))
    between = [word.text for word in before[denials[-1].after :]] if denials else []
    crosses = _NEW_ITEM.intersection(between) or _CAUSES.intersection(between[1:])
    return bool(denials) and not crosses


def _is_denial(diagnosis: str, head: str) -> bool:
    words = read_words(diagnosis)
    return _denied(words, 0, len(spell(head)))


def _look_up(name: str) -> Condition | None:
    words = _core(name)
    for dropped in (frozenset(), _FELINE, _OPTIONAL, _COURSE, _OPTIONAL | _COURSE):
        if condition := _lexicon().get(" ".join(_without(words, dropped))):
            return condition
    return None


def _without(words: Sequence[str], dropped: frozenset[str]) -> list[str]:
    return [word for word in words if word not in dropped]


def _core(name: str) -> tuple[str, ...]:
    return tuple(_plain(word) for word in spell(name) if _counts(word))


def _counts(word: str) -> bool:
    return word[:1].isalpha() and word not in _QUALIFIERS


def _plain(word: str) -> str:
    return _SAME.get(word, word)


@cache
def _lexicon() -> Lexicon[Condition]:
    return Lexicon(
        (" ".join(_core(name)), condition)
        for condition in conditions()
        for name in (condition.name, *condition.synonyms)
    )
