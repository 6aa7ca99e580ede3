"""The two ways to run a token classifier: in torch, or as an 8-bit ONNX graph."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from onoma_core.precision import mixed_precision
from onoma_core.subwords import SubwordReader, SubwordSplitter, batches_by_length
from onoma_core.tagger.likely_spans import Chances

Rows = Sequence[list[int]]

# Enough rows to be worth a pass over the weights, and few enough to stay in a core's cache.
_INT8_BATCH_TOKENS = 384


class Network(Protocol):
    @property
    def reader(self) -> SubwordSplitter: ...
    @property
    def tags(self) -> list[str]: ...

    def chances(self, rows: Rows) -> Iterator[tuple[int, Chances]]:
        """Each row's index, in any order, and its probabilities by subword."""


class TorchNetwork:
    """`model` is a `heads.TaggerModel`."""

    def __init__(self, model: Any, reader: SubwordReader, device: str) -> None:
        self.model, self.reader, self.device = model, reader, device
        self.tags: list[str] = [tag for _, tag in sorted(model.classifier.config.id2label.items())]

    def logits(self, rows: Rows) -> list[Any]:
        """Of the tags and, with a span head, of the spans."""
        outputs = self.model(**self.reader.inputs(rows, self.device))
        tags, *spans = (logits.float()[:, len(self.reader.opening) :] for logits in outputs)
        return [tags.unflatten(-1, (-1, len(self.tags))), *spans]

    def chances(self, rows: Rows) -> Iterator[tuple[int, Chances]]:
        import torch

        self.model.eval()
        for batch in batches_by_length([len(row) for row in rows], self.device):
            with torch.no_grad(), mixed_precision(self.device):
                outputs = self.logits([rows[index] for index in batch])
            yield from zip(batch, map(Chances, *(o.softmax(-1).cpu().numpy() for o in outputs)), strict=True)


class Int8Network:
    """A thread per core, each with a batch of its own: that scales better than sharing each product."""

    def __init__(self, file: Path, reader: SubwordSplitter, tags: list[str]) -> None:
        import onnxruntime
        from joblib import cpu_count

        self.reader, self.tags = reader, tags
        # Ray gives a worker its share of a node by this variable.
        self._threads = int(os.environ.get("OMP_NUM_THREADS") or cpu_count())
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])

    def chances(self, rows: Rows) -> Iterator[tuple[int, Chances]]:
        batches = list(_unpadded_batches(rows))
        with ThreadPoolExecutor(self._threads) as pool:
            results = pool.map(self._run, ([rows[index] for index in batch] for batch in batches))
            for batch, chances in zip(batches, results, strict=True):
                yield from zip(batch, chances, strict=True)

    def _run(self, rows: Rows) -> list[Chances]:
        ids = np.array([[*self.reader.opening, *row, *self.reader.closing] for row in rows], dtype=np.int64)
        tags, *spans = self._session.run(None, {"input_ids": ids, "attention_mask": np.ones_like(ids)})
        outputs = tags.reshape(*ids.shape, -1, len(self.tags)), *spans
        return list(map(Chances, *(_softmax(logits[:, len(self.reader.opening) :]) for logits in outputs)))


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def _unpadded_batches(rows: Rows) -> Iterator[list[int]]:
    """Without padding no time is wasted, and a text's result does not depend on the texts beside it."""
    longest_first = sorted(range(len(rows)), key=lambda index: -len(rows[index]))
    for length, group in groupby(longest_first, key=lambda index: len(rows[index])):
        indices, size = list(group), max(1, _INT8_BATCH_TOKENS // length)
        yield from (indices[start : start + size] for start in range(0, len(indices), size))
