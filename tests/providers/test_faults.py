import json
import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ohmyvet.messages.models import Answered
from ohmyvet.providers.answers.replies import said_in
from ohmyvet.providers.hosts import Host, endpoint_of
from ohmyvet.providers.lenient import load_body
from ohmyvet.providers.outcomes import Received, outcome_of
from ohmyvet.providers.prices import FREE, known_price
from tests import loopback
from tests.loopback import KINDS, PRICE
from tests.providers.credit_forms import CREDIT_FORMS
from tests.providers.support import a_model, any_json, send


def outcome(status, body, headers=None, kind="openai", price=PRICE):
    text = body if isinstance(body, str) else json.dumps(body)
    endpoint = endpoint_of(Host(kind, "http://127.0.0.1:1", None, 5))
    return outcome_of(endpoint, a_model(kind), price, Received(status, headers or {}, text))


def failure(message="No", **fields):
    return {"error": {"message": message, **fields}}


@pytest.mark.anyio
@pytest.mark.parametrize("form", CREDIT_FORMS)
async def test_every_form_of_exhausted_credit_halts_for_free(provider, form):
    provider.script = lambda _: loopback.out_of_credit(form)
    errored = await send(provider.host())
    assert (errored.fault, errored.cost_microusd) == ("credit", 0)


@pytest.mark.parametrize("form", CREDIT_FORMS)
def test_exhausted_credit_is_recognised_inside_a_200(form):
    errored = outcome(200, loopback.out_of_credit(form).body)
    assert (errored.fault, errored.cost_microusd) == ("credit", 0)


@pytest.mark.anyio
async def test_the_in_flight_402_and_a_rate_limit_ask_for_patience(provider):
    provider.script = lambda _: loopback.in_flight_402(3)
    errored = await send(provider.host())
    assert (errored.fault, errored.retry_after_seconds) == ("crowded", 3)
    assert errored.short_of_credit
    provider.script = lambda _: loopback.rate_limited(2)
    errored = await send(provider.host())
    assert (errored.fault, errored.short_of_credit) == ("crowded", False)


GEMINI_RATE = failure("You exceeded your current quota", status="RESOURCE_EXHAUSTED")
MODERATED = failure("Flagged", metadata={"reasons": ["x"], "flagged_input": "insufficient balance"})
FILTERS = {"hate": {"filtered": False}, "violence": {"filtered": True}}
AZURE_FILTERED = failure(code="content_filter", innererror={"content_filter_result": FILTERS})
UPSTREAM = failure("Provider returned error", metadata={"raw": "prompt is too long"})


@pytest.mark.parametrize(
    ("status", "body", "fault", "says"),
    [
        *((status, "", "transient", "later") for status in (408, 409, 500, 502, 504, 524, 529)),
        (502, "<html>Bad gateway</html>", "transient", "answered 502. Try"),
        (500, failure("upstream sent an invalid model name"), "transient", "later"),
        (503, failure("Loading model", type="unavailable_error"), "transient", "Loading model"),
        (503, {"error": "server busy, please try again"}, "crowded", "`concurrency`"),
        (429, [GEMINI_RATE], "crowded", "rate limit"),
        (429, failure("Slow down, or lower max_tokens"), "crowded", "rate limit"),
        (429, failure("Request too large for this tier"), "rejected", "shorten"),
        (413, "", "rejected", "shorten"),
        (401, "Unauthorized", "setup", "`api_key_env`"),
        (400, [failure("API key not valid.")], "setup", "`api_key_env`"),
        (403, failure("Not allowed"), "setup", "allowed to use"),
        (403, MODERATED, "rejected", "filter"),
        (400, failure(metadata={"error_type": "refusal"}), "rejected", "filter"),
        (404, failure(code="model_not_found"), "setup", "`id` (small)"),
        (400, failure("small is not a valid model ID"), "setup", "`id` (small)"),
        (404, failure(availability={"code": "constraint_filtered"}), "setup", "`price`"),
        (400, failure(code="unsupported_value"), "setup", "`temperature`"),
        (400, {"error": '"small" does not support thinking'}, "setup", "`extra`"),
        (400, failure(type="exceed_context_size_error"), "rejected", "window"),
        (400, {"message": "maximum context length is 9; lower max_tokens"}, "rejected", "window"),
        (400, UPSTREAM, "rejected", "prompt is too long"),
        (400, {"detail": "Odd {request}"}, "rejected", "Odd {request}"),
        (500, {"error": "model requires more system memory"}, "setup", "smaller model"),
        (404, failure("No endpoints found matching your data policy"), "setup", "privacy"),
        (400, failure("Use 'max_completion_tokens' instead"), "setup", "`cap_field`"),
        (400, failure("anthropic-workspace-id is required"), "setup", "`headers = { anthropic"),
        (402, failure("Over your credits, given your in-flight requests"), "crowded", "at once"),
        (403, MODERATED, "rejected", "Flagged (x)"),
        (400, AZURE_FILTERED, "rejected", "No (violence)"),
        (400, failure("Reasoning is mandatory for this endpoint"), "setup", "`effort`"),
        (400, failure("Invalid prompt; see the reasoning guide"), "rejected", "will not help"),
        (301, "", "setup", "`base_url`"),
    ],
)
def test_the_body_decides_and_then_the_status(status, body, fault, says):
    errored = outcome(status, body)
    assert (errored.fault, errored.cost_microusd) == (fault, 0)
    assert says in errored.message


def test_ollama_errors_name_its_remedies():
    assert "`ollama pull small`" in outcome(404, {"error": "not found"}, kind="ollama").message
    overflow = outcome(400, {"error": "the input length exceeds the context length"}, kind="ollama")
    assert overflow.fault == "rejected"
    assert "raise the model's `context`" in overflow.message


def test_the_servers_word_on_retrying_overrules_the_status_but_not_credit():
    assert outcome(500, failure(), {"x-should-retry": "false"}).fault == "rejected"
    assert outcome(400, failure(), {"x-should-retry": "true"}).fault == "transient"
    assert outcome(404, failure(availability={"retryable": True})).fault == "transient"
    assert outcome(402, failure(), {"x-should-retry": "true"}).fault == "credit"


@pytest.mark.parametrize(
    ("headers", "fields", "seconds"),
    [
        ({"retry-after": "1.5"}, {}, 1.5),
        ({"retry-after-ms": "250", "retry-after": "9"}, {}, 0.25),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, {}, 0),
        ({"retry-after": "1e99"}, {}, 366 * 86_400),
        *(({"retry-after": bad}, {}, None) for bad in ("soon", "-1", "nan", "")),
        ({}, {"availability": {"retry_after": 4}}, 4),
        ({}, {"details": [{}, {"retryDelay": "12s"}]}, 12),
    ],
)
def test_every_delay_hint_is_read(headers, fields, seconds):
    assert outcome(429, failure(**fields), headers).retry_after_seconds == seconds


def test_a_retry_date_becomes_a_delay():
    headers = {"retry-after": formatdate(time.time() + 600, usegmt=True)}
    assert 500 < outcome(429, "", headers).retry_after_seconds <= 600


def finishing(reason):
    usage = {"prompt_tokens": 10, "completion_tokens": 1}
    return {"choices": [{"message": {"content": "{"}, "finish_reason": reason}], "usage": usage}


@pytest.mark.parametrize(
    ("body", "fault", "cost"),
    [
        (loopback.error_in_200().body, "transient", None),
        (loopback.error_in_200(cost_microusd=40).body, "transient", 40),
        (loopback.error_in_200(cost_microusd=0, in_choice=True).body, "transient", 0),
        (loopback.error_in_200(429).body, "crowded", 0),
        (loopback.error_in_200("401").body, "setup", 0),
        (failure(metadata={"error_type": "content_policy_violation"}), "rejected", 0),
        (failure(type="overloaded_error"), "transient", None),
        (finishing("error"), "transient", 45),
        (finishing("aborted"), "transient", 45),
        (finishing("insufficient_system_resource"), "transient", 45),
        (': OPENROUTER PROCESSING\n\ndata: {"error": {"code": 402}}\n\n', "credit", 0),
        ('{"done": false}\n{"error": "runner died"}\n', "transient", None),
        ('data: {"choices": []}\n\ndata: [DONE]\n\n', "setup", None),
    ],
)
def test_an_error_inside_a_200_is_no_answer(body, fault, cost):
    errored = outcome(200, body)
    assert (errored.fault, errored.cost_microusd) == (fault, cost)


def test_a_model_that_writes_about_credit_has_still_answered():
    message = {"content": json.dumps(failure("Insufficient Balance", code=402))}
    assert isinstance(outcome(200, {"error": None, "choices": [{"message": message}]}), Answered)


def test_a_message_is_one_short_printable_line():
    message = outcome(500, failure("a\n\x1b[2J\u202e\ud800" + "b" * 9000)).message
    assert message.isprintable()
    assert len(message) < 300


TOKENS = {"prompt_tokens": 100, "completion_tokens": 10}
UPSTREAM_COST = {"cost_details": {"upstream_inference_cost": 0.002}}


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        (TOKENS, 450),
        ({**TOKENS, "cost": 0}, 0),
        ({"cost": 0.1 + 0.2}, 300_000),
        ({"cost": 0.000123}, 123),
        ({"cost": 0.0000001}, 1),
        ({"cost": 0.002, **UPSTREAM_COST}, 2000),
        ({"cost": 0.0001, "is_byok": True, **UPSTREAM_COST}, 2100),
        ({**TOKENS, "cost": 0, "is_byok": True}, 450),
        *(({**TOKENS, "cost": bad}, 450) for bad in (None, -1, float("nan"), 1e300, True, "1", {})),
        ({**TOKENS, "total_tokens": 200}, 1800),
        ({**TOKENS, "completion_tokens_details": {"reasoning_tokens": 8}}, 450),
        ({**TOKENS, "prompt_tokens_details": {"cache_write_tokens": 100}}, 525),
        *(({**TOKENS, "completion_tokens": bad}, None) for bad in (None, -5, "9", 10**30)),
        ({"prompt_tokens": 0, "completion_tokens": 0}, None),
        ("plenty", None),
    ],
)
def test_the_cost_is_the_providers_figure_or_tokens_times_price(usage, cost):
    assert outcome(200, {"choices": [{"message": {}}], "usage": usage}).cost_microusd == cost


@pytest.mark.parametrize(("header", "cost"), [("2.5e-05", 25), ("0.0", 450), ("None", 450)])
def test_litellm_states_its_cost_in_a_header(header, cost):
    body = {"choices": [{"message": {}}], "usage": TOKENS}
    assert outcome(200, body, {"x-litellm-response-cost": header}).cost_microusd == cost


def test_anthropic_input_is_a_sum_and_ollama_omits_zeros():
    cached = {"cache_creation_input_tokens": 20, "cache_read_input_tokens": 30}
    body = {"content": [], "usage": {"input_tokens": 50, "output_tokens": 10, **cached}}
    assert outcome(200, body, kind="anthropic").cost_microusd == 465
    assert outcome(200, {"message": {}, "eval_count": 10}, kind="ollama").cost_microusd == 150


BODIES = any_json(
    *("error", "message", "content", "choices", "usage", "cost", "code", "type", "metadata"),
    *("raw", "details", "availability", "retry_after", "prompt_tokens", "total_tokens", "done"),
)


@given(st.sampled_from(KINDS), st.sampled_from([200, 302, 400, 429, 500]), BODIES, st.text())
def test_any_response_has_an_outcome_that_can_be_stored(kind, status, body, header):
    headers = {"retry-after": header, "x-litellm-response-cost": header}
    result = outcome(status, body, headers, kind)
    kept = result.raw if isinstance(result, Answered) else result.message
    assert kept.encode()
    assert result.cost_microusd is None or 0 <= result.cost_microusd < 2**63


@pytest.mark.parametrize("note", ["max completion tokens reached before a valid document", ""])
def test_groqs_400_is_a_cut_off_reply_whose_cost_nobody_states(note):
    body = failure(code="json_validate_failed", failed_generation=note)
    answered = outcome(400, body)
    assert (answered.cut_off, answered.cost_microusd) == (True, None)
    assert said_in("openai", load_body(answered.raw)).ending == "cap"
    assert outcome(400, body, price=FREE).cost_microusd == 0


def test_groqs_400_for_a_misshapen_answer_keeps_the_answer():
    answered = outcome(400, failure(code="json_validate_failed", failed_generation='{"a": 1}'))
    assert (answered.cut_off, said_in("openai", load_body(answered.raw)).text) == (
        False,
        '{"a": 1}',
    )


def test_mistrals_model_length_is_a_cut_off():
    assert outcome(200, finishing("model_length")).cut_off


@pytest.mark.parametrize(
    ("kind", "body", "grounds"),
    [
        (
            "anthropic",
            {"stop_reason": "refusal", "stop_details": {"category": "bio", "explanation": "No."}},
            "bio: No.",
        ),
        ("openai", finishing("content_filter: SAFETY"), "SAFETY"),
        (
            "openai",
            {"choices": [{"finish_reason": "content_filter", "content_filter_results": FILTERS}]},
            "violence",
        ),
    ],
)
def test_a_refusal_gives_its_category(kind, body, grounds):
    said = said_in(kind, body)
    assert (said.ending, said.text) == ("refused", grounds)


HOUR = {"cache_creation": {"ephemeral_1h_input_tokens": 1000}}


@pytest.mark.parametrize(
    ("model_id", "usage", "cost"),
    [
        ("claude-haiku-5-5", {"input_tokens": 1000}, 100 + 50),
        ("claude-haiku-5-5", {"input_tokens": 200_000}, 100_000 + 250),
        ("claude-sonnet-4-5", {"cache_read_input_tokens": 10_000}, 3000 + 1500),
        ("claude-sonnet-5-5", {"cache_creation_input_tokens": 1000}, 2500 + 1000),
        ("claude-sonnet-5-5", {"cache_creation_input_tokens": 1000, **HOUR}, 4000 + 1000),
    ],
)
def test_a_listed_model_is_booked_at_the_tier_and_cache_rates_that_apply(model_id, usage, cost):
    price = known_price("anthropic", "api.anthropic.com", model_id)
    body = {"content": [], "usage": {"input_tokens": 0, "output_tokens": 100} | usage}
    assert outcome(200, body, kind="anthropic", price=price).cost_microusd == cost


@pytest.mark.parametrize(
    ("cached", "tier", "cost"),
    [(0, "default", 150), (0, "priority", 300), (900, "default", 69), (5000, "default", 60)],
)
def test_the_service_tier_and_cached_input_of_a_reply_are_booked(cached, tier, cost):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100}
    usage["prompt_tokens_details"] = {"cached_tokens": cached}
    body = {"choices": [{"message": {}}], "usage": usage, "service_tier": tier}
    price = known_price("openai", "api.openai.com", "gpt-6-luna")
    assert outcome(200, body, price=price).cost_microusd == cost


def test_a_configured_price_discounts_cached_input_only_if_it_gives_the_rate():
    usage = TOKENS | {"prompt_tokens_details": {"cached_tokens": 100}}
    body = {"choices": [{"message": {}}], "usage": usage}
    cheap = PRICE.model_copy(update={"cache_read_microusd": 300_000})
    assert [outcome(200, body, price=it).cost_microusd for it in (PRICE, cheap)] == [450, 180]
