import pytest

from evals.error_types import error_types
from onoma_core.documents import Document, Entity

TEXT = "The Bank of Cork paid Orla"


def document(*marks, status="ok"):
    starts = [(TEXT.index(text), text, label) for text, label in marks]
    return Document(
        "1", TEXT, tuple(Entity(s, s + len(text), text, label) for s, text, label in starts), status
    )


def kinds(predicted, gold):
    return [error.type for error in error_types(predicted, gold, {"ORG", "LOC"})]


@pytest.mark.parametrize(
    ("mark", "expected"),
    [
        (("Bank of Cork", "ORG"), []),
        (("Bank of Cork", "BANK"), ["OOD type", "Omitted"]),
        (("Bank of Cork", "LOC"), ["Wrong type"]),
        (("The Bank of Cork", "ORG"), ["Contains gold"]),
        (("Bank", "LOC"), ["Contained by gold"]),
        (("Cork paid", "ORG"), ["Overlaps gold"]),
        ((" paid", "ORG"), ["Completely-O", "Omitted"]),
    ],
)
def test_each_kind(mark, expected):
    assert kinds(document(mark), document(("Bank of Cork", "ORG"))) == expected


def test_the_first_kind_that_fits_is_taken_among_nested_gold():
    gold = document(("Bank of Cork", "ORG"), ("Cork", "LOC"))
    assert kinds(document(("of Cork", "LOC")), gold) == ["Contains gold", "Omitted"]
    assert kinds(document(("Cork", "LOC"), status="failed"), gold) == ["Omitted", "Omitted"]
