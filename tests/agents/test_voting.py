import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.annotation import Annotation, Outcome
from agents.self_annotator import as_demonstration
from agents.voting import Tally
from onoma import Entity
from onoma_core.settings import Settings

TEXT = "Ada Bo Cy"


def sample(**labels):
    return [
        Entity(TEXT.index(word), TEXT.index(word) + len(word), word, label) for word, label in labels.items()
    ]


def winners(*samples):
    return [(entity.text, entity.label, entity.score) for entity in Tally.of(TEXT, samples).winners()]


def test_the_span_is_voted_on_before_its_label():
    assert winners(sample(Ada="X"), sample(Ada="Y"), sample(Ada="Y"), [], []) == [("Ada", "Y", 0.4)]


def test_half_of_the_votes_is_not_enough():
    assert winners(sample(Ada="X"), []) == []


def test_a_tie_goes_to_the_label_seen_first():
    assert winners(sample(Ada="Y"), sample(Ada="X")) == [("Ada", "Y", 0.5)]


@settings(derandomize=True, max_examples=60, database=None)
@given(
    st.lists(st.dictionaries(st.sampled_from(TEXT.split()), st.sampled_from("XY")), min_size=1, max_size=7)
)
def test_winners_are_the_spans_with_a_majority(answers):
    majority = [word for word in TEXT.split() if 2 * sum(word in answer for answer in answers) > len(answers)]
    assert [text for text, _, _ in winners(*(sample(**answer) for answer in answers))] == majority


@pytest.mark.parametrize(
    ("strategy", "threshold", "kept"),
    [
        ("two-stage", 0.8, (["Ada", "Bo"], 0.8)),
        ("entity-threshold", 0.8, (["Ada"], 1.0)),
        ("sample-threshold", 0.6, (["Ada", "Bo", "Cy"], 0.6)),
        ("sample-threshold", 0.8, None),
    ],
)
def test_pool_strategies(strategy, threshold, kept):
    samples = [sample(Ada="X", Bo="X", Cy="X"), *[sample(Ada="X", Bo="X")] * 2, *[sample(Ada="X")] * 2]
    annotation = Annotation(Outcome(), Tally.of(TEXT, samples), {}, too_long=False)
    shown = as_demonstration(annotation, Settings(pool_strategy=strategy, pool_threshold=threshold))
    assert (shown and ([mention.text for mention in shown.mentions], shown.score)) == kept
