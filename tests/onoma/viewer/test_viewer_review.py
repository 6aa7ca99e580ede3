from playwright.sync_api import expect

from onoma_core.runs.reviews import reviewed_documents
from tests.viewer_runs import marked, mentions, trace_of, write_run

SURE = marked("sure", "Tavish stayed.", ("Tavish", "PER", 1.0))
DOUBTFUL = marked(
    "doubtful",
    "🎉 Zoe\u0308 Adjei left 𠮷 Oslo on Monday for Halden Freight.",
    *(("Zoe\u0308", "PER", 0.6), ("Oslo", "ORG", 0.4), ("Monday", "LOC", 0.4)),
)
EMPTY = marked("empty", "Lima slept.")
LOST_VOTE = {"agent": "voter", "voters": 5, "votes": [{"start": 0, "end": 4, "labels": {"LOC": 2}}]}


def press(page, keys):
    """Without waiting for the page in between, as a fast typist does."""
    for key in keys.split():
        page.keyboard.press(key)


def reviewed(run):
    return {document.id: mentions(document) for document in reviewed_documents(run)}


def test_a_review_by_keyboard_is_saved_and_can_be_undone_after_a_reload(page, serve):
    run = write_run("run", [SURE, EMPTY, DOUBTFUL], [trace_of(EMPTY, LOST_VOTE)])
    before = (run / "entities.jsonl").read_bytes()
    page.goto(serve(run) + "#review")
    expect(page.locator(".excerpt")).to_have_text([DOUBTFUL.text, EMPTY.text, SURE.text])
    press(page, "r Shift+ArrowRight Enter ArrowRight 2 ArrowRight x n ArrowRight Shift+ArrowRight l")
    page.get_by_label("Label", exact=True).fill("or")
    press(page, "Enter Enter a Enter")
    expect(page.locator(".progress")).to_have_text("2 of 3 settled")
    fixed = [("Zoe\u0308 Adjei", "PER"), ("Oslo", "LOC"), ("Halden Freight", "ORG")]
    assert reviewed(run) == {"sure": [("Tavish", "PER")], "empty": [("Lima", "LOC")], "doubtful": fixed}

    page.reload()
    expect(page.locator(".card .sentence")).to_have_text(SURE.text)
    press(page, "u u u Control+z")
    expect(page.locator(".progress")).to_have_text("0 of 3 settled")
    expect(page.locator(".card mark")).to_have_text(["Zoe\u0308 Adjei", "Oslo", "Monday"])
    assert reviewed(run) == {"sure": [("Tavish", "PER")], "empty": [], "doubtful": fixed[:2]}
    assert (run / "entities.jsonl").read_bytes() == before
    page.click("nav >> text=Documents")
    expect(page.locator("mark.rejected")).to_have_text("Monday")


def test_spans_are_drawn_by_mouse_and_by_character_in_a_later_sentence(page, serve):
    run = write_run("run", [marked("1", "🎉 It rained. 🎉 زار أحمد e\u0301cole.", ("زار", "ORG"))])
    page.goto(serve(run))
    page.click("mark")
    page.click("text=Review this sentence")
    expect(page.locator(".card mark")).to_have_text("زار")
    page.evaluate(
        """() => { const text = document.querySelector('.card .sentence').lastChild;
        getSelection().setBaseAndExtent(text, 0, text, 6); }"""
    )
    page.dispatch_event(".card", "mouseup")
    expect(page.locator("mark.draft")).to_have_text("أحمد")
    press(page, "1 n c Shift+ArrowLeft Shift+ArrowLeft Shift+ArrowLeft Shift+ArrowLeft Shift+ArrowLeft 2")
    expect(page.locator(".card mark[data-label=LOC]")).to_have_count(1)
    assert reviewed(run) == {"1": [("زار", "ORG"), ("أحمد", "PER"), ("e\u0301", "LOC")]}


def test_a_decision_that_was_not_saved_is_not_shown_as_saved(page, serve):
    page.goto(serve(write_run("run", [SURE])) + "#review")
    expect(page.locator(".card")).to_be_visible()
    page.route("**/api/review*", lambda route: route.abort())
    press(page, "Enter")
    expect(page.locator("#toast")).to_contain_text("nothing can be read or saved")
    expect(page.locator(".progress")).to_have_text("0 of 1 settled")
