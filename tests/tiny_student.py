"""A corpus in the tiny BERT's vocabulary, and a student that learns it in a second."""

from itertools import product

import onoma
from tests.tiny_bert import labelled

QUICK = {"epochs": 8, "learning_rate": 0.005, "batch_size": 16, "freeze": 0}
_OPENINGS = ("", "the rain fell . ", "any other ", "such rain ", "as the rain fell ")
_VERBS = ("flew to", "fell to", "is a", "or the", "as any")

CORPUS = [
    labelled(f"{opening}{name} {verb} {place}", {name: "PER", place: "LOC"})
    for opening, name, verb, place in product(_OPENINGS, ("orla", "tavish"), _VERBS, ("bergen", "new york"))
] + [labelled(f"{opening}the rain {verb} rain", {}) for opening, verb in product(_OPENINGS, _VERBS)]


def write_tiny_student(folder, tiny_bert):
    """It marks orla and tavish as PER, and bergen and new york as LOC."""
    return onoma.distill(CORPUS, out=folder, base=tiny_bert, **QUICK).folder
