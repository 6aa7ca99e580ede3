from pathlib import Path

import numpy as np
import pytest
import torch

from onoma_core.documents import Span
from onoma_core.errors import InputError
from onoma_core.subwords import SubwordReader
from owner_bridge.encoder import MentionEncoder, concatenated
from owner_bridge.masked_model import PAPER_READING, VIEWS_READING, Reading
from owner_bridge.prompt_rows import MarkedText, RowBuilder
from owner_bridge.refinement import batch_all_triplet_loss, refine_encoder
from tests.tiny_bert import labelled

TEXT = "orla flew to new york ."
ORLA, NEW_YORK, YORK = Span(0, 4), Span(13, 21), Span(17, 21)
DOCUMENTS = [
    labelled(TEXT, {"orla": "PER", "new york": "LOC"}),
    labelled("tavish flew to bergen .", {"tavish": "PER", "bergen": "LOC"}),
    labelled("the rain fell .", {}),
]
HALF_PRECISION = 0.1

both_readings = pytest.mark.parametrize("reading", [PAPER_READING, VIEWS_READING], ids=["paper", "views"])


def test_the_paper_reading_is_the_last_state_at_the_mask(tiny_bert: str) -> None:
    from transformers import AutoModel, AutoTokenizer

    prompt = AutoTokenizer.from_pretrained(tiny_bert)(f"{TEXT} new york is a [MASK].", return_tensors="pt")
    expected = AutoModel.from_pretrained(tiny_bert)(**prompt).last_hidden_state[0, -3].detach()
    [encoded] = MentionEncoder(tiny_bert, PAPER_READING).encode([MarkedText(TEXT, [ORLA, NEW_YORK])])
    np.testing.assert_allclose(encoded.states[1, 0], expected, atol=HALF_PRECISION)


@both_readings
def test_a_mention_does_not_depend_on_the_others(tiny_bert: str, reading: Reading) -> None:
    encoder = MentionEncoder(tiny_bert, reading)
    [alone] = encoder.encode([MarkedText(TEXT, [NEW_YORK])])
    none, together = encoder.encode(
        [MarkedText("rain", []), MarkedText(TEXT, [NEW_YORK, YORK, *[ORLA] * 30])]
    )
    assert none.states.shape == (0, reading.view_count, 32)
    assert together.states.dtype == np.float16
    assert len(together.words) == 32
    np.testing.assert_allclose(together.states[0], alone.states[0], atol=HALF_PRECISION)
    assert np.abs(together.states[0] - together.states[2]).max() > 3 * HALF_PRECISION


@pytest.mark.parametrize("packed", [False, True])
def test_long_texts_are_cropped_around_each_mention(tiny_bert: str, packed: bool) -> None:
    side = "rain " * 200
    text = f"tavish {side}orla {side}bergen"
    names = ["bergen", "orla", "tavish"]
    spans = [Span(text.index(name), text.index(name) + len(name)) for name in names]
    reader = SubwordReader(tiny_bert)
    builder = RowBuilder(reader, VIEWS_READING.templates, packed=packed)
    rows = builder.rows([MarkedText(text, [*spans, Span(0, len(text))])])
    found = {slot.mention: row.ids[slot.subwords.start] for row in rows for slot in row.slots}
    assert reader.tokenizer.convert_ids_to_tokens([found[index] for index in range(4)]) == [*names, "tavish"]
    assert max(max(row.positions) for row in rows) < 64


def test_odd_spans(tiny_bert: str) -> None:
    encoder = MentionEncoder(tiny_bert)
    invisible = encoder.encode([MarkedText("\u200b", [Span(0, 1)]), MarkedText("orla  ", [Span(5, 6)])])
    assert np.isfinite(concatenated(invisible).states).all()
    assert concatenated(encoder.encode([])).words == []
    with pytest.raises(InputError, match="outside its text"):
        encoder.encode([MarkedText("orla", [Span(2, 9)])])


def test_the_triplet_loss_averages_over_valid_triplets() -> None:
    points = torch.tensor([[0.0], [2.0], [2.5]])
    assert batch_all_triplet_loss(points, torch.tensor([0, 0, 1])).item() == pytest.approx((0.5 + 2.5) / 2)
    assert batch_all_triplet_loss(points, torch.tensor([0, 0, 0])).item() == 0


@both_readings
def test_refinement_separates_the_types(tiny_bert: str, reading: Reading, tmp_path: Path) -> None:
    texts = [
        MarkedText(document.text, [entity.span for entity in document.entities]) for document in DOCUMENTS
    ]

    def loss_with(model: str | Path) -> float:
        states = concatenated(MentionEncoder(model, reading).encode(texts)).states
        return batch_all_triplet_loss(torch.tensor(states[:, 0]).float(), torch.tensor([0, 1, 0, 1])).item()

    refine_encoder(DOCUMENTS, tmp_path, base_model=tiny_bert, reading=reading, epochs=30, learning_rate=3e-3)
    assert loss_with(tmp_path) < loss_with(tiny_bert) / 2


def test_refinement_needs_two_types(tiny_bert: str, tmp_path: Path) -> None:
    with pytest.raises(InputError, match="at least two types"):
        refine_encoder([labelled(TEXT, {"orla": "PER", "york": "PER"})], tmp_path, base_model=tiny_bert)
