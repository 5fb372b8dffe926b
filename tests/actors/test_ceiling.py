"""Which of a step's calls a ceiling has room for."""

from itertools import permutations

import pytest

from ohmyvet.actors.budget.ceiling import Ceiling, Need
from ohmyvet.messages.calls import CallKey
from ohmyvet.messages.money import Quote, Reserve


def need_of(seat):
    key = CallKey(sample=0, case="a", role="critic", seat=seat, round=1, repair=0, digest="")
    return Need(Reserve(1, key, "critic", Quote(100, 40)), seat)


def to_hold(message):
    return message.quote


def decisions(limit, needs):
    """Each seat spends 10. Return the room that each is given, in the order of asking."""
    ceiling, given = Ceiling(limit, 0), []
    ceiling.busy_seats = len(needs)
    for need in needs:
        assert ceiling.decide(to_hold) == []
        ceiling.add(need)
    while decided := ceiling.decide(to_hold):
        given.append(sorted((need.asker, room) for need, room in decided))
        ceiling.busy_seats -= len(decided)
        ceiling.used_microusd += 10 * len(decided)
    return given


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        (300, [[(0, 100), (1, 100), (2, 100)]]),
        (250, [[(0, 100)], [(1, 100), (2, 100)]]),
        (80, [[(0, 80)], [(1, 70)], [(2, 60)]]),
        (45, [[(0, 45)], [(1, None), (2, None)]]),
    ],
)
def test_the_room_given_does_not_depend_on_who_asks_first(limit, expected):
    needs = [need_of(seat) for seat in range(3)]
    assert all(decisions(limit, order) == expected for order in permutations(needs))
