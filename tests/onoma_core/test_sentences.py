import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma_core.documents import Entity, Mention, Span
from onoma_core.grounding import ground
from onoma_core.sentences import merge_windows, split_sentences


def sentences(text, **options):
    return [text[start:end] for start, end in split_sentences(text, **options)]


@pytest.mark.parametrize(
    ("expected", "separator"),
    [
        (["Café 😀 is shut.", "Dr. Voss grew E. coli there."], " "),
        (["It was signed by Petra\nHolloway.", "She flew on Apollo\n11."], "\n"),
        (["It was signed by Petra\r\nHolloway.", "Nils wrote\u2028from Turku."], "\r\n"),
        (["No full stop", "Nor here"], "\r\n \r\n"),
        (["# Title", "Some text", "- Oslo", "- Santa\n  Marta", "1. Lima", "2. Riga", "| a | b |"], "\n"),
        (["林晓舟搬到了青岛。", "他很好！", "你呢？"], ""),
        (["Half \ud83d here.", "More."], " "),
        ([], ""),
    ],
)
def test_sentences(expected, separator):
    assert sentences(f" \n{separator.join(expected)}\n") == expected


def test_a_long_paragraph_is_split_like_a_short_one():
    expected = [f"Dr. Voss of St. Louis counted {number} colonies of E. coli today." for number in range(500)]
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("unit", ["林晓舟。", "word ", "x", "\n", "It rained. "])
def test_time_grows_with_length_alone(unit):
    def seconds(length):
        start = time.process_time()
        split_sentences(unit * (length // len(unit)))
        return time.process_time() - start

    assert seconds(100_000) < 30 * seconds(10_000) + 0.2


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("aaaB .\n\r#-1林。😀\u200b\u0301\u2029\x00", max_size=80), st.integers(1, 30))
def test_spans_are_short_trimmed_and_cover_the_text(text, max_chars):
    spans = split_sentences(text, max_chars)
    assert spans == sorted(set(spans))
    assert all(0 < len(text[start:end].strip()) == end - start <= max_chars for start, end in spans)
    covered = {offset for start, end in spans for offset in range(start, end)}
    assert all(character.isspace() or offset in covered for offset, character in enumerate(text))


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("padding", range(0, 30, 3))
def test_a_name_on_a_window_border_is_found_once_and_whole(nested, padding):
    name = "Marguerite Okonkwo Bell"
    text = f"{'so ' * (padding // 3)}after a long wait the parcel reached {name} in Dundee at last."
    windows = []
    for window in split_sentences(text, max_chars=50):
        # Like a model, this reports as much of the name as the window shows.
        visible = " ".join(part for part in name.split() if part in text[window.start : window.end])
        mentions = [Mention(visible, "PER"), Mention("Dundee", "LOC")]
        windows.append((window, ground(text[window.start : window.end], mentions, nested=nested).entities))
    assert len(windows) > 1
    merged = merge_windows(windows, nested=nested)
    assert [(e.start, e.text) for e in merged] == [(text.index(name), name), (text.index("Dundee"), "Dundee")]


def test_entities_at_the_edges_of_whole_sentences_are_kept():
    windows = [(Span(0, 2), [Entity(0, 2, "成都", "LOC")]), (Span(2, 4), [Entity(0, 2, "青岛", "LOC")])]
    assert [e.span for e in merge_windows(windows, nested=False)] == [(0, 2), (2, 4)]
