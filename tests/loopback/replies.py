"""What a test can tell the provider to do about a request."""

import json
import math
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from tests.providers.credit_forms import CREDIT_FORMS


@dataclass(frozen=True)
class Reply:
    """What to do about a request. Make one with the functions below."""

    text: str = ""
    ending: str = "stop"
    status: int = 200
    body: Any = None
    """Sent in place of a model's reply: bytes and text as they are, anything else as JSON."""
    headers: dict = field(default_factory=dict)
    billed: bool = True
    cost_microusd: int | None = None
    """Billed and reported in place of tokens times price."""
    usage: Any = "counted"
    """Reported in place of the true usage, whatever was billed. None leaves it out."""
    thinking: int = 0
    """Tokens spent before the text begins. With these, a text that passes the cap is cut off."""
    delay: float = 0
    until: Any = None
    """The reply is held until this event, of any kind, is set."""
    delivery: str = "whole"


def answer(content, **options):
    """A model's answer: a dict, or its raw text. The options are the fields of Reply."""
    return Reply(text=content if isinstance(content, str) else json.dumps(content), **options)


def sensible(request, **options):
    """The default script: a draft that quotes the record, or a critique with nothing to say."""
    return answer(sensible_content(request), **options)


def sensible_content(request):
    if request.answer == "critique":
        return {"objections": [], "score": 8}
    if request.answer == "rewrite":
        return {"edits": []}
    if request.answer == "elaboration":
        return {"explanation": "The passage says more than its sources do."}
    files = request.files
    record = [text for name, text in files.items() if not name.startswith("review/")]
    lines = [line.strip() for text in record or files.values() for line in text.splitlines()]
    quotable = [line for line in lines if len(line) >= 12] or [line for line in lines if line]
    names = ("chronic kidney disease", "hyperthyroidism", "diabetes mellitus")
    return {
        "differential": [
            {"diagnosis": name, "reason": "The quoted line fits it.", "quotes": [line[:200]]}
            for name, line in zip(names, quotable, strict=False)
        ]
    }


def cut_off(text='{"differential": [{"diagnosis": "chro', **options):
    """A reply that ran into the output cap, and is billed for all of it."""
    return Reply(text=text, ending="length", **options)


def refusal(text="I cannot help with that.", **options):
    return Reply(text=text, ending="refusal", **options)


def error(status, body=None, headers=None, **options):
    """An error status, unbilled."""
    body = error_body(status, "Something went wrong") if body is None else body
    return Reply(status=status, body=body, headers=headers or {}, billed=False, **options)


def error_in_200(code=502, *, cost_microusd=None, in_choice=False):
    """Unbilled, unless it is given a cost, which it then reports."""
    body = error_body(code, "Upstream failed")
    if in_choice:
        body = {"choices": [{"message": {"content": ""}, "finish_reason": "error", **body}]}
    if cost_microusd is not None:
        body["usage"] = {"cost": cost_microusd / 1e6}
    return Reply(body=body, billed=cost_microusd is not None, cost_microusd=cost_microusd)


def garbage(body=b"\n \n", **options):
    """A billed 200 whose body is no reply. By default it is blank."""
    return Reply(body=body, **options)


def stall(*, billed=True):
    """Nothing is ever sent."""
    return Reply(until=threading.Event(), billed=billed)


def trickle():
    """A 200, then white space for ever."""
    return Reply(delivery="trickle")


def drop(*, billed=True, midway=False):
    """The connection closes before the status line, or midway through the body."""
    return Reply(delivery="half" if midway else "none", billed=billed)


def rate_limited(retry_after=0):
    return error(429, error_body(429, "Rate limit reached"), {"Retry-After": str(retry_after)})


def _limit_reached(form, requests, resets_at):
    """The 429 of a limit on requests that resets at a time, as the kind `form` words it."""
    left = max(0, resets_at - time.time())
    if form == "openrouter":
        told = {"Limit": requests, "Remaining": 0, "Reset": math.ceil(resets_at * 1000)}
        metadata = {
            "limit_source": "openrouter_new_account",
            "headers": {f"X-RateLimit-{name}": str(value) for name, value in told.items()},
        }
        return error(429, error_body(429, "Rate limit exceeded", metadata=metadata))
    headers = {}
    if form == "openai":
        told = {"limit": requests, "remaining": 0, "reset": f"{math.ceil(left * 1000)}ms"}
        headers = {f"x-ratelimit-{name}-requests": str(value) for name, value in told.items()}
    elif form == "anthropic":
        reset = datetime.fromtimestamp(resets_at, UTC).isoformat().replace("+00:00", "Z")
        told = {"limit": requests, "remaining": 0, "reset": reset}
        headers = {f"anthropic-ratelimit-requests-{name}": str(it) for name, it in told.items()}
    return error(429, error_body(429, "Rate limit reached"), headers)


class Limiter:
    """A script that lets each model have `requests` in each fixed window of the clock."""

    def __init__(self, script=sensible, *, requests=20, seconds=60):
        self.script = script
        self.requests = requests
        self.seconds = seconds
        self.refused = 0
        self._taken = Counter()

    def __call__(self, request):
        window = time.time() // self.seconds
        self._taken[request.model, window] += 1
        if self._taken[request.model, window] <= self.requests:
            return self.script(request)
        self.refused += 1
        return _limit_reached(request.kind, self.requests, (window + 1) * self.seconds)


def in_flight_402(retry_after=0):
    """OpenRouter's 402 that clears once other calls finish."""
    metadata = {
        "limit_source": "openrouter_in_flight_budget",
        "reason": "in_flight_budget_exhausted",
    }
    body = error_body(402, "Too much is reserved by calls under way", metadata=metadata)
    return error(402, body, {"Retry-After": str(retry_after)})


def out_of_credit(form="openrouter_credits"):
    """`form` is any key of CREDIT_FORMS."""
    return error(*CREDIT_FORMS[form])


def error_body(code, message, **fields):
    return {"error": {"code": code, "message": message, **fields}}
