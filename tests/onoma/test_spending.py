import time
from pathlib import Path

import pytest

import onoma
from onoma_core.llm.requests import Message, rough_tokens
from tests.scripted_server import entities, knowing

TEXTS = [f"Orla wrote letter number {number} to a friend in Cork." for number in range(40)]


@pytest.fixture
def priced(server):
    lines = f'base_url = "{server.url}"\nmodel = "m"\ninput_price = 10\noutput_price = 100'
    Path("onoma.toml").write_text(f'backend = "mine"\n[backends.mine]\n{lines}')


@pytest.mark.parametrize("limit", [{"max_tokens": 2000}, {"max_cost": 0.04}])
def test_a_limit_stops_the_run_with_nothing_lost(server, priced, limit):
    server.script = lambda call, sample: time.sleep(0.02) or entities(("Orla", "PER"))
    with pytest.raises(onoma.LimitReachedError):
        onoma.extract(TEXTS, "PER", method="vanilla", **limit)
    assert 10 < len(server.calls) <= 20
    assert onoma.extract(TEXTS, "PER", method="vanilla").summary.ok
    assert len(server.calls) == len(TEXTS)


def test_a_cost_limit_needs_prices(remote):
    with pytest.raises(onoma.InputError, match="input_price"):
        onoma.extract(TEXTS, "PER", max_cost=1, **remote)


@pytest.mark.parametrize("method", ["vanilla", "cmas"])
def test_an_estimate_calls_nothing_and_comes_close(server, priced, method):
    estimate = onoma.estimate(TEXTS, "PER,LOC", method=method)
    assert not server.calls
    server.script = knowing({"Orla": "PER", "Cork": "LOC"})
    onoma.extract(TEXTS, "PER,LOC", method=method)
    sent = sum(rough_tokens([Message(**turn) for turn in call.body["messages"]]) for call in server.calls)
    assert estimate.requests == len(server.calls)
    assert estimate.prompt_tokens == pytest.approx(sent, rel=0.2)
    assert estimate.cost > 0


def test_dry_run_prints_the_estimate_and_writes_nothing(cli):
    Path("in.txt").write_text(" ".join(TEXTS))
    status, printed = cli("extract", "in.txt", "--labels", "PER", "--dry-run")
    assert (status, [path.name for path in Path().iterdir()]) == (0, ["in.txt"])
    assert "40 sentences" in printed
