"""Times the in-process backend against plain batched `generate`, on the same requests.

    python -m evals.local_speed genia --sentences 8 --samples 1

`generate` runs unconstrained, and for no more steps than the backend's longest answer took.
"""

import argparse
import asyncio
import time
from collections.abc import Sequence

import torch
from transformers import AutoModelForCausalLM

from evals.datasets import load_dataset, sample
from onoma_core.concurrency import on_model_thread
from onoma_core.llm.config import DEFAULT_MODEL
from onoma_core.llm.local.backend import LocalBackend, loaded_model
from onoma_core.llm.requests import Draw, Message, Request
from onoma_core.pretrained import load_pretrained
from prompts.entities import annotation_chat, entity_table


@torch.inference_mode()
def _time_generate(name: str, requests: Sequence[Request], steps: int) -> float:
    chat = loaded_model(name, int8=True)
    plain = load_pretrained(AutoModelForCausalLM.from_pretrained, name, dtype=chat.weights.dtype)
    plain.to(chat.weights.device)
    prompts = [chat.render(request.messages) for request in requests]
    batch = chat.tokenizer(prompts, padding=True, padding_side="left", return_tensors="pt").to(plain.device)
    plain(batch.input_ids[:1, :8])  # Reads the weights from the disk.
    samples = requests[0].samples
    sampling = (
        {"temperature": requests[0].temperature, "num_return_sequences": samples} if samples > 1 else {}
    )
    started = time.perf_counter()
    plain.generate(**batch, max_new_tokens=steps, do_sample=samples > 1, **sampling)
    return time.perf_counter() - started


async def compare(dataset_name: str, sentences: int, samples: int, model: str) -> None:
    dataset = load_dataset(dataset_name)
    requests = [
        Request(
            annotation_chat(document.text, dataset.labels, "lines", nested=dataset.nested),
            entity_table(document.text, dataset.labels),
            samples,
            0.7 if samples > 1 else 0.0,
        )
        for document in sample(dataset.split("dev"), sentences, 0)
    ]
    backend, draws = LocalBackend(model, int8=True), [Draw(index) for index in range(samples)]
    await backend.complete(Request((Message("user", "Hello"),), max_tokens=2), draws)
    started = time.perf_counter()
    replies = await asyncio.gather(*(backend.complete(request, draws) for request in requests))
    ours = time.perf_counter() - started
    steps = max(answer.completion_tokens for answers in replies for answer in answers)
    plain = await on_model_thread(_time_generate, model, requests, steps)
    print(f"{sentences} x {samples}: backend {ours:.1f} s, generate {plain:.1f} s, {plain / ours:.1f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--sentences", type=int, default=8)
    parser.add_argument("--samples", type=int, default=1)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    arguments = parser.parse_args()
    asyncio.run(compare(arguments.dataset, arguments.sentences, arguments.samples, arguments.model))
