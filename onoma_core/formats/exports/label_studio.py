"""Results as Label Studio tasks with predictions, and the labelling interface that shows them."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from onoma_core.documents import Document
from onoma_core.formats.exports.job import Job
from onoma_core.formats.records import json_line, to_record


def write_tasks(job: Job, file: Path) -> None:
    with file.open("w", encoding="utf-8", newline="\n") as out:
        out.write("[\n")
        for number, document in enumerate(job.documents()):
            out.write(("," if number else "") + json_line(_task(document)))
        out.write("]\n")


def write_interface(job: Job, file: Path) -> None:
    view = ElementTree.Element("View")
    ElementTree.SubElement(view, "Header", value="$onoma_warning", size="5")
    labels = ElementTree.SubElement(view, "Labels", name="label", toName="text")
    for label in job.labels:
        ElementTree.SubElement(labels, "Label", value=label)
    ElementTree.SubElement(view, "Text", name="text", value="$text")
    ElementTree.indent(view)
    file.write_text(ElementTree.tostring(view, encoding="unicode") + "\n", encoding="utf-8")


def _task(document: Document) -> dict[str, Any]:
    data = to_record(document)
    results = [
        {
            "id": f"e{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "score": entity.pop("score"),
            "value": {"labels": [entity.pop("label")], **entity},
        }
        for number, entity in enumerate(data.pop("entities"), 1)
    ]
    is_ok = document.status == "ok"
    data["onoma_warning"] = "" if is_ok else f"Entities may be missing ({document.status}): {document.reason}"
    # Label Studio can sort by a prediction's score, which puts the most doubtful tasks first.
    score = min((result["score"] for result in results), default=1.0) if is_ok else 0.0
    prediction = {"model_version": "onoma", "score": score, "result": results}
    return {"data": data, "predictions": [] if document.status == "failed" else [prediction]}
