from pathlib import Path

import pytest

from onoma_core.errors import InputError
from onoma_core.formats.labels_file import load_labels
from onoma_core.labels import Label, LabelSet, TitleRule


def from_yaml(tmp_path, content):
    path = tmp_path / "labels.yaml"
    path.write_text(content, encoding="utf-8")
    return list(load_labels(str(path)))


@pytest.mark.parametrize(
    "spec", ["PER, a/b,", ["PER", Label("a/b")], {"PER": None, "a/b": ""}, LabelSet(["PER", "a/b"])]
)
def test_names_come_in_any_container(spec):
    assert list(load_labels(spec)) == [Label("PER"), Label("a/b")]


def test_a_long_list_of_names_is_not_tried_as_a_path():
    assert len(load_labels(",".join(f"label {number}" for number in range(100)))) == 100


@pytest.mark.parametrize(
    "content",
    [
        "format: 1\nlabels:\n- {name: NO, description: a gas, size: 3, raw_types: [x]}\n- 1.0\n",
        "- NO: a gas\n- name: 1.0\n",
        "labels:\n  NO: >\n    a\n    gas\n  1.0:\n",
        "\ufeffformat: 1\r\nNO: {description: a gas}\r\n1.0: {}\r\n",
    ],
)
def test_yaml_layouts_read_alike_and_scalars_stay_strings(tmp_path, content):
    assert from_yaml(tmp_path, content) == [Label("NO", "a gas"), Label("1.0")]


def test_examples_and_prompt_name(tmp_path):
    content = "YR: {examples: [1999, 007], prompt_name: year}"
    assert from_yaml(tmp_path, content) == [Label("YR", "", ("1999", "007"), "year")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("labels:\n- {name: PER, descripton: x}", "unknown key 'descripton'"),
        ("labels: [PER]\nmodel: x", "unknown key 'model'"),
        ("format: 2\nlabels: [PER]", "Upgrade"),
        ("labels:\n- description: x", "Label 1 .* no name"),
        ("PER: a\nPER: b", "line 2.*given twice"),
        ("PER: a\nORG: b: c", "line 2 is not valid YAML"),
        ("PER: {examples: Orla}", "Write a list"),
        ("lables: [PER, ORG]", "description of 'lables'"),
        ("labels: []", "Got 0 labels"),
        ("", "Expected a list"),
    ],
)
def test_mistakes_name_the_file_and_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"labels\.yaml.*{message}"):
        from_yaml(tmp_path, content)


@pytest.mark.parametrize("spec", ["absent.yaml", "types.YML", "./absent", "/no/such/labels"])
def test_a_missing_file_is_not_a_label(spec):
    with pytest.raises(InputError, match="Cannot read"):
        load_labels(spec)


ENTRIES = ("Universität Köln", "Physik, angewandte", "O’Neill")


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("a.txt", "# from the web\nUniversität  Köln \n\nPhysik, angewandte\nO’Neill\nO’Neill", "utf-8-sig"),
        ("a.TXT", 'Universität Köln\r\n"Physik, angewandte"\r\nO’Neill\r\n', "utf-16"),
        ("a.txt", "Universität Köln\t\rPhysik, angewandte\rO’Neill", "cp1252"),
        ("a.csv", "Liste;\n\nNr;NAME\n1;Universität Köln\n;\n2;Physik, angewandte\n3;O’Neill\n", "cp1252"),
    ],
)
def test_word_lists_read_as_people_save_them(tmp_path, name, content, encoding):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists" / name).write_bytes(content.encode(encoding))
    source = "{file: a.csv, column: name}" if name == "a.csv" else name
    (tmp_path / "lists/labels.yaml").write_text(f"X:\n  words: {source}\n  titles: {source}\n")
    labels = load_labels(tmp_path / "lists/labels.yaml")
    assert list(labels) == [Label("X", words=ENTRIES)]
    assert labels.title_rules == (TitleRule("X", ENTRIES, "person"),)


@pytest.mark.parametrize(
    ("source", "content", "message"),
    [
        ("a.txt", "\n", "holds no words"),
        ("a.txt", "Oslo, Lima, Bonn", "on one line"),
        ("a.txt", "Oslo\nLima\t2", "line 2 holds a tab"),
        ("a.csv", "Oslo\nLima", "Name its column"),
        ("{file: a.csv, column: town}", "city,n\nOslo,1", "no column 'town'"),
        ("{file: labels.yaml}", "", "is no word list"),
        ("absent.txt", "", "Cannot read"),
    ],
)
def test_a_doubtful_word_list_is_refused(tmp_path, source, content, message):
    for name in ("a.txt", "a.csv"):
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        from_yaml(tmp_path, f"X:\n  words: {source}")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "labels.yaml",
            "Labels:\n- Name:\u00a0“PER”\n  Prompt name: human\n  EXAMPLES: [Orla, Tavish]\n- ORG",
        ),
        (
            "labels.csv",
            "My labels\n\nName;Prompt name;Examples;Note\nPER;human;Orla, Tavish;x\n;;;\nORG;;;\n",
        ),
    ],
)
def test_keys_may_be_in_any_case_and_labels_in_a_table(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert list(load_labels(name)) == [Label("PER", "", ("Orla", "Tavish"), "human"), Label("ORG")]


def test_a_text_file_may_hold_a_name_on_each_line(tmp_path):
    (tmp_path / "labels.txt").write_text("cell type\r\n\r\nDNA\r\n")
    assert load_labels("labels.txt").names == ("cell type", "DNA")


def test_limits_are_refused_at_once(tmp_path):
    assert len(load_labels([f"l{number}" for number in range(200)])) == 200
    with pytest.raises(InputError, match="Got 201 labels"):
        load_labels([f"l{number}" for number in range(201)])
    with pytest.raises(InputError, match="limit of 100 levels"):
        from_yaml(tmp_path, "[" * 150)
    doubling = "".join(f"&a{n + 1} [*a{n}, *a{n}], " for n in range(60))
    with pytest.raises(InputError, match="description of 'X'"):
        from_yaml(tmp_path, f"X: [&a0 [x], {doubling}]")


def test_the_german_example_s_lists_load():
    labels = load_labels(Path(__file__).parents[2] / "examples/academic/labels.yaml")
    assert "Dr. rer. nat." in labels.title_rules[0].titles
    assert [bool(label.words) for label in labels] == [False, True, True]
