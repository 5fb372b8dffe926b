"""The budget's arithmetic, when a provider bills more than the worst case."""

import pytest

from ohmyvet.actors.budget.ledger import Funds, Ledger
from ohmyvet.messages.calls import CallKey
from ohmyvet.messages.money import Expect, Hold, Open, Quote, Reserve, Reserved, Terms

QUOTE = Quote(full_microusd=100, least_microusd=100)


def key(case):
    return CallKey(sample=0, case=case, role="writer", seat=0, round=0, repair=0, digest="")


@pytest.mark.parametrize("ceiling", [None, 100_000])
def test_a_call_that_is_waiting_when_its_agent_overbills_still_gets_its_whole_quote(ceiling):
    ledger = Ledger(Funds(1_000_000), Terms(command=1, scope="", ceiling_microusd=ceiling))
    for position, case in enumerate(("first", "second")):
        ledger.open(Open(1, case, position, worst_microusd=100, billed_microusd=0))
        ledger.expect(Expect(1, case, "writer", round=0, paying=1, panel=()))
    ledger.reserve(Reserve(1, key("first"), "main", QUOTE), "first")
    assert list(ledger.reservations(None)) == [("first", Reserved(100))]
    ledger.hold(Hold(1, key("first"), "main", QUOTE), "first")
    [(_, grant)] = ledger.grants(None)

    ledger.reserve(Reserve(1, key("second"), "main", QUOTE), "second")
    ledger.settle(grant, 2_000)
    assert list(ledger.reservations(None)) == [("second", Reserved(100))]
