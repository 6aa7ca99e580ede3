"""Turns groups of mentions into a label set, and gives the groups of known types to their labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from onoma_core.embeddings import Embedder
from onoma_core.labels import CUSTOMARY_ABBREVIATIONS, Label, LabelSet, free_form_label

# The similarity above which two names mean one type, as "organisation" and "organization" do.
_SAME_MEANING = 0.7


@dataclass(frozen=True)
class EntityType:
    """A type of a corpus. `raw_types` counts the LLM's own names for its mentions."""

    name: str
    description: str
    examples: tuple[str, ...]
    size: int
    raw_types: dict[str, int] = field(default_factory=dict)
    prompt_name: str = ""
    words: tuple[str, ...] = ()
    known: bool = False

    @property
    def label(self) -> Label:
        return Label(self.name, self.description, self.examples, self.prompt_name, self.words)

    def as_entry(self) -> dict[str, Any]:
        """Its entry in labels.yaml."""
        entry = asdict(self) | {"examples": list(self.examples), "words": list(self.words)}
        return {key: value for key, value in entry.items() if key == "size" or (value and key != "known")}


@dataclass(frozen=True)
class Group:
    """Mentions, by their numbers in the corpus, that are taken to be of one type."""

    name: str
    alternatives: tuple[str, ...]
    typical_mentions: tuple[str, ...]
    members: Sequence[int]


def readable_type(label: str) -> str:
    return CUSTOMARY_ABBREVIATIONS.get(label.upper()) or free_form_label(label)


async def known_label_of_each(
    groups: Sequence[Group], called: Sequence[Sequence[str]], known: LabelSet, embedder: Embedder
) -> list[str | None]:
    """A group is a known type if its name says so, or if most of its mentions have been called that.

    `called` holds each mention's own text and the types that the LLM and the detector gave it.
    """
    if not known or not groups:
        return [None] * len(groups)
    names = sorted({group.name for group in groups} | {name for _, *types in called for name in types})
    similarity = await embedder.embed(names) @ (await embedder.embed(known.shown_names)).T
    meant = {
        name: known.resolve(name) or (known.names[int(np.argmax(row))] if max(row) >= _SAME_MEANING else None)
        for name, row in zip(names, similarity, strict=True)
    }

    def known_label(group: Group) -> str | None:
        votes = Counter(
            label
            for text, *types in (called[member] for member in group.members)
            for label in dict.fromkeys([known.exemplified_by(text), *map(meant.get, types)])
            if label
        )
        majority = [label for label, count in votes.most_common(1) if count > len(group.members) / 2]
        return meant[group.name] or next(iter(majority), None)

    return [known_label(group) for group in groups]


def entity_types(
    groups: Sequence[Group], names: Sequence[str], raw_types: Sequence[str], known: LabelSet
) -> list[EntityType]:
    """The known labels as they were given, and then the new types, largest first."""
    members: dict[str, list[int]] = {name: [] for name in known.names}
    for group, name in zip(groups, names, strict=True):
        members.setdefault(name, []).extend(group.members)

    def counts(name: str) -> dict[str, Any]:
        absorbed = Counter(raw_types[member] for member in members[name] if raw_types[member])
        return {"size": len(members[name]), "raw_types": dict(absorbed.most_common())}

    new = [
        EntityType(name, _plain_description(group), group.typical_mentions, **counts(name))
        for group, name in zip(groups, names, strict=True)
        if name not in known.names
    ]
    kept = [EntityType(**asdict(label), **counts(label.name), known=True) for label in known]
    return kept + sorted(new, key=lambda found: -found.size)


def _plain_description(group: Group) -> str:
    return f"a particular {' or '.join([group.name, *group.alternatives[:2]])}"
