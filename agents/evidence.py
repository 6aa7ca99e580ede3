"""The evidence for and against each candidate, and what must be learnt of a corpus to read it.

No gold is involved: a corpus is described by the candidates that the model and the detector are surest of.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from agents.proposer import Candidate, Proposal
from agents.spelling import has_capital, spelling_cues
from onoma_core.labels import LabelSet

# Names for the kinds of thing that are nearly always written with a capital, and for the rest.
BROAD_TYPES = ("person", "organization", "location", "miscellaneous")
_SAME_NAME = 0.8
_LEAST_LOG_CHANCE = -8
# How many observations a prior is worth, so that a short input is judged much like a typical one.
_PRIOR = 2
# The share of the detector's mentions that the model nearly lists, on foreign text and on news.
_AGREEMENT_FOREIGN, _AGREEMENT_AT_HOME = 0.2, 0.65
_NEARLY_LISTED = 0.2

Evidence = dict[str, np.ndarray]


@dataclass(frozen=True)
class Sentence:
    """A proposal with a row per candidate in two arrays.

    `vectors` are unit vectors in the mention encoder's space. `fit` is the similarity between each label
    and the words that the encoder would use for the candidate.
    """

    proposal: Proposal
    vectors: np.ndarray
    fit: np.ndarray

    @property
    def candidates(self) -> list[Candidate]:
        return self.proposal.candidates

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
        self._texts = np.array([text for text, _ in seen], dtype=object)
        self._spans = np.array([candidate.span for _, candidate in seen]).reshape(-1, 2)
        self._confidence = np.array([_rough_confidence(*pair) for pair in seen])
        self._vectors = np.vstack([sentence.vectors for sentence in sample]) if seen else None

        detected = [candidate for _, candidate in seen if candidate.detected]
        agreed = sum(_detection(c) for c in detected if _listing(c) > _NEARLY_LISTED)
        agreement = (agreed + _PRIOR * _AGREEMENT_AT_HOME) / (len(detected) + _PRIOR)
        trust = np.interp(agreement, (_AGREEMENT_FOREIGN, _AGREEMENT_AT_HOME), (0, 1))
        self.detector_trust = round(float(trust), 3) if detected else 0.0

        # How much likelier each label is among the mentions of each of the detector's types.
        self.lift: dict[str, np.ndarray] = {}
        if detected:
            chances = np.exp(np.vstack([sentence.label_chances for sentence in sample]))
            overall = np.average(chances, axis=0, weights=self._confidence)
            types = np.array([c.detected.label if c.detected else "" for _, c in seen])
            for name in sorted(set(types) - {""}):
                weights = self._confidence * (types == name)
                self.lift[name] = np.log(
                    (weights @ chances + _PRIOR * overall) / (weights.sum() + _PRIOR) / overall
                )

    def label_evidence(self, sentence: Sentence) -> Evidence:
        """Each array has a row per candidate and a column per label."""
        candidates, names = sentence.candidates, np.array(self.labels.names)
        types = [candidate.detected.label if candidate.detected else "" for candidate in candidates]
        person, organization, location, miscellaneous = self._broadness > _SAME_NAME
        # Beside many labels, a broad one stands for what the specific ones leave over.
        crowding = np.log(max(len(names) / len(BROAD_TYPES), 1))
        every = np.ones((len(candidates), 1))
        return {
            "model.chance": sentence.label_chances,
            "model.answered": np.array([names == candidate.answered for candidate in candidates]),
            "encoder.fit": sentence.fit,
            "detector.lift": np.array([self.lift.get(name, np.zeros(len(names))) for name in types]),
            "detector.miscellaneous": np.outer([name == "MISC" for name in types], miscellaneous),
            "labels.person": every * person * crowding,
            "labels.broad": every * (organization | location) * crowding,
            "labels.miscellaneous": every * miscellaneous,
        }

    def span_evidence(self, sentence: Sentence, label_chances: np.ndarray) -> Evidence:
        """Each array has a value per candidate."""
        candidates, text = sentence.candidates, sentence.proposal.text
        cues = [spelling_cues(text, candidate.span) for candidate in candidates]
        spelling = {f"spelling.{name}": np.array([cue[name] for cue in cues]) for name in cues[0]}
        lower_case = spelling.pop("spelling.lower_case") * self.cased
        spelling["spelling.one_plain_word"] = spelling["spelling.one_plain_word"] * self.cased

        spans = np.array([candidate.span for candidate in candidates])
        listing = np.array([_listing(candidate) for candidate in candidates])
        detection = np.array([_detection(candidate) for candidate in candidates])
        named = label_chances @ self._broadness.max(axis=0)
        return spelling | {
            "spelling.lower_case_name": lower_case * (named - 0.5),
            "spelling.lower_case": lower_case,
            "model.prior": np.ones(len(candidates)),
            "model.answered": np.array([candidate.answered is not None for candidate in candidates]),
            "search.start": np.log([min(candidate.start, 1) + 0.02 for candidate in candidates]),
            "search.end": np.log([candidate.end + 0.01 for candidate in candidates]),
            "search.against_rivals": np.log((listing + 0.02) / (_overlaps(spans, spans) @ listing + 0.02)),
            "model.entity": np.log([_entity_chance(candidate) + 0.01 for candidate in candidates]),
            "encoder.fit": sentence.fit[np.arange(len(candidates)), label_chances.argmax(axis=1)],
            "corpus.neighbours": self._neighbours_confidence(sentence, spans),
            "detector.found": detection * self.detector_trust,
            "detector.passed_over": (detection == 0) * (1 - lower_case) * self.detector_trust * self.cased,
        }

    def _neighbours_confidence(self, sentence: Sentence, spans: np.ndarray) -> np.ndarray:
        """How sure the corpus is of the mentions most like each candidate, its own repeats first of all."""
        closeness = np.zeros((len(spans), 0))
        if self._vectors is not None:
            itself = _overlaps(spans, self._spans) & (self._texts == sentence.proposal.text)
            closeness = np.exp(8 * (sentence.vectors @ self._vectors.T - 0.3)) * ~itself
        return np.log((closeness @ self._confidence + 0.1) / (closeness.sum(axis=1) + 0.5))


def _overlaps(spans: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (spans[:, None, 0] < others[None, :, 1]) & (others[None, :, 0] < spans[:, None, 1])
