from dataclasses import replace

import numpy as np
import pytest

from onoma_core.documents import Entity, Span
from onoma_core.subwords import SubwordReader
from onoma_core.tagger.bio import levels, tag_names
from onoma_core.tagger.examples import examples, weighed
from onoma_core.tagger.lessons import Lesson, agreement, hold_out, in_passages
from onoma_core.tagger.likely_spans import Chances, SpanDecoder
from onoma_core.tagger.students import score_on
from onoma_core.tagger.windows import SPAN_SUBWORDS, Words, passages
from tests.tiny_bert import labelled


def lesson(text, labels, disputed=None):
    return Lesson(text, labelled(text, labels).entities, labelled(text, disputed or {}).entities)


def test_only_equal_spans_with_equal_labels_are_agreed():
    text = "orla flew to new york or bergen"
    one = lesson(text, {"orla": "PER", "new york": "LOC", "bergen": "LOC"})
    agreed = agreement([one, lesson(text, {"orla": "PER", "york": "LOC", "bergen": "PER"})])
    assert [entity.text for entity in agreed.entities] == ["orla"]
    assert [entity.text for entity in agreed.disputed] == ["new york", "york", "bergen", "bergen"]
    assert Lesson.of(agreed.as_document(), "") == agreed


def test_disputed_words_and_later_subwords_carry_no_weight(tiny_bert):
    reader, tags = SubwordReader(tiny_bert), tag_names(["LOC"])
    taught = lesson("orla flew to new bergens", {"bergens": "LOC"}, {"orla": "LOC", "new bergens": "LOC"})
    (example,) = examples(taught, reader, {"LOC": 2}, 1)
    assert example.tags.weights[:, 0].tolist() == [0, 1, 1, 0, 1, 0]
    assert tags[example.tags.classes[4, 0]] == "B-LOC"
    assert not list(examples(lesson("orla", {}, {"orla": "LOC"}), reader, {"LOC": 1}, 1))


def test_a_span_is_taught_unless_it_is_disputed_or_lies_in_disputed_words(tiny_bert):
    taught = lesson(
        "orla flew to new bergens", {"bergens": "LOC"}, {"orla flew": "LOC", "new bergens": "LOC"}
    )
    (example,) = examples(taught, SubwordReader(tiny_bert), {"LOC": 2}, 1)
    # By first subword, then by further subwords. "bergens" is two.
    assert example.spans.weights[:, :6].tolist() == [
        [0, 0, 1, 1, 0, 1],
        [0, 1, 1, 0, 1, 0],
        [1, 1, 0, 1, 0, 0],
        [0, 0, 0, 0, 0, 0],
        [0, 2, 0, 0, 0, 0],
        [0, 0, 0, 0, 0, 0],
    ]
    assert np.argwhere(example.spans.classes).tolist() == [[4, 1]]


def test_votes_shift_weight_between_entities_and_not_away_from_them():
    sure, unsure = (Entity(0, 1, "a", "X", score) for score in (0.5, 0.4))
    first, second = (entity.score for entity in weighed([Lesson("a", (sure, unsure))])[0].entities)
    assert first > 1 > second
    assert first + second == pytest.approx(2)
    votes = weighed([Lesson("a", (replace(sure, score=1),) * 2 + (sure,))])[0].entities
    assert (first / second, votes[0].score / votes[2].score) == pytest.approx((1.25, 8))


def test_a_find_in_a_disputed_span_is_neither_right_nor_wrong():
    taught = lesson("orla tavish rain", {"orla": "PER"}, {"tavish": "PER"})
    found = labelled(taught.text, dict.fromkeys(taught.text.split(), "PER")).entities
    span = score_on([taught], [found]).span
    assert (span.correct, span.predicted) == (1, 2)


def test_levels_go_from_the_outermost_to_the_innermost():
    entities = labelled("a b c d", {"a b c": "X", "b c": "X", "c": "X", "d": "X"}).entities
    texts = [[entity.text for entity in level] for level in levels(entities)]
    assert texts == [["a b c", "d"], ["b c", "d"], ["c", "d"]]


def test_passages_keep_abbreviations_and_entities_whole():
    text = "Es sprach Dr. rer. nat. Anna Weiß darüber. Neu\n\nEr hörte Hallo Fremder! Live gestern."
    assert [text[start:end].strip() for start, end in passages(text)][:2] == [text[:42], "Neu"]
    last = in_passages([lesson(text, {"Hallo Fremder! Live": "SONG"})])[-1]
    (entity,) = last.entities
    assert last.text.startswith("Er hörte")
    assert last.text[entity.start : entity.end] == entity.text


def test_held_out_lessons_share_no_text_and_spare_rare_labels():
    common = [lesson(f"orla {number % 30}", {"orla": "PER"}) for number in range(60)]
    rare = [lesson(f"bergen {number}", {"bergen": "LOC"}) for number in range(9)]
    kept, held = hold_out(common + rare, 20, seed=0)
    assert len(held) == 20
    assert set(rare) <= set(kept)
    assert not set(held) & set(kept)
    assert held != hold_out(common + rare, 20, seed=1)[1]


ABC = Words([Span(0, 1), Span(2, 3), Span(4, 5)], [0, 1, 3], [0, 2, 3])


def test_the_span_head_adds_spans_and_overrules_labels():
    tags = np.array([[0, 1, 0, 0, 0], [1, 0, 0, 0, 0], [1, 0, 0, 0, 0]])[:, None]
    spans = np.zeros((3, SPAN_SUBWORDS, 3))
    spans[0, 0, 2] = spans[1, 2, 1] = 0.8
    spans[1, 0, 1] = 1  # It ends inside a word.
    found = SpanDecoder(tag_names("XY"), 0.5)("a b c", ABC, Chances(tags, spans))
    assert found == [Entity(0, 1, "a", "Y", 0.6), Entity(2, 5, "b c", "X", 0.6)]


def test_a_name_stays_whole_where_the_words_hesitate_between_labels():
    # O, B-X, I-X, B-Y, I-Y
    chances = np.array([[0, 0.9, 0, 0.1, 0], [0, 0, 0.4, 0, 0.6], [0.6, 0.4, 0, 0, 0]])[:, None]
    whole = Entity(0, 3, "a b", "X", 0.65)
    assert SpanDecoder(tag_names("XY"), 0.5)("a b c", ABC, Chances(chances)) == [whole]
    assert SpanDecoder(tag_names("XY"), 0.3)("a b c", ABC, Chances(chances)) == [
        whole,
        replace(whole, start=4, end=5, text="c", score=0.4),
    ]
