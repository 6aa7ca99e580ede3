"""Label sets: the names that users get back, and the words that a model is shown."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import regex

from onoma_core.errors import InputError

MAX_LABELS = 200

# A small model knows "person" far better than "PER".
CUSTOMARY_ABBREVIATIONS = {
    "PER": "person",
    "ORG": "organization",
    "LOC": "location",
    "MISC": "miscellaneous",
    "GPE": "geopolitical entity",
    "FAC": "facility",
}
_SEPARATORS = regex.compile(r"[\s_-]+")


@dataclass(frozen=True, slots=True)
class Label:
    """An entity type. Results carry `name`; prompts show `prompt_name`, if given, in its place.

    Prompts also show the description and the examples, but not `words`, a word list that may be long.
    """

    name: str
    description: str = ""
    examples: tuple[str, ...] = ()
    prompt_name: str = ""
    words: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class TitleRule:
    """What a detector marks as `detected` has this `label` if one of the `titles` stands beside it."""

    label: str
    titles: tuple[str, ...]
    detected: str


def spelling_key(name: str) -> str:
    return _SEPARATORS.sub(" ", name.casefold()).strip()


def meaning_key(name: str) -> str:
    """The same for PER, per and Person."""
    return spelling_key(CUSTOMARY_ABBREVIATIONS.get(name.upper(), name))


def free_form_label(written: str) -> str:
    """A type that a model made up, in a spelling that any label set accepts."""
    return spelling_key(regex.sub(r"[|\p{Cc}]", " ", written))


class LabelSet:
    """An ordered set of labels that a model's answer is matched against. An empty one accepts any label."""

    def __init__(self, labels: Iterable[Label | str], title_rules: Iterable[TitleRule] = ()) -> None:
        self._labels = tuple(Label(label) if isinstance(label, str) else label for label in labels)
        if len(self._labels) > MAX_LABELS:
            raise InputError(f"Got {len(self._labels)} labels. Give between 1 and {MAX_LABELS}.")
        self.title_rules = tuple(title_rules)
        self._by_spelling: dict[str, str] = {}
        self._shown: dict[str, str] = {}
        self._by_example = {e.casefold(): label.name for label in self._labels[::-1] for e in label.examples}
        for label in self._labels:
            self._claim(label.name, label)
        for label in self._labels:
            self._shown[label.name] = label.prompt_name or self._readable(label.name)
            if self.resolve(self._shown[label.name]) != label.name:
                self._claim(self._shown[label.name], label)

    def _claim(self, spelling: str, label: Label) -> None:
        key = spelling_key(spelling)
        if not key or regex.search(r"[|\p{Cc}]", spelling):
            raise InputError(f"The label {spelling!r} is empty or holds '|' or a line break. Rename it.")
        if key in self._by_spelling:
            raise InputError(
                f"The labels {self._by_spelling[key]!r} and {label.name!r} read the same to a model. "
                "Remove or rename one."
            )
        self._by_spelling[key] = label.name

    def _readable(self, name: str) -> str:
        word = CUSTOMARY_ABBREVIATIONS.get(name.upper())
        if word and word not in self._by_spelling:
            return word
        words = name.replace("_", " ")
        return words.lower() if words.isupper() and len(words) > 4 else words

    def __iter__(self) -> Iterator[Label]:
        return iter(self._labels)

    def __len__(self) -> int:
        return len(self._labels)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._shown)

    @property
    def shown_names(self) -> tuple[str, ...]:
        return tuple(self._shown.values())

    def shown(self, name: str) -> str:
        """The words that stand for a label in a prompt."""
        return self._shown[name]

    def exemplified_by(self, mention: str) -> str | None:
        """The first label that has this mention among its examples, in any letter case."""
        return self._by_example.get(mention.casefold())

    def resolve(self, written: str) -> str | None:
        """The label that a model meant, whatever the case, spacing or customary abbreviation."""
        key = spelling_key(written)
        return self._by_spelling.get(key) or self._by_spelling.get(
            CUSTOMARY_ABBREVIATIONS.get(key.upper(), "")
        )
