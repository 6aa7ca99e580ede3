import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma_core.documents import Document, Entity
from onoma_core.errors import InputError
from onoma_core.formats.conll import read_conll
from onoma_core.formats.inputs import read_documents


def read(path, gold=False):
    return list(read_documents([path], gold=gold))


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
        "Edda b-PER\nVoss i-per\nsaw o\n#Riga b-LOC\n",
        "# id 1\tdomain=en\nEdda _ _ B-PER\nVoss _ _ I-PER\nsaw _ _ O\n#Riga _ _ B-LOC\n\n\n",
    ],
)
@pytest.mark.parametrize("name", ["a.conll", "a.txt"])
def test_conll_dialects_read_alike(write, name, content):
    text = "Edda Voss saw #Riga"
    entities = (Entity(0, 9, "Edda Voss", "PER"), Entity(14, 19, "#Riga", "LOC"))
    assert read(write(name, content), gold=True) == [Document("1", text, entities)]
    assert read(write(name, content)) == [Document("1", text)]


@pytest.mark.parametrize("row", ["{1} NN B-NP {2}", "{0}\t{1}\t{2}", "{2}\t{1}"])
def test_tokens_that_resemble_tags_stay_tokens(write, row):
    tagged = [("B-52", "B-X"), ("e-mail", "O"), ("on", "O"), ("I-95", "B-X")]
    content = "\n".join(row.format(number, *pair) for number, pair in enumerate(tagged, 1))
    [document] = read(write("a.conll", content), gold=True)
    assert (document.text, len(document.entities)) == ("B-52 e-mail on I-95", 2)


def test_odd_white_space_is_no_part_of_a_label(write):
    assert read(write("a.conll", "Orla S-PER\x0b\n"), gold=True)[0].entities[0].label == "PER"


PIECES = ["\n", "\n\n", "\t", " ", "O", "B-", "I-X", "B-X", "#", "-DOCSTART-", "²", "1", "_", "(a-1", "a-1)"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_file_gives_true_offsets_or_names_its_place(content):
    try:
        documents = [document for _, document in read_conll(content.split("\n"), "here", gold=True)]
    except InputError as error:
        assert str(error).startswith("here")
    else:
        assert all(d.text[e.start : e.end] == e.text != "" for d in documents for e in d.entities)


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
        ("wnut17/emerging.test.annotated", 1287, 1079, "&"),
        ("gum/test/GUM_bio_dvorak.conll", 1, 223, "Antonín"),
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


@pytest.mark.parametrize(("first", "second"), [("B_PER", "I_PER"), ("PER-B", "PER-I"), ("B", "I")])
def test_tags_in_another_spelling_are_not_taken_for_labels(write, first, second):
    with pytest.raises(InputError, match=f"has the tag '{first}'"):
        read(write("a.conll", f"Anna {first}\nBerg {second}\nleft O\n"), gold=True)
