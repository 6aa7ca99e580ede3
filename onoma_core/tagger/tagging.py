"""Tagging with any token classifier that has BIO labels."""

from collections.abc import Sequence
from pathlib import Path

from onoma_core.devices import best_device
from onoma_core.documents import Entity
from onoma_core.errors import BackendError
from onoma_core.precision import freeze, mixed_precision
from onoma_core.pretrained import load_pretrained
from onoma_core.subwords import SubwordReader, batches_by_length
from onoma_core.tagger.bio import OUTSIDE, TaggedWord, label_of, to_entities
from onoma_core.tagger.windows import Window, windows

DEFAULT_DETECTOR = "dslim/bert-base-NER"


class TokenTagger:
    """A published checkpoint, or a folder that `train_tagger` wrote."""

    def __init__(self, name_or_folder: str | Path = DEFAULT_DETECTOR, *, device: str | None = None) -> None:
        from transformers import AutoModelForTokenClassification

        self.name = str(name_or_folder)
        self._device = device or best_device()
        self._reader = SubwordReader(self.name)
        model = load_pretrained(AutoModelForTokenClassification.from_pretrained, self.name)
        self._tags: list[str] = [tag for _, tag in sorted(model.config.id2label.items())]
        if OUTSIDE not in self._tags:
            raise BackendError(
                f"The model {self.name!r} is not an entity tagger: it has no tag {OUTSIDE!r}. "
                f"Give one with BIO tags, such as {DEFAULT_DETECTOR}."
            )
        self._model = freeze(model, self._device)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(label_of(tag) for tag in self._tags if tag != OUTSIDE))

    def tag(self, texts: Sequence[str]) -> list[list[Entity]]:
        """The entities of each text, of any length. A score is the mean probability of the words' tags."""
        windows_by_text = [windows(text, self._reader) for text in texts]
        tagged = iter(self._tag_windows([window for group in windows_by_text for window in group]))
        return [
            to_entities(text, [word for _ in group for word in next(tagged)])
            for text, group in zip(texts, windows_by_text, strict=True)
        ]

    def _tag_windows(self, pending: list[Window]) -> list[list[TaggedWord]]:
        tagged: list[list[TaggedWord]] = [[] for _ in pending]
        for batch in batches_by_length([len(window.ids) for window in pending], self._device):
            inputs = self._reader.inputs([pending[index].ids for index in batch], self._device)
            with mixed_precision(self._device):
                logits = self._model(**inputs).logits[:, len(self._reader.opening) :]
            probabilities, tags = (best.tolist() for best in logits.float().softmax(-1).max(-1))
            for row, index in enumerate(batch):
                tagged[index] = [
                    TaggedWord(span, self._tags[tags[row][first]], probabilities[row][first])
                    for span, first in zip(pending[index].words, pending[index].first_subwords, strict=True)
                ]
        return tagged
