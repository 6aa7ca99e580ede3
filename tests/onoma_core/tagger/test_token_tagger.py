import json
from dataclasses import replace
from pathlib import Path

import pytest

from onoma_core.documents import Entity, Span
from onoma_core.errors import BackendError, InputError
from onoma_core.subwords import SubwordReader, batches_by_length
from onoma_core.tagger import TokenTagger
from onoma_core.tagger.bio import TaggedWord, to_entities, to_tags
from onoma_core.tagger.detectors import UNTYPED_LABEL, train_detector
from onoma_core.tagger.windows import windows
from tests.tiny_bert import labelled

DOCUMENTS = [
    labelled("orla flew to new york .", {"orla": "PER", "new york": "LOC", "york": "PER"}),
    labelled("tavish flew to bergens .", {"tavish": "PER", "bergens": "LOC"}),
    labelled("the rain fell .", {}),
    labelled("", {}),
]


def test_the_default_detector_reads_past_its_window(shared: Path) -> None:
    cases = map(json.loads, (shared / "cases/extraction.jsonl").read_text(encoding="utf-8").splitlines())
    case = next(case for case in cases if case["id"] == "long-tail")
    blank, tail, short = TokenTagger().tag([" ", case["text"], "🙂 Orla rang Tavish."])
    assert blank == []
    assert [replace(entity, score=1.0) for entity in tail] == [Entity(**gold) for gold in case["expected"]]
    assert [(entity.start, entity.text) for entity in short] == [(2, "Orla"), (12, "Tavish")]
    assert all(0.5 < entity.score <= 1 for entity in tail)


def test_a_detector_has_one_label_and_repeats_with_its_seed(tiny_bert, tmp_path):
    first, second = (train_detector(DOCUMENTS, tmp_path / name, base_model=tiny_bert) for name in "ab")
    assert TokenTagger(first).labels == (UNTYPED_LABEL,)
    assert (first / "model.safetensors").read_bytes() == (second / "model.safetensors").read_bytes()


def test_training_needs_entities(tiny_bert, tmp_path):
    with pytest.raises(InputError, match="no entities"):
        train_detector(DOCUMENTS[2:], tmp_path, base_model=tiny_bert)


def test_a_model_without_tags_is_refused(tiny_bert: str) -> None:
    with pytest.raises(BackendError, match="not an entity tagger"):
        TokenTagger(tiny_bert)


def test_windows_label_each_whole_word_once(tiny_bert: str) -> None:
    words = ["bergens", "rain", "orla\u0308", "."] * 70
    text = " \n".join(words)
    reader = SubwordReader(tiny_bert)
    found, parts = windows(text, reader)
    assert [text[start:end] for window in parts for start, end in found.spans[window.words]] == words
    assert all(len(window.ids) <= reader.capacity for window in parts)
    assert all(window.first_subwords[0] > 0 for window in parts[1:])


def test_special_tokens_and_broken_characters_are_ordinary_text(tiny_bert: str) -> None:
    reader = SubwordReader(tiny_bert)
    subwords = reader.read("[MASK] \ud800 orla")
    assert reader.tokenizer.mask_token_id not in subwords.ids
    assert subwords.spans[-1] == (9, 13)


def test_adjacent_entities_and_stray_inside_tags_stay_apart() -> None:
    spans = [Span(start, start + 1) for start in range(0, 10, 2)]
    tags = ["I-X", "B-X", "I-X", "I-Y", "O"]
    entities = to_entities("a b c d e", [TaggedWord(*word, 0.5) for word in zip(spans, tags, strict=True)])
    assert [(entity.text, entity.label) for entity in entities] == [("a", "X"), ("b c", "X"), ("d", "Y")]
    assert to_tags(spans, entities) == ["B-X", "B-X", "I-X", "B-Y", "O"]


def test_batches_group_similar_lengths() -> None:
    assert list(batches_by_length([2000, 3, 500, 5], "cpu")) == [[1, 3], [2], [0]]
