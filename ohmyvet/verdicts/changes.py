"""What became of a round's items in the next."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ohmyvet.evidence.quotes import Finder
from ohmyvet.messages.verdicts import Item
from ohmyvet.verdicts.overlap import Place


class Changes(NamedTuple):
    gone: tuple[Item, ...] = ()
    """Of the earlier round."""
    still: tuple[Item, ...] = ()
    new: tuple[Item, ...] = ()
    unmended: tuple[Item, ...] = ()
    """Those gone whose passage still stands: it is the critics who changed."""


def changes(before: Sequence[Item], now: Sequence[Item], subject: Finder) -> Changes:
    """An item is still there when its passage stands in `subject`, and is attacked again."""
    ids = {item.id for item in now}
    nearby: dict[tuple[str, int], list[Item]] = defaultdict(list)
    for item in now:
        for block in Place.of(item.lead).blocks():
            nearby[block].append(item)
    gone: list[Item] = []
    unmended: list[Item] = []
    repeated: set[str] = set()
    for earlier in before:
        again = ids & {earlier.id}
        if cited := subject.find(earlier.lead.citation.quote):
            place = Place.in_subject(cited)
            near = (item for block in place.blocks() for item in nearby[block])
            again |= {item.id for item in near if place.shared_with(Place.of(item.lead))}
        repeated |= again
        if not again:
            gone.append(earlier)
            if cited:
                unmended.append(earlier)
    return Changes(
        gone=tuple(gone),
        still=tuple(item for item in now if item.id in repeated),
        new=tuple(item for item in now if item.id not in repeated),
        unmended=tuple(unmended),
    )
