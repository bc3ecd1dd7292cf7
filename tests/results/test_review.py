"""`grader review` in a real browser. Each time the page, the gradebook and the feedback agree."""

import re
from threading import Thread

import pytest
from lms.classes import write
from msgspec.structs import replace
from playwright.sync_api import expect
from results.written import MARKUP, PIXEL, feedback, gradebook

from grader.results.report import write_report
from grader.review.server import open_server
from grader.scorecard import Graded


@pytest.fixture
def serve(results):
    servers = []

    def serve(name="first"):
        server, address = open_server(results.folder, name, 0)
        Thread(target=server.serve_forever, args=[0.01]).start()
        servers.append(server)
        return address

    yield serve
    for server in servers:
        server.shutdown()


@pytest.fixture(scope="module")
def tabs(browser):
    """Two tabs, and all that went wrong in them: errors, pop-ups and requests for elsewhere."""
    context, trouble = browser.new_context(), []
    context.on("weberror", lambda error: trouble.append(error.error))
    context.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.accept()))
    context.on("console", lambda one: "status of 40" in one.text or trouble.append(one.text))
    own = ("http://127.0.0.1:", "file:", "data:")
    context.on("request", lambda one: one.url.startswith(own) or trouble.append(one.url))
    return context.new_page(), context.new_page(), trouble


@pytest.fixture
def tab(tabs):
    tabs[2].clear()
    yield tabs[0]
    assert tabs[2] == []


def settle(tab):
    """Wait until the page has done all that it was asked to."""
    tab.evaluate("""async () => {
        while (document.body.ariaBusy === "true") await new Promise((go) => setTimeout(go, 5));
    }""")


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)
    settle(tab)


def submit(tab, form, **fields):
    for name, value in fields.items():
        tab.fill(f"{form} [name={name}]", value)
    tab.locator(f"{form} button").first.click()
    settle(tab)


def text(tab, selector):
    return " ".join(tab.inner_text(selector).split())


def agreed(tab, address, results):
    """The final marks, once the class's page, the gradebook and the feedback all give them."""
    marks = gradebook(results)
    heading = r'mlg-total"><b>([\d.]+)</b> (/ [\d.]+)'
    found = {id: re.search(heading, page) for id, page in feedback(results).items()}
    assert {id: one and " ".join(one.groups()) for id, one in found.items()} == marks
    tab.goto(address)
    finals = tab.locator("#rows td:nth-child(2)").all_inner_texts()
    assert finals == [mark.split()[0] if mark else "–" for mark in marks.values()]
    return [mark and float(mark.split()[0]) for mark in marks.values()]


def test_a_question_down_the_class(tab, serve, results):
    address = serve()
    tab.goto(address)
    tab.click("#questions a")
    assert text(tab, "#prompt em") == "this" and text(tab, "#answer strong") == "convex"
    assert tab.locator("#answer math msup").count() == 1
    # Typed ahead, with no wait for the server. The comment's letters are commands elsewhere.
    press(tab, "1", "2", "Enter", "1", "Enter", "2", "c", *"Half of it", "Enter")
    assert (text(tab, "#who"), text(tab, "#progress")) == ("48214", "3 of 4 marked")
    submit(tab, "#blanks")
    assert text(tab, "#progress") == "All 4 marked"

    tab.go_back()
    expect(tab.locator("#who")).to_have_text("48213")
    tab.reload()
    assert (text(tab, "#total"), tab.input_value("textarea")) == ("2 / 5", "Half of it")
    here, second = tab.url, results.scorecard("48212").score
    assert agreed(tab, address, results) == [80, second + 3, 67, 65]
    page = feedback(results)["48213"]
    assert "+2</span> <div>Gives an example" in page and "Half of it" in page

    tab.goto(here)
    tab.click("#rubric summary")
    submit(tab, "#rubric form:first-of-type", points="2,5", text="Says why")
    assert agreed(tab, address, results) == [79.5, second + 2.5, 67, 65]
    assert "+2.5</span> <div>Says why" in feedback(results)["48211"]

    tab.goto(here)
    press(tab, "u", "u", "u")
    assert (text(tab, "#who"), tab.input_value("textarea")) == ("48213", "")
    assert agreed(tab, address, results) == [80, second + 3, 67, None]

    tab.goto(here)
    press(tab, "h", "f")
    assert "4821" not in tab.inner_text("body") + tab.url + tab.title()
    assert gradebook(results)["48213"] == "70 / 80"


@pytest.mark.thorough
def test_a_mistake_a_flawed_check_and_undo(tab, serve, results):
    write(results.folder / "policy.yaml", "drop: why")
    address = serve()
    tab.goto(address)
    tab.click("#mistakes li:has-text('ignores_the_mask') a")
    assert tab.locator("#members .code").count() == 2
    submit(tab, "#mistake", score="11")
    assert "not a score from 0 to 10" in text(tab, "#notice")
    submit(tab, "#mistake", score="80%", comment="Only the mask is missing.")
    assert agreed(tab, address, results)[2:] == [73, 73]
    assert "Only the mask is missing." in feedback(results)["48214"]

    tab.click("nav >> text=Checks")
    tab.locator("h3:text-is('backward') + ul >> text=Drop").first.click()
    settle(tab)
    left = 75 - results.scorecard("48211").exercises[1].checks[0].max_score
    assert text(tab, "#figures div:last-child dd") == f"{left:g}"
    assert gradebook(results)["48211"] == f"{left:g} / {left:g}"
    tab.click("#notice button")
    settle(tab)

    tab.click("nav >> text=History")
    submit(tab, "#history li:last-child form")
    assert agreed(tab, address, results)[::2] == [75, 65]
    assert "Only the mask" not in feedback(results)["48214"]


def test_two_markers_never_overwrite_each_other_unawares(tab, tabs, serve, results):
    other, address = tabs[1], serve("first")
    tab.goto(f"{address}question?name=why")
    other.goto(f"{serve('second')}question?name=why")
    press(tab, "1")
    press(other, "2")
    assert "first changed this" in text(other, "#notice")
    assert (text(other, "#total"), gradebook(results)["48211"]) == ("3 / 5", "78 / 80")
    press(other, "2", "Enter", "0")
    press(tab, "Enter")
    assert text(tab, "#who") == "48213"
    press(tab, "u")
    assert "Not undone" in text(tab, "#notice")
    assert agreed(tab, address, results) == [80, results.scorecard("48212").score, None, None]
    other.goto("about:blank")


@pytest.mark.thorough
def test_a_student(tab, serve, results):
    policy = "time zone: UTC\ndeadline: 2026-03-04 23:59\npenalty: 10% per day\ndrop: why"
    write(results.folder / "policy.yaml", policy)
    times = "".join(f"4821{n},2026-03-0{6 if n == 3 else 4} 12:00\n" for n in range(1, 5))
    write(results.folder / "overrides.csv", f"student,submitted\n{times}")
    address = serve()
    tab.goto(address)
    tab.click("#rows >> text=48213")
    expect(tab.locator(".mlg-total")).to_have_text("50 / 75")
    assert tab.locator("#work .fault").get_attribute("data-exercises") == "backward"
    assert "def" in tab.locator("#work .keyword").all_inner_texts()

    # What is typed in one form outlasts the saving of another.
    tab.fill(".panel [name=extension]", "1 day")
    tab.click(".mlg-is-failed .change summary")
    submit(tab, ".mlg-is-failed form", score="7", comment="Nearly.")
    assert text(tab, ".mlg-total") == "57 / 75"
    submit(tab, ".panel")
    assert text(tab, ".mlg-total") == "64.5 / 75"
    tab.go_back()
    expect(tab.locator("#rows tr:nth-child(3) td").first).to_have_text("64.5")
    assert agreed(tab, address, results)[2] == 64.5
    assert all(words in feedback(results)["48213"] for words in ("Nearly.", "Deadline extended"))


def test_markup_stays_text_and_plots_are_shown(tab, serve, results, tmp_path):
    plots = {"why": [PIXEL], "": [b"<svg xmlns='http://www.w3.org/2000/svg' onload='alert(1)'/>"]}
    results.save(Graded(results.scorecard("48212"), {}, results.work("48212").code, plots))
    write_report(results.folder, tmp_path / "report.html")
    address = serve()
    for page in (address, (tmp_path / "report.html").as_uri()):
        tab.goto(f"{page}#student=48212")
        expect(tab.locator("dialog .mlg-answer")).to_contain_text(MARKUP[:45])
        assert tab.locator("dialog :is(script, svg, a[href^=java], [onerror], img)").count() == 2
        expect(tab.locator(".mlg-card img")).to_have_js_property("naturalWidth", 1)
    places = [line.split() for line in tab.locator(".ranking li").all_text_contents()]
    assert [place[0] for place in places] == ["1", "1", "1", "4"]
    assert places[3][1:] == ["48212", "0.488"]


@pytest.mark.thorough
def test_the_report_finds_people_and_keeps_its_place(tab, results, tmp_path):
    names = ["Søren O’Brien", "Łukasz Ed", "Đặng Văn", "Wei Wang"]
    manifest = results.manifest()
    entries = [
        replace(entry, student=replace(entry.student, name=name))
        for entry, name in zip(manifest.download.entries, names, strict=True)
    ]
    results.save_manifest(replace(manifest, download=replace(manifest.download, entries=entries)))
    write(results.folder / "policy.yaml", "drop: why")
    write_report(results.folder, tmp_path / "report.html")
    tab.goto((tmp_path / "report.html").as_uri())
    listed = tab.locator("#rows th button")
    searches = {"soren": 0, "O'Brien": 0, "lukasz": 1, "Ed": 1, "dang van": 2, "Wang, Wei": 3}
    for search, found in searches.items():
        tab.fill("#search", search)
        assert listed.all_inner_texts() == [names[found]], search

    tab.fill("#search", "mask")
    tab.click("[data-sort=name]")
    listed.first.dblclick()
    tab.reload()
    assert text(tab, "#who") == "Wei Wang"
    tab.go_back()
    expect(tab.locator("dialog")).to_be_hidden()
    assert (tab.input_value("#search"), listed.all_inner_texts()) == ("mask", names[:1:-1])

    # From the ranking, the next student is the next in rank, though the table does not list them.
    tab.click(".ranking >> text=Wei Wang")
    press(tab, "ArrowRight")
    assert text(tab, "#who") == "Łukasz Ed"
