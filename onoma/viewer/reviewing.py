"""Turns what a person does on the page into decisions, and decisions into what the page shows."""

from typing import Any

import msgspec

from onoma.viewer.stored_run import StoredRun, file_of_run
from onoma_core.documents import Document, Span
from onoma_core.errors import InputError
from onoma_core.runs.decisions import Action, Mark
from onoma_core.runs.folder import REVIEWS
from onoma_core.runs.reviews import Review


class Edit(msgspec.Struct, forbid_unknown_fields=True):
    """Takes one span out of a sentence, puts one in, or both. `document` is its place in the run."""

    action: Action
    document: int
    sentence: Span
    remove: Mark | None = None
    put: Mark | None = None


class Reviewer:
    def __init__(self, run: StoredRun) -> None:
        file_of_run(run.folder, REVIEWS)
        self._run = run
        self._review = Review(run.folder)

    def state(self) -> dict[str, Any]:
        """The reviewed documents, and how many decisions were made on texts that the run no longer has."""
        self._review.refresh()
        in_force = self._in_force()
        reviewed = [self._shown(number, None) for number in dict.fromkeys(in_force.values())]
        return {"documents": reviewed, "set_aside": len(self._review.decisions) - len(in_force)}

    def edit(self, edit: Edit) -> dict[str, Any]:
        self._review.refresh()
        document, sentence = self._checked(edit), edit.sentence
        present = {
            Mark.of(entity)
            for entity in self._review.apply(document).entities
            if sentence.contains(entity.span)
        }
        if edit.remove and edit.remove not in present:
            raise InputError("That span has changed since this page was loaded. Reload the page.")
        earlier = [d for d in self._review.on(document) if d.sentence.overlaps(sentence)]
        settled = edit.action == "settle" or any(d.settled and d.sentence.contains(sentence) for d in earlier)
        accepted = present if settled else present & {mark for d in earlier for mark in d.accepted}
        gone = {edit.remove} if edit.remove else set()
        if edit.put:
            gone |= {mark for mark in present if self._review.clash(mark.span, edit.put.span)}
        accepted = (accepted - gone) | ({edit.put} if edit.put else set())
        rejected = (gone | {mark for d in earlier for mark in d.rejected}) - accepted
        self._review.decide(edit.action, document, sentence, accepted, rejected, settled=settled)
        return self._shown(edit.document, sentence)

    def undo(self) -> dict[str, Any]:
        """Takes back the last decision that is in force, from whichever sitting."""
        self._review.refresh()
        in_force = self._in_force()
        last = next((d for d in reversed(self._review.decisions.values()) if d.id in in_force), None)
        if last is None:
            raise InputError("There is nothing to undo.")
        self._review.undo(last)
        return self._shown(in_force[last.id], last.sentence) | {"undone": last.action}

    def _in_force(self) -> dict[str, int]:
        """The place of the document that each decision was made on, if the run still has it."""
        decided = {decision.document for decision in self._review.decisions.values()}
        return {
            decision.id: number
            for number, stored in enumerate(self._run.documents)
            if stored.id in decided
            for decision in self._review.history(Document(stored.id, stored.text))
        }

    def _checked(self, edit: Edit) -> Document:
        stored, sentence = self._run.document(edit.document), edit.sentence
        if not 0 <= sentence.start <= sentence.end <= len(stored.text):
            raise InputError(f"{stored.id} has no sentence from {sentence.start} to {sentence.end}.")
        if edit.put and not (edit.put.start < edit.put.end and sentence.contains(edit.put.span)):
            raise InputError("A span must hold some text, and lie inside its sentence.")
        if edit.put and edit.put.label not in self._run.labels:
            raise InputError(f"This run has no label {edit.put.label!r}.")
        return stored.as_document(sentence)

    def _shown(self, number: int, part: Span | None) -> dict[str, Any]:
        document = self._run.documents[number].as_document(part)
        part = part or Span(0, len(document.text))
        decisions = [
            d for d in self._review.on(document) if part.contains(d.sentence) or part.overlaps(d.sentence)
        ]
        accepted = {mark for decision in decisions for mark in decision.accepted}
        entities = [
            Mark.of(entity)._asdict() | {"score": entity.score, "accepted": Mark.of(entity) in accepted}
            for entity in self._review.apply(document).entities
            if part.overlaps(entity.span)
        ]
        sentences = [decision.sentence._asdict() | {"settled": decision.settled} for decision in decisions]
        return {"document": number, **part._asdict(), "entities": entities, "decided": sentences}
