import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma_core.documents import Document, Entity
from onoma_core.errors import InputError
from onoma_core.formats.inputs import read_documents
from onoma_core.formats.records import from_record, json_line, to_record


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def read(*paths, gold=False):
    return list(read_documents(paths, gold=gold))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_keeps_its_characters_and_line_ends(write, encoding):
    text = "Inés met Müller\r\nin Gießen – “twice”.\r\n"
    assert read(write("a.TXT", text.encode(encoding))) == [Document("a.TXT", text)]
    record = json.dumps({"text": text}, ensure_ascii=False) + "\r\n"
    assert read(write("a.jsonl", record.encode(encoding))) == [Document("1", text)]


def test_valid_utf_8_is_read_as_such_however_odd(write):
    text = "“bт€ Пт™晓™bcé\xa0舟в晓р晓€"
    assert read(write("a.txt", text))[0].text == text


def test_folders_are_read_in_order_without_hidden_files_or_runs(write, tmp_path):
    for name in ("b.md", "a/z.txt", ".hidden.txt", ".git/x.txt", "out/run.json", "out/entities.jsonl"):
        write(name, "Some text")
    write("c.jsonl", '{"text": "x"}\n\n{"text": "y", "id": 7}\n{"text": "z"}')
    (tmp_path / "a" / "up").symlink_to(tmp_path)
    assert [document.id for document in read(tmp_path)] == ["a/z.txt", "b.md", "c.jsonl:1", "7", "c.jsonl:3"]


def test_entities_and_status_count_only_as_gold(write):
    entities = [{"start": 0, "end": 4, "label": "PER"}]
    record = {"text": "Orla", "status": "partial", "reason": "cut", "entities": entities, "page": 3}
    path = write("a.jsonl", json_line(record))
    assert read(path) == [Document("1", "Orla", meta={"page": 3})]
    assert read(path, gold=True) == [
        Document("1", "Orla", (Entity(0, 4, "Orla", "PER"),), "partial", "cut", {"page": 3})
    ]


def test_large_jsonl_is_streamed(write, monkeypatch):
    path = write("a.jsonl", json_line({"text": "é" * 1000}) * 2500)
    monkeypatch.delattr(Path, "read_bytes")
    assert [document.text for document in read(path)] == ["é" * 1000] * 2500


def with_entity(**changes):
    return json_line({"text": "Orla", "entities": [{"start": 0, "end": 4, "label": "PER"} | changes]})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "x"}\n{"text": ', "a.jsonl, line 2 is not valid JSON"),
        ("a.jsonl", '["x"]', "line 1 is not a JSON object"),
        ("a.jsonl", '{"body": "x"}', "no \"text\" field, only \\['body'\\]"),
        ("a.jsonl", '{"text": null}', '"text" is None'),
        (
            "a.jsonl",
            '{"text": "x", "id": 2}\n{"text": "y"}',
            "line 2: an earlier document.*'2'",
        ),
        ("a.jsonl", '{"text": "x \\ud83d"}', "lone surrogate.*offset 2"),
        ("a.jsonl", '{"text": "x", "status": "done"}', "ok, partial, failed"),
        ("a.jsonl", with_entity(end=5), "entity 1 runs from 0 to 5"),
        ("a.jsonl", with_entity(text="Orl"), "its offsets hold 'Orla'"),
        ("a.jsonl", with_entity(score=7), "between 0 and 1"),
        ("a.jsonl", "\n", "Found no documents"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\x00\x00", "binary"),
        ("a.txt", "Orla rang.", "no entities marked"),
        ("a.pdf", "x", "Cannot read the format"),
        ("a.tsv", "id\ttext\n1\tOrla rang.\n", "Cannot read the format"),
        ("a.conll", "Orla B-PER\nrang O\nTavish\n", "line 3: cannot read 'Tavish'"),
        ("a.conll", "Orla B-PER\nrang O\nTavish PER\n", "line 3.*column 2"),
        ("a.conll", "Orla\nrang\n", "no column of entity tags"),
    ],
)
def test_bad_input_names_the_place(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content), gold=True)


def test_a_missing_path_or_a_run_folder_is_refused(write, tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read(tmp_path / "absent.txt")
    with pytest.raises(InputError, match=r"entities\.jsonl"):
        read(write("out/run.json", "{}").parent)


@settings(derandomize=True, deadline=None)
@given(st.text(min_size=1), st.text("a\ud83d\u2028\u2029\x85\n"))
def test_a_record_survives_its_line(text, note):
    document = Document("7", text, (Entity(0, 1, text[0], "X", 0.5),), "partial", "cut", {"note": note})
    line = json_line(to_record(document)).encode().decode()
    assert line.splitlines(keepends=True) == [line]
    assert from_record(json.loads(line), "here", "1", gold=True) == document


@pytest.mark.parametrize(
    "content",
    [
        "Edda B-PER\nVoss I-PER\nsaw O\n#Riga B-LOC\n",
        "Edda\tI-PER\r\nVoss\tI-PER\t\r\nsaw\tO\r\n#Riga\tI-LOC\r\n\t\r\n",
        "B-PER\tEdda\nE-PER\tVoss\nO\tsaw\nS-LOC\t#Riga",
        "token\ttag\nEdda\tB-PER\nVoss\tL-PER\nsaw\tO\n#Riga\tU-LOC",
        "-DOCSTART- -X- -X- O\nEdda N B-NP B-PER\nVoss N I-NP I-PER\nsaw VBD B-VP O\n#Riga NNP B-NP B-LOC\n",
        "#\tsource\t[date]\t\n1\tEdda\tB-PER\tO\n2\tVoss\tI-PER\tB-LOC\n3\tsaw\tO\tO\n4\t#Riga\tB-LOC\tO\n",
        "doc 0 Edda B-PER\ndoc 1 Voss I-PER\ndoc 2 saw O\ndoc 3 #Riga B-LOC\n",
        "# id 1\tdomain=en\nEdda _ _ B-PER\nVoss _ _ I-PER\nsaw _ _ O\n#Riga _ _ B-LOC\n\n\n",
    ],
)
@pytest.mark.parametrize("name", ["a.conll", "a.txt"])
def test_conll_dialects_read_alike(write, name, content):
    text = "Edda Voss saw #Riga"
    entities = (Entity(0, 9, "Edda Voss", "PER"), Entity(14, 19, "#Riga", "LOC"))
    assert read(write(name, content), gold=True) == [Document("1", text, entities)]
    assert read(write(name, content)) == [Document("1", text)]


def test_conll_tags_may_have_no_prefix(write):
    [document] = read(write("a.conll", "Edda PER\nVoss PER\nsaw O\nit O\nin O\nRiga geo-city\n"), gold=True)
    assert [(e.text, e.label) for e in document.entities] == [("Edda Voss", "PER"), ("Riga", "geo-city")]


@pytest.mark.parametrize("text", ["Vitamin B-12\nBomber B-52\n", "Type O\n", "Oslo\nLima\n", "# Notes\n", ""])
def test_text_that_only_resembles_conll_stays_text(write, text):
    assert read(write("a.txt", text)) == [Document("a.txt", text)]


@pytest.mark.parametrize(
    ("name", "sentences", "entities", "first_word"),
    [
        ("wnut17/wnut17train.conll", 3394, 1975, "@paulwalk"),
        ("wikigold/wikigold.conll.txt", 1696, 3558, "010"),
        ("mit_movie/test.txt", 2443, 5339, "are"),
        ("germeval2014/NER-de-test.tsv", 5100, 6178, "1951"),
        ("uner_german_pud/de_pud-ud-test.iob2", 1000, 1039, "„"),
        ("german_ler/ler_test.conll", 6673, 5322, "Wegen"),
        ("fewnerd/dev.txt", 11710, 27797, "The"),
        ("multiconer2_en/en-dev.conll", 871, 1296, "eli"),
    ],
)
def test_published_conll_files_read_as_they_are(shared, name, sentences, entities, first_word):
    documents = read(shared / "data" / name, gold=True)
    assert (len(documents), sum(len(document.entities) for document in documents)) == (sentences, entities)
    assert documents[0].text.split()[0] == first_word


def test_the_hard_conll_cases(shared, write):
    lines = (shared / "cases/extraction.jsonl").read_text(encoding="utf-8").strip().split("\n")
    cases = [case for case in map(json.loads, lines) if case["applies_to"] == "conll-reader"]
    assert cases
    for case in cases:
        [document] = read(write("a.conll", case["text"]), gold=True)
        assert document.entities == tuple(Entity(**entity) for entity in case["expected"]), case["id"]
