"""A script for the loopback provider that misbehaves by the seed, and notes what it did."""

import random
import re
from collections import Counter
from dataclasses import dataclass, replace

from tests import loopback
from tests.loopback import Request, answer, error, sensible
from tests.providers.credit_forms import CREDIT_FORMS

_AT_ONCE = {"Retry-After": "0"}
_DIAGNOSES = ("hypoadrenocorticism", "acute kidney injury", "whipworm infection", "pancreatitis")
_NONSENSE = (
    "",
    "null",
    "[" * 5000,
    '{"differential": 7, "objections": {"score": NaN}}',
    '{"differential": [], "objections": [], "score": 1e999}',
    '{"differential": [{"diagnosis": "\\ud800\\u0000"}], "objections": [{"quote": "\\ud800"}]}',
    "\ud800\0\x1b[2J",
)
_NEGATIVE = {"cost": -1} | dict.fromkeys(
    ("prompt_tokens", "completion_tokens", "input_tokens", "output_tokens", "eval_count"), -5
)

UNBILLED = {
    "429": lambda request, dice: loopback.rate_limited(),
    "5xx": lambda request, dice: error(dice.choice([500, 502, 503, 529]), headers=_AT_ONCE),
}
HOSTILE = UNBILLED | {
    "in-flight 402": lambda request, dice: loopback.in_flight_402(),
    "long Retry-After": lambda request, dice: loopback.rate_limited(86_400),
    "gateway page": lambda request, dice: error(502, "<html>Bad gateway</html>"),
    "wrong key or model": lambda request, dice: error(dice.choice([401, 404])),
    "odd error": lambda request, dice: error(400, {"error": {"message": dice.choice(_NONSENSE)}}),
    "error in a 200": lambda request, dice: loopback.error_in_200(
        cost_microusd=dice.choice([None, 900]), in_choice=dice.random() < 0.5
    ),
    "stall": lambda request, dice: loopback.stall(billed=dice.random() < 0.8),
    "trickle": lambda request, dice: loopback.trickle(),
    "drop": lambda request, dice: loopback.drop(midway=dice.random() < 0.5),
    "cut off": lambda request, dice: loopback.cut_off(),
    "refusal": lambda request, dice: loopback.refusal(),
    "huge": lambda request, dice: (
        loopback.garbage(b"x" * 9_000_000) if dice.random() < 0.2 else answer("word " * 20_000)
    ),
    "senseless body": lambda request, dice: loopback.garbage(
        dice.choice([b"", b"\xff\xfe\0", b"[]", b'{"choices": [null]}'])
    ),
    "senseless answer": lambda request, dice: answer(dice.choice(_NONSENSE)),
    "no cost": lambda request, dice: sensible(request, usage=None),
    "negative cost": lambda request, dice: sensible(request, usage=_NEGATIVE),
    "overbilled": lambda request, dice: sensible(
        request, cost_microusd=dice.choice([20_000, 300_000])
    ),
}


@dataclass(frozen=True)
class Sale:
    command: int
    case: str
    fault: str | None
    request: Request

    @property
    def has_own_hold(self):
        """A host that refuses the key or model passes the attempt, and its hold, to the next."""
        return self.fault != "wrong key or model"


class Provider:
    """Each command has a key of its own, so a request that arrives late is billed to its sender."""

    def __init__(self, schedule, on_request):
        self.sales = []
        self._schedule = schedule
        self._on_request = on_request
        self._tries = Counter()
        self._calls = Counter()

    def __call__(self, request):
        key = request.headers.get("x-api-key") or request.headers["authorization"]
        command = int(key.rpartition("-")[2])
        asked = f"{self._schedule.seed} {request.model} {request.system} {request.user}"
        self._tries[asked] += 1
        self._calls[command] += 1
        dice = random.Random(f"{asked} {self._tries[asked]}")
        fault, reply = self._fault(command, request, dice)
        case = re.search(r"patient (\d+)", request.user)[1]
        self.sales.append(Sale(command, f"c{case}", fault, request))
        self._on_request(command)
        reply = reply or _answer(request, random.Random(asked))
        return replace(reply, delay=dice.choice([0, 0, 0.001, 0.004]))

    def _fault(self, command, request, dice):
        schedule = self._schedule
        if command >= len(schedule.commands):
            return None, None
        credit_calls = schedule.commands[command].credit_calls
        if credit_calls is not None and self._calls[command] > credit_calls:
            if credit_calls % 4 == 1:
                return "402 that never clears", loopback.in_flight_402()
            form = dice.choice(sorted(CREDIT_FORMS))
            return f"credit {form}", loopback.out_of_credit(form)
        faults = {"calm": {}, "busy": UNBILLED, "hostile": HOSTILE}[schedule.temper]
        if not faults or dice.random() > schedule.fault_rate:
            return None, None
        fault = dice.choice(sorted(faults))
        return fault, faults[fault](request, dice)


def _answer(request, dice):
    """Some are unreadable or refused outright, and some bill all that the cap allows."""
    luck = dice.random()
    if luck < 0.08:
        return answer("I would rather say it in prose.")
    if luck < 0.12 and request.answer == "critique":
        return error(400)
    quote = "Potassium    7.1   3.8-5.5   mmol/L   HIGH"
    if request.answer == "critique":
        objection = {"quote": quote, "mechanism": "It is left unexplained.", "kind": "quality"}
        content = {"objections": [objection] * (luck < 0.8), "score": dice.choice([2, 4, 8])}
    else:
        names = dice.sample(_DIAGNOSES, 2)
        content = {"differential": [{"diagnosis": name, "quotes": [quote]} for name in names]}
    return answer(content | {"padding": "." * dice.choice([0, 4 * request.max_tokens])})
