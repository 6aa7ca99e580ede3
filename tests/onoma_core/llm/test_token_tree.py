import copy
import random

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from onoma_core.devices import cpu_has
from onoma_core.llm.local.attention import use_attention_by_head
from onoma_core.llm.local.int8 import use_int8
from onoma_core.llm.local.sequential import Sequential
from onoma_core.llm.local.token_tree import TokenTree

MIXED = ["sliding_attention", "full_attention"]
FAMILIES = {
    "llama": {},
    "qwen2": {},
    "qwen3": {"head_dim": 16},
    "phi3": {},
    "mistral": {"sliding_window": 5},
    "gemma3_text": {"sliding_window": 5, "layer_types": MIXED, "head_dim": 16},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
}


def tiny(family):
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "vocab_size": 50}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "pad_token_id": 0, "initializer_range": 0.2}
    return AutoModelForCausalLM.from_config(
        AutoConfig.for_model(family, **sizes, **heads, **FAMILIES[family])
    ).eval()


def plain_logits(model, sequences):
    return torch.stack([model(torch.tensor([tokens])).logits[0, -1] for tokens in sequences])


@pytest.mark.parametrize("family", FAMILIES)
@torch.inference_mode()
def test_branching_and_evicted_sequences_give_the_plain_logits(family):
    model, chance = tiny(family), random.Random(0)
    assert TokenTree.suits(model) == (family != "lfm2")
    plain = copy.deepcopy(model)
    if TokenTree.suits(model):
        use_attention_by_head(model)
    reader = TokenTree(model, capacity=40) if TokenTree.suits(model) else Sequential(model)
    seen = [[1]]
    for _ in range(25):
        stems = [tokens[: chance.randint(1, 24)] for tokens in chance.choices(seen[-12:], k=4)]
        batch = [stem + chance.choices(range(1, 50), k=chance.randint(0, 9)) for stem in stems]
        torch.testing.assert_close(
            reader.next_logits(batch), plain_logits(plain, batch), atol=1e-3, rtol=1e-3
        )
        seen += batch


@torch.inference_mode()
def test_a_shared_prefix_is_read_once():
    model, read = tiny("llama"), []
    model.get_input_embeddings().register_forward_hook(lambda _, ids, __: read.append(ids[0].numel()))
    tree, prefix = TokenTree(model), list(range(1, 31))
    tree.next_logits([[*prefix, 40], [*prefix, 41], [*prefix, 41]])
    tree.next_logits([[*prefix, 42, 43]])
    assert read == [32, 2]


@pytest.mark.skipif(not (cpu_has("avx512_vnni") or cpu_has("avx_vnni")), reason="needs VNNI")
@torch.inference_mode()
def test_int8_stays_close_to_the_full_weights():
    model, batch = tiny("qwen2"), [list(range(1, 20)), [3, 4, 5]]
    exact = plain_logits(model, batch)
    use_int8(model)
    assert 0 < (plain_logits(model, batch) - exact).norm() / exact.norm() < 0.1
