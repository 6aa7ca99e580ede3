from pathlib import Path

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_openai import ChatOpenAI

import onoma
from tests.scripted_server import Choice, Failure, entities

TEXT = "Orla rang Tavish."
ORLA = entities(("Orla", "PER"))


@pytest.fixture
def chat(server):
    server.script = lambda call, sample: ORLA
    return lambda **fields: ChatOpenAI(
        model="mine", base_url=server.url, api_key="sk-very-secret", max_retries=0, **fields
    )


def extract(chat_model, method="vanilla", **options):
    return onoma.extract(TEXT, "PER", method=method, chat_model=chat_model, **options)


def test_its_answers_are_counted_and_cached_under_its_own_parameters(chat, server):
    result = extract(chat(temperature=0.2))
    assert [entity.text for entity in result[0].entities] == ["Orla"]
    assert (result.summary.usage.prompt_tokens, server.calls[0].body["temperature"]) == (100, 0.2)
    assert extract(chat(temperature=0.2), offline=True).documents == result.documents
    extract(chat(temperature=0.9))
    assert len(server.calls) == 2


def test_each_vote_is_a_call_of_its_own():
    chat = FakeListChatModel(responses=[ORLA, ORLA, entities(), ORLA, entities()])
    assert extract(chat, "cmas", model="fake")[0].entities[0].score == 0.6


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Failure(500, "you sent sk-very-secret"), "you sent [key]"),
        (Choice(None, refusal="No."), "refused"),
        (Choice('{"entities": [', "length"), "cut off"),
    ],
)
def test_a_failure_is_told_and_the_key_is_not(chat, server, answer, reason):
    server.script = lambda call, sample: answer
    (document,) = extract(chat())
    assert (document.status != "ok", reason in document.reason) == (True, True)
    assert not [file for file in Path().rglob("*") if file.is_file() and b"very-secret" in file.read_bytes()]


def test_a_refused_key_stops_the_run(chat, server):
    server.script = lambda call, sample: Failure(401)
    with pytest.raises(onoma.BackendError, match="Put a valid one in the chat model"):
        extract(chat())


def test_the_command_line_takes_one_from_a_file(cli):
    Path("in.txt").write_text(TEXT)
    Path("mine.py").write_text(
        f"from langchain_core.language_models import FakeListChatModel\n"
        f"chat = FakeListChatModel(responses=[{ORLA!r}])"
    )
    options = ["--labels", "PER", "--method", "vanilla", "--chat-model", "mine.py:chat", "--model", "fake"]
    assert "[Orla PER] rang" in cli("extract", "in.txt", *options)[1]


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (lambda chat: chat.bind(stop="x"), {}, "with nothing bound"),
        (lambda chat: "gpt-5", {}, "my_model.py:chat"),
        (lambda chat: chat, {}, "needs a model"),
        (lambda chat: chat, {"backend": "openai"}, "no --backend"),
        (lambda chat: chat, {"model": "fake", "ray": "no address"}, "not sent to Ray"),
    ],
)
def test_bad_usage_names_the_fix(given, options, message):
    with pytest.raises(onoma.InputError, match=message):
        extract(given(FakeListChatModel(responses=[ORLA])), **options)
