"""Turns a sweep into its trials. All that can be wrong with it is found here, before anything is paid for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from evals.analysis import System
from evals.datasets import Dataset, Split, letters_and_digits, sample
from evals.evaluation import PROTOCOLS, ProtocolName, Trial
from graphs.registry import DISCOVERY_METHODS, METHODS, load_method
from graphs.session import Session
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.examples import as_examples, draw_examples
from onoma_core.settings import VARIANTS, Settings, make_settings


@dataclass(frozen=True)
class Sweep:
    """Every method on every data set and backend, for each seed and each value of one `setting`.

    A method's name may carry settings of its own: `cmas+syntax=pos`.
    """

    datasets: Sequence[Dataset]
    methods: Sequence[str]
    sessions: Sequence[Session]
    settings: dict[str, Any]
    split: Split = "test"
    protocol: ProtocolName = "sample"
    limit: int | None = None
    seeds: Sequence[int] = ()
    setting: str = ""
    values: Sequence[Any] = ("",)

    def trials(self) -> list[tuple[Trial, Session]]:
        """A backend's trials come together, so that an in-process model is loaded once."""
        if self.protocol not in PROTOCOLS:
            raise InputError(f"Unknown protocol {self.protocol!r}. Choose one of {', '.join(PROTOCOLS)}.")
        if self.limit is not None and self.limit < 1:
            raise InputError(f"The limit is {self.limit}. Give a positive number of sentences.")
        names = [dataset.name for dataset in self.datasets]
        if len(set(names)) < len(names):
            raise InputError(f"Two of the data sets {', '.join(names)} have one name. Rename one.")
        _check_read(self.setting, [_name_and_settings(method)[0] for method in self.methods])
        cells = product(self.sessions, self.datasets, self.methods, self.values)
        return [(trial, cell[0]) for cell in cells for trial in self._repeats(*cell)]

    def _repeats(self, session: Session, dataset: Dataset, written: str, value: Any) -> Iterator[Trial]:
        """Each seed draws other sentences and examples. They share the pool, which is paid for once."""
        name, own = _name_and_settings(written)
        if self.setting in own:
            raise InputError(f"{written} fixes {self.setting}, which is swept. Leave one of the two out.")
        values = (
            self._defaults(dataset) | self.settings | own | ({self.setting: value} if self.setting else {})
        )
        shared = make_settings(**values | {"examples": None})
        method = load_method(name, DISCOVERY_METHODS if shared.given_spans else METHODS | DISCOVERY_METHODS)
        for setting in own:
            _check_read(setting, [name])
        few_shot = bool(values.get("examples") or shared.shots)
        if few_shot and name in DISCOVERY_METHODS:
            raise InputError(f"The method {name} takes no examples. Give them to the others: cmas+shots=5.")

        plan, documents = PROTOCOLS[self.protocol], dataset.split(self.split)
        size = min(self.limit or plan.sentences, len(documents))
        seeds = self.seeds or range(shared.seed, shared.seed + plan.repeats)
        system = System(dataset.name, session.backend.name, written, str(value))
        # With nothing left to draw, a repeat would be the same run.
        for seed in seeds if size < len(documents) or few_shot else seeds[:1]:
            gold = sample(documents, size, seed)
            settings = self._with_examples(values, shared, dataset, gold, seed) if few_shot else shared
            if name in DISCOVERY_METHODS:
                method.settle(name, settings)
            else:
                method.settle(settings, dataset.labels, offline=session.offline)
            yield Trial(system, name, settings, dataset, self.split, seed, gold)

    def _defaults(self, dataset: Dataset) -> dict[str, Any]:
        defaults = {"nested": dataset.nested, "split": not dataset.holds_sentences}
        return (
            PROTOCOLS[self.protocol].settings
            | defaults
            | ({"detector": "none"} if dataset.detector_saw_it else {})
            # The plot's axis must hold the true counts.
            | ({"shrink": False} if self.setting in ("demonstrations", "neighbours") else {})
        )

    def _with_examples(
        self, values: dict[str, Any], shared: Settings, dataset: Dataset, gold: list[Document], seed: int
    ) -> Settings:
        if values.get("examples"):
            examples = make_settings(**values | {"seed": seed}).examples
        elif others := dataset.other_sentences(self.split):
            examples = draw_examples(
                others, dataset.name, shots=shared.shots, seed=seed, max_chars=shared.max_chars
            )
        else:
            raise InputError(
                f"{dataset.name} has no other sentences to draw shots from. Add --examples FILE."
            )
        scored = {letters_and_digits(sentence.text) for sentence in as_examples(gold, shared.max_chars)}
        if leaked := [e.text for e in examples if e.mentions and letters_and_digits(e.text) in scored]:
            raise InputError(
                f"The example {leaked[0]!r:.80} is also scored, so the model would be shown its answer. "
                "Give examples that are not in the data set."
            )
        return shared.model_copy(update={"examples": examples})


def _name_and_settings(written: str) -> tuple[str, dict[str, str]]:
    name, *parts = written.split("+")
    if not all("=" in part for part in parts):
        raise InputError(f"Cannot read the method {written!r}. Write its settings like cmas+syntax=pos.")
    return name, {key.replace("-", "_"): value for key, _, value in (part.partition("=") for part in parts)}


def _check_read(setting: str, methods: Sequence[str]) -> None:
    """An ablation that changed nothing would pass for a finding."""
    if setting in VARIANTS:
        read = [load_method(name, METHODS).variants for name in methods if name not in DISCOVERY_METHODS]
        if not any(variants is None or setting in variants for variants in read):
            raise InputError(
                f"The setting {setting} changes nothing in {', '.join(dict.fromkeys(methods))}. "
                "docs/comparing.md lists each method's settings."
            )
