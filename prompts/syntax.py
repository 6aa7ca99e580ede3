"""The four syntactic analyses: as a parser's is shown to a model, and as a model writes its own."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from onoma_core.llm.tables import Column, Table
from onoma_core.settings import Syntax

NAMES: dict[Syntax, str] = {
    "segmentation": "words",
    "pos": "part-of-speech tags",
    "constituents": "constituents",
    "dependencies": "dependencies",
}
_PHRASE_OF = {
    **dict.fromkeys(("NOUN", "PROPN", "PRON", "NUM"), "NP"),
    **dict.fromkeys(("VERB", "AUX"), "VP"),
    **{"ADP": "PP", "ADJ": "ADJP", "ADV": "ADVP"},
}
_PHRASES = tuple(dict.fromkeys(_PHRASE_OF.values()))
_TAGS = (*_PHRASE_OF, "DET", "CCONJ", "SCONJ", "PART", "INTJ", "SYM", "PUNCT", "X")
_RELATIONS = (
    *("ROOT", "nsubj", "dobj", "pobj", "prep", "det", "amod", "compound", "appos"),
    *("conj", "cc", "aux", "advmod", "nummod", "ccomp", "advcl", "relcl", "punct", "dep"),
)


class Token(NamedTuple):
    """`head` is a place in the list of tokens. A root is its own head."""

    word: str
    tag: str
    head: int
    relation: str


class Parse(NamedTuple):
    name: str
    written: str


def write_parse(tokens: Sequence[Token], kind: Syntax) -> Parse:
    rows = token_rows(tokens, kind)
    if kind == "constituents":
        roots = (place for place, token in enumerate(tokens) if token.head == place)
        written = " ".join(f"(S {_bracketed(tokens, root)})" for root in roots)
    elif kind == "dependencies":
        written = " ".join(f"({', '.join(row)})" for row in rows)
    else:
        written = (" | " if kind == "segmentation" else " ").join("/".join(row) for row in rows)
    return Parse(NAMES[kind], written)


def token_rows(tokens: Sequence[Token], kind: Syntax) -> Iterator[tuple[str, ...]]:
    for word, tag, head, relation in tokens:
        yield {"pos": (word, tag), "dependencies": (word, tokens[head].word, relation)}.get(kind, (word,))


def _bracketed(tokens: Sequence[Token], head: int) -> str:
    """A word and its dependents make a phrase, which is named after the word's part of speech."""
    word, tag, _, relation = tokens[head]
    members = [place for place, token in enumerate(tokens) if token.head == head or place == head]
    # Brackets are spelt as in the Penn Treebank, so that the tree's own stay balanced.
    word = word.replace("(", "-LRB-").replace(")", "-RRB-")
    inside = " ".join(word if place == head else _bracketed(tokens, place) for place in members)
    phrase = _PHRASE_OF.get(tag, "XP")
    return f"({phrase} {inside})" if len(members) > 1 or (phrase == "NP" and relation != "compound") else word


def analysis_table(text: str, kind: Syntax) -> Table:
    word, rows = Column("word", quotes=text), max(len(text.split()), len(text.encode()) // 6, 1)
    columns = {
        "pos": (word, Column("tag", _TAGS)),
        "constituents": (Column("phrase", quotes=text), Column("category", _PHRASES)),
        "dependencies": (word, Column("head", quotes=text), Column("relation", _RELATIONS)),
    }
    return Table("analysis", columns.get(kind, (word,)), rows, min_rows=1)


def noun_phrase_table(text: str) -> Table:
    return Table("phrases", (Column("phrase", quotes=text),), analysis_table(text, "pos").max_rows)
