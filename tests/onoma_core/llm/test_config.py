from pathlib import Path

import pytest

import onoma
from onoma_core.llm.config import choose_backend


def test_the_default_needs_no_server():
    assert choose_backend().in_process


def test_options_win_over_the_file_and_the_file_over_the_preset():
    Path("onoma.toml").write_text('[backends.qwen]\nbase_url = "http://localhost:9/v1"\nconcurrency = 3')
    config = choose_backend("qwen", concurrency=5)
    assert (config.model, config.concurrency) == ("Qwen/Qwen2.5-7B-Instruct", 5)
    assert config.base_url == "http://localhost:9/v1"


def test_an_address_is_no_part_of_the_identity():
    first, second = (choose_backend(model="m", base_url=f"http://localhost:{port}/v1") for port in (1, 2))
    assert first.identity == second.identity


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "gpt"}, "Choose one of .*gpt-3.5"),
        ({"name": "openai"}, "--model"),
        ({"model": "m", "base_url": "localhost:8000"}, "full address"),
        ({"name": "local", "base_url": "http://localhost:1"}, "Leave out --backend"),
        ({"concurrency": 0}, "concurrency"),
    ],
)
def test_bad_options_name_the_fix(options, message):
    with pytest.raises(onoma.InputError, match=message):
        choose_backend(**options)


@pytest.mark.parametrize("line", ['api_key = "sk-secret"', 'base_url = "http://me:sk-secret@localhost/v1"'])
def test_a_key_in_the_file_is_refused_and_not_repeated(line):
    Path("onoma.toml").write_text(f"[backends.qwen]\n{line}")
    with pytest.raises(onoma.InputError, match="api_key_env") as raised:
        choose_backend("qwen")
    assert "sk-secret" not in str(raised.value)


def test_a_methods_concurrency_holds_only_in_process_and_where_the_user_chose_none():
    backends = [choose_backend(), choose_backend(concurrency=10), choose_backend("qwen")]
    Path("onoma.toml").write_text("[backends.local]\nconcurrency = 3")
    assert [backend.preferring(16).concurrency for backend in [*backends, choose_backend()]] == [
        16,
        10,
        32,
        3,
    ]
