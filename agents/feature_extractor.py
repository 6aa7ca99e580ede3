"""Asks which words of the target sentence point to its entity types."""

from agents.workbench import Step, Workbench, call_step
from prompts.answers import read_strings
from prompts.cmas import FEATURES_PER_SENTENCE, Case
from prompts.rendering import one_line


async def extract_features(bench: Workbench, case: Case) -> tuple[list[str], Step]:
    request = bench.request(case.extractor_chat(), case.feature_table())
    reply = await bench.gateway.ask(request)
    step = call_step("extractor", request, reply)
    answer = reply.answers[0]
    written = read_strings(answer.text) if answer.finish in ("stop", "length") else None
    if written is None:
        step["problem"] = "no list of features came back, so the predictor runs without them"
    features = list(dict.fromkeys(map(one_line, written or [])))[:FEATURES_PER_SENTENCE]
    return features, step | {"features": features}
