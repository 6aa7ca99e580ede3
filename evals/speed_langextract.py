"""LangExtract's side of the comparison. It runs in an environment of its own, and imports nothing of Onoma.

    python speed_langextract.py FILE URL EXAMPLE_AS_JSON [WORKERS]

It prints the seconds that `extract` took, and how many entities it placed in the text.
"""

import json
import sys
import time
from pathlib import Path

import langextract
import openai  # noqa: F401  (LangExtract would import it inside the timed call.)


def main(file: Path, url: str, example: dict, workers: int | None) -> None:
    lines = file.read_text().splitlines()
    texts = [json.loads(line)["text"] for line in lines] if file.suffix == ".jsonl" else [file.read_text()]
    shown = [langextract.data.Extraction(label, text) for text, label in example["entities"]]
    server = {"base_url": url, "api_key": "none"} | ({"max_workers": workers} if workers else {})
    started = time.perf_counter()
    results = langextract.extract(
        [langextract.data.Document(text) for text in texts],
        prompt_description="Extract every person, organization and location, in order of appearance.",
        examples=[langextract.data.ExampleData(example["text"], shown)],
        config=langextract.factory.ModelConfig("scripted", "openai", server),
        **({"max_workers": workers, "batch_length": workers} if workers else {}),
    )
    placed = sum(bool(found.char_interval) for result in results for found in result.extractions)
    print(time.perf_counter() - started, placed)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3]), int(sys.argv[4]) if sys.argv[4:] else None)
