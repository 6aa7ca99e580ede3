from evals.reliability import reliability
from onoma import Document, Entity


def test_entities_are_counted_in_the_band_of_their_score():
    gold = Document("1", "a b c", (Entity(0, 1, "a", "X"), Entity(2, 3, "b", "X")))
    found = Entity(0, 1, "a", "X", 1.0), Entity(2, 3, "b", "Y", 0.8), Entity(4, 5, "c", "X", 0.3)
    assert list(reliability([(Document("1", "a b c", found), gold)])) == [(1, 1, 0.3, 0), (4, 2, 0.9, 0.5)]
