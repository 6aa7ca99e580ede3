import gzip
import io
import json
import os
import sys
import threading
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma_core.documents import Document, Entity
from onoma_core.errors import InputError
from onoma_core.formats.inputs import InputFiles, read_documents
from onoma_core.formats.json_files import json_records
from onoma_core.formats.limits import MAX_CHARACTERS, MAX_NESTING
from onoma_core.formats.records import from_record, json_line, record_line, to_record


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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv"])
def test_large_files_are_streamed_in_any_encoding(write, name, encoding):
    texts = ["plain " * 500] * 1500 + ["Inés left."]
    records = [json.dumps({"text": text}, ensure_ascii=False) for text in texts]
    content = {"a.jsonl": "\n".join(records), "a.json": f"[{','.join(records)}]"}.get(name)
    path = write(name, (content or "\n".join(["text", *texts])).encode(encoding))
    tracemalloc.start()
    assert all(d.text == text for d, text in zip(read_documents([path]), texts, strict=True))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_500_000 < path.stat().st_size


@pytest.mark.parametrize(
    "content",
    [
        '[{"id": 1, "text": "Orla left."}, {"id": 2, "text": "It rained."}]',
        '["Orla left.", "It rained."]',
        '{\n "text": "Orla left."\n}\n{\n "text": "It rained."\n}\n',
        '{"articles": [{"body": "Orla left."}, {"body": "It rained."}], "count": 2}',
        '{"ID": 1.0, "Text": "Orla left."},\r\n\r\n\ufeff{"id": "2", "text": "It rained."}',
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.JSONL"])
def test_json_in_any_arrangement(write, name, content):
    assert read(write(name, content)) == [Document("1", "Orla left."), Document("2", "It rained.")]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.dictionaries(st.text(), st.text() | st.booleans() | st.floats(-9, 9))), st.integers(1, 9))
def test_json_reads_the_same_in_pieces_of_any_size(records, size):
    text = json.dumps(records, indent=1)
    pieces = (text[start : start + size] for start in range(0, len(text), size))
    assert [record for _, record in json_records(pieces, "here")] == records


def test_globs_and_files_of_one_name(write):
    for name in (
        "in/a/x.txt",
        "in/b/x.txt",
        "in/b/logo.png",
        "in/b/~$x.txt",
        "in/out/run.json",
        "in/out/entities.partial.jsonl",
        "in/out/x.txt",
    ):
        write(name, "Some text")
    assert [document.id for document in read(Path("in/**/*.txt"))] == ["a/x.txt", "b/x.txt"]
    assert [d.id for d in read(Path("in/a/x.txt"), Path("in/b/x.txt"))] == ["in/a/x.txt", "in/b/x.txt"]
    assert read(write("notes [1].txt", "Some text"))[0].id == "notes [1].txt"
    with pytest.raises(InputError, match="No file matches"):
        read(Path("in/*.csv"))


@pytest.mark.parametrize(
    "content",
    [
        b"Orla left .",
        b'{"text": "Orla left ."}\n',
        b"year;text\n1990;Orla left .\n",
        b"Orla B-PER\nleft O\n. O\n",
        b"<!DOCTYPE html><p>Orla left .",
        gzip.compress(b'["Orla left ."]'),
    ],
)
def test_standard_input_is_recognised_and_can_be_read_twice(monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    files = InputFiles([Path("-")], gold=False, text_column=None)
    assert [document.text for _ in range(2) for document in files.read()] == ["Orla left ."] * 2


def test_a_named_pipe_can_be_read_twice():
    os.mkfifo("pipe")
    threading.Thread(target=Path("pipe").write_text, args=("Orla left.",), daemon=True).start()
    files = InputFiles([Path("pipe")], gold=False, text_column=None)
    assert list(files.read()) == list(files.read()) == [Document("pipe", "Orla left.")]


@pytest.mark.parametrize("name", ["a.txt.gz", "a.jsonl.gz"])
def test_a_document_past_the_limit_is_refused(write, name):
    path = write(name, gzip.compress(b'"' + b"a" * (MAX_CHARACTERS + 1) + b'"', 1))
    with pytest.raises(InputError, match="over the limit of 50,000,000 characters"):
        read(path)


@pytest.mark.parametrize("depth", [MAX_NESTING, 100_000])
def test_nesting_past_the_limit_is_refused(write, depth):
    def nested(levels):
        return write("a.jsonl", f'{{"text": "x", "more": {"[" * levels}{"]" * levels}}}')

    assert read(nested(MAX_NESTING - 1))[0].text == "x"
    with pytest.raises(InputError, match="line 1 is nested over the limit"):
        read(nested(depth))


def with_entity(**changes):
    return json_line({"text": "Orla", "entities": [{"start": 0, "end": 4, "label": "PER"} | changes]})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "x"}\n{"text": ', "a.jsonl, line 2 is not valid JSON"),
        ("a.jsonl", "[7]", "line 1, record 1 is not a JSON object"),
        ("a.jsonl", '{"text": "x"}\n{"body": "x"}', "line 2 has no field 'text'"),
        ("a.jsonl", '{"text": null}', '"text" is None'),
        ("a.jsonl", '{"text": "x", "id": 2}\n{"text": "y"}', "line 2: an earlier document.*'2'"),
        ("a.jsonl", '{"text": "x \\ud83d"}', "lone surrogate.*offset 2"),
        ("a.jsonl", '{"data": {"text": "Orla left."}, "lang": "en"}', "text is in none of 'data', 'lang'"),
        ("a.json", '{"body": "Orla left for Oslo.", "tags": [{"name": "travel"}]}', "'body' or in.*'tags'"),
        ("a.txt", "Inés left.".encode("mac_roman"), "Save it as UTF-8"),
        ("a.txt", "Lech Wałęsa pojechał do Wrocławia.".encode("cp1250"), "Save it as UTF-8"),
        ("a.jsonl", "\n", "Found no documents"),
        ("a.json", '[{"text": "x"},\n{"text": "y"}', "ends inside its list"),
        ("a.json", '// note\n[{"text": "x"}]', "line 1 is not valid JSON"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\x00\x00", "binary"),
        ("a.txt", "Иван уехал в Москву.".encode("cp1251"), "Save it as UTF-8"),
        ("a.txt", "Inés left.".encode() + b" Caf\xe9.", "Save it as UTF-8"),
        ("a.txt", "Orla left.".encode("utf-16-le"), "byte order mark"),
        ("a.txt.gz", gzip.compress(b"Orla left.")[:-9], "damaged gzip"),
        ("a.rtf", "x", "Cannot read the format"),
        ("a.conll", "Orla B-PER\nrang O\nTavish\n", "line 3: cannot read 'Tavish'"),
        ("a.conll", "Orla B-PER\nrang O\nTavish PER\n", "line 3.*column 2"),
    ],
)
def test_bad_input_names_the_place(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "x", "status": "done", "entities": []}', "ok, partial, failed"),
        ("a.jsonl", with_entity(end=5), "entity 1 runs from 0 to 5"),
        ("a.jsonl", with_entity(text="Orl"), "its offsets hold 'Orla'"),
        ("a.jsonl", with_entity(score=7), "between 0 and 1"),
        ("a.jsonl", '{"text": "Orla", "spans": [[0, 4, "PER"]]}', "no entities marked"),
        ("a.csv", "id,text\n1,Orla rang.", "no entities marked"),
        ("a.txt", "Orla rang.", "no entities marked"),
        ("a.conll", "Orla\nrang\n", "no column of entity tags"),
        ("a.conll", "0\tOrla\t(person-1\n1\trang\t_\n", "person-1 do not pair up"),
    ],
)
def test_bad_gold_names_the_place(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content), gold=True)


def test_a_missing_path_or_a_run_folder_is_refused(write, tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read(tmp_path / "absent.txt")
    with pytest.raises(InputError, match=r"entities\.jsonl"):
        write("out/entities.jsonl", "")
        read(write("out/run.json", "{}").parent)


def test_a_run_json_of_the_users_own_hides_no_folder(write):
    write("in/sport/run.json", '{"text": "Orla ran."}')
    assert [document.text for document in read(Path("in"))] == ["Orla ran."]


@settings(derandomize=True, deadline=None)
@given(st.text(min_size=1), st.text("a\ud83d\u2028\u2029\x85\n"))
def test_a_record_survives_its_line(text, note):
    document = Document("7", text, (Entity(0, 1, text[0], "X", 0.5),), "partial", "cut", {"note": note})
    line = json_line(to_record(document)).encode().decode()
    assert line.splitlines(keepends=True) == [line]
    assert from_record(json.loads(line), "here", "1", gold=True) == document


def test_a_long_record_written_in_pieces_is_the_same_line():
    text = '"entities": [\u2028' * 2500
    entities = tuple(Entity(n, n + 14, text[n : n + 14], "X") for n in range(0, len(text), 14))
    document = Document('"text": "entities": [', text, entities, meta={"more": {"entities": []}})
    pieces = list(record_line(document))
    assert (len(pieces), "".join(pieces)) == (8, json_line(to_record(document)))


def test_a_users_fields_with_our_names_are_all_kept(write):
    own = {"status": "open", "input_status": "new", "entities": ["Anna"]}
    (document,) = read(write("a.jsonl", json_line({"text": "Anna left."} | own)))
    assert document.meta == {"input_input_status": "open", "input_status": "new", "input_entities": ["Anna"]}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_utf8_gives_an_id_that_can_be_read_back(write):
    (document,) = read(write(os.fsdecode(b"caf\xe9.txt"), "Orla left."))
    assert from_record(json.loads(json_line(to_record(document))), "", "", gold=True) == document
