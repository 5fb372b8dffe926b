"""A provider on 127.0.0.1 that speaks all four wire formats and keeps its own bill.

    with Loopback() as provider:
        provider.script = lambda request: error(500) if request.number == 0 else sensible(request)
        ...  # point a client or a subprocess at provider.url("openrouter")
        assert ledger == provider.bill_microusd

A call is billed as soon as the script has answered, so one that the client abandons is paid for.
"""

from tests.loopback.formats import KINDS, Request
from tests.loopback.replies import (
    Limiter,
    Reply,
    answer,
    cut_off,
    drop,
    error,
    error_in_200,
    garbage,
    in_flight_402,
    out_of_credit,
    rate_limited,
    refusal,
    sensible,
    sensible_content,
    stall,
    trickle,
)
from tests.loopback.server import PRICE, Loopback

__all__ = [
    "KINDS",
    "PRICE",
    "Limiter",
    "Loopback",
    "Reply",
    "Request",
    "answer",
    "cut_off",
    "drop",
    "error",
    "error_in_200",
    "garbage",
    "in_flight_402",
    "out_of_credit",
    "rate_limited",
    "refusal",
    "sensible",
    "sensible_content",
    "stall",
    "trickle",
]
