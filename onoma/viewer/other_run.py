"""What stands beside a run's entities: another run's."""

from typing import Any

from onoma.viewer.stored_run import StoredDocument, StoredRun
from onoma_core.errors import InputError


class OtherRun:
    """`documents` has, for each of our documents, its own with the same text, and if it can, the same id."""

    def __init__(self, ours: StoredRun, run: StoredRun) -> None:
        self.run = run
        by_text = {other.text: other for other in run.documents}
        by_id = {(other.id, other.text): other for other in run.documents}
        self.documents: list[StoredDocument | None] = [
            by_id.get((d.id, d.text)) or by_text.get(d.text) for d in ours.documents
        ]
        if not any(self.documents):
            raise InputError(
                f"No text of {run.folder} is in {ours.folder}. Give two that were made from one input."
            )

    def payload(self) -> dict[str, Any]:
        shown = [
            d and {"entities": d.entities, "status": d.status, "reason": d.reason} for d in self.documents
        ]
        return {"about": self.run.about(), "documents": shown}
