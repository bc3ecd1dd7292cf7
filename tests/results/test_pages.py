"""The class report and the scorecard's HTML, in a real browser."""

import re
import shutil

import pytest
from commands import batch, grader, solution
from lms.classes import results_for, write
from msgspec.structs import replace
from playwright.sync_api import expect

from grader.grading.grade import faulted
from grader.results.feedback import Headline, feedback_page
from grader.results.store import Results
from grader.scorecard import Diagnosis, Example, Graded, Listing, Place, StaffNote, to_json
from grader.submission.handin import Download, Entry, Handin, LeftOut, Student
from grader.views.html import scorecard_fragment

HOSTILE = "</script><!--<img src=x onerror=alert(1)>\"' autofocus {{7*7}} &amp; $x$ \\(y\\)"
LONG = "W" * 300


def make_class(folder, model, people, **download):
    """A results folder for (student, scorecard, staff notes), with the assignment of `model`."""
    results = Results(folder)
    results.scorecards.mkdir(parents=True)
    results.staff.mkdir()
    for student, card, notes in people:
        results.scorecard_path(student.id).write_bytes(to_json(replace(card, student=student.id)))
        if notes:
            results.staff_path(student.id).write_bytes(to_json(notes))
    entries = tuple(Entry(student, Handin("unused")) for student, _, _ in people)
    results.save_manifest(
        replace(model.manifest(), download=Download("plain", entries, **download))
    )
    return results


def saying(card, text, cause="odd"):
    """The scorecard with `text` wherever a student can put words."""
    result = card.exercises[1]
    result = replace(
        result,
        diagnosis=cause and Diagnosis(cause, f"Hint {text}"),
        place=Place(text, 3, code=text),
        example=Example(text, text, text),
        checks=tuple(replace(check, message=text) for check in result.checks),
    )
    exercises = (card.exercises[0], result, *card.exercises[2:])
    return replace(card, exercises=exercises, file=text, notes=(text,), review=(f"Look {text}",))


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def listed(page):
    return texts(page, "tbody th button")


def numbered(*numbers):
    return [f"student_{number:02}" for number in numbers]


def fits(page):
    boxes = "[document.documentElement, ...document.querySelectorAll('section, dialog')]"
    return page.evaluate(f"{boxes}.every(box => box.scrollWidth <= box.clientWidth)")


def test_the_class_at_a_glance(page, show_report, example_class):
    show_report(example_class)
    assert texts(page, "h2")[0] == "Needs a person"
    (concern,) = texts(page, "#concerns li")
    assert concern.startswith("Wrong assignment") and concern.endswith("student_11")
    assert texts(page, "#basis b") == ["Raw marks."]
    assert texts(page, "#figures dd") == ["11", "69", "85", "100"]
    assert texts(page, ".histogram b") == ["1", "", "", "2", "", "", "", "1", "1", "2", "3"]
    assert texts(page, "#rates b") == ["80%", "60%", "80%", "60%", "80%", "70%"]
    assert texts(page, "#mistakes li")[0].startswith("3 compute_cost factor")
    assert "not_attempted" not in texts(page, "#mistakes .badge")
    (puzzle,) = texts(page, "#puzzles li")
    assert re.match(r"2 absolute_loss same_results_\w+ student_08 student_09 def absolute_", puzzle)
    assert "np.sort(y)" in puzzle and "Example y=" in puzzle

    for figure, students in [
        ("#mistakes .count", numbered(4, 6, 9)),
        ("#puzzles .count", numbered(8, 9)),
        (".histogram button:last-child", numbered(1, 2, 3)),
        ("#rates li:last-child .not_attempted", numbered(6, 10)),
        ("#narrowed", numbered(*range(1, 12))),
    ]:
        page.locator(figure).first.click()
        assert listed(page) == students


@pytest.mark.thorough
def test_the_table_needs_only_a_keyboard(page, show_report, example_class):
    show_report(example_class)
    keys = page.keyboard
    keys.press("/")
    keys.type("FACTOR")
    assert listed(page) == numbered(4, 6, 9)
    for key in ("Tab", "Tab", "Enter"):
        keys.press(key)
    assert listed(page) == numbered(6, 9, 4)
    assert texts(page, "[aria-sort=ascending]") == ["Raw"]
    for key in ["Tab"] * 8 + ["Enter"]:
        keys.press(key)
    assert "Syntax error" in page.inner_text("dialog")
    for key in ["ArrowRight"] * 3:
        keys.press(key)
    assert texts(page, "#who, dialog .mlg-total") == ["student_04", "70 / 100"]
    keys.press("Escape")
    assert not page.is_visible("dialog")
    assert texts(page, ":focus") == ["student_06"]

    page.fill("#search", "")
    assert listed(page)[::10] == numbered(10, 11)
    page.click("[data-sort=raw]")
    assert listed(page)[::10] == numbered(1, 11)


def test_no_mark_is_never_a_zero(page, show_report, example_class, tmp_path):
    right = example_class.scorecard("student_01")
    people = [
        (Student("a", "Étudiant Deux"), right, {}),
        (
            Student("b", keys={"email": "bee@example.org"}),
            replace(right, review=("Two files.",)),
            {},
        ),
        (Student("c"), faulted(right), {}),
    ]
    left_out = (LeftOut("stray.py", "Nobody's."), LeftOut(".DS_Store", "Clutter.", routine=True))
    show_report(
        make_class(tmp_path / "r", example_class, people, left_out=left_out, absent=(Student("d"),))
    )
    assert texts(page, "#figures dd") == ["4", "100", "100", "100"]
    assert texts(page, "#rates b") == ["100%"] * 6
    assert texts(page, "#concerns .badge") == ["Grader error", "Absent", "To review", "Left out"]
    assert texts(page, "tbody td:nth-child(2)") == ["100", "–", "–", "100"]
    page.click("text=List these 3 students")
    assert listed(page) == ["b", "c", "d"]
    page.click("#narrowed")
    for search, found in [("deux etudiant", "Étudiant Deux"), ("bee@", "b"), ("error", "c")]:
        page.fill("#search", search)
        assert listed(page) == [found]
    page.click("tbody tr")
    assert texts(page, "dialog .mlg-total") == ["Not graded"]


def test_a_class_with_no_marks_has_no_mean(page, show_report, example_class, tmp_path):
    people = [(Student("a"), faulted(example_class.scorecard("student_01")), {})]
    show_report(make_class(tmp_path / "r", example_class, people))
    assert texts(page, "#figures dt") == ["Students"]
    assert listed(page) == ["a"]


def test_final_marks_stand_beside_raw_ones(page, show_report, example_class, tmp_path):
    folder = shutil.copytree(example_class.folder, tmp_path / "r")
    (folder / "policy.yaml").write_text("drop: cost_surface\n")
    (folder / "overrides.csv").write_text("student,score,comment\nstudent_11,35,Sent by email\n")
    show_report(Results(folder))
    assert texts(page, "#basis b") == ["Final marks"]
    assert texts(page, "#figures dd")[2:] == ["50", "70"]
    assert texts(page, ".histogram b")[-1] == "3"
    assert texts(page, "tbody tr:first-child td")[:2] == ["70", "100"]
    assert texts(page, "tbody tr:last-child td")[:2] == ["35", "–"]
    page.click("tbody tr:last-child")
    assert texts(page, "dialog .mlg-final") == ["Final mark 35 / 70"]
    assert texts(page, "#concerns li") == []


def test_a_students_page_leads_with_the_final_mark(page, tmp_path):
    scores = {"b": "empty", "c": (1, 1)}
    results = results_for(tmp_path, ["a.py", "b.py", "c.py"], scores, "id\na\nd\ne\n")
    write(results.folder / "policy.yaml", "drop: predict")
    overrides = "student,exercise,score\na,cost,3\nb,,5.5\nc,,excused\nd,,4\n"
    write(results.folder / "overrides.csv", overrides)
    grader("export", results.folder, "--to", "feedback", "--out", tmp_path / "out")
    for student, headline in [("d", "4 / 6"), ("c", "Excused"), ("b", "5.5 / 6"), ("a", "3 / 6")]:
        page.goto((tmp_path / "out" / f"{student}.html").as_uri())
        assert texts(page, ".mlg-total") == [headline]
    assert texts(page, ".mlg-final") == ["Final mark 3 / 6"]
    assert texts(page, "summary .mlg-tag, summary s") == [
        "not counted",
        "4 / 4",
        "set by staff",
        "6",
    ]
    assert "The checks alone gave 10 of 10." in texts(page, ".mlg-remark")
    assert not (tmp_path / "out" / "e.html").exists()


def test_a_students_markup_stays_text_through_a_real_batch(page, show_report, tmp_path):
    name = "<img src=x onerror=alert(1)>.py"
    work = tmp_path / "class" / "student_a"
    work.mkdir(parents=True)
    raising = f"\ndef predict(X, theta):\n    raise ValueError({HOSTILE!r})\n"
    (work / name).write_text(solution("cost_function") + raising)
    batch("cost_function", work.parent, tmp_path / "r")
    show_report(Results(tmp_path / "r"))
    page.click("tbody tr")
    assert name in page.inner_text("dialog") and HOSTILE in page.inner_text("dialog")
    assert page.locator("img").count() == 0


def test_hostile_text_stays_text_and_fits_a_phone(page, show_report, example_class, tmp_path):
    card, text = example_class.scorecard("student_04"), f"{HOSTILE} {LONG}"
    notes = {"compute_cost": StaffNote("same", text, f"one\n\u202e{text}")}
    people = [
        (Student(f"s{n}", text), saying(card, text, "odd" if n % 2 else None), notes)
        for n in range(8)
    ]
    page.set_viewport_size({"width": 340, "height": 700})
    show_report(make_class(tmp_path / "r", example_class, people, left_out=(LeftOut(text, text),)))
    for part in ("#concerns", "#mistakes", "#puzzles", "tbody"):
        assert text in page.inner_text(part)
    page.click("#concerns li button[data-rows]")
    assert page.inner_text("#narrowed") == f"Look {text}"
    page.locator("tbody button").first.click()
    assert page.inner_text("#who") == text
    assert f"one\n\ufffd{text}" in page.inner_text("dialog .staff")
    assert page.locator("img, [autofocus]").count() == 0
    assert fits(page)


@pytest.mark.thorough
def test_five_thousand_students(page, show_report, example_class, tmp_path):
    models = [
        (example_class.scorecard(name), example_class.staff_notes(name))
        for name in numbered(*range(1, 11))
    ]
    people = [(Student(f"s{n}"), *models[n % 10]) for n in range(5000)]
    out = show_report(make_class(tmp_path / "r", example_class, people))
    assert out.stat().st_size < 3_000_000
    assert page.locator("*").count() < 4000
    assert texts(page, "#mistakes .count")[0] == "1500"
    assert texts(page, "#tally") == ["5000 of 5000"]
    page.click("#more")
    assert listed(page) == [f"s{n}" for n in range(200)]
    page.fill("#search", "s4993")
    page.click("tbody tr")
    assert "s4993 · cost_function.py" in page.inner_text("dialog")
    assert texts(page, "dialog .mlg-total") == ["70 / 100"]


def test_wordings_are_counted_and_rare_answers_stay_in_reach(
    page, show_report, example_class, tmp_path
):
    card = example_class.scorecard("student_04")
    people = [(Student(f"h{n}"), saying(card, word), {}) for n, word in enumerate("ABB")]
    people += [
        (Student(f"s{n}"), saying(card, "", None), {"compute_cost": StaffNote(str(min(n, 52)))})
        for n in range(55)
    ]
    show_report(make_class(tmp_path / "r", example_class, people))
    assert texts(page, "#mistakes .count, #mistakes li p") == ["3", "Hint B", "1 × Hint A"]
    assert texts(page, "#puzzles .count") == ["3"] + ["1"] * 49
    page.click("text=3 rarer groups")
    assert listed(page) == ["s49", "s50", "s51"]


@pytest.mark.thorough
def test_the_faulty_line_is_marked_and_long_names_fit(page, show_report, example_class, tmp_path):
    card = example_class.scorecard("student_05")
    predict, cost, *others, surface = card.exercises
    predict = replace(predict, place=Place("a.ipynb", 3, 7))
    surface = replace(surface, follow_through=("predict",))
    names = ["log_likelihood_gradient", "posterior_probability", "conditional_expectation"]
    others = [replace(one, name=name) for one, name in zip(others, names, strict=True)]
    card = replace(card, exercises=(predict, cost, *others, replace(surface, status="passed")))
    results = make_class(
        tmp_path / "r", example_class, [(Student(f"s{n}"), card, {}) for n in range(60)]
    )
    points = {one.name: one.max_score for one in card.exercises}
    results.save_manifest(replace(results.manifest(), points=points))
    code = (
        Listing("a.ipynb", 2, "one\ntwo\nthree"),
        Listing("a.ipynb", 7, "\n'''#\nif <b>''' if x"),
    )
    results.works.mkdir()
    results.save(Graded(replace(card, student="s0"), {}, code))
    page.set_viewport_size({"width": 1280, "height": 700})
    show_report(results)
    page.locator("#rows tr").last.scroll_into_view_if_needed()
    expect(page.locator("thead th").last).to_be_in_viewport(ratio=1)

    page.set_viewport_size({"width": 360, "height": 700})
    page.click("#rows >> text=s0")
    assert texts(page, "#work .fault > *") == ["if <b>'''", "if"]
    assert texts(page, "dialog .mlg-aside code") == ["predict", "predict"]
    assert max(name.bounding_box()["height"] for name in page.locator(".mlg-name").all()) < 30


def test_a_feedback_page_says_everything(page, example_class):
    card = saying(example_class.scorecard("student_04"), f"`<b>` {HOSTILE}")
    page.set_content(
        feedback_page(
            "lab", "a", card, Headline("Final mark", 63, 100, ["Final mark: 63 of 100.", HOSTILE])
        ).decode()
    )
    assert texts(page, ".mlg-remark") == ["Final mark: 63 of 100.", HOSTILE]
    assert texts(page, ".mlg-hint code") == ["<b>"]
    assert texts(page, "samp") == [f"`<b>` {HOSTILE}"] * 3
    assert texts(page, ".mlg-aside code") == ["compute_cost"]
    assert "line 3" in page.inner_text("main")
    assert page.locator("script, img").count() == 0
    page.locator("summary").first.click()
    assert page.locator(".mlg-checks > :visible").count() == len(card.exercises[0].checks)


def test_a_fragment_takes_the_notebooks_theme_and_leaves_it_alone(page, example_class):
    card = replace(example_class.scorecard("student_04"), hidden_points=62.5)
    page.set_content(f"<body style='color: rgb(250, 250, 250)'>{scorecard_fragment(card)}")
    colours = "[...document.querySelectorAll('.mlg-hint, code, samp')].map(getComputedStyle)"
    assert set(page.evaluate(f"{colours}.map(style => style.color)")) == {"rgb(250, 250, 250)"}
    rules = page.evaluate("[...document.styleSheets[0].cssRules].map(rule => rule.selectorText)")
    assert all(".mlg-card" in selector for rule in rules for selector in rule.split(","))
    assert texts(page, "body > :not(style, .tex2jax_ignore.mathjax_ignore)") == []
    assert "Hidden checks decide 62.5 more points." in page.inner_text("body")


@pytest.mark.parametrize(
    ("folder", "out", "complaint"),
    [("scorecards", "report.html", "not a results folder"), (".", "batch.json", "not a web page")],
)
def test_a_slip_is_refused(example_class, folder, out, complaint):
    before = example_class.manifest()
    done = grader("report", folder, "--out", out, cwd=example_class.folder, expect=2)
    assert complaint in done.stderr
    assert example_class.manifest() == before
