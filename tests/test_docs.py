"""Runs the Python examples of each page in order, against the scripted server.

They start in a folder that holds examples/ and run/, a finished run. A block after a line
`<!-- not run: the reason -->` is left out.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

import onoma
from onoma_core.llm.config import choose_backend
from onoma_core.tagger.recipe import DEFAULT_STUDENT_BASE
from tests.scripted_server import knowing

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^(<!-- not run: .+ -->\n+)?```python\n((?s:.*?))^```", re.M)
KNOWN = {
    "person": ["Marta Ellison", "Tomas Brandt", "Orla Finch", "Tavish"],
    "location": ["Glasgow", "Rotterdam", "Finland", "Portugal", "Oslo", "Bergen"],
    "organization": ["Halden Freight"],
}


def examples(page):
    """Each is padded with empty lines, so that a traceback names its line in the page."""
    text = page.read_text(encoding="utf-8")
    return [
        "\n" * text.count("\n", 0, block.start(2)) + block[2]
        for block in BLOCK.finditer(text)
        if not block[1]
    ]


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if examples(page)]


def script(call, sample):
    if call.prompt.startswith("Examples:"):
        return json.dumps({"definitions": [{"definition": "a kind of thing"}]})
    return knowing({text: label for label, texts in KNOWN.items() for text in texts})(call, sample)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_run(page, server, remote, tiny_bert, monkeypatch):
    server.script = script
    monkeypatch.setattr("onoma.options.choose_backend", lambda *_, **__: choose_backend(**remote))
    # A folder of a model's name is loaded in its place.
    shutil.copytree(tiny_bert, DEFAULT_STUDENT_BASE)
    shutil.copytree(ROOT / "examples", "examples")
    assert onoma.extract(Path("examples/harbour.txt"), list(KNOWN), method="vanilla", out="run")[0].entities

    variables = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, str(page), "exec"), variables)


def test_every_link_between_pages_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
