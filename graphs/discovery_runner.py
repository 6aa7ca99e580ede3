"""Runs a discovery method on a corpus, or on a sample of a large one, and writes the label set."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from agents.annotation import Outcome
from agents.workbench import Workbench
from graphs.assembly import Assembly
from graphs.discovery import DiscoveryMethod, DiscoveryState
from graphs.method import Context, sentence_trace
from graphs.registry import DISCOVERY_METHODS, load_method
from graphs.session import Session, run_identity
from onoma_core.corpus import Source, sentence_spans, survey
from onoma_core.documents import Document, Entity, Span
from onoma_core.errors import InputError
from onoma_core.formats.labels_file import labels_as_yaml
from onoma_core.labels import MAX_LABELS, LabelSet
from onoma_core.runs.folder import BIC_CURVE, LABELS, MENTION_MAP, MENTION_POINTS, write_json
from onoma_core.runs.summary import RunSummary
from onoma_core.settings import Settings
from owner_bridge.label_set import EntityType
from owner_bridge.pictures import draw_bic_curve, draw_mention_map

_MOST_NEW_TYPES = 36


@dataclass(frozen=True)
class Discovery:
    """`sampled` of the corpus's `sentences` were studied. `labels_file` is None if no mention was found."""

    types: list[EntityType]
    labels_file: Path | None
    documents: list[Document]
    sentences: int
    sampled: int
    summary: RunSummary


async def run_discovery(
    name: str,
    source: Source,
    known: LabelSet,
    settings: Settings,
    session: Session,
    *,
    extra_record: Callable[[list[Document], Path], dict[str, Any]] = lambda documents, folder: {},
) -> Discovery:
    method: DiscoveryMethod = load_method(name, DISCOVERY_METHODS)
    settings = method.settle(name, settings)
    corpus = survey(source(), settings, settings.pool)
    asked = set(corpus.sample)
    units = list(_units(source(), asked, corpus.sampled, settings))
    if settings.given_spans and not any(document.entities for document, _ in units):
        raise InputError(
            "The input marks no spans. Give JSONL with entities or CoNLL, or drop --given-spans."
        )
    sentences = [(document, span) for document, spans in units for span in spans]
    state: DiscoveryState = {
        "texts": [document.text[span.start : span.end] for document, span in sentences],
        "asked": asked,
        "known": known,
        "outcomes": [Outcome(_given(document, span)) for document, span in sentences],
        "steps": [[] for _ in sentences],
    }

    async with session.open(run_identity(name, corpus, known, settings), with_labels=True) as (
        gateway,
        writer,
    ):
        bench = Workbench(gateway, LabelSet(()), settings, session.progress)
        state = await method.graph.ainvoke(state, context=Context(bench))
        results = zip(state["texts"], state["outcomes"], state["steps"], strict=True)
        documents = []
        for document, spans in units:
            assembly = Assembly(document, nested=settings.nested, given=settings.given_spans)
            for span, (text, outcome, steps) in zip(spans, islice(results, len(spans)), strict=True):
                assembly.add([(span, outcome)])
                place = {"id": document.id, "stage": "discover", "sentence": assembly.sentences}
                writer.add_trace(place | span._asdict() | sentence_trace(text, outcome, steps))
            documents.append(assembly.result())
            writer.add_document(documents[-1])
        for label, step in state.get("type_steps", {}).items():
            writer.add_trace(
                {"id": f"type:{label}", "stage": "fit", **sentence_trace(label, Outcome(), [step])}
            )

        types = state["types"][: min(len(known) + (settings.clusters or _MOST_NEW_TYPES), MAX_LABELS)]
        if types:
            rules = {r.label: {"titles": list(r.titles), "detected": r.detected} for r in known.title_rules}
            writer.add_labels(labels_as_yaml([t.as_entry() | rules.get(t.name, {}) for t in types]))
        _draw_pictures(writer.folder, state, settings.seed)
        sampled = sum(text in asked for text in state["texts"])
        record = {"sampled_sentences": sampled, "types": len(state["types"])}
        record |= extra_record(documents, writer.folder)
        summary = RunSummary.of(writer, gateway)
        writer.finish({"bic_by_k": state["grouping"].bic_by_k}, summary.as_record(settings) | record)
    labels_file = writer.folder / LABELS if types else None
    return Discovery(types, labels_file, documents, corpus.sentences, sampled, summary)


def _units(
    documents: Iterable[Document], asked: set[str], sampled: bool, settings: Settings
) -> Iterator[tuple[Document, list[Span]]]:
    """Each document with its sentences or, from a sampled corpus, each sampled sentence once."""
    unseen = set(asked)
    for document in documents:
        spans = sentence_spans(document.text, settings)
        if settings.given_spans:
            yield document, _around_entities(spans, document.entities)
            continue
        texts = [document.text[span.start : span.end] for span in spans]
        if not sampled:
            yield replace(document, entities=()), spans
            continue
        for number, (span, text) in enumerate(zip(spans, texts, strict=True), 1):
            if text in unseen:
                unseen.remove(text)
                origin = {"document": document.id, "offset": span.start}
                yield Document(f"{document.id}#{number}", text, meta=origin), [Span(0, len(text))]


def _around_entities(sentences: Sequence[Span], entities: Sequence[Entity]) -> list[Span]:
    """Disjoint pieces, each given span whole in one of them."""
    pieces: list[Span] = []
    for span in sorted([*sentences, *(entity.span for entity in entities)]):
        if pieces and pieces[-1].overlaps(span):
            pieces[-1] = Span(pieces[-1].start, max(pieces[-1].end, span.end))
        else:
            pieces.append(span)
    return pieces


def _given(document: Document, sentence: Span) -> list[Entity]:
    """The input's spans in a sentence. Their labels end here."""
    inside = {entity.span: entity.text for entity in document.entities if sentence.contains(entity.span)}
    return [Entity(s.start - sentence.start, s.end - sentence.start, text, "") for s, text in inside.items()]


def _draw_pictures(folder: Path, state: DiscoveryState, seed: int) -> None:
    curve, map_, points = folder / BIC_CURVE, folder / MENTION_MAP, folder / MENTION_POINTS
    for file in (curve, map_, points):
        file.unlink(missing_ok=True)
    grouping = state["grouping"]
    if grouping.bic_by_k:
        draw_bic_curve(grouping.bic_by_k, min(grouping.bic_by_k, key=grouping.bic_by_k.__getitem__), curve)
    if grouping.vectors is not None:
        found = [entity for outcome in state["outcomes"] for entity in outcome.entities]
        places = draw_mention_map(grouping.vectors, [entity.label for entity in found], map_, seed=seed)
        write_json(
            points,
            [
                {"x": x, "y": y, "text": found[n].text, "label": found[n].label}
                for n, (x, y) in places.items()
            ],
        )
