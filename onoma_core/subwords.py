"""Text as an encoder's subwords, each with its place in the text, and batches of them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import regex
from tokenizers import Tokenizer

from onoma_core.documents import Span
from onoma_core.errors import BackendError
from onoma_core.pretrained import load_pretrained

# Larger batches are no faster on a CPU, and waste more on padding.
_CPU_BATCH_TOKENS = 1024
_GPU_BATCH_TOKENS = 16384
_LONGEST_INPUT = 512
_SURROGATE = regex.compile(r"[\ud800-\udfff]")


class Subwords(NamedTuple):
    """`word_ids` are the tokenizer's own, which for some models divide only at spaces."""

    ids: list[int]
    spans: list[Span]
    word_ids: list[int | None]


class SubwordSplitter:
    """A tokenizer, from its JSON. An input is `opening + ids + closing`, with at most `capacity` ids."""

    def __init__(self, tokenizer_json: str, longest_input: int) -> None:
        self._splitter = Tokenizer.from_str(tokenizer_json)
        self._splitter.no_truncation()
        self._splitter.no_padding()
        self._splitter.encode_special_tokens = True
        probe = self._splitter.encode("a")
        ordinary = [index for index, special in enumerate(probe.special_tokens_mask) if not special]
        self.opening: list[int] = probe.ids[: ordinary[0]]
        self.closing: list[int] = probe.ids[ordinary[-1] + 1 :]
        self.longest_input = longest_input
        self.capacity = longest_input - len(self.opening) - len(self.closing)

    def read(self, text: str) -> Subwords:
        """Split a text of any length. A "[MASK]" or "[SEP]" in it is ordinary text."""
        encoding = self._splitter.encode(_SURROGATE.sub("\ufffd", text), add_special_tokens=False)
        return Subwords(encoding.ids, [Span(*offsets) for offsets in encoding.offsets], encoding.word_ids)


class SubwordReader(SubwordSplitter):
    """A model's tokenizer as transformers loads it, which takes seconds to import."""

    def __init__(self, model: str) -> None:
        from transformers import AutoConfig, AutoTokenizer

        config = load_pretrained(AutoConfig.from_pretrained, model)
        self.tokenizer = load_pretrained(AutoTokenizer.from_pretrained, model)
        if not self.tokenizer.is_fast:
            raise BackendError(f"The tokenizer of {model!r} gives no offsets. Use a model with a fast one.")
        positions = getattr(config, "max_position_embeddings", _LONGEST_INPUT)
        longest = min(self.tokenizer.model_max_length, positions, _LONGEST_INPUT)
        super().__init__(self.tokenizer.backend_tokenizer.to_str(), longest)

    def inputs(self, rows: Sequence[Sequence[int]], device: str) -> dict[str, Any]:
        """The model's arguments for rows of subword ids."""
        closed = [[*self.opening, *row, *self.closing] for row in rows]
        return {
            "input_ids": padded(closed, self.tokenizer.pad_token_id or 0, device),
            "attention_mask": padded([[1] * len(row) for row in closed], 0, device),
        }


def padded(rows: Sequence[Sequence[Any]], filler: Any, device: str) -> Any:
    import torch

    width = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows], device=device)


def batches_by_length(lengths: Sequence[int], device: str) -> Iterator[list[int]]:
    """The indices of rows of similar length, in groups that fill one forward pass."""
    budget = _CPU_BATCH_TOKENS if device == "cpu" else _GPU_BATCH_TOKENS
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
