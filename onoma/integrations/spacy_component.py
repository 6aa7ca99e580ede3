"""The spaCy component `onoma`. spaCy imports this module whenever it starts, so the rest loads on use."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import filter_spans, minibatch

from onoma_core.documents import Document
from onoma_core.errors import InputError

Doc.set_extension("onoma", default=None, force=True)


class OnomaComponent:
    """Sets `doc.ents`, `doc.spans[spans_key]`, and `doc._.onoma`, with the status and exact offsets."""

    def __init__(
        self,
        labels: Any,
        tagger: str | None,
        learn_from: str | None,
        options: dict[str, Any],
        spans_key: str,
        overwrite: bool,
    ) -> None:
        if (labels is None) == (tagger is None):
            raise InputError('Give the component either "labels", or the folder of a distilled "tagger".')
        self._labels, self._tagger, self._learn_from, self._options = labels, tagger, learn_from, options
        self._spans_key, self._overwrite = spans_key, overwrite

    @cached_property
    def _find(self) -> Callable[[list[Any]], Iterable[Document]]:
        import onoma

        if self._tagger:
            return onoma.Tagger(self._tagger, **self._options).tag
        extractor = onoma.Extractor(self._labels, **self._options)
        return (extractor.fit(Path(self._learn_from)) if self._learn_from else extractor).batch

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_find"}

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            for doc, result in zip(batch, self._find([{"text": doc.text} for doc in batch]), strict=True):
                self._annotate(doc, result)
                yield doc

    def _annotate(self, doc: Doc, result: Document) -> None:
        from onoma_core.formats.exports.spacy_docs import span_group
        from onoma_core.formats.records import to_record

        record = to_record(result)
        doc._.onoma = {name: record.get(name) for name in ("status", "reason", "entities")}
        doc.spans[self._spans_key] = group = span_group(doc, result.entities)
        kept = [] if self._overwrite else list(doc.ents)
        taken = {token.i for span in kept for token in span}
        added = filter_spans(span for span in group if taken.isdisjoint(range(span.start, span.end)))
        # To spaCy, the other tokens of a document that is not ok are unknown, and not "no entity".
        doc.set_ents(kept + added, default="outside" if result.status == "ok" else "missing")
        if result.status != "ok":
            warnings.warn(f"Onoma: {doc.text!r:.60} is {result.status}: {result.reason}", stacklevel=2)


@Language.factory(
    "onoma",
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    default_config={
        "labels": None,
        "tagger": None,
        "learn_from": None,
        "options": {},
        "spans_key": "onoma",
        "overwrite": False,
    },
)
def make_component(
    nlp: Language,
    name: str,
    labels: Any,
    tagger: str | None,
    learn_from: str | None,
    options: dict[str, Any],
    spans_key: str,
    overwrite: bool,
) -> OnomaComponent:
    return OnomaComponent(labels, tagger, learn_from, options, spans_key, overwrite)
