"""Labels unlabelled sentences by vote, and selects those that may serve as demonstrations."""

from collections.abc import Sequence
from statistics import fmean

from agents.annotation import Annotation, annotate, only_kept
from agents.workbench import Workbench
from onoma_core.documents import Mention
from onoma_core.examples import Example
from onoma_core.grounding import without_overlaps
from onoma_core.llm.requests import Message
from onoma_core.llm.tables import Table
from onoma_core.settings import Settings
from prompts.cmas import Demonstration
from prompts.entities import annotation_chat
from prompts.shown import with_shown


async def self_annotate(bench: Workbench, text: str, samples: int, *, few_shot: bool = True) -> Annotation:
    chat = annotation_chat(text, bench.labels, bench.style, nested=bench.settings.nested)
    annotation, _ = await annotate_after(
        bench.settings.examples if few_shot else (), bench, text, chat, samples
    )
    return annotation


async def annotate_after(
    examples: Sequence[Example],
    bench: Workbench,
    text: str,
    chat: tuple[Message, ...],
    samples: int,
    table: Table | None = None,
) -> tuple[Annotation, tuple[Message, ...]]:
    """Shows the examples first, and halves them until the model can hold the chat that is returned."""
    kept = len(examples)
    while True:
        shown = with_shown(chat, examples[:kept], bench.labels, bench.style)
        annotation = await annotate(bench, "self-annotator", text, shown, samples, table)
        if not (annotation.too_long and kept):
            break
        kept //= 2
    if kept < len(examples):
        annotation.step["problem"] = only_kept(kept, "examples")
    return annotation, shown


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
