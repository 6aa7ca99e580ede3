"""Tagging with any token classifier that has BIO labels."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from onoma_core.devices import choose_device
from onoma_core.documents import Entity
from onoma_core.errors import BackendError, InputError
from onoma_core.precision import freeze
from onoma_core.settings import DEFAULT_DETECTOR
from onoma_core.subwords import SubwordReader, SubwordSplitter
from onoma_core.tagger.bio import TaggedWord, labels_of, to_entities
from onoma_core.tagger.likely_spans import Chances, SpanDecoder
from onoma_core.tagger.model_folder import INT8, TOKENIZER, ModelRecord, read_model_record
from onoma_core.tagger.networks import Int8Network, Network, TorchNetwork
from onoma_core.tagger.windows import Words, passages, windows

# However long a document is, no more passages than this are in the network's memory.
_PASSAGES_AT_ONCE = 2048

Decoder = Callable[[str, Words, Chances], list[Entity]]


class TokenTagger:
    """A published checkpoint, or a folder that Onoma wrote.

    A student, and any model that is given a `min_score`, reads passages and weighs whole spans. Otherwise
    each word takes its likeliest tag. On a CPU a student runs in 8 bits, unless `int8` is off.
    """

    def __init__(
        self,
        name_or_folder: str | Path = DEFAULT_DETECTOR,
        *,
        device: str | None = None,
        int8: bool = True,
        min_score: float | None = None,
    ) -> None:
        if min_score is not None and not 0 < min_score <= 1:
            raise InputError(f"The least score is {min_score}. Give a number above 0, and at most 1.")
        self.name = str(name_or_folder)
        record = read_model_record(Path(self.name))
        self.device = choose_device(device)
        self.int8 = int8 and self.device == "cpu" and record is not None
        self.nested = record is not None and record.levels > 1
        self.min_score = min_score or (record.min_score if record else None)
        self._network = self._int8_network(record) if record and self.int8 else self._torch_network(record)

    def _int8_network(self, record: ModelRecord) -> Network:
        folder = Path(self.name)
        try:
            splitter = SubwordSplitter((folder / TOKENIZER).read_text(encoding="utf-8"), record.longest_input)
            return Int8Network(folder / INT8, splitter, record.tags)
        except Exception as error:  # The errors of tokenizers and onnxruntime have no narrower base.
            raise BackendError(
                f"Could not load the model {folder}: {error}. Copy its folder again."
            ) from error

    def _torch_network(self, record: ModelRecord | None) -> Network:
        from onoma_core.tagger.heads import TaggerModel

        reader = SubwordReader(self.name)
        model = TaggerModel.load(
            self.name, nested=self.nested, with_span_head=bool(record and record.has_span_head)
        )
        return TorchNetwork(freeze(model, self.device), reader, self.device)

    @property
    def labels(self) -> tuple[str, ...]:
        return labels_of(self._network.tags)

    def tag(self, texts: Sequence[str]) -> list[list[Entity]]:
        """The entities of each text, of any length."""
        if self.min_score:
            return tag_by_passage(self._network, texts, self.min_score)
        return _tag(self._network, texts, self._likeliest_tags)

    def _likeliest_tags(self, text: str, words: Words, chances: Chances) -> list[Entity]:
        outermost = chances.tags[:, 0]
        tags = [self._network.tags[index] for index in outermost.argmax(axis=1)]
        return to_entities(text, map(TaggedWord, words.spans, tags, outermost.max(axis=1).tolist()))


def tag_by_passage(network: Network, texts: Sequence[str], min_score: float) -> list[list[Entity]]:
    decode = SpanDecoder(network.tags, min_score)
    places = [(number, span) for number, text in enumerate(texts) for span in passages(text)]
    found: list[list[Entity]] = [[] for _ in texts]
    for first in range(0, len(places), _PASSAGES_AT_ONCE):
        some = places[first : first + _PASSAGES_AT_ONCE]
        tagged = _tag(network, [texts[number][start:end].rstrip() for number, (start, end) in some], decode)
        for (number, (start, _)), entities in zip(some, tagged, strict=True):
            found[number] += [entity.moved(start) for entity in entities]
    return found


def _tag(network: Network, texts: Sequence[str], decode: Decoder) -> list[list[Entity]]:
    groups = [windows(text, network.reader) for text in texts]
    pending = [window for _, group in groups for window in group]
    by_window = {
        index: [rows[pending[index].first_subwords] for rows in chances if rows is not None]
        for index, chances in network.chances([window.ids for window in pending])
    }
    in_order = (by_window.pop(index) for index in range(len(pending)))
    return [
        decode(text, words, Chances(*map(np.vstack, zip(*islice(in_order, len(group)), strict=True))))
        if group
        else []
        for text, (words, group) in zip(texts, groups, strict=True)
    ]
