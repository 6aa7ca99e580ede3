"""The README.md of a student's folder, in the form of a Hugging Face model card."""

from pathlib import Path

import regex
import yaml

from onoma_core.scoring import label_f1
from onoma_core.tagger.model_folder import INT8, ModelRecord, Teacher


def model_card(record: ModelRecord) -> str:
    base = record.recipe.base
    about = {"library_name": "transformers", "pipeline_tag": "token-classification"}
    front = (
        about | {"tags": ["onoma", "model-labelled"]} | ({} if Path(base).exists() else {"base_model": base})
    )
    outermost = " It gives only the outermost of nested entities." if record.levels > 1 else ""
    teachers = "\n".join(map(_teacher, record.teachers))
    labels = "\n".join(_label_row(label, record) for label in record.taught)
    return f"""---
{yaml.safe_dump(front, sort_keys=False)}---

# An entity tagger distilled with Onoma

{_code(Path(base).name)}, fine-tuned on {record.training_passages:,} passages.
That model's licence applies, and so may the terms of the teachers and of the texts.

**Its labels are model-labelled.** It learnt from the teachers below, and repeats their mistakes. Only a
sentence that is counted as settled is known to have been checked by a person.

{teachers}

## Labels

{_agreement(record)}

| Label | Entities taught | Agreement (F1) |
|---|---|---|
{labels}

## Use

```sh
onoma tag THIS_FOLDER INPUT --out RUN
```

transformers loads the folder too: `pipeline("ner", "THIS_FOLDER", aggregation_strategy="first")`.{outermost}
It reads only the tags, and not the span head beside them, so `onoma tag` is the more accurate.
`{INT8}` is the whole network in 8 bits, for CPUs.
"""


def _teacher(teacher: Teacher) -> str:
    line = f"- {_code(teacher.name)}: {teacher.documents:,} documents"
    if not teacher.method:
        return f"{line}. Onoma cannot tell whether a person or a model labelled them."
    model = f" on {_code(teacher.model)}" if teacher.model else ""
    return f"{line}, labelled by {_code(teacher.method)}{model}. Sentences settled: {teacher.reviewed:,}."


def _agreement(record: ModelRecord) -> str:
    if not record.agreement:
        return "There were too few passages to hold any out, so the model is unmeasured."
    return (
        f"On {record.dev_passages:,} held-out passages, it agrees with its teachers at an F1 of "
        f"{record.agreement.span.f1:.1f}. That is not its accuracy."
    )


def _label_row(label: str, record: ModelRecord) -> str:
    return f"| {_code(label)} | {record.taught[label]:,} | {label_f1(record.agreement, label)} |"


def _code(name: str) -> str:
    """A user's name for something, which Markdown must show and not obey."""
    return "`" + regex.sub(r"[`|\p{Cc}\p{Cs}]", " ", name) + "`"
