"""Decodes GUM's coreference column, in which `(type-ID` opens a mention and `type-ID)` closes it."""

from collections.abc import Sequence

import regex

from onoma_core.errors import InputError

_BRACKET = regex.compile(r"(?<opens>\()?(?<chain>(?<label>[a-z]+)-\d+)[^()]*(?<closes>\))?")


def is_bracket_column(cells: Sequence[str]) -> bool:
    marked = [cell for cell in cells if cell != "_"]
    return any(cell.startswith("(") for cell in marked) and all(map(_BRACKET.match, marked))


def spans_from_brackets(cells: Sequence[str], place: str) -> list[tuple[int, int, str]]:
    """Each mention's first token, the token after its last, and its type. Mentions may nest."""
    spans = []
    open_mentions: dict[str, list[int]] = {}
    for position, cell in enumerate(cells):
        for bracket in _BRACKET.finditer(cell):
            starts = open_mentions.setdefault(bracket["chain"], [])
            if bracket["opens"]:
                starts.append(position)
            if bracket["closes"]:
                if not starts:
                    raise _unpaired(bracket["chain"], place)
                spans.append((starts.pop(), position + 1, bracket["label"]))
    for chain, starts in open_mentions.items():
        if starts:
            raise _unpaired(chain, place)
    return spans


def _unpaired(chain: str, place: str) -> InputError:
    return InputError(f"{place}: the brackets of {chain} do not pair up. Write ({chain} and {chain}).")
