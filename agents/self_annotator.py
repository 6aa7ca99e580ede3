"""Labels unlabelled sentences by vote, and selects those that may serve as demonstrations."""

from statistics import fmean

from agents.annotation import Annotation, annotate, annotate_after_examples
from agents.workbench import Workbench
from onoma_core.documents import Mention
from onoma_core.grounding import without_overlaps
from onoma_core.settings import Settings
from prompts.cmas import Demonstration
from prompts.entities import annotation_chat


async def self_annotate(bench: Workbench, text: str, samples: int, *, few_shot: bool = True) -> Annotation:
    chat = annotation_chat(text, bench.labels, bench.style, nested=bench.settings.nested)
    if few_shot:
        return (await annotate_after_examples(bench, "self-annotator", text, chat, samples))[0]
    return await annotate(bench, "self-annotator", text, chat, samples)


def as_demonstration(annotation: Annotation, settings: Settings) -> Demonstration | None:
    """The sentence as the pool strategy keeps it, or None if it is left out."""
    if annotation.outcome.status != "ok":
        return None
    tally = annotation.tally
    entities = tally.winners() if settings.pool_strategy == "two-stage" else tally.proposals()
    if settings.pool_strategy == "entity-threshold":
        entities = [entity for entity in entities if entity.score >= settings.pool_threshold]
    score = round(fmean(entity.score for entity in entities), 4) if entities else 0.0
    if settings.pool_strategy == "sample-threshold" and score < settings.pool_threshold:
        return None
    kept = without_overlaps(entities, nested=settings.nested)
    return Demonstration(tally.text, tuple(Mention(entity.text, entity.label) for entity in kept), score)
