"""The mention encoder, through the cache."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

from onoma_core.model_outputs import ModelOutputs, pack_array, unpack_array
from owner_bridge.encoder import EncodedMentions, MentionEncoder, concatenated
from owner_bridge.masked_model import Reading
from owner_bridge.prompt_rows import MarkedText


async def encode_mentions(
    outputs: ModelOutputs, encoder: str, reading: Reading, texts: Sequence[MarkedText]
) -> EncodedMentions:
    """All the mentions of all the texts, in order."""

    def encode(batch: list[tuple[Any, MarkedText]]) -> list[object]:
        parts = outputs.loaded(MentionEncoder, encoder, reading).encode([text for _, text in batch])
        return [[pack_array(states), words] for states, words in parts]

    inputs = [(astuple(reading), text) for text in texts if text.spans]
    stored = await outputs.get("encoding", encoder, inputs, encode)
    return concatenated([EncodedMentions(unpack_array(states), words) for states, words in stored])
