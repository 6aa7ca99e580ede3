"""A random BERT small enough to train in a test, and documents in its vocabulary."""

from pathlib import Path

from onoma_core.documents import Document, Entity

_VOCABULARY = (
    "[PAD] [UNK] [CLS] [SEP] [MASK] . ##s a the is or any other such as to flew fell rain "
    "orla tavish new york bergen person city"
)


def write_tiny_bert(folder: Path) -> str:
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    vocabulary = {word: index for index, word in enumerate(_VOCABULARY.split())}
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=64,
        initializer_range=0.2,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
    )
    torch.manual_seed(0)
    BertForMaskedLM(config).save_pretrained(folder)
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return str(folder)


def labelled(text: str, labels: dict[str, str]) -> Document:
    entities = (
        Entity(text.index(mention), text.index(mention) + len(mention), mention, label)
        for mention, label in labels.items()
    )
    return Document(text, text, tuple(entities))
