"""Where words start and end, in any script."""

import unicodedata
from collections.abc import Iterator

import regex

from onoma_core.documents import Span

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ーｰ]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--\p{{Hangul}}]"
# Soft hyphens and joiners sit inside a word; the zero-width space sits between two.
_JOINER = r"[\p{Cf}--\u200b]"
_WORD = regex.compile(
    rf"{_LETTER}(?:[{_LETTER}\p{{M}}]++|{_JOINER}++(?={_LETTER}))*+"
    r"|(\p{Hangul}++)"
    r"|(?![\s\p{Cc}\p{Cf}])\X",
    regex.VERSION1,
)

# Korean writes particles, titles and the copula onto the name that they follow.
_KOREAN_ENDINGS = (
    "은 는 이 가 을 를 의 에 와 과 도 만 로 으로 에서 에게 에게서 한테 한테서 께 께서 부터 까지 보다 처럼 "
    "마다 조차 마저 밖에 뿐 랑 이랑 하고 나 며 고 라 라고 라는 란 로서 으로서 로써 으로써 엔 아 야 요 "
    "다 인 였다 였고 였던 였습니다 이었다 이었고 이었던 이었습니다 입니다 예요 에요 씨 님 들 측"
)
_ENDINGS = regex.compile(r"\L<endings>{1,3}", endings=_KOREAN_ENDINGS.split())
_LONGEST_ENDING = 16


def words(text: str) -> list[Span]:
    """The units at whose edges a mention may start and end.

    A unit is a run of letters and digits with their combining marks, one punctuation mark or emoji,
    one character of a script written without spaces, or a Korean stem or particle.
    """
    found: list[Span] = []
    for match in _WORD.finditer(text):
        if match.lastindex:
            found.extend(_stem_and_particles(text, *match.span()))
        else:
            found.append(Span(*match.span()))
    return found


def _stem_and_particles(text: str, start: int, end: int) -> Iterator[Span]:
    for cut in range(max(start + 1, end - _LONGEST_ENDING), end):
        if _ENDINGS.fullmatch(unicodedata.normalize("NFC", text[cut:end])):
            yield Span(start, cut)
            start = cut
    yield Span(start, end)
