"""What a span's spelling and its neighbouring words say about whether it is a whole name."""

import regex

from onoma_core.documents import Span

_WORD = regex.compile(r"\w+")
_MIXED = regex.compile(r"\p{L}[\p{Lu}\d]|\p{L}-\d")
_JOINED_BEFORE, _JOINED_AFTER = regex.compile(r"\w[-/.]$"), regex.compile(r"[-/.]\w")
_CAPITAL_BEFORE = regex.compile(r"\S \p{Lu}\w* $")
_NUMBER_BEFORE = regex.compile(r"\b\d+(th|st|nd|rd)? $")
_CAPITAL_AFTER = regex.compile(r" ((of|for|on|de) )?\p{Lu}")
_CONTEXT = 40


def has_capital(sentence: str, span: Span) -> bool:
    """A sentence's first letter is a capital anyway."""
    return any(map(str.isupper, sentence[max(span.start, 1) : span.end]))


def is_fragment(sentence: str, span: Span) -> bool:
    cues = spelling_cues(sentence, span)
    return any(
        cues[cue] for cue in ("no_letter", "stop_word_at_edge", "brackets", "cuts_a_word", "cuts_a_name")
    )


def spelling_cues(sentence: str, span: Span) -> dict[str, bool]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    text = sentence[span.start : span.end]
    before = sentence[max(span.start - _CONTEXT, 0) : span.start]
    after = sentence[span.end : span.end + _CONTEXT]
    first, last = ((_WORD.findall(text) or [""])[index] for index in (0, -1))
    # "He" is a stop word, but "US" and the "The" of a longer name are not.
    edges = [first, last, text.lower() if text.istitle() else text]
    return {
        "lower_case": first[:1].islower() or last[:1].islower(),
        "one_plain_word": text.islower() and text.isalpha(),
        "mixed_case": bool(_MIXED.search(text)),
        "no_letter": not any(map(str.isalpha, text)),
        "stop_word_at_edge": not ENGLISH_STOP_WORDS.isdisjoint(edges),
        "brackets": any(mark in text for mark in "()[],"),
        "cuts_a_word": bool(_JOINED_BEFORE.search(before) or _JOINED_AFTER.match(after)),
        "cuts_a_name": bool(
            (first[:1].isupper() and _CAPITAL_BEFORE.search(before))
            or (last[:1].isupper() and _CAPITAL_AFTER.match(after))
        ),
        "after_a_number": bool(first[:1].isupper() and _NUMBER_BEFORE.search(before)),
    }
