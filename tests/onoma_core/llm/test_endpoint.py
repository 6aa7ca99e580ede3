import time
from collections import Counter
from pathlib import Path

import pytest

import onoma
from onoma_core.llm.config import PRESETS
from tests.scripted_server import Choice, Failure, ScriptedServer, entities

TEXT = "Orla rang Tavish."
ORLA = entities(("Orla", "PER"))


def extract(remote, inputs=TEXT, method="vanilla", **options):
    return onoma.extract(inputs, ["PER"], method=method, **remote | options)


def configure(server, settings):
    Path("onoma.toml").write_text(
        f'backend = "mine"\n[backends.mine]\nbase_url = "{server.url}"\nmodel = "m"\n{settings}'
    )


def found(result):
    return [entity.text for entity in result[0].entities]


def test_five_samples_are_one_request_whose_tokens_count_once(server, remote):
    server.script = lambda call, sample: ORLA
    result = extract(remote, method="cmas")
    assert [call.body["n"] for call in server.calls] == [5]
    assert server.calls[0].body["response_format"]["type"] == "json_schema"
    assert (result.summary.usage.prompt_tokens, result.summary.usage.completion_tokens) == (100, 50)


def test_a_server_that_ignores_n_gets_a_seeded_request_per_sample(server, remote):
    server.honours_n = False
    server.script = lambda call, sample: ORLA if call.body["seed"] < 3 else entities()
    result = extract(remote, method="cmas")
    assert sorted(call.body["seed"] for call in server.calls) == [0, 1, 2, 3, 4]
    assert result[0].entities[0].score == 0.6


@pytest.mark.parametrize(
    ("parameter", "failure"),
    [
        ("n", Failure(400, "Unsupported parameter: 'n' is not supported with this model.")),
        ("n", Failure(400, "Bad request")),
        ("response_format", Failure(400, "Bad request")),
        ("response_format", Failure(422, "Unexpected fields in the request: response_format")),
        ("temperature", Failure(400, "Unsupported value: 'temperature' does not support 0.7")),
    ],
)
def test_only_a_refused_parameter_is_left_out_from_then_on(server, remote, parameter, failure):
    server.script = lambda call, sample: failure if parameter in call.body else ORLA
    result = extract(remote, [TEXT, "Orla left."], method="cmas", pool=0, concurrency=1)
    assert result.summary.ok
    assert found(result) == ["Orla"]
    later = [call.body for call in server.calls if call.text == "Orla left."]
    assert all(parameter not in body and "seed" in body for body in later)


@pytest.mark.parametrize("failure", [Failure(429), Failure(500), Failure(503), b"<html>", b'{"choices": []}'])
def test_a_passing_fault_is_retried(server, remote, failure):
    server.script = lambda call, sample: failure if len(server.calls) < 4 else ORLA
    assert found(extract(remote)) == ["Orla"]


def test_retry_after_is_obeyed(server, remote):
    times = []

    def script(call, sample):
        times.append(time.monotonic())
        return Failure(429, headers={"Retry-After": "0.3"}) if len(times) == 1 else ORLA

    server.script = script
    extract(remote)
    assert times[1] - times[0] >= 0.29


def test_one_bad_sentence_fails_alone_and_is_all_that_a_rerun_asks(server, remote):
    texts = ["Orla left.", "Orla broke it.", "Orla came."]
    server.script = lambda call, sample: Failure(500, "boom") if "broke" in call.text else ORLA
    result = extract(remote, texts)
    assert [document.status for document in result] == ["ok", "failed", "ok"]
    assert "HTTP 500: boom" in result[1].reason
    assert Counter(call.text for call in server.calls)["Orla broke it."] == 7
    assert extract(remote, texts, offline=True).documents == result.documents

    server.calls.clear()
    server.script = lambda call, sample: ORLA
    assert extract(remote, texts).summary.ok
    assert [call.text for call in server.calls] == ["Orla broke it."]


def test_a_hanging_request_times_out(server):
    configure(server, "timeout = 0.1")
    server.script = lambda call, sample: time.sleep(0.5) or ORLA
    (document,) = extract({})
    assert (document.status, len(server.calls)) == ("failed", 3)
    assert "timed out" in document.reason


def test_a_cut_off_answer_is_asked_again_with_more_room(server, remote):
    server.script = lambda call, sample: Choice(ORLA[:-8], "length") if len(server.calls) == 1 else ORLA
    result = extract(remote)
    assert (result[0].status, found(result)) == ("ok", ["Orla"])
    assert server.calls[1].body["max_tokens"] > server.calls[0].body["max_tokens"]


@pytest.mark.parametrize("choice", [Choice(None, refusal="No."), Choice("[]", "content_filter")])
def test_a_refusal_is_a_failure(server, remote, choice):
    server.script = lambda call, sample: choice
    (document,) = extract(remote)
    assert (document.status, document.reason) == ("failed", "the model refused to answer")


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        (Failure(401, "Incorrect API key"), "ONOMA_API_KEY"),
        (Failure(429, "You exceeded your quota", "insufficient_quota"), "quota is used up"),
        (Failure(429, "Limit", "project_spend_limit_exceeded"), "quota is used up"),
        (Failure(404, "The model has been deprecated", "model_not_found"), "--model NAME"),
    ],
)
def test_a_hopeless_backend_stops_the_run_at_once(server, remote, failure, advice):
    server.script = lambda call, sample: failure
    with pytest.raises(onoma.BackendError, match=advice):
        extract(remote, [f"Text {number}." for number in range(50)], concurrency=1)
    assert len(server.calls) == 1


def test_a_server_that_fails_everything_stops_a_long_run(server):
    configure(server, "retries = 0\nconcurrency = 1")
    server.script = lambda call, sample: Failure(500)
    with pytest.raises(onoma.BackendError, match="25 requests in a row"):
        extract({}, [f"Text {number}." for number in range(100)])


def test_a_server_that_is_not_running_is_named(server, remote):
    server.stop()
    with pytest.raises(onoma.BackendError, match=f"Cannot reach {server.url}"):
        extract(remote)


def test_a_key_goes_only_to_its_server_and_into_no_file(server, remote, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    monkeypatch.setenv("ONOMA_API_KEY", "sk-for-this-server")
    server.script = lambda call, sample: Failure(500, f"you sent {call.headers['Authorization']}")
    assert "[key]" in extract(remote)[0].reason
    assert {call.headers["Authorization"] for call in server.calls} == {"Bearer sk-for-this-server"}
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and b"sk-for" in file.read_bytes()]


def test_a_stated_context_is_checked_before_sending(server):
    configure(server, "context = 50")
    assert "too long" in extract({})[0].reason
    assert not server.calls


def test_prices_give_the_cost_of_new_calls_only(server):
    configure(server, "input_price = 10\noutput_price = 100")
    assert [extract({}).summary.cost for _ in range(2)] == [0.002, 0]


def test_a_repeated_sentence_is_paid_for_once(server, remote):
    assert len(extract(remote, [TEXT] * 20)) == 20
    assert len(server.calls) == 1


def test_old_failures_do_not_stop_a_resumed_run(server, remote):
    texts = [f"Orla {'left' if number % 2 else 'broke'} {number}." for number in range(60)]
    server.script = lambda call, sample: Failure(403, "Forbidden") if "broke" in call.text else ORLA
    for _ in range(2):
        assert extract(remote, texts[1:], concurrency=1).summary.counts["failed"] == 29


def test_one_refusal_does_not_switch_off_a_parameter_that_has_worked(server, remote):
    server.script = lambda call, sample: Failure(400) if "odd" in call.text and "n" in call.body else ORLA
    extract(remote, [TEXT, "Orla is odd.", "Orla left."], method="cmas", pool=0, concurrency=1)
    assert server.calls[-1].body["n"] == 5


def test_a_failed_retry_keeps_the_paid_answer(server, remote):
    cut_off = Choice(entities(("Orla", "PER"), ("Tavish", "PER"))[:-12], "length")
    server.script = lambda call, sample: cut_off if len(server.calls) == 1 else Failure(500)
    result = extract(remote)
    assert (result[0].status, found(result)) == ("partial", ["Orla"])


def test_an_answer_in_other_labels_is_not_taken_for_no_entities(server, remote):
    server.script = lambda call, sample: entities(("Orla", "human"))
    assert extract(remote)[0].status == "failed"
    server.script = lambda call, sample: ORLA
    assert found(onoma.extract(TEXT, ["person"], method="vanilla", **remote)) == ["Orla"]


def test_openai_variables_do_not_reach_another_server(server, remote, monkeypatch):
    monkeypatch.setenv("OPENAI_PROJECT_ID", "secret")
    monkeypatch.setenv("OPENAI_ORG_ID", "secret")
    extract(remote)
    assert "secret" not in str(server.calls[0].headers)


def test_a_proxy_carries_requests_to_other_machines_only(server, remote, monkeypatch):
    proxy = ScriptedServer()
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    extract(remote)
    extract({"base_url": "http://lab.invalid/v1", "model": "other"})
    proxy.stop()
    assert (len(server.calls), [call.headers["Host"] for call in proxy.calls]) == (1, ["lab.invalid"])


def test_a_redirect_is_not_followed(server, remote):
    elsewhere = ScriptedServer()
    server.script = lambda call, sample: Failure(307, headers={"Location": elsewhere.url})
    assert "HTTP 307" in extract(remote)[0].reason
    elsewhere.stop()
    assert not elsewhere.calls


def test_a_key_that_was_pasted_badly_is_named_and_not_shown(remote, monkeypatch):
    monkeypatch.setenv("ONOMA_API_KEY", "sk-one\nsk-two")
    with pytest.raises(onoma.BackendError, match="ONOMA_API_KEY holds characters") as refusal:
        extract(remote)
    assert "sk-" not in str(refusal.value)


def test_openai_gets_its_key_and_organisation_but_no_admin_key(server, monkeypatch):
    monkeypatch.setitem(PRESETS["openai"], "base_url", server.url)
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, name.lower())
    extract({"backend": "openai", "model": "scripted"})
    headers = server.calls[0].headers
    assert headers["Authorization"] == "Bearer openai_api_key"
    assert headers["OpenAI-Organization"] == "openai_org_id"
