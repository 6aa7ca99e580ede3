import random
import unicodedata
from dataclasses import replace
from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma_core.documents import Entity, Mention
from onoma_core.formats.inputs import read_documents
from onoma_core.grounding import Dropped, ground, without_overlaps
from onoma_core.scoring import score
from onoma_core.word_edges import words

TRICKY_TEXT = st.text("abAß İ-'’.\n\u00ad\u200b\u200d\u0301林서울에😀", max_size=30)


def placed(text, *mentions, nested=False):
    entities = ground(text, [Mention(*mention) for mention in mentions], nested=nested).entities
    return [(e.start, e.text, e.label) for e in entities]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IL-2R's  a_b", ["IL", "-", "2R", "'", "s", "a", "_", "b"]),
        ("Rene\u0301e co\u00adop हिन्दी", ["Rene\u0301e", "co\u00adop", "हिन्दी"]),
        ("hi👩\u200d🔬🇫🇷\u200b", ["hi", "👩\u200d🔬", "🇫🇷"]),
        ("去IBM東京タワー", ["去", "IBM", "東", "京", "タ", "ワ", "ー"]),
        ("Apple은 서울에서는 한국어", ["Apple", "은", "서울", "에서", "는", "한국어"]),
    ],
)
def test_words(text, expected):
    assert [text[start:end] for start, end in words(text)] == expected


@pytest.mark.parametrize(
    ("text", "written", "expected"),
    [
        ("Petra Holloway, Petra\r\n  Holloway", "Petra Holloway", ["Petra Holloway", "Petra\r\n  Holloway"]),
        ("Petra\u00a0Hollo\u00adway", "Petra Holloway", ["Petra\u00a0Hollo\u00adway"]),
        ("by Pet\u200bra", "Petra", ["Pet\u200bra"]),
        ("Couch 's Division", "Couch's Division", ["Couch 's Division"]),
        ("Couch’s Division", "Couch 's", ["Couch’s"]),
        ("Do n't Stop", "Don't Stop", ["Do n't Stop"]),
        ("Bose–Einstein “gas”", 'Bose-Einstein "gas"', ["Bose–Einstein “gas”"]),
        ("in Malmö", unicodedata.normalize("NFD", "Malmö"), ["Malmö"]),
        ("Straße GIESSEN", "Gießen", ["GIESSEN"]),
        ("İzmir ve İstanbul", "istanbul", ["İstanbul"]),
        ("ＩＢＭの", "IBM", ["ＩＢＭ"]),
        ("us and the US", "US", ["US"]),
        ("to Oslo", '**"Oslo"**', ["Oslo"]),
        ("C++ and C#", "C++", ["C++"]),
        ("하와이에서는 김철수입니다", "하와이", ["하와이"]),
        ("하와이에서는 김철수입니다", "김철수", ["김철수"]),
        ("ไปกรุงเทพวันนี้", "กรุงเทพ", ["กรุงเทพ"]),
        ("a notable case with no table", "no table", ["no table"]),
        ("한국어 동서울", "한국", []),
        ("한국어 동서울", "서울", []),
        ("methane", "ethane", []),
        ("Rene\u0301", "Rene", []),
        ("University of Oslo", "University of Bergen", []),
        ("a b", " \u200b", []),
    ],
)
def test_a_mention_is_found_as_whole_words(text, written, expected):
    assert [found for _, found, _ in placed(text, (written, "X"))] == expected


def test_labels_go_to_free_occurrences_in_answer_order():
    text = "Jordan Bank sent Jordan to Jordan"
    assert placed(text, ("Jordan", "PER"), ("Jordan", "LOC"), ("Jordan Bank", "ORG")) == [
        (0, "Jordan Bank", "ORG"),
        (17, "Jordan", "PER"),
        (27, "Jordan", "LOC"),
    ]


def test_an_exact_spelling_beats_a_loose_one():
    assert placed("Apple, apple", ("APPLE", "ORG"), ("apple", "FOOD")) == [
        (0, "Apple", "ORG"),
        (7, "apple", "FOOD"),
    ]


def test_dropped_mentions_say_why():
    written = [
        ("New York", "LOC"),
        ("York", "LOC"),
        ("New York", "ORG"),
        ("Lima", "LOC"),
        ("New York", "LOC"),
    ]
    assert sorted(ground("New York", [Mention(*m) for m in written], nested=False).dropped) == [
        Dropped("Lima", "LOC", "not in the text"),
        Dropped("New York", "ORG", "already has another label"),
        Dropped("York", "LOC", "overlaps another mention"),
    ]


def test_without_overlaps_prefers_score_then_length():
    long, inner = Entity(0, 5, "a b c", "X", 0.6), Entity(0, 1, "a", "Y", 0.8)
    twin, crossing = replace(long, label="Z", score=0.5), Entity(4, 7, "c d", "X", 0.6)
    entities = [crossing, twin, long, inner]
    assert without_overlaps(entities, nested=False) == [inner, crossing]
    assert without_overlaps(entities, nested=True) == [inner, long]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TRICKY_TEXT, st.lists(st.tuples(st.integers(0, 30), st.integers(1, 8))), st.booleans())
def test_entities_lie_on_word_edges_and_never_conflict(text, slices, nested):
    units = words(text)
    assert all(a.end <= b.start for a, b in pairwise(units))
    assert not any(character.isspace() for start, end in units for character in text[start:end])
    mentions = [Mention(text[start : start + length], str(start % 2)) for start, length in slices]
    entities = ground(text, mentions, nested=nested).entities
    assert all(text[e.start : e.end] == e.text for e in entities)
    assert {e.start for e in entities} <= {unit.start for unit in units}
    assert {e.end for e in entities} <= {unit.end for unit in units}
    for a, b in combinations((e.span for e in entities), 2):
        assert not a.overlaps(b) or (nested and a.contains(b) != b.contains(a))


@pytest.mark.parametrize("listed_once", [False, True])
def test_gold_mentions_in_any_order_give_back_the_gold_spans(shared, listed_once):
    gold = list(read_documents([shared / "data/crossner/science/test.txt"], gold=True))
    shuffler = random.Random(0)
    predicted = []
    for document in gold:
        mentions = [Mention(e.text, e.label) for e in document.entities]
        mentions = list(dict.fromkeys(mentions)) if listed_once else mentions
        shuffler.shuffle(mentions)
        predicted.append(replace(document, entities=ground(document.text, mentions, nested=False).entities))
    assert score(predicted, gold).span.f1 >= 99.5
