import pytest

from onoma_core.documents import Span
from onoma_core.errors import InputError
from onoma_core.formats.labels_file import load_labels
from onoma_core.tagger.rules import RuleTagger, titled_names
from onoma_core.word_lists import WordLists

TITLES = WordLists.of(["Prof.", "Dr.", "Dr. med.", "PhD"])


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("sagt Prof. Dr. med. Anna Weiß dazu", ["Anna Weiß"], ["Prof. Dr. med. Anna Weiß"]),
        ("Anna Weiß, PhD, sagt", ["Anna", "Weiß"], ["Anna Weiß, PhD"]),
        ("Anna Weiß, Prof. Max Roth", ["Anna Weiß", "Max Roth"], ["Prof. Max Roth"]),
        ("sagt Dr. Roth", ["Dr. Roth"], ["Dr. Roth"]),
        ("der Prof. kennt Max Roth", ["Prof", "Max Roth"], []),
        ("ein Dr.\n\nMax Roth", ["Max Roth"], []),
    ],
)
def test_a_name_counts_only_with_a_title_beside_it(text, names, expected):
    spans = [Span(text.index(name), text.index(name) + len(name)) for name in names]
    assert [text[start:end] for start, end in titled_names(text, spans, TITLES.find(text))] == expected


def test_word_lists_find_every_whole_match_in_any_script():
    lists = WordLists.of(["Universität Bonn", "Bonn", "C++", "北京", "O'Neill"])
    text = "Universita\u0308t\u00a0Bonn, Bonner C++ 在北京市 O’Neill"
    found = {text[start:end] for start, end in lists.find(text)}
    assert found == {"Universita\u0308t\u00a0Bonn", "Bonn", "C++", "北京", "O’Neill"}


def test_the_longest_entry_wins_and_a_label_set_needs_lists():
    tagger = RuleTagger(
        load_labels({"ORG": {"words": ["Institut für Physik"]}, "AREA": {"words": ["Physik"]}})
    )
    (found,) = tagger.tag(["Physik am Institut für Physik"])
    assert [(entity.text, entity.label) for entity in found] == [
        ("Physik", "AREA"),
        ("Institut für Physik", "ORG"),
    ]
    with pytest.raises(InputError, match="`words` or `titles`"):
        RuleTagger(load_labels("PER"))
