"""Predicts the target sentence's entities from the features, the demonstrations and their scores."""

from dataclasses import replace

from agents.annotation import Annotation, annotate, only_kept
from agents.workbench import Step, Workbench
from prompts.cmas import Case


async def predict(bench: Workbench, case: Case, samples: int) -> tuple[Annotation, list[Step]]:
    """A prompt that the model cannot hold loses the worse half of its demonstrations, and then examples."""
    steps = []
    while True:
        annotation = await annotate(bench, "predictor", case.text, case.predictor_chat(), samples)
        steps.append(annotation.step)
        if not (annotation.too_long and (case.demonstrations or case.examples)):
            return annotation, steps
        if case.demonstrations:
            kept = len(case.demonstrations) // 2
            annotation.step["problem"] = only_kept(kept, "demonstrations")
            helpfulness = case.helpfulness and case.helpfulness[:kept]
            case = replace(case, demonstrations=case.demonstrations[:kept], helpfulness=helpfulness)
        else:
            case = replace(case, examples=case.examples[: len(case.examples) // 2])
            annotation.step["problem"] = only_kept(len(case.examples), "examples")
