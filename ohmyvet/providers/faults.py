"""What a provider's error means, and what the user can do about it.

The body decides before the status: exhausted credit arrives as 400, 401, 402, 403, 422 and 429,
and one kind of 402 only asks for patience.
"""

import errno
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from ohmyvet.messages.models import Errored, Fault, Model
from ohmyvet.providers.hosts import Endpoint
from ohmyvet.providers.lenient import dig, list_at, one_line, text_at

OUT_OF_FILES = Errored(
    fault="crowded",
    message="This process has too many open files to make another connection. "
    "Raise the limit (`ulimit -n 4096`), or lower `concurrency`.",
)

_LONGEST_WAIT_SECONDS = 3600.0
_LONGEST_COMPLAINT = 2000


@dataclass(frozen=True)
class _Meaning:
    fault: Fault
    advice: str
    signs: tuple[str, ...] = ()
    """Lower-case codes or wording, any one of which gives an error this meaning."""


_REFUSED = _Meaning(
    "rejected",
    "Its content filter stopped this request; try another model.",
    ("refusal", "content_policy_violation", "content_filter", "contentpolicyviolation"),
)
_IN_FLIGHT = _Meaning(
    "crowded",
    "The balance cannot cover this many calls at once; add credit or lower `concurrency`.",
    ("in_flight_budget",),
)
_CAP_UNAFFORDABLE = _Meaning(
    "credit",
    "The balance cannot cover this request; add credit or lower `max_tokens`.",
    ("weight_exceeds_budget", "can only afford", "token_limit_exceeded"),
)
_NO_CREDIT = _Meaning(
    "credit",
    "Add credit, or raise the key's spending limit.",
    (
        # OpenRouter
        "openrouter_credits",
        "openrouter_key_limit",
        "openrouter_guardrail_budget",
        "openrouter_workspace_budget",
        "key limit exceeded",
        "budget limit exceeded",
        "insufficient credits",
        # OpenAI
        "insufficient_quota",
        "credit_balance_exhausted",
        "spend_limit_exceeded",
        "usage_limit_exceeded",
        # Anthropic
        "billing_error",
        "credit balance is too low",
        "you have reached your specified",
        "enforced_spend_limit_reached",
        # Gemini and DeepSeek
        "credits are depleted",
        "insufficient balance",
        # LiteLLM
        "budget_exceeded",
        "budget has been exceeded",
        "exceededbudget",
        "crossed budget",
        "openaiexception - you exceeded your current quota",
    ),
)
_OVERFLOW = _Meaning(
    "rejected",
    "The prompt does not fit the model's window; {widen}.",
    (
        "context length",
        "context_length",
        "context size",
        "exceed_context_size",
        "context window",
        "contextwindowexceeded",
        "prompt is too long",
        "exceeds the maximum number of tokens",
    ),
)
_TOO_LARGE = _Meaning(
    "rejected",
    "The request is larger than this account may send; shorten the input or lower `max_tokens`.",
    ("request too large", "request_too_large"),
)
_WRONG_KEY = _Meaning(
    "setup",
    "Check the key in the variable that `api_key_env` names.",
    ("invalid_api_key", "authentication_error", "api key not valid", "valid api key"),
)
_NO_MEMORY = _Meaning(
    "setup",
    "Choose a smaller model, or set a lower `context`.",
    ("requires more system memory",),
)
_BUSY = _Meaning(
    "crowded", "Lower `concurrency` if this keeps happening.", ("server busy", "rate_limit")
)
_NO_UPSTREAM = _Meaning(
    "setup",
    "No upstream offers JSON schemas and these settings within the model's `price`; "
    "raise it or choose another model.",
    ("constraint_filtered", "no endpoints found that"),
)
_NO_MODEL = _Meaning(
    "setup",
    "{find_model}",
    (
        "model_not_found",
        "not a valid model",
        "invalid model",
        "model not exist",
        "unknown model",
        "no endpoints found",
    ),
)
_BAD_SETTING = _Meaning(
    "setup",
    "Check this model's `max_tokens`, `temperature` and `extra`, and that it takes a JSON schema.",
    (
        "unsupported_value",
        "unsupported_parameter",
        "unsupportedparams",
        "does not support",
        "unrecognized request argument",
        "extra inputs are not permitted",
        "unknown name",
        "temperature",
        "response_format",
        "output_config",
        "max_tokens",
        "max_completion_tokens",
        "budget_tokens",
    ),
)
_FORBIDDEN = _Meaning("setup", "Check that the key is allowed to use this model.")
_WRONG_ADDRESS = _Meaning("setup", "Check `base_url` and `kind`; redirects are not followed.")
_PROXY_LOGIN = _Meaning("setup", "Check the user and password in HTTP_PROXY or HTTPS_PROXY.")
_PASSING = _Meaning("transient", "Try again later.")
_DECLINED = _Meaning("rejected", "Sending it again will not help; try another model.")

_AT_ANY_STATUS = (_IN_FLIGHT, _CAP_UNAFFORDABLE, _NO_CREDIT, _TOO_LARGE, _NO_MEMORY)
# A rate limit's or an outage's wording may well mention a key, a window or a setting.
_UNLESS_PASSING = (_REFUSED, _OVERFLOW, _WRONG_KEY, _NO_UPSTREAM, _NO_MODEL)
_BY_STATUS = {
    401: _WRONG_KEY,
    402: _NO_CREDIT,
    403: _FORBIDDEN,
    404: _NO_MODEL,
    405: _WRONG_ADDRESS,
    407: _PROXY_LOGIN,
    408: _PASSING,
    409: _PASSING,
    410: _NO_MODEL,
    413: _TOO_LARGE,
    425: _PASSING,
    429: _BUSY,
    501: _WRONG_ADDRESS,
}
_CODE_PATHS = (
    ("type",),
    ("code",),
    ("status",),
    ("error_type",),
    ("limit_source",),
    ("details", "error_code"),
    ("availability", "code"),
    ("metadata", "error_type"),
    ("metadata", "limit_source"),
    ("metadata", "reason"),
)


def classify(
    endpoint: Endpoint, model: Model, status: int, headers: Mapping[str, str], error: object
) -> Errored:
    """`error` is the body's error object, or its text. The cost is left at nothing."""
    in_a_success = 200 <= status < 300
    meaning = _meaning(_inner_status(error) if in_a_success else status, error)
    meaning = _overruled(meaning, headers, error)
    words = one_line(endpoint.hide_in_error(_words(error)), 160).rstrip(".")
    what = "reported an error" if in_a_success else f"answered {status}"
    quoted = f": {words}" if words else ""
    advice = meaning.advice.format(widen=_widen(endpoint), find_model=find_model(endpoint, model))
    return Errored(
        fault=meaning.fault,
        message=f"{endpoint.name} {what}{quoted}. {advice}",
        retry_after_seconds=_retry_after(headers, error),
        short_of_credit=meaning is _IN_FLIGHT,
    )


def is_out_of_files(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE)


def find_model(endpoint: Endpoint, model: Model) -> str:
    """The next step when a host does not know a model."""
    if endpoint.kind == "ollama":
        return f"Run `ollama pull {one_line(model.id)}`, or correct the model's `id`."
    return f"Check the model's `id` ({one_line(model.id)}) and `base_url` (most end in /v1)."


def _widen(endpoint: Endpoint) -> str:
    if endpoint.kind == "ollama":
        return "raise the model's `context` or shorten the input"
    return "shorten the input, raise the server's context, or choose a larger model"


def _meaning(status: int, error: object) -> _Meaning:
    if dig(error, "metadata", "reasons"):
        return _REFUSED
    evidence = f"{_codes(error)} {_words(error)[:_LONGEST_COMPLAINT]}".lower()
    candidates: tuple[_Meaning, ...] = _AT_ANY_STATUS
    if status == 500:
        candidates += (_OVERFLOW,)
    if 400 <= status < 500 and status not in (402, 408, 429):
        candidates += _UNLESS_PASSING
    if status in (400, 422):
        candidates += (_BAD_SETTING,)
    if status >= 500:
        candidates += (_BUSY,)
    for meaning in candidates:
        if any(sign in evidence for sign in meaning.signs):
            return meaning
    if status < 400:
        return _WRONG_ADDRESS
    return _BY_STATUS.get(status, _PASSING if status >= 500 else _DECLINED)


def _overruled(meaning: _Meaning, headers: Mapping[str, str], error: object) -> _Meaning:
    """Where nothing more telling is known, the server's own word on retrying stands."""
    retry = {"true": True, "false": False}.get(
        headers.get("x-should-retry", ""), dig(error, "availability", "retryable")
    )
    if retry is True and meaning in (_DECLINED, _NO_MODEL):
        return _PASSING
    if retry is False and meaning in (_PASSING, _BUSY):
        return _DECLINED
    return meaning


def _inner_status(error: object) -> int:
    """The status that an error inside a 200 would have had."""
    code = dig(error, "code")
    if isinstance(code, str) and len(code) == 3 and code.isdecimal():
        code = int(code)
    if isinstance(code, int) and 400 <= code < 600:
        return code
    blames_request = ("invalid_", "authentication", "not_found", *_REFUSED.signs)
    return 400 if any(sign in _codes(error) for sign in blames_request) else 500


def _codes(error: object) -> str:
    return " ".join(text_at(error, *path) for path in _CODE_PATHS)


def _words(error: object) -> str:
    if isinstance(error, str):
        return error
    message = text_at(error, "message") or text_at(error, "detail")
    # OpenRouter's own message for an upstream's error is only "Provider returned error".
    upstream = dig(error, "metadata", "raw")
    if isinstance(upstream, dict):
        upstream = text_at(upstream, "error", "message") or text_at(upstream, "message")
    return f"{message}: {upstream}" if isinstance(upstream, str) and upstream else message


def _retry_after(headers: Mapping[str, str], error: object) -> float | None:
    milliseconds = _seconds(headers.get("retry-after-ms"))
    hints = (
        None if milliseconds is None else milliseconds / 1000,
        _seconds(headers.get("retry-after")),
        _seconds_until(headers.get("retry-after", "")),
        _seconds(dig(error, "availability", "retry_after")),
        *(_seconds(text_at(each, "retryDelay").rstrip("s")) for each in list_at(error, "details")),
    )
    return next((min(hint, _LONGEST_WAIT_SECONDS) for hint in hints if hint is not None), None)


def _seconds(hint: object) -> float | None:
    with suppress(ValueError, OverflowError):
        if isinstance(hint, str | int | float) and float(hint) >= 0:
            return float(hint)
    return None


def _seconds_until(date: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    with suppress(ValueError, OverflowError):
        if parts := parsedate_tz(date):
            return max(0.0, mktime_tz(parts) - time.time())
    return None
