"""`Extractor`: a LangChain Runnable that stays loaded between calls and writes no run folder."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Self, Unpack

from langchain_core.documents import Document as LangChainDocument
from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda

from graphs.registry import DEFAULT_METHOD
from graphs.resident import ResidentMethod
from onoma.options import Options, given_settings, open_session
from onoma.sources import Inputs, Item, as_source
from onoma_core.concurrency import wait_for
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.formats.columns import as_documents
from onoma_core.formats.labels_file import LabelSpec, load_labels
from onoma_core.formats.records import from_record, to_record
from onoma_core.llm.gateway import Usage
from onoma_core.settings import make_settings

Text = Item | LangChainDocument | BaseMessage
Configs = RunnableConfig | list[RunnableConfig] | None


class Extractor(Runnable[Text, Document]):
    """Finds entities for `invoke`, `batch` and their async twins. A string is always text.

    Takes the options of `extract`, except `out` and `ray`. Spending limits count all its calls together.
    """

    def __init__(
        self, labels: LabelSpec, *, method: str = DEFAULT_METHOD, **options: Unpack[Options]
    ) -> None:
        settings = make_settings(**given_settings(options))
        self._method = ResidentMethod(method, load_labels(labels), settings, open_session(options))
        self._text_column = options.get("text_column")
        self._process = os.getpid()

    @property
    def usage(self) -> Usage:
        """The tokens of all calls so far."""
        return self._method.usage

    def fit(self, inputs: Inputs) -> Self:
        """Learn from a corpus, once. From then on, a text's result does not depend on its batch."""
        wait_for(self._method.fit(as_source(inputs, text_column=self._text_column)))
        return self

    def invoke(self, input: Text, config: RunnableConfig | None = None, **_: Any) -> Document:
        return self.batch([input], config)[0]

    async def ainvoke(self, input: Text, config: RunnableConfig | None = None, **_: Any) -> Document:
        return (await self.abatch([input], config))[0]

    def batch(
        self, inputs: list[Text], config: Configs = None, *, return_exceptions: bool = False, **_: Any
    ) -> list[Document]:
        def find(texts: list[Text]) -> list[Document | Exception]:
            checked = self._checked(texts, return_exceptions)
            return _in_order(checked, wait_for(self._find(checked)))

        return self._batch_with_config(find, inputs, config, return_exceptions=return_exceptions)

    async def abatch(
        self, inputs: list[Text], config: Configs = None, *, return_exceptions: bool = False, **_: Any
    ) -> list[Document]:
        async def find(texts: list[Text]) -> list[Document | Exception]:
            checked = self._checked(texts, return_exceptions)
            return _in_order(checked, await asyncio.wrap_future(self._find(checked)))

        return await self._abatch_with_config(find, inputs, config, return_exceptions=return_exceptions)

    def as_node(self, reads: str = "text", writes: str = "extraction") -> Runnable[Any, dict[str, Any]]:
        """A LangGraph node. It writes a record for a text, or a list of records for a list of texts.

        Records are plain dictionaries, so that any checkpointer can store them.
        """

        def texts(state: Any) -> list[Text]:
            value = _field(state, reads)
            return list(value) if isinstance(value, list | tuple) else [value]

        def update(state: Any, documents: list[Document]) -> dict[str, Any]:
            records = list(map(to_record, documents))
            return {writes: records if isinstance(_field(state, reads), list | tuple) else records[0]}

        def node(state: Any, config: RunnableConfig) -> dict[str, Any]:
            return update(state, self.batch(texts(state), config))

        async def async_node(state: Any, config: RunnableConfig) -> dict[str, Any]:
            return update(state, await self.abatch(texts(state), config))

        return RunnableLambda(node, async_node, name="onoma")

    def _checked(self, texts: Sequence[Text], return_exceptions: bool) -> list[Document | Exception]:
        checked: list[Document | Exception] = []
        for number, text in enumerate(texts, 1):
            try:
                checked.append(self._document(text, number))
            except InputError as error:
                if not return_exceptions:
                    raise
                checked.append(error)
        return checked

    def _document(self, text: object, number: int) -> Document:
        place = f"Input {number}"
        column = self._text_column if isinstance(text, Mapping) else None
        if isinstance(text, LangChainDocument):
            text = {"id": text.id} | text.metadata | {"text": text.page_content}
        elif isinstance(text, BaseMessage):
            text = {"id": text.id, "text": str(text.text)}
        elif isinstance(text, Document):
            return from_record(to_record(text), place, str(number), gold=False)
        elif not isinstance(text, str | Mapping):
            raise InputError(f"{place} is {text!r:.60}. Give a text, a record, a Document or a message.")
        return next(as_documents([(place, text)], place, gold=False, text_column=column, first=number))[1]

    def _find(self, checked: Sequence[Document | Exception]) -> Future[list[Document]]:
        # A forked child has none of the threads that do the work, and would wait for ever.
        if os.getpid() != self._process:
            raise InputError("This Extractor was started in another process. Use one process, or one each.")
        documents = [item for item in checked if isinstance(item, Document)]
        return self._method.find(lambda: documents)


def _in_order(checked: Sequence[Document | Exception], found: list[Document]) -> list[Document | Exception]:
    results = iter(found)
    return [next(results) if isinstance(item, Document) else item for item in checked]


def _field(state: Any, name: str) -> Any:
    value = state.get(name) if isinstance(state, Mapping) else getattr(state, name, None)
    if value is None:
        raise InputError(f"The graph's state has no {name!r}. Name the text's key with as_node(reads=...).")
    return value
