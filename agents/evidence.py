"""The evidence for and against each candidate, and what must be learnt of a corpus to read it.

No gold is involved: a corpus is described by the candidates that the model and the detector are surest of.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from agents.proposer import Candidate, Proposal
from agents.spelling import has_capital, is_one_plain_word, spelling_cues
from onoma_core.labels import CUSTOMARY_ABBREVIATIONS, LabelSet

# Names for the kinds of thing that are nearly always written with a capital, and for the rest.
BROAD_TYPES = ("person", "organization", "location", "miscellaneous")
_SAME_NAME = 0.8
_LEAST_LOG_CHANCE = -8
# How many observations a prior is worth, so that a short input is judged much like a typical one.
_PRIOR = 2
# The share of the detector's mentions that the model nearly lists, on foreign text and on news.
_AGREEMENT_FOREIGN, _AGREEMENT_AT_HOME = 0.2, 0.65
_NEARLY_LISTED = 0.2

Values = dict[str, np.ndarray]


@dataclass(frozen=True)
class Evidence:
    """Arrays with a row per candidate. All of `label` and some of `span` have a column per label."""

    label: Values
    span: Values

    def __or__(self, more: "Evidence") -> "Evidence":
        return Evidence(self.label | more.label, self.span | more.span)

    def span_given(self, label_chances: np.ndarray) -> Values:
        """One value per candidate: what depends on the label is averaged over its chances."""
        return {
            name: (values * label_chances).sum(axis=1) if values.ndim > 1 else values
            for name, values in self.span.items()
        }


class Opinion(NamedTuple):
    """Each candidate's chance of being an entity and, if it is one, of having each label."""

    spans: np.ndarray
    labels: np.ndarray


@dataclass(frozen=True)
class Sentence:
    """A proposal with a row per candidate in three arrays.

    `vectors` are unit vectors in the mention encoder's space. `fit` and `votes` say how well each label suits
    the words that the encoder would use for the candidate.
    """

    proposal: Proposal
    vectors: np.ndarray
    fit: np.ndarray
    votes: np.ndarray

    @property
    def candidates(self) -> list[Candidate]:
        return self.proposal.candidates

    @property
    def overlaps(self) -> np.ndarray:
        """Whether each candidate overlaps each."""
        starts, ends = np.array([candidate.span for candidate in self.candidates]).T
        return (starts[:, None] < ends) & (starts < ends[:, None])

    @property
    def label_chances(self) -> np.ndarray:
        chances = np.array([candidate.chances[:-1] for candidate in self.candidates])
        return np.maximum(log_softmax(chances, axis=1), _LEAST_LOG_CHANCE)


def _listing(candidate: Candidate) -> float:
    return min(candidate.start, 1) * candidate.end


def _detection(candidate: Candidate) -> float:
    return candidate.detected.score if candidate.detected else 0.0


def _entity_chance(candidate: Candidate) -> float:
    return 1 - float(np.exp(candidate.chances[-1]))


def _rough_confidence(text: str, candidate: Candidate) -> float:
    listing = (
        _listing(candidate) * _entity_chance(candidate) * (1 if has_capital(text, candidate.span) else 0.5)
    )
    return float(np.clip(listing + _detection(candidate) / 2, 1e-3, 1)) ** 2


class Profile:
    """What a sample says of a corpus. `broadness` is each label's similarity to each of `BROAD_TYPES`."""

    def __init__(self, sample: Sequence[Sentence], labels: LabelSet, broadness: np.ndarray) -> None:
        self.labels, self._broadness = labels, broadness
        texts = [sentence.proposal.text for sentence in sample]
        self.cased = float(np.mean([text != text.lower() for text in texts] or [True]))
        sample = [sentence for sentence in sample if sentence.candidates]
        seen = [(sentence.proposal.text, c) for sentence in sample for c in sentence.candidates]
        confidence = np.array([_rough_confidence(*pair) for pair in seen])

        detected = [candidate for _, candidate in seen if candidate.detected]
        agreed = sum(_detection(c) for c in detected if _listing(c) > _NEARLY_LISTED)
        agreement = (agreed + _PRIOR * _AGREEMENT_AT_HOME) / (len(detected) + _PRIOR)
        trust = np.interp(agreement, (_AGREEMENT_FOREIGN, _AGREEMENT_AT_HOME), (0, 1))
        self.detector_trust = round(float(trust), 3) if detected else 0.0

        # How much likelier each label is among the mentions of each of the detector's types.
        self.lift: dict[str, np.ndarray] = {}
        if detected:
            chances = np.exp(np.vstack([sentence.label_chances for sentence in sample]))
            overall = np.average(chances, axis=0, weights=confidence)
            types = np.array([c.detected.label if c.detected else "" for _, c in seen])
            for name in sorted(set(types) - {""}):
                weights = confidence * (types == name)
                self.lift[name] = np.log(
                    (weights @ chances + _PRIOR * overall) / (weights.sum() + _PRIOR) / overall
                )

    def evidence(self, sentence: Sentence) -> Evidence:
        """The sentence must have candidates."""
        listed = np.array([[name == c.listed for name in self.labels.names] for c in sentence.candidates])
        return Evidence(
            self._label_evidence(sentence) | {"listed": listed},
            self._span_evidence(sentence) | {"listed": listed.max(axis=1)},
        )

    def _label_evidence(self, sentence: Sentence) -> Values:
        candidates, names = sentence.candidates, np.array(self.labels.names)
        types = [candidate.detected.label if candidate.detected else "" for candidate in candidates]
        broad = np.array(
            [[CUSTOMARY_ABBREVIATIONS.get(name) == kind for kind in BROAD_TYPES] for name in types]
        )
        person, organization, location, miscellaneous = self._broadness > _SAME_NAME
        # Beside many labels, a broad one stands for what the specific ones leave over.
        crowding = np.log(max(len(names) / len(BROAD_TYPES), 1))
        every = np.ones((len(candidates), 1))
        return {
            "model.chance": sentence.label_chances,
            "model.answered": np.array([names == candidate.answered for candidate in candidates]),
            "encoder.fit": sentence.fit,
            "encoder.votes": np.log(sentence.votes + 0.03),
            "detector.lift": np.array([self.lift.get(name, np.zeros(len(names))) for name in types]),
            "detector.likeness": broad @ self._broadness * self.detector_trust,
            "detector.miscellaneous": np.outer(broad[:, -1], miscellaneous),
            "labels.person": every * person * crowding,
            "labels.broad": every * (organization | location) * crowding,
            "labels.miscellaneous": every * miscellaneous,
        }

    def _span_evidence(self, sentence: Sentence) -> Values:
        candidates, text = sentence.candidates, sentence.proposal.text
        cues = [spelling_cues(text, candidate.span) for candidate in candidates]
        spelling = {f"spelling.{name}": np.array([cue[name] for cue in cues]) for name in cues[0]}
        # A label with an example such as "flange" has said that plain words count.
        wants_more = [not any(map(is_one_plain_word, label.examples)) for label in self.labels]
        spelling["spelling.one_plain_word"] = np.outer(
            spelling["spelling.one_plain_word"] * self.cased, wants_more
        )
        # Lower case speaks against a label for names, and not against one for terms.
        named = self._broadness.max(axis=0) - 0.5
        spelling["spelling.lower_case"] = np.outer(spelling["spelling.lower_case"] * self.cased, named)

        listing = np.array([_listing(candidate) for candidate in candidates])
        rivals = sentence.overlaps @ listing
        return spelling | {
            "model.prior": np.ones(len(candidates)),
            "model.answered": np.array([candidate.answered is not None for candidate in candidates]),
            "model.entity": np.array([-max(c.chances[-1], _LEAST_LOG_CHANCE) for c in candidates]),
            "search.start": np.log([min(candidate.start, 1) + 0.02 for candidate in candidates]),
            "search.against_rivals": np.log((listing + 0.02) / (rivals + 0.02)),
            "encoder.fit": sentence.fit,
            "detector.found": np.array([_detection(c) for c in candidates]) * self.detector_trust,
        }
