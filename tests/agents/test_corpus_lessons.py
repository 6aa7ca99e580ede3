import numpy as np
import pytest

from agents.annotation import Outcome
from agents.corpus_lessons import Lessons, _Ridge
from agents.evidence import Opinion, Sentence
from agents.proposer import Candidate, Proposal
from agents.spelling import capitals_mark_names, spelling_cues, with_usual_capitals
from onoma_core.documents import Span


def sentence(text, vectors, spans=None):
    spans = spans or [Span(n, n + 1) for n in range(len(vectors))]
    candidates = [Candidate(span, "", 0, 0, np.zeros(3)) for span in spans]
    return Sentence(Proposal(text, Outcome(), [], candidates), np.array(vectors, float), None, None)


def opinion(spans, labels):
    return Opinion(np.array(spans, float), np.eye(2)[labels])


@pytest.mark.parametrize("in_sample", [True, False])
def test_a_mention_learns_from_those_like_it_and_not_from_itself(in_sample):
    sample = [sentence(str(n), [[1, 0], [0, 1]]) for n in range(5)]
    opinions = [opinion([0.9, 0.1], [0, 1])] * 5
    odd, mistaken = sentence("odd", [[1, 0], [0, 1]]), opinion([0.1, 0.9], [1, 0])
    lessons = Lessons(sample + [odd] * in_sample, opinions + [mistaken] * in_sample)
    evidence = lessons.evidence(odd, mistaken)
    assert evidence.span["lessons.taught"][0] > 0 > evidence.span["lessons.taught"][1]
    assert evidence.label["lessons.taught"].argmax(axis=1).tolist() == [0, 1]


def test_a_new_sentence_is_predicted_as_if_it_had_been_in_the_sample():
    chance = np.random.default_rng(0)
    vectors, values, noise = chance.normal(size=(12, 5)), chance.random((12, 3)), chance.random(12) + 0.1
    similarity, mean = vectors @ vectors.T, np.full(3, 0.5)
    without = _Ridge(similarity[:9, :9], noise[:9], values[:9], mean)
    predicted = without.left_out_of_new(similarity[9:, :9], similarity[9:, 9:], noise[9:], values[9:])
    assert predicted == pytest.approx(_Ridge(similarity, noise, values, mean).left_out[9:])


def test_an_empty_sample_teaches_nothing_but_rivals_still_count():
    crossing = sentence("new", [[1, 0]] * 3, [Span(0, 4), Span(2, 6), Span(6, 8)])
    evidence = Lessons([], []).evidence(crossing, opinion([0.2, 0.7, 0.9], [0, 0, 0]))
    assert not evidence.span["lessons.taught"].any()
    assert evidence.span["lessons.best_rival"].tolist() == [0.7, 0.2, 0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She met Carla von Thal at the station.", True),
        ("i hope they never die", True),
        ("Elle a vu Marc à Lyon.", True),
        ("Der Zug fährt nach Ulm.", False),
        ("林晓舟搬到了青岛，在 IBM 工作。", False),
    ],
)
def test_capitals_mark_names_except_in_german_and_other_scripts(text, expected):
    assert capitals_mark_names(text) is expected


def test_a_german_article_marks_a_noun():
    text = "Der alte Zug fährt nach Ulm."
    cues = [spelling_cues(text, span)["german_noun_with_article"] for span in (Span(9, 12), Span(24, 27))]
    assert cues == [True, False]


def test_a_word_gets_the_capital_that_it_usually_has():
    known = {"Canada": [7], "canada": [3, 4], "will": [1], "Will": [9], "Oslo": [8]}
    recased = with_usual_capitals("CANADA will visit canada", lambda word: known.get(word, [5, 5, 5]))
    assert recased == "Canada will visit Canada"
