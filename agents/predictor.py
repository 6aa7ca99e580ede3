"""Predicts the target sentence's entities from the features, the demonstrations and their scores."""

from dataclasses import replace

from agents.annotation import Annotation, annotate
from agents.workbench import Step, Workbench
from prompts.cmas import Case


async def predict(bench: Workbench, case: Case, samples: int) -> tuple[Annotation, list[Step]]:
    """A prompt that the model cannot hold is tried again with the better half of its demonstrations."""
    steps = []
    while True:
        annotation = await annotate(bench, "predictor", case.text, case.predictor_chat(), samples)
        steps.append(annotation.step)
        if not (annotation.too_long and case.demonstrations):
            return annotation, steps
        kept = len(case.demonstrations) // 2
        annotation.step["problem"] = f"the prompt is too long, so only {kept} demonstrations are kept"
        helpfulness = case.helpfulness and case.helpfulness[:kept]
        case = replace(case, demonstrations=case.demonstrations[:kept], helpfulness=helpfulness)
