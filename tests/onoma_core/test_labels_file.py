import pytest

from onoma_core.errors import InputError
from onoma_core.formats.labels_file import load_labels
from onoma_core.labels import Label, LabelSet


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
