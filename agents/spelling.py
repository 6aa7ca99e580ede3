"""What a span's spelling and its neighbouring words say about whether it is a whole name."""

from collections.abc import Callable
from functools import lru_cache

import regex

from onoma_core.documents import Span

_WORD = regex.compile(r"\w+")
_JOINED_BEFORE, _JOINED_AFTER = regex.compile(r"\w[-/.]$"), regex.compile(r"[-/.]\w")
_CAPITAL_BEFORE = regex.compile(r"\S \p{Lu}\w* $")
_NUMBER_BEFORE = regex.compile(r"\b\d+(th|st|nd|rd)? $")
_CAPITAL_AFTER = regex.compile(r" ((of|for|on|de) )?\p{Lu}")
_CONTEXT = 40
_ALL_ONE_CASE = regex.compile(r"\b(?:[a-z]{3,}|[A-Z]{5,})\b")
_LATIN, _OTHER_LETTER = regex.compile(r"\p{Latin}"), regex.compile(r"[^\p{Latin}\P{L}]")
_ENGLISH = regex.compile(r"(?i)\b(?:the|of|and|to|is|are|for|with|that|it|by|from|on|at|you|he|she)\b")
_GERMAN = regex.compile(
    r"(?i)\b(?:de[mnr]|die|das|dass|k?ein(?:e[mnrs]?)?|und|oder|ist|sind|wird|wurden?|werden|nicht|sich|auch"
    r"|auf|aus|bei|für|im|mit|nach|seit|über|vo[mn]|zu[mr]?|er|sie|wir|ich)\b"
)
_GERMAN_ARTICLE_BEFORE = regex.compile(
    r"\b(?i:de[mnrs]|die|das|(?:k?ein|sein|ihr|dies|jed)(?:e[mnrs]?)?|[ai]m|ins|beim|vom|zu[mr]) "
    r"(?:\p{Ll}+e[mnrs]? )*$"
)


@lru_cache(maxsize=64)
def capitals_mark_names(sentence: str) -> bool:
    """Not in German, which gives every noun a capital, and not in text that is mostly of another script."""
    latin, other, english, german = (
        len(kind.findall(sentence)) for kind in (_LATIN, _OTHER_LETTER, _ENGLISH, _GERMAN)
    )
    has_nouns = any(word.istitle() for word in sentence.split()[1:])
    return latin >= other and not (german > english and has_nouns)


def with_usual_capitals(sentence: str, pieces: Callable[[str], list[int]]) -> str:
    """Gives a capital to each word that a cased vocabulary knows better with one: "canada", but not "will".

    `pieces` gives a word's subword numbers. Commoner forms take fewer pieces, and earlier ones.
    """

    def rarity(word: str) -> tuple[int, int]:
        numbers = pieces(word)
        return len(numbers), sum(numbers)

    def usual(match: regex.Match[str]) -> str:
        word = match[0]
        return word.title() if rarity(word.title()) < min(rarity(word), rarity(word.lower())) else word

    return _ALL_ONE_CASE.sub(usual, sentence)


def has_capital(sentence: str, span: Span) -> bool:
    """A sentence's first letter is a capital anyway."""
    return any(map(str.isupper, sentence[max(span.start, 1) : span.end]))


def is_one_plain_word(text: str) -> bool:
    return text.islower() and text.isalpha()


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
    may_be_a_noun = text.isalpha() and text.istitle() and not capitals_mark_names(sentence)
    return {
        "german_noun": may_be_a_noun,
        "german_noun_with_article": may_be_a_noun and bool(_GERMAN_ARTICLE_BEFORE.search(before)),
        "lower_case": first[:1].islower() or last[:1].islower(),
        "one_plain_word": is_one_plain_word(text),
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
