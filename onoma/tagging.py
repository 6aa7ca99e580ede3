"""`Tagger`: a whole corpus tagged by a small model, or by word lists, with no LLM."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from onoma.sources import Inputs, as_source
from onoma_core.corpus import Source, as_surveyed, survey
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.formats.columns import as_documents
from onoma_core.formats.labels_file import load_labels
from onoma_core.formats.records import to_record
from onoma_core.formats.word_list_files import read_word_list
from onoma_core.labels import Label, LabelSet
from onoma_core.llm.cache import digest
from onoma_core.pretrained import model_identity
from onoma_core.progress import Progress, no_progress
from onoma_core.ray_cluster import Cluster
from onoma_core.runs.folder import DEFAULT_RUNS, is_run
from onoma_core.runs.summary import RunSummary
from onoma_core.runs.writer import RunWriter
from onoma_core.settings import DEFAULT_DETECTOR, Settings
from onoma_core.tagger import TokenTagger
from onoma_core.tagger.rules import RuleTagger
from onoma_core.word_lists import WordLists

# Enough text for many rows of each length, and little enough to keep memory flat.
_BATCH_DOCUMENTS, _BATCH_CHARACTERS = 2048, 200_000


@dataclass(frozen=True)
class _Choice:
    """All that a worker on another machine needs to load the same tagger."""

    model: str | LabelSet
    device: str | None
    int8: bool
    min_score: float | None
    detector: str

    def load(self) -> TokenTagger | RuleTagger:
        if isinstance(self.model, LabelSet):
            return RuleTagger(self.model, self.detector, self.device)
        return TokenTagger(self.model, device=self.device, int8=self.int8, min_score=self.min_score)

    def start(self) -> Callable[[list[Document]], list[Document]]:
        return partial(_tagged, self.load())


class Tagger:
    """`model` is a folder that `distill` wrote, any token classifier with BIO tags, or a labels.yaml.

    With a labels.yaml it finds the labels' `words`, and the names that `detector` marks beside their
    `titles`. docs/distilling.md describes the options.
    """

    def __init__(
        self,
        model: str | Path,
        *,
        min_score: float | None = None,
        device: str | None = None,
        int8: bool = True,
        detector: str | Path | None = None,
    ) -> None:
        by_rules = Path(model).suffix.lower() in (".yaml", ".yml") or Path(model).is_file()
        chosen = load_labels(Path(model)) if by_rules else _model_name(model)
        self._choice = _Choice(chosen, device, int8, min_score, _model_name(detector or DEFAULT_DETECTOR))
        self._tagger = self._choice.load()

    @property
    def labels(self) -> tuple[str, ...]:
        return self._tagger.labels

    def tag(self, inputs: Inputs, *, text_column: str | None = None) -> list[Document]:
        """The documents with their entities. Takes what `extract` does, and writes nothing."""
        return list(self.stream(inputs, text_column=text_column))

    def stream(self, inputs: Inputs, *, text_column: str | None = None) -> Iterator[Document]:
        """`tag`, a batch at a time. Files and iterators may be of any length."""
        batches = _batches(_lazily(inputs, text_column))
        return chain.from_iterable(_tagged(self._tagger, batch) for batch in batches)

    def run(
        self,
        inputs: Inputs,
        *,
        out: str | Path | None = None,
        overwrite: bool = False,
        triggers: Path | Sequence[str] | None = None,
        text_column: str | None = None,
        ray: str | None = None,
        progress: Progress = no_progress,
    ) -> RunSummary:
        """Writes a run folder, like `onoma tag`. With `triggers`, only of the texts that hold one."""
        source = as_source(inputs, text_column=text_column)
        if triggers is not None:
            source = _triggered(source, triggers)
        settings = Settings(nested=self._tagger.nested)
        corpus = survey(source(), settings, 0)
        if triggers is not None and not corpus.documents:
            raise InputError("No text holds a trigger word. Check the list, whose letter case counts.")
        identity = {"method": "tag", "input": corpus.identity, **self._identity}
        folder = Path(out) if out else DEFAULT_RUNS / f"tag-{digest(identity)[:8]}"
        with ExitStack() as stack:
            cluster = stack.enter_context(Cluster(ray)) if ray else None
            writer = stack.enter_context(
                RunWriter(folder, identity, overwrite=overwrite, keep_documents=True)
            )
            done = writer.statuses.total()
            advance = progress("Tagging", corpus.documents - done)
            batches = _batches(islice(as_surveyed(source, corpus, settings)(), done, None))
            if cluster:
                results: Iterable[list[Document]] = cluster.map_in_order(self._choice.start, batches)
            else:
                results = (_tagged(self._tagger, batch) for batch in batches)
            for document in chain.from_iterable(results):
                writer.add_document(document)
                advance()
            summary = RunSummary.of(writer)
            writer.finish({}, summary.as_record(settings) | {"all_settings": {"nested": settings.nested}})
        return summary

    @cached_property
    def _identity(self) -> dict[str, Any]:
        """All but the input that decides a run's results."""
        tagger, model = self._tagger, self._choice.model
        settings: dict[str, Any]
        if isinstance(tagger, TokenTagger):
            labels, name = list(map(Label, self.labels)), model_identity(tagger.name)
            settings = {"min_score": tagger.min_score, "int8": tagger.int8}
        elif isinstance(model, LabelSet):
            labels, name = [replace(label, words=()) for label in model], "word lists"
            rules = [label.words for label in model], list(map(asdict, model.title_rules))
            settings = {"rules": digest(*rules), "detector": model_identity(self._choice.detector)}
        backend = {"backend": "tagger", "model": name}
        return {"labels": list(map(asdict, labels)), "settings": settings, "backend": backend}


def _model_name(model: str | Path) -> str:
    """A folder by its full path, which is also right on a Ray worker."""
    if is_run(Path(model)):
        raise InputError(f"{model} is a run, not a model. Train one on it with: onoma distill {model}")
    if isinstance(model, Path) and not model.is_dir():
        raise InputError(f"{model} is not a folder. Give the one that `onoma distill` wrote.")
    return str(Path(model).resolve() if Path(model).is_dir() else model)


def _tagged(tagger: TokenTagger | RuleTagger, batch: list[Document]) -> list[Document]:
    found = tagger.tag([document.text for document in batch])
    return [
        Document(d.id, d.text, tuple(entities), meta=d.meta) for d, entities in zip(batch, found, strict=True)
    ]


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    characters = 0
    for document in documents:
        batch.append(document)
        characters += len(document.text)
        if len(batch) == _BATCH_DOCUMENTS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _lazily(inputs: Any, text_column: str | None) -> Iterable[Document]:
    """`as_source` holds an iterator's items in memory, so that they can be read twice."""
    if isinstance(inputs, Iterator):
        first = list(islice(inputs, 1))
        inputs = chain(first, inputs)
        if first and isinstance(first[0], str | Mapping | Document):
            records = (to_record(item) if isinstance(item, Document) else item for item in inputs)
            placed = ((f"Input {number}", record) for number, record in enumerate(records, 1))
            return (d for _, d in as_documents(placed, "The input", gold=False, text_column=text_column))
    return as_source(inputs, text_column=text_column)()


def _triggered(source: Source, triggers: Path | Sequence[str]) -> Source:
    wanted = WordLists.of(read_word_list(Path(triggers)) if isinstance(triggers, str | Path) else triggers)
    return lambda: (document for document in source() if wanted.find(document.text))
