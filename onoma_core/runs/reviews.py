"""A person's decisions on a run, in a file that only grows. The agents' output stays as it is."""

import hashlib
import json
import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate
from operator import attrgetter
from pathlib import Path

from filelock import FileLock

from onoma_core.documents import Document, Entity, Span
from onoma_core.errors import InputError
from onoma_core.formats.records import read_jsonl
from onoma_core.formats.text_files import read_lines
from onoma_core.runs.decisions import Action, Decision, Mark, Undo, parse_line
from onoma_core.runs.folder import ENTITIES, REVIEWS, read_record, read_traces, settings_of


class Review:
    """The decisions in a run folder. Each holds only for the very text that it was made on."""

    def __init__(self, folder: Path) -> None:
        record = read_record(folder)
        self.file = folder / REVIEWS
        self.decisions: dict[str, Decision] = {}
        self._by_document: dict[str, dict[str, Decision]] = {}
        self._nested = bool(settings_of(record).get("nested"))
        self._labels = sorted(label["name"] for label in record.get("labels", []))
        self._labels_sha256 = _sha256("\n".join(self._labels))
        self._bytes_read = self._lines_read = 0
        self.refresh()

    def history(self, document: Document) -> list[Decision]:
        """The decisions on this very text that have not been undone, oldest first."""
        made = self._by_document.get(document.id)
        if not made:
            return []
        text_sha256 = _sha256(document.text)
        return [decision for decision in made.values() if decision.text_sha256 == text_sha256]

    def on(self, document: Document) -> list[Decision]:
        """The last decision on each sentence of the document, oldest first."""
        history = self.history(document)
        last = {decision.sentence: decision for decision in history}
        return [self._for_these_labels(d) for d in history if last[d.sentence] is d]

    def settled(self, document: Document) -> list[Span]:
        """The sentences whose entities a person has confirmed as right and complete."""
        return sorted(decision.sentence for decision in self.on(document) if decision.settled)

    def apply(self, document: Document) -> Document:
        """What a person accepted scores 1."""
        decisions = self.on(document)
        if not decisions:
            return document
        entities = sorted(document.entities)
        spans = [*(entity.span for entity in entities), *(decision.sentence for decision in decisions)]
        longest = max(end - start for start, end in spans)
        for decision in decisions:
            # A book may have thousands of decisions, so each looks only at the entities near it.
            edges = decision.sentence.start - longest, decision.sentence.end
            near = slice(*(bisect_left(entities, edge, key=attrgetter("start")) for edge in edges))
            kept = [entity for entity in entities[near] if not self._overrules(decision, entity)]
            accepted = [Entity(s, e, document.text[s:e], label) for s, e, label in decision.accepted]
            entities[near] = sorted(kept + accepted)
        reviewed = replace(document, entities=tuple(entities))
        return replace(reviewed, status="partial") if document.status == "failed" and entities else reviewed

    def clash(self, one: Span, other: Span) -> bool:
        """Whether two spans cannot both be entities of this run."""
        return one.clashes(other, nested=self._nested)

    def decide(
        self,
        action: Action,
        document: Document,
        sentence: Span,
        accepted: Iterable[Mark],
        rejected: Iterable[Mark],
        *,
        settled: bool,
    ) -> None:
        self._append(
            Decision(
                action=action,
                document=document.id,
                text_sha256=_sha256(document.text),
                labels_sha256=self._labels_sha256,
                sentence=sentence,
                accepted=sorted(accepted),
                rejected=sorted(rejected),
                settled=settled,
            )
        )

    def undo(self, decision: Decision) -> None:
        self._append(Undo(decision=decision.id))

    def refresh(self) -> None:
        """Reads what has been added since the last time, by this process or another."""
        if not self.file.exists():
            return
        with self.file.open("rb") as lines:
            lines.seek(self._bytes_read)
            for line in lines:
                self._take(parse_line(line.strip(), f"{self.file}, line {self._lines_read + 1}"))
                if line.endswith(b"\n"):
                    self._bytes_read += len(line)
                    self._lines_read += 1

    def _take(self, line: Decision | Undo | None) -> None:
        if isinstance(line, Decision):
            self.decisions[line.id] = self._by_document.setdefault(line.document, {})[line.id] = line
        elif line and (undone := self.decisions.pop(line.decision, None)):
            del self._by_document[undone.document][undone.id]

    def _append(self, line: Decision | Undo) -> None:
        # Not the run's own lock: a review may go on while the run resumes.
        with FileLock(self.file.with_name(".reviews.lock")), self.file.open("ab") as file:
            self.refresh()
            after_a_cut = b"\n" if self.file.stat().st_size > self._bytes_read else b""
            file.write(after_a_cut + json.dumps(line.model_dump()).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self.refresh()

    def _for_these_labels(self, decision: Decision) -> Decision:
        """Nobody has looked for a label that came later, so the sentence is open again."""
        if decision.labels_sha256 == self._labels_sha256:
            return decision
        accepted = [mark for mark in decision.accepted if mark.label in self._labels]
        return decision.model_copy(update={"accepted": accepted, "settled": False})

    def _overrules(self, decision: Decision, entity: Entity) -> bool:
        return decision.sentence.overlaps(entity.span) and (
            decision.settled
            or Mark.of(entity) in decision.rejected
            or any(self.clash(entity.span, mark.span) for mark in decision.accepted)
        )


def reviewed_documents(folder: Path) -> Iterator[Document]:
    """A finished run's documents, with the review applied if there is one.

    A document becomes `ok` once each of its sentences is either settled, or was read without a fault.
    """
    review, file = Review(folder), folder / ENTITIES
    if not file.exists():
        raise InputError(f"The run in {folder} has not finished. Run its command again to resume it.")
    sound = cache(partial(_sound_sentences, folder, {d.document for d in review.decisions.values()}))

    def reviewed(document: Document) -> Document:
        settled = review.settled(document) if document.status != "ok" else []
        is_whole = settled and not uncovered([*settled, *sound().get(document.id, [])], document.text)
        return review.apply(replace(document, status="ok", reason=None) if is_whole else document)

    return (reviewed(document) for _, document in read_jsonl(read_lines(file), str(file)))


def _sound_sentences(folder: Path, ids: set[str]) -> dict[str, list[Span]]:
    sound = defaultdict(list)
    for trace in read_traces(folder):
        if trace["id"] in ids and trace["stage"] != "fit" and trace["status"] == "ok":
            sound[trace["id"]].append(Span(trace["start"], trace["end"]))
    return sound


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def uncovered(spans: Iterable[Span], text: str) -> list[Span]:
    """The stretches between the spans that hold a letter or a digit."""
    starts, ends = zip(*sorted(spans), strict=True)
    gaps = map(Span, [0, *accumulate(ends, max)], [*starts, len(text)])
    return [gap for gap in gaps if any(map(str.isalnum, text[gap.start : gap.end]))]
