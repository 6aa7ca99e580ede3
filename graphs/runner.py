"""Runs a method over a corpus: fit on a sample, freeze, then stream the documents into a run folder."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import Any

from agents.workbench import Workbench
from graphs.assembly import Assembly
from graphs.method import Context, Method
from graphs.registry import METHODS, load_method
from graphs.session import Session, run_identity
from graphs.streaming import collect, fit, read_here
from onoma_core.corpus import Source, as_surveyed, survey_aside
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.labels import LabelSet
from onoma_core.ray_cluster import Cluster
from onoma_core.runs.summary import RunSummary
from onoma_core.settings import Settings


def choose_method(
    name: str, labels: LabelSet, settings: Settings, session: Session
) -> tuple[Method, Settings, Session]:
    """The method, and the settings and the session with its defaults."""
    method: Method = load_method(name, METHODS)
    if settings.given_spans:
        raise InputError(f"The method {name} finds its own spans. To type given ones, use `onoma discover`.")
    session = replace(session, backend=session.backend.preferring(method.in_process_concurrency))
    return method, method.settle(settings, labels, offline=session.offline), session


async def run_method(
    name: str,
    source: Source,
    labels: LabelSet,
    settings: Settings,
    session: Session,
    *,
    draw_pool: Callable[[int], list[str]] | None = None,
    on_document: Callable[[Document], object] = lambda document: None,
    most_entities: int | None = None,
    extra_record: Callable[[], dict[str, Any]] = dict,
) -> RunSummary:
    """Without `draw_pool`, which gives so many unlabelled sentences, the pool comes from the input.

    `on_document` gets at most `most_entities` of each document, and the run folder gets them all.
    """
    method, settings, session = choose_method(name, labels, settings, session)
    corpus = await survey_aside(source, settings)
    source = as_surveyed(source, corpus, settings)
    async with AsyncExitStack() as stack:
        cluster = stack.enter_context(Cluster(session.ray)) if session.ray else None
        identity = run_identity(name, corpus, labels, settings)
        gateway, writer = await stack.enter_async_context(session.open(identity))
        bench = Workbench(gateway, labels, settings, session.progress)
        learnt = await fit(method, bench, corpus, draw_pool)
        for number, trace in enumerate(learnt.get("traces", []), 1):
            writer.add_trace({"id": f"pool:{number}", "stage": "fit", **trace})

        context = Context(bench, learnt.get("fitted"))
        if cluster:
            from graphs.on_ray import read_on_ray

            readings = read_on_ray(cluster, name, context, source, corpus.sentences, session)
        else:
            readings = read_here(method, context, source(), corpus.sentences)

        def keep(assembly: Assembly) -> None:
            document = assembly.result(most_entities)
            is_whole = most_entities is None or len(document.entities) < most_entities
            writer.add_document(document, None if is_whole else assembly.entities())
            on_document(document)

        await collect(readings, settings, keep, writer.add_trace)
        summary = RunSummary.of(writer, gateway)
        writer.finish(learnt.get("saved", {}), summary.as_record(settings) | extra_record())
    return summary
