"""Each provider, through its real SDK, against a loopback server that speaks its service's format."""

import re
import threading
import traceback
from contextlib import ExitStack
from dataclasses import replace

import pytest

from qagpt.authors.model.exchange import Exchange
from qagpt.authors.model.prompts import Prompt
from qagpt.diagnosis import examine
from qagpt.errors import ThrottledError, TransientError
from qagpt.providers.call import Request
from qagpt.providers.failures import ProviderSetupError, QuotaExhaustedError, RequestRefusedError
from qagpt.providers.metering import Meter, vendor_at
from qagpt.providers.registry import describe_provider, probe, provider_for
from qagpt.settings import Settings
from tests.support.loopback import json_server
from tests.support.replay import chat_completion, replay

KEY = "sk-never-shown-123"
REQUEST = Request("write_spec/v1/spec.md/1", "Be brief.", "Stable. Task.", 100, stable_length=8)
TEXT = "Twenty letters long."


def openai_error(status, code, message="No."):
    return status, {"error": {"message": message, "code": code}}


def converse(stop, **cache):
    content = [{"reasoningContent": {"reasoningText": {"text": "Hm."}}}, {"text": TEXT}]
    usage = {"inputTokens": 10, "outputTokens": 5, **cache}
    return 200, {"output": {"message": {"content": content}}, "stopReason": stop, "usage": usage}


def bedrock_error(status, name, message="No."):
    return status, {"message": message}, {"x-amzn-ErrorType": name}


def generated(finish, *texts):
    content = {"content": {"role": "model", "parts": [{"text": text} for text in texts]}} if texts else {}
    usage = {
        "promptTokenCount": 10,
        "candidatesTokenCount": 2,
        "thoughtsTokenCount": 3,
        "totalTokenCount": 15,
    }
    return 200, {"candidates": [{"finishReason": finish, **content}], "usageMetadata": usage}


def google_error(status, message="No.", **detail):
    return status, {"error": {"code": status, "message": message, "details": [detail] if detail else []}}


GEMINI = {
    "success": generated("STOP", TEXT),
    "truncated": generated("MAX_TOKENS"),
    "blocked": generated("SAFETY"),
    "throttled": google_error(429, violations=[{"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}]),
    "failing": google_error(503),
    "quota": google_error(429, violations=[{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]),
    "bad key": google_error(400, f"{KEY} is not valid", reason="API_KEY_INVALID"),
    "no model": google_error(404),
    "refused": google_error(400, f"Too long for {KEY}"),
}
ANSWERS = {
    "openai": {
        "success": (200, chat_completion(TEXT)),
        "truncated": (200, chat_completion(TEXT, "length")),
        "blocked": (200, chat_completion("", "content_filter")),
        "throttled": openai_error(429, "rate_limit_exceeded"),
        "failing": openai_error(503, None),
        "quota": openai_error(429, "insufficient_quota"),
        "bad key": openai_error(401, "invalid_api_key", f"Incorrect key {KEY}"),
        "no model": openai_error(404, "model_not_found"),
        "refused": openai_error(400, "context_length_exceeded", f"Too long for {KEY}"),
    },
    "bedrock": {
        "success": converse("end_turn"),
        "truncated": converse("max_tokens"),
        "blocked": converse("guardrail_intervened"),
        "throttled": bedrock_error(429, "ThrottlingException"),
        "failing": bedrock_error(503, "ServiceUnavailableException"),
        "quota": bedrock_error(429, "ThrottlingException", "Too many tokens per day, please wait."),
        "bad key": bedrock_error(403, "UnrecognizedClientException"),
        "no model": bedrock_error(404, "ResourceNotFoundException"),
        "refused": bedrock_error(400, "ValidationException"),
    },
    "gemini": GEMINI,
    "gemini-legacy": GEMINI,
}
every_provider = pytest.mark.parametrize("name", ANSWERS)


def settings_for(name, **fields):
    return Settings(llm_provider=name, **fields)


@pytest.fixture
def connect(monkeypatch):
    """Gives a provider whose service answers as told, and the requests that the service received."""
    with ExitStack() as servers:

        def connect(name, answer, **overrides):
            server = servers.enter_context(json_server(answer if callable(answer) else lambda _: answer))
            monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", server.url)
            fields = {
                "openai_base_url": f"{server.url}/v1",
                "openai_model_id": "local",
                "openai_api_key": KEY,
                "gemini_base_url": server.url,
                "gemini_api_key": KEY,
            }
            return provider_for(settings_for(name, **fields | overrides)), server.requests

        yield connect


@every_provider
def test_a_reply_comes_back_with_its_tokens_and_cost(connect, name):
    provider, requests = connect(name, ANSWERS[name]["success"])

    reply = provider.complete(REQUEST)

    assert (reply.content, reply.truncated, reply.blocked_by) == (TEXT, False, "")
    assert (reply.usage.calls, reply.usage.input_tokens, reply.usage.output_tokens) == (1, 10, 5)
    assert reply.usage.cost_usd is None if name == "openai" else reply.usage.cost_usd > 0
    assert reply.model_id == provider.model_id
    assert all(words in str(requests[0].body) for words in ("Be brief.", "Stable.", "Task."))


@every_provider
def test_temperature_is_sent_only_when_it_is_set(connect, name):
    provider, requests = connect(name, ANSWERS[name]["success"])

    provider.complete(REQUEST)
    provider.complete(replace(REQUEST, temperature=0.0, json_schema={"type": "object"}))

    assert ["temperature" in str(request.body) for request in requests] == [False, True]


@every_provider
@pytest.mark.parametrize("outcome", ["truncated", "blocked"])
def test_a_cut_or_blocked_reply_is_flagged_and_counted(connect, name, outcome):
    provider, _ = connect(name, ANSWERS[name][outcome])

    reply = provider.complete(REQUEST)

    assert (reply.truncated, bool(reply.blocked_by)) == (outcome == "truncated", outcome == "blocked")
    assert reply.usage.input_tokens == 10


@every_provider
@pytest.mark.parametrize(
    ("outcome", "error", "words"),
    [
        ("throttled", TransientError, "429"),
        ("failing", TransientError, "503"),
        ("quota", QuotaExhaustedError, "resume"),
        ("bad key", ProviderSetupError, "_API_KEY|AWS credentials"),
        ("no model", ProviderSetupError, "_MODEL_ID"),
        ("refused", RequestRefusedError, "QAGPT_MAX_TOKENS"),
    ],
)
def test_a_failure_is_named_after_one_attempt_and_never_shows_the_key(connect, name, outcome, error, words):
    provider, requests = connect(name, ANSWERS[name][outcome])

    with pytest.raises(error, match=words) as raised:
        provider.complete(REQUEST)

    assert len(requests) == 1
    assert KEY not in "".join(traceback.format_exception(raised.value))


@every_provider
def test_a_timeout_is_transient_and_is_not_sent_again(connect, name):
    given_up = threading.Event()

    def answer_late(_):
        given_up.wait()
        return ANSWERS[name]["success"]

    provider, requests = connect(name, answer_late, qagpt_model_timeout_s=0.2)
    try:
        with pytest.raises(TransientError, match="QAGPT_MODEL_TIMEOUT_S"):
            provider.complete(REQUEST)
    finally:
        given_up.set()

    assert len(requests) <= 1


@pytest.mark.parametrize("name", ["gemini", "gemini-legacy"])
def test_gemini_flags_a_blocked_prompt_and_has_room_to_think(connect, name):
    provider, requests = connect(name, (200, {"promptFeedback": {"blockReason": "SAFETY"}}))

    assert provider.complete(REQUEST).blocked_by == "SAFETY"
    assert requests[0].body["generationConfig"]["maxOutputTokens"] == 100 + 8192


@pytest.mark.parametrize(("status", "name"), [(408, "ModelTimeoutException"), (424, "ModelErrorException")])
def test_bedrock_model_faults_are_transient(connect, status, name):
    provider, _ = connect("bedrock", bedrock_error(status, name))

    with pytest.raises(TransientError):
        provider.complete(REQUEST)


def test_bedrock_caches_the_stable_part_and_applies_the_guardrail(connect):
    answer = converse("end_turn", cacheReadInputTokens=5000)
    provider, requests = connect("bedrock", answer, bedrock_guardrail_id="g1", bedrock_guardrail_version="2")

    usage = provider.complete(REQUEST).usage

    body = requests[0].body
    cache_point = {"cachePoint": {"type": "default"}}
    assert body["messages"][0]["content"] == [{"text": "Stable. "}, cache_point, {"text": "Task."}]
    assert body["guardrailConfig"] == {"guardrailIdentifier": "g1", "guardrailVersion": "2"}
    assert usage.input_tokens == 5010
    assert usage.cost_usd < Meter("aws", provider.model_id).read(5010, 5).cost_usd / 2


def test_bedrock_marks_each_opening_that_is_repeated_and_no_empty_one(connect):
    provider, requests = connect("bedrock", converse("end_turn"))

    provider.complete(replace(REQUEST, shared_lengths=(0, 3, 3)))

    blocks = requests[0].body["messages"][0]["content"]
    assert [block.get("text", "mark") for block in blocks] == ["Sta", "mark", "ble. ", "mark", "Task."]


@pytest.mark.parametrize(
    ("vendor", "model", "is_marked"),
    [("openai", "gpt-5.6", True), ("openai", "gpt-5", False), (None, "gpt-5.6", False)],
)
def test_openai_gets_breakpoints_only_where_they_are_known(connect, monkeypatch, vendor, model, is_marked):
    monkeypatch.setattr("qagpt.providers.openai.vendor_at", lambda _: vendor)
    provider, requests = connect("openai", ANSWERS["openai"]["success"], openai_model_id=model)

    provider.complete(REQUEST)

    marked = [
        {"type": "text", "text": "Stable. ", "prompt_cache_breakpoint": {"mode": "explicit"}},
        {"type": "text", "text": "Task."},
    ]
    assert requests[0].body["messages"][1]["content"] == (marked if is_marked else "Stable. Task.")


def test_bedrock_uses_the_users_credentials_and_stays_in_their_geography(connect, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "users-own-id")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "eu-west-1")
    provider, requests = connect("bedrock", converse("end_turn"), bedrock_prompt_caching=False)

    provider.complete(REQUEST)

    assert requests[0].path.startswith("/model/eu.anthropic.")
    assert "Credential=users-own-id/" in requests[0].headers["Authorization"]
    assert "cachePoint" not in str(requests[0].body)


def test_a_local_server_needs_no_key_and_is_told_which_call_this_is(tmp_path):
    (tmp_path / "probe/v1/-").mkdir(parents=True)
    (tmp_path / "probe/v1/-/1.txt").write_text("OK", encoding="utf-8")

    with replay(tmp_path) as server:
        fields = {name.lower(): value for name, value in server.environment.items()}
        provider = provider_for(Settings(**fields))
        assert probe(provider).content == "OK"
        with pytest.raises(RequestRefusedError, match="no reply is recorded for tests/é"):
            provider.complete(replace(REQUEST, label="tests/é.py/1"))

    assert server.requests[0].body["max_tokens"] == 16


def test_an_endpoint_that_is_no_model_server_is_named(connect):
    provider, _ = connect("openai", (200, {"hello": "world"}))

    with pytest.raises(ProviderSetupError, match="OPENAI_BASE_URL"):
        provider.complete(REQUEST)


@pytest.mark.parametrize(
    ("name", "fields", "setting"),
    [
        ("openai", {"openai_model_id": ""}, "OPENAI_MODEL_ID"),
        ("openai", {"openai_model_id": "m", "openai_base_url": "", "openai_api_key": ""}, "OPENAI_API_KEY"),
        ("openai", {"openai_model_id": "m", "openai_base_url": "localhost:11434"}, "OPENAI_BASE_URL"),
        ("gemini", {"gemini_api_key": ""}, "GEMINI_API_KEY"),
        ("gemini-legacy", {"gemini_api_key": "“pasted”"}, "GEMINI_API_KEY"),
        ("bedrock", {}, "BEDROCK_MODEL_ID"),
        ("rules", {}, "LLM_PROVIDER"),
    ],
)
def test_a_missing_or_mistyped_setting_is_named_before_any_call(name, fields, setting, monkeypatch):
    monkeypatch.setenv("AWS_DEFAULT_REGION", "sa-east-1")

    with pytest.raises(ProviderSetupError, match=setting):
        provider_for(settings_for(name, **fields))


def test_a_price_is_known_for_openai_itself_and_unknown_for_a_new_model():
    vendor = vendor_at("https://api.openai.com/v1")

    assert Meter(vendor, "gpt-5").read(1000, 100).cost_usd > 0
    assert Meter(vendor, "not-released-yet").read(1000, 100).cost_usd is None


@every_provider
def test_a_rate_limit_is_told_from_an_outage(connect, name):
    provider, _ = connect(name, ANSWERS[name]["throttled"])

    with pytest.raises(ThrottledError):
        provider.complete(REQUEST)


def test_a_reasoning_model_gets_the_newer_limit_on_any_host(connect):
    provider, requests = connect("openai", ANSWERS["openai"]["success"], openai_model_id="gpt-5.2")

    provider.complete(REQUEST)

    body = requests[0].body
    assert (body["max_completion_tokens"], body["reasoning_effort"]) == (100 + 8192, "medium")
    assert "max_tokens" not in body


def test_a_deployment_that_refuses_the_older_limit_is_asked_once_more(connect):
    refusal = openai_error(400, "unsupported_parameter", "Use 'max_completion_tokens' instead.")
    provider, requests = connect(
        "openai", lambda sent: refusal if "max_tokens" in sent.body else ANSWERS["openai"]["success"]
    )
    stubborn, stubborn_requests = connect("openai", refusal)

    assert provider.complete(REQUEST).content == TEXT
    assert ["max_completion_tokens" in each.body for each in requests] == [False, True]
    with pytest.raises(RequestRefusedError):
        stubborn.complete(REQUEST)
    assert len(stubborn_requests) == 2


def test_a_reply_that_was_cut_short_gets_twice_the_whole_limit(connect):
    answers = iter([converse("max_tokens"), converse("end_turn")])
    provider, requests = connect("bedrock", lambda _: next(answers))

    Exchange(provider.complete, Settings(), "clarify").ask(Prompt("System.", "Stable.", "Task."), str)

    first, second = (each.body["inferenceConfig"]["maxTokens"] for each in requests)
    assert (first, second) == (2048 + 8192, 2 * (2048 + 8192))


@pytest.mark.parametrize(
    ("name", "fields", "sent"),
    [
        ("bedrock", {}, "'effort': 'medium'"),
        ("bedrock", {"qagpt_effort": "low"}, "'effort': 'low'"),
        ("bedrock", {"qagpt_effort": "off"}, None),
        ("bedrock", {"bedrock_model_id": "us.anthropic.claude-haiku-4-5-20251001-v1:0"}, None),
        ("bedrock", {"bedrock_model_id": "us.anthropic.claude-sonnet-4-20250514-v1:0"}, None),
        ("gemini", {}, "MEDIUM"),
        ("gemini", {"gemini_model_id": "gemini-2.5-flash"}, None),
        ("openai", {}, None),
    ],
)
def test_an_effort_is_sent_only_to_a_model_that_takes_one(connect, name, fields, sent):
    provider, requests = connect(name, ANSWERS[name]["success"], **fields)

    provider.complete(REQUEST)

    body = str(requests[0].body)
    assert sent in body if sent else not re.search("effort|thinking_?level", body, re.IGNORECASE)


def test_bedrock_names_the_subscription_and_uses_a_fallback_model_until_there_is_one(connect):
    denied = bedrock_error(403, "AccessDeniedException", "Not authorized for the AWS Marketplace actions.")

    def answer(sent):
        return converse("end_turn") if "nova" in sent.path else denied

    alone, _ = connect("bedrock", answer)
    backed, _ = connect("bedrock", answer, bedrock_fallback_model_id="us.amazon.nova-pro-v1:0")

    with pytest.raises(ProviderSetupError, match="subscribes in AWS Marketplace"):
        alone.complete(REQUEST)
    assert backed.complete(REQUEST).model_id == "us.amazon.nova-pro-v1:0"


@pytest.mark.parametrize("agreement", ["AVAILABLE", "PENDING"])
def test_the_doctor_sees_a_missing_subscription_while_calls_still_work(connect, monkeypatch, agreement):
    found = {"agreementAvailability": {"status": agreement}, "authorizationStatus": "AUTHORIZED"}
    connect("bedrock", converse("end_turn"))
    with json_server(lambda _: (200, found)) as catalogue:
        monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK", catalogue.url)
        said = examine("model", lambda: describe_provider(settings_for("bedrock")))

    assert (said.state, "Marketplace" in said.detail) == (
        ("ok", False) if agreement == "AVAILABLE" else ("failed", True)
    )
    assert catalogue.requests[0].path.endswith("/anthropic.claude-sonnet-5-5")


@pytest.mark.parametrize(
    ("resource", "priced_as"),
    [
        ("inference-profile/us.anthropic.claude-sonnet-5-5", ""),
        ("application-inference-profile/a1b2c3", "us.anthropic.claude-sonnet-5-5"),
    ],
)
def test_a_bedrock_model_that_is_named_by_its_arn_has_its_price(connect, resource, priced_as):
    arn = f"arn:aws:bedrock:us-east-1:123456789012:{resource}"
    by_arn, _ = connect("bedrock", converse("end_turn"), bedrock_model_id=arn, bedrock_priced_as=priced_as)
    by_id, _ = connect("bedrock", converse("end_turn"))

    assert by_arn.complete(REQUEST).usage.cost_usd == by_id.complete(REQUEST).usage.cost_usd > 0
