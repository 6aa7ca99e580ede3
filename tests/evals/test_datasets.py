import hashlib
import json
import random
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import regex

from evals import dataset_files
from evals.datasets import DATASETS, load_dataset, sample
from onoma_core.errors import InputError

# Sentences and entities in test, then sentences in dev.
COUNTS = {
    "genia": (1854, 5506, 835),
    "wikigold": (274, 613, 711),
    "wnut17": (1287, 1079, 1009),
    "bionlp11": (1961, 3810, 721),
    "conll03": (3453, 5628, 3250),
    "crossner-ai": (431, 1809, 350),
    "crossner-literature": (416, 2266, 400),
    "crossner-music": (465, 3336, 380),
    "crossner-politics": (651, 4209, 541),
    "crossner-science": (543, 3089, 450),
    "mit-movie": (2443, 5339, 4888),
    "mit-restaurant": (1521, 3151, 3830),
    "fabner": (2064, 9633, 2183),
    "germeval": (5100, 5192, 1100),
}


def bare(text):
    return regex.sub(r"[\W_]", "", text)


def labelled(documents):
    return [(document.text, [(e.text, e.label) for e in document.entities]) for document in documents]


@pytest.mark.parametrize("name", COUNTS)
def test_splits_have_the_published_sizes_and_pools_share_nothing_with_them(benchmark_data, name):
    dataset = load_dataset(name)
    test, dev = dataset.split("test"), dataset.split("dev")
    assert (len(test), sum(len(document.entities) for document in test), len(dev)) == COUNTS[name]
    assert {e.label for document in test + dev for e in document.entities} == set(dataset.labels.names)
    assert len({document.id for document in test + dev}) == len(test + dev)
    for split, held_out in (("test", test), ("dev", test + dev)):
        pool = dataset.pool_texts(split)
        assert len(pool) >= 90
        assert {bare(document.text) for document in held_out}.isdisjoint(map(bare, pool))


# Two of GENTLE's spaces are inside a token.
@pytest.mark.parametrize(("name", "tokens", "mentions"), [("gum", 23991, 6773), ("gentle", 17801 + 2, 5681)])
def test_bracketed_corpora_keep_every_token_and_mention(benchmark_data, name, tokens, mentions):
    dataset = load_dataset(name)
    test = dataset.split("test")
    assert sum(len(document.text.split(" ")) for document in test) == tokens
    assert sum(len(document.entities) for document in test) == mentions
    assert all(d.text[e.start : e.end] == e.text for d in test for e in d.entities)
    assert len(test) > 500 and len(dataset.pool_texts("test")) > 500
    with pytest.raises(InputError, match="no dev split"):
        dataset.split("dev")


def test_wikigold_has_the_mentions_of_the_published_split(benchmark_data):
    test = load_dataset("wikigold").split("test")
    assert sum(len({entity.text for entity in document.entities}) for document in test) == 598


def test_every_label_is_described(tmp_path):
    for name, benchmark in DATASETS.items():
        labels = load_dataset(name, None if benchmark.test else tmp_path).labels
        assert all(label.description for label in labels), name
    assert [name for name, benchmark in DATASETS.items() if benchmark.detector_saw_it] == ["conll03"]


def test_pinned_hashes_match_the_files(benchmark_data):
    for name, source in dataset_files.sources().items():
        assert hashlib.sha256((benchmark_data / name).read_bytes()).hexdigest() == source["sha256"], name


def test_sample_is_seeded_and_takes_all_when_there_are_too_few():
    assert sample(range(100), 5, 3) == random.Random(3).sample(range(100), 5)
    assert sample("abc", 5, 0) == ["a", "b", "c"]


def test_mistakes_name_the_fix(tmp_path, monkeypatch):
    monkeypatch.setenv("ONOMA_DATA", str(tmp_path))
    for attempt, message in [
        (lambda: load_dataset("genie"), "one of genia"),
        (lambda: load_dataset("ontonotes"), "licensed.*Give the path"),
        (lambda: load_dataset("i2b2", tmp_path / "absent"), "not a folder"),
        (lambda: load_dataset("i2b2", tmp_path).split("test"), "Add a file or folder named test"),
        (lambda: load_dataset("genia", tmp_path), "set ONOMA_DATA"),
        (lambda: load_dataset("genia").split("test"), "unset ONOMA_DATA"),
        (lambda: load_dataset("genia").split("train"), "Use test or dev"),
    ]:
        with pytest.raises(InputError, match=message):
            attempt()


def conll_2012(*rows):
    lines = (f"nw/x 0 {n} {token} NNP * - - - - {entity} -\n" for n, (token, entity) in enumerate(rows))
    return f"#begin document (nw/x); part 000\n{''.join(lines)}\n#end document\n"


def test_ontonotes_reads_bracket_columns_tags_and_jsonl(tmp_path):
    (tmp_path / "test" / "nw").mkdir(parents=True)
    (tmp_path / "test" / "nw" / "a.v4_gold_conll").write_text(
        conll_2012(("Edda", "(PERSON*"), ("Voss", "*)"), ("saw", "*"), ("Riga", "(GPE)"))
    )
    (tmp_path / "onto.dev.txt").write_text("Orla B-person\nleft O\n")
    (tmp_path / "train.jsonl").write_text('{"text": "Orla, left."}\n{"text": "It rained."}\n')
    dataset = load_dataset("ontonotes", tmp_path)
    assert labelled(dataset.split("test")) == [
        ("Edda Voss saw Riga", [("Edda Voss", "PERSON"), ("Riga", "GPE")])
    ]
    assert labelled(dataset.split("dev")) == [("Orla left", [("Orla", "PERSON")])]
    assert dataset.pool_texts("dev") == ["It rained."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (conll_2012(("Edda", "(PERSON*"), ("Voss", "*")), "line 2.*never closed"),
        (conll_2012(("Edda", "*"), ("Voss", "*)")), "line 3.*do not pair up"),
        ("Orla B-WIZARD\nleft O\n", "'WIZARD', which ontonotes does not have"),
    ],
)
def test_bad_own_files_are_refused(tmp_path, content, message):
    (tmp_path / "test.conll").write_text(content)
    with pytest.raises(InputError, match=message):
        load_dataset("ontonotes", tmp_path).split("test")


def test_i2b2_xml_is_cut_into_sentences_around_its_entities(tmp_path):
    text = "\n\nSeen by Orla Finch today. Sent to Halden. North for tests.\n"
    tags = "".join(
        f'<PHI start="{text.index(name)}" end="{text.index(name) + len(name)}" TYPE="{label}"/>'
        for name, label in (("Orla Finch", "DOCTOR"), ("Halden. North", "HOSPITAL"))
    )
    folder = tmp_path / "testing-PHI-Gold"
    folder.mkdir()
    (folder / "1.xml").write_text(
        f'<?xml version="1.0" encoding="UTF-8" ?>\n<deIdi2b2><TEXT><![CDATA[{text}]]></TEXT>'
        f"<TAGS>{tags}</TAGS></deIdi2b2>"
    )
    test = load_dataset("i2b2", tmp_path).split("test")
    assert labelled(test) == [
        ("Seen by Orla Finch today.", [("Orla Finch", "DOCTOR")]),
        ("Sent to Halden. North for tests.", [("Halden. North", "HOSPITAL")]),
    ]
    assert all(d.text[e.start : e.end] == e.text for d in test for e in d.entities)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder served on loopback, from which GENIA's test file is to be downloaded."""
    folder = tmp_path / "served"
    folder.mkdir()
    content = json.dumps([{"sentence": ["T", "cells"], "ner": [{"index": [0, 1], "type": "cell_type"}]}])
    (folder / "test.json").write_text(content)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    source = {
        "url": f"http://127.0.0.1:{server.server_port}/test.json",
        "sha256": hashlib.sha256(content.encode()).hexdigest(),
    }
    monkeypatch.delenv("ONOMA_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(dataset_files, "sources", lambda: {"genia/w2ner/test.json": source})
    monkeypatch.setattr(dataset_files.platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    yield folder
    server.shutdown()
    server.server_close()


def test_a_file_is_downloaded_once(served):
    assert labelled(load_dataset("genia").split("test")) == [("T cells", [("T cells", "cell_type")])]
    (served / "test.json").unlink()
    assert len(load_dataset("genia").split("test")) == 1


def test_a_changed_or_missing_download_is_a_clear_error(served):
    (served / "test.json").write_text("[]")
    with pytest.raises(InputError, match=r"(?s)SHA256.*ONOMA_DATA"):
        load_dataset("genia").split("test")
    (served / "test.json").unlink()
    with pytest.raises(InputError, match=r"(?s)404.*ONOMA_DATA"):
        load_dataset("genia").split("test")
