import json
from pathlib import Path

from playwright.sync_api import expect

from onoma_core.formats.labels_file import labels_as_yaml, load_labels
from onoma_core.formats.records import json_line, to_record
from tests.scripted_server import entities, knowing
from tests.viewer_runs import marked, trace_of, write_run

MARKUP = '</script><img src=x onerror="document.title=1"><!--'
HARD = [
    marked("emoji", "👩‍👩‍👧 𝒜 met Zoe\u0308. Then 🎉 came 𠮷田.", ("Zoe\u0308", "PER"), ("𠮷田", "PER")),
    marked("rtl", "زار أحمد مدينة القاهرة 2024", ("أحمد", "PER"), ("القاهرة", "LOC")),
    marked(
        "nested", "the Bank of Oslo Fjord", ("Bank of Oslo", "ORG"), ("Bank", "ORG"), ("Oslo Fjord", "LOC")
    ),
    marked(MARKUP, f"See {MARKUP}", (MARKUP, "<b>")),
]
ONE = marked("a", "Orla left Oslo.", ("Orla", "PER", 0.9), ("Oslo", "ORG", 0.3))
TWO = marked("b", "Tavish flew to Lima.", ("Lima", "LOC", 0.8))
FAILED = marked("c", "Nobody answered.", status="failed", reason="the request timed out")


def write_gold():
    gold = (
        marked("a", ONE.text, ("Orla", "PER"), ("Oslo", "LOC")),
        marked("b", TWO.text, ("Tavish", "PER"), ("Lima", "LOC")),
    )
    Path("gold.jsonl").write_text("".join(json_line(to_record(document)) for document in gold))
    return Path("gold.jsonl")


def test_an_exported_page_marks_hard_text_exactly_and_needs_nothing_else(cli, page):
    odd = {
        "agent": MARKUP,
        "votes": 3,
        "candidates": ["x"],
        "notes": [{"constructor": MARKUP}],
        "samples": [1],
    }
    write_run("run", HARD, [trace_of(HARD[-1], odd)], nested=True)
    assert cli("view", "run", "--export", "page.html")[0] == 0
    requests = []
    page.on("request", lambda request: request.url.startswith("data:") or requests.append(request.url))
    page.goto(Path("page.html").resolve().as_uri())
    expect(page.locator(".row")).to_have_count(5)
    assert page.locator(".row .sentence").all_text_contents() == [
        "👩‍👩‍👧 𝒜 met Zoe\u0308.",
        "Then 🎉 came 𠮷田.",
        *(document.text for document in HARD[1:]),
    ]
    assert page.locator(".row mark").all_text_contents() == [
        *("Zoe\u0308", "𠮷田", "أحمد", "القاهرة"),
        *("Bank of Oslo", "Bank", "Oslo", " Fjord", MARKUP),
    ]
    expect(page.locator(".sentence").nth(2)).to_have_css("direction", "rtl")
    assert page.evaluate("getComputedStyle(document.querySelector('.tag'), '::before').content") == '"PER"'
    page.locator(".row mark").last.click()
    expect(page.locator(".step")).to_contain_text(f"NotesConstructor{MARKUP}")
    expect(page.locator(".step")).to_contain_text("Votes 3")
    page.locator(".row mark").first.click()
    expect(page.locator("#why")).to_contain_text("no trace")
    assert page.locator("img").count() == 0
    assert page.locator("nav a").all_text_contents() == ["Documents"]
    assert requests == [page.url]


def test_each_filter_narrows_the_list(page, serve):
    page.goto(serve(write_run("run", [ONE, TWO, FAILED]), gold=write_gold()))
    ids = page.locator(".row .gutter bdi")
    expect(page.locator(".row").nth(2).locator(".gold mark")).to_have_text(["Tavish", "Lima"])
    expect(page.locator(".problem")).to_contain_text("the request timed out")
    for choice, shown in {"LOC": "b", "failed": "c", "Wrong type": "a", "Omitted": "b"}.items():
        page.check(f"input[value='{choice}']")
        expect(ids).to_have_text([shown])
        page.click("text=Clear filters")
    page.get_by_label("Highest score").fill("0.5")
    expect(ids).to_have_text(["a"])
    page.check("input[value=PER]")
    expect(ids).to_have_count(0)
    page.click("text=Clear filters")
    page.get_by_label("Search").fill("LIMA.")
    expect(ids).to_have_text(["b"])


def test_the_sentences_do_not_wait_for_the_gold(page, serve):
    held = []
    page.route("**/api/gold*", lambda route: held.append(route))
    with page.expect_request("**/api/gold*"):
        page.goto(serve(write_run("run", [ONE, TWO]), gold=write_gold()))
    page.check("input[value=LOC]")
    expect(page.locator(".row .gold")).to_have_text(["Reading the gold…"])
    held[0].continue_()
    expect(page.locator(".gold mark")).to_have_text(["Tavish", "Lima"])
    expect(page.locator(".about")).to_contain_text("F1 57.1")


def test_an_unfinished_run_and_gold_of_other_texts_are_pointed_out(page, serve):
    page.goto(serve(write_run("run", [FAILED], finished=False), gold=write_gold()))
    expect(page.locator("#notices p")).to_contain_text(["has not finished", "None of its texts is in run"])
    expect(page.locator(".row .gold")).to_have_text("No gold")


def test_a_long_list_grows_on_scrolling_and_each_sentence_has_its_own_status(page, serve):
    long = marked(
        "long", " ".join(f"This is number {n}." for n in range(100)), status="partial", reason="some"
    )
    failure = trace_of(long, start=18, end=35, status="failed", reason="refused")
    page.goto(serve(write_run("run", [long], [failure])))
    expect(page.locator(".row").nth(1)).to_contain_text("refused")
    page.locator(".row").last.scroll_into_view_if_needed()
    expect(page.locator(".row").nth(50)).to_contain_text("number 50")
    page.check("input[value=failed]")
    expect(page.locator(".row .sentence")).to_have_text(["This is number 1."])


def test_one_click_shows_the_path_of_a_cmas_run(cli, page, serve, server):
    script = knowing({"Orla": "PER", "Tavish": "PER"})
    invented = entities(("Orla", "PER"), ("Paris", "LOC"))
    server.script = lambda call, n: invented if call.agent == "entities" and n == 4 else script(call, n)
    Path("in.txt").write_text(f"{ONE.text} {TWO.text}")
    backend = "--base-url", server.url, "--model", "scripted"
    assert (
        cli("extract", "in.txt", "--labels", "PER,LOC", "--method", "cmas", "--out", "run", *backend)[0] == 0
    )
    page.goto(serve("run"))
    page.click("mark:has-text('Tavish')")
    expect(page.locator(".step-title b")).to_have_text(
        ["retriever", "extractor", "discriminator", "predictor"]
    )
    expect(page.locator(".demonstration")).to_contain_text("Helpfulness 4/5")
    expect(page.locator(".verdicts")).to_contain_text("4 of 5 samples marked it")
    page.check("text=Unfold every")
    for words in (
        "Paris (LOC) dropped: not in the text",
        "Features flew",
        "of 7 cached",
        "Target text: Tavish",
    ):
        expect(page.locator("#why")).to_contain_text(words, use_inner_text=True)


def test_two_runs_are_compared_with_scores_and_cost(page, serve):
    write_run("first", [ONE, TWO, FAILED], cost=0.25)
    better = marked("x", ONE.text, ("Orla", "PER"), ("Oslo", "LOC"))
    write_run("second", [TWO, better], [trace_of(better, {"agent": "second-agent"})], cost=2)
    page.goto(serve("first", compare=Path("second"), gold=write_gold()))
    expect(page.locator(".total")).to_have_text("1 of 2 shared sentences")
    expect(page.locator("article.row")).to_contain_text("better")
    expect(page.locator(".note").last).to_have_attribute("data-note", "≠ relabelled")
    expect(page.locator(".figures")).to_contain_text("F157.185.7")
    expect(page.locator(".figures")).to_contain_text("Cost$0.2500$2.00")
    page.locator("article.row mark").last.click()
    expect(page.locator(".step")).to_have_text("second-agent")


def test_types_are_renamed_merged_dropped_and_saved(page, serve):
    run = write_run("run", [ONE, TWO], labels=(), types=3)
    sizes = {"LOC": 3, "ORG": 2, "PER": 1}
    found = [
        {"name": n, "examples": [n.lower()], "size": s, "raw_types": {"thing": s}} for n, s in sizes.items()
    ]
    (run / "labels.yaml").write_text(labels_as_yaml(found))
    points = [{"x": n, "y": n, "text": "Lima", "label": name} for n, name in enumerate(sizes)]
    (run / "mentions.json").write_text(json.dumps(points))
    page.goto(serve(run))
    page.get_by_label("Choose LOC").check()
    page.get_by_label("Choose ORG").check()
    page.click("button:text-is('Merge')")
    page.get_by_label("Name of LOC").fill("place")
    page.locator("button:text-is('Drop')").last.click()
    page.click("text=Save labels.yaml")
    expect(page.locator("#toast")).to_contain_text("Saved")
    assert [(label.name, label.examples) for label in load_labels(run / "labels.yaml")] == [
        ("place", ("loc", "org"))
    ]

    page.reload()
    expect(page.locator(".map text")).to_have_text(["place"])
    expect(page.locator(".type")).to_contain_text("thing 5")
    page.click("button:text-is('Split')")
    page.click("text=↺ PER")
    expect(page.locator(".map text")).to_have_text(list(sizes))
    page.click("button:text-is('Undo')")
    expect(page.locator(".type")).to_have_count(2)
    page.locator(".map path").first.click()
    expect(page.locator(".row .sentence")).to_have_text([TWO.text])
