"""The classifier on top of an encoder. For nested entities it has a set of outputs for each level."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForTokenClassification

from onoma_core.errors import BackendError
from onoma_core.labels import meaning_key
from onoma_core.pretrained import load_pretrained
from onoma_core.tagger.bio import OUTSIDE, label_of, labels_of
from onoma_core.tagger.span_head import SpanHead

INNER_LEVELS, SPAN_HEAD = "inner_levels.safetensors", "span_head.safetensors"


class TaggerModel(torch.nn.Module):
    """A token classifier of transformers, and perhaps a span head that reads its encoder's states."""

    def __init__(self, classifier: Any, *, with_span_head: bool) -> None:
        super().__init__()
        self.classifier = classifier
        labels = labels_of(classifier.config.id2label.values())
        self.span_head = SpanHead(classifier.config.hidden_size, len(labels)) if with_span_head else None

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> tuple[torch.Tensor, ...]:
        if self.span_head is None:
            return (self.classifier(input_ids=input_ids, attention_mask=attention_mask).logits,)
        read = self.classifier(input_ids=input_ids, attention_mask=attention_mask, output_hidden_states=True)
        return read.logits, self.span_head(read.hidden_states)

    def save(self, folder: Path) -> None:
        _save_classifier(self.classifier, folder)
        if self.span_head:
            save_file(self.span_head.state_dict(), folder / SPAN_HEAD)

    @classmethod
    def load(cls, name: str, *, nested: bool, with_span_head: bool) -> "TaggerModel":
        model = cls(load_classifier(name, nested=nested), with_span_head=with_span_head)
        if model.span_head:
            model.span_head.load_state_dict(load_pretrained(load_file, str(Path(name, SPAN_HEAD))))
        return model


def new_classifier(base: str, tags: list[str], levels: int) -> Any:
    """If `base` is a tagger already, each tag that it knows starts from what it has learnt."""
    model = load_pretrained(AutoModelForTokenClassification.from_pretrained, base, dtype=torch.float32)
    old = getattr(model, "classifier", None)
    if not isinstance(old, torch.nn.Linear):
        raise BackendError(f"The model {base!r} has no linear classifier. Use an encoder such as BERT.")
    known = {_tag_key(tag): index for index, tag in model.config.id2label.items()}
    weight, bias = 0.02 * torch.randn(len(tags), old.in_features), torch.zeros(len(tags))
    for index, tag in enumerate(tags):
        if (row := known.get(_tag_key(tag))) is not None:
            weight[index], bias[index] = old.weight.data[row], old.bias.data[row]
    model.config.id2label = dict(enumerate(tags))
    model.config.label2id = {tag: index for index, tag in enumerate(tags)}
    model.classifier = _linear(weight.repeat(levels, 1), bias.repeat(levels))
    return model


def _save_classifier(model: Any, folder: Path) -> None:
    """transformers finds an ordinary tagger of the outermost entities. The inner levels lie beside it."""
    whole, tags = model.classifier, len(model.config.id2label)
    model.classifier = _linear(whole.weight[:tags], whole.bias[:tags])
    model.save_pretrained(folder)
    model.classifier = whole
    if whole.out_features > tags:
        save_file(_linear(whole.weight[tags:], whole.bias[tags:]).state_dict(), folder / INNER_LEVELS)


def load_classifier(name: str, *, nested: bool) -> Any:
    model = load_pretrained(AutoModelForTokenClassification.from_pretrained, name)
    if OUTSIDE not in model.config.id2label.values():
        raise BackendError(
            f"The model {name!r} is not an entity tagger: it has no tag {OUTSIDE!r}. "
            "Give one with BIO tags, such as a folder that `onoma distill` wrote."
        )
    if nested:
        inner, outer = load_pretrained(load_file, str(Path(name, INNER_LEVELS))), model.classifier
        model.classifier = _linear(
            torch.cat([outer.weight, inner["weight"]]), torch.cat([outer.bias, inner["bias"]])
        )
    return model


def _tag_key(tag: str) -> tuple[str, str]:
    return tag.removesuffix(label_of(tag)), meaning_key(label_of(tag))


def _linear(weight: torch.Tensor, bias: torch.Tensor) -> torch.nn.Linear:
    linear = torch.nn.Linear(weight.shape[1], len(weight), device=weight.device)
    linear.load_state_dict({"weight": weight, "bias": bias})
    return linear
