"""Documents as HTML with their entities marked, for notebooks. It has no script and no style sheet."""

import zlib
from collections.abc import Iterable
from html import escape
from itertools import islice

from onoma_core.documents import Document, Entity

SHOWN_DOCUMENTS, SHOWN_CHARACTERS = 20, 5000


def highlighted_html(documents: Iterable[Document], limit: int = SHOWN_DOCUMENTS) -> str:
    first = list(islice(documents, limit + 1))
    more = f"<p>Only the first {limit:,} documents are shown.</p>" if len(first) > limit else ""
    # The classes keep a notebook from typesetting the text between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_document, first[:limit]))}{more}</div>'


def _document(document: Document) -> str:
    trouble = f' <b style="color:#d33">{document.status}: {escape(str(document.reason))}</b>'
    hidden = len(document.text) - SHOWN_CHARACTERS
    return (
        f'<div style="margin-top:1em"><small>{escape(document.id)}</small>'
        f"{'' if document.status == 'ok' else trouble}</div>"
        f'<div dir="auto" style="white-space:pre-wrap;line-height:2">{_marked(document)}'
        f"{f' <i>... and {hidden:,} more characters</i>' if hidden > 0 else ''}</div>"
    )


def _marked(document: Document) -> str:
    text = document.text[:SHOWN_CHARACTERS]
    shown = [entity for entity in document.entities if entity.end <= len(text)]
    edges = [(e.start, 1, -e.end, n) for n, e in enumerate(shown)]
    edges += [(e.end, 0, -e.start, -n) for n, e in enumerate(shown)]
    parts, position = [], 0
    for offset, opens, _, number in sorted(edges):
        entity = shown[abs(number)]
        parts += [escape(text[position:offset]), _opening(entity) if opens else _closing(entity)]
        position = offset
    return "".join(parts) + escape(text[position:])


def _opening(entity: Entity) -> str:
    hue = zlib.crc32(entity.label.encode(errors="replace")) % 360
    style = f"background:hsl({hue},80%,85%);color:#111;padding:.15em .3em;border-radius:.3em"
    return f'<mark title="score {entity.score:.2f}" style="{style}">'


def _closing(entity: Entity) -> str:
    return f'<b style="font-size:.7em;margin-left:.5em">{escape(entity.label)}</b></mark>'
