"""Reads mentions' hidden states from a masked language model, in inference and in training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from onoma_core.errors import BackendError
from onoma_core.pretrained import load_pretrained
from onoma_core.settings import DEFAULT_ENCODER
from onoma_core.subwords import SubwordReader, batches_by_length, padded
from owner_bridge.prompt_rows import SENTENCE_BRANCH, MarkedText, Row, RowBuilder

# These take explicit positions and a square attention mask, and have the same kind of output head.
_HEAD_BY_MODEL_TYPE = {"bert": "cls", "roberta": "lm_head", "xlm-roberta": "lm_head"}
_PADDING_BRANCH = -1


@dataclass(frozen=True)
class Reading:
    """How mentions are read. A depth is a share of the model's layers, 1 being the last.

    Each template's mask gives a view. With a `span_depth`, the mean of the mention's subwords in the
    sentence gives another, and so does its last subword, which in English is usually the head noun's.
    """

    templates: tuple[str, ...]
    packed: bool
    mask_depth: float = 1.0
    span_depth: float | None = None

    @property
    def view_count(self) -> int:
        return len(self.templates) + (0 if self.span_depth is None else 2)


PAPER_READING = Reading(("{} is a [MASK].",), packed=False)
VIEWS_READING = Reading(
    ("{} or any other [MASK].", "[MASK] such as {}."), packed=True, mask_depth=11 / 12, span_depth=7 / 12
)


class States(NamedTuple):
    """For some mentions: their numbers, their views, and the last layer's state at each mask."""

    mentions: list[int]
    views: Any
    final_masks: Any


class MaskedModel:
    def __init__(self, name_or_folder: str, reading: Reading, device: str) -> None:
        import torch
        from transformers import AutoModelForMaskedLM

        self.reader = SubwordReader(name_or_folder)
        self.network, loading = load_pretrained(
            AutoModelForMaskedLM.from_pretrained,
            name_or_folder,
            dtype=torch.float32,
            attn_implementation="sdpa",
            output_loading_info=True,
        )
        config = self.network.config
        if config.model_type not in _HEAD_BY_MODEL_TYPE or loading["missing_keys"]:
            raise BackendError(
                f"The model {name_or_folder!r} cannot encode mentions. Give a BERT, RoBERTa or XLM-RoBERTa "
                f"with its masked-word head, such as {DEFAULT_ENCODER}."
            )
        self.word_head = getattr(self.network, _HEAD_BY_MODEL_TYPE[config.model_type])
        self._first_position = 0 if config.model_type == "bert" else config.pad_token_id + 1
        self._reading = reading
        self._device = device
        self._builder = RowBuilder(self.reader, reading.templates, packed=reading.packed)

    def read(self, texts: Sequence[MarkedText]) -> Iterator[States]:
        """One result for each forward pass. Mentions are numbered through all the texts."""
        rows = self._builder.rows(texts)
        for batch in batches_by_length([len(row.ids) for row in rows], self._device):
            yield self._read_rows([rows[index] for index in batch])

    def _read_rows(self, rows: list[Row]) -> States:
        import torch

        layers = self._hidden_states(rows)

        def layer_at(depth: float) -> Any:
            return layers[round(depth * (len(layers) - 1))]

        slots = [(index, slot) for index, row in enumerate(rows) for slot in row.slots]
        row_numbers = torch.tensor([[index] for index, _ in slots], device=self._device)
        masks = torch.tensor([slot.masks for _, slot in slots], device=self._device)
        views = layer_at(self._reading.mask_depth)[row_numbers, masks]
        if self._reading.span_depth is not None:
            layer = layer_at(self._reading.span_depth)
            spans = [layer[index, slot.subwords.start : slot.subwords.stop] for index, slot in slots]
            span_views = torch.stack([torch.stack([span.mean(0), span[-1]]) for span in spans])
            views = torch.cat([views, span_views], dim=1)
        return States([slot.mention for _, slot in slots], views.float(), layers[-1][row_numbers, masks])

    def _hidden_states(self, rows: list[Row]) -> Any:
        branches = padded([row.branches for row in rows], _PADDING_BRANCH, self._device)
        seeing, seen = branches[:, None, :, None], branches[:, None, None, :]
        if self._reading.packed:
            visible = (seen == SENTENCE_BRANCH) | (seen == seeing)
        else:
            visible = branches != _PADDING_BRANCH
        return self.network.base_model(
            input_ids=padded([row.ids for row in rows], self.reader.tokenizer.pad_token_id, self._device),
            position_ids=padded([row.positions for row in rows], 0, self._device) + self._first_position,
            attention_mask=visible,
            output_hidden_states=True,
        ).hidden_states
