from collections import Counter

from agents.mention_pool import MentionPool
from agents.voting import Tally
from onoma_core.documents import Entity, Span


def span_of(text, mention):
    return Span(text.index(mention), text.index(mention) + len(mention))


def tally(text, **votes):
    return Tally(text, 3, {span_of(text, mention): Counter(labels) for mention, labels in votes.items()})


SURE = tally("We gave them aspirin in May", aspirin={"drug": 2, "painkiller": 1}, May={"date": 3})
DOUBTFUL = tally("Aspirin helped, said Orla to J and to Tavish", Aspirin={"drug": 1}, helped={"drug": 2})
POOL = MentionPool([SURE, DOUBTFUL])


def test_a_string_that_is_sure_once_is_a_mention_wherever_it_was_listed():
    found = [POOL.sure_mentions(each, [], nested=False) for each in (SURE, DOUBTFUL)]
    assert [[(e.text, e.label) for e in each] for each in found] == [
        [("aspirin", "drug")],
        [("Aspirin", "drug")],
    ]
    assert POOL.types_of(found[1][0]) == {"drug": 0.75, "painkiller": 0.25}


def test_the_detector_alone_adds_only_sure_and_whole_names():
    scores = {"Orla": 0.99, "J": 0.99, "Tavish": 0.6}
    detected = [Entity(*span_of(DOUBTFUL.text, name), name, "PER", score) for name, score in scores.items()]
    found = POOL.sure_mentions(DOUBTFUL, detected, nested=False)
    assert [entity.text for entity in found] == ["Aspirin", "Orla"]
    assert POOL.types_of(found[1]) == {}
