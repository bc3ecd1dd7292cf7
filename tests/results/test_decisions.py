"""Decisions and their equivalents in policy.yaml, the file that keeps them, and the guards."""

import http.client
import json
import shutil
import subprocess
import sys
from threading import Thread
from urllib.parse import urlencode, urlsplit

import pytest
from commands import SAMPLES
from hypothesis import given, settings
from hypothesis import strategies as st
from lms.classes import CANVAS, feedback_zip, results_for, upload, write
from msgspec.structs import replace
from results.written import NO_MASK, WORK, feedback, grade, gradebook

from grader.errors import InputError
from grader.results.decisions import (
    Decisions,
    FlawedCheck,
    HandMark,
    MistakeMark,
    RubricItem,
    StudentDecision,
    work_id,
)
from grader.results.export import UNUSED, export
from grader.results.markdown import markdown
from grader.results.marks import Marker, final_marks
from grader.results.store import Results
from grader.review.server import open_server
from grader.scorecard import Edit, Graded, Place, StaffNote

NO_WHY = "drop: why\n"


def decide(results, *decisions):
    log = Decisions(results.folder)
    with log.locked():
        log.add("marker", decisions)


def by_hand(results, student, exercise, score=None, **fields):
    return HandMark(student, exercise, score, work=work_id(results.scorecard(student)), **fields)


def finals(results, policy=None):
    if policy is not None:
        write(results.folder / "policy.yaml", policy)
    return [mark.final for mark in final_marks(results).values()]


def without_a_hint(results, student, note):
    card = results.scorecard(student)
    exercises = tuple(replace(one, diagnosis=None) for one in card.exercises)
    results.save(Graded(replace(card, exercises=exercises), {"backward": note}))


def test_decisions_outlast_a_move_and_a_regrade_and_a_resubmission_is_flagged(results, tmp_path):
    marks = [by_hand(results, id, "why", items={"Names the cause": 3}) for id in WORK]
    decide(results, *marks, MistakeMark("backward", "ignores_the_mask", 8))
    moved = Results(shutil.move(results.folder, tmp_path / "moved" / "results"))
    done = grade(tmp_path / "moved", WORK | {"48211": NO_MASK + "why = 'Another answer.'"})
    assert "which still counts (1):\n  48211\n" in done.stdout
    again, _, same, _ = final_marks(moved).values()
    assert (same.final, same.review) == (76, ())
    assert again.final == 76
    assert again.review == ("The mark for `why` was given to an earlier submission.",)
    assert "earlier submission" not in feedback(moved)["48211"]


def test_the_policy_marks_mistakes(results):
    rule = NO_WHY + "mistakes:\n  - exercise: Backward\n    mistake: {}\n    score: {}\n"
    assert finals(results, rule.format("ignores_the_mask", "75%"))[2:] == [72.5, 72.5]
    edit = Edit(Place("a.py", 1), "upstream", "SECRET EDIT")
    without_a_hint(results, "48213", StaffNote("0123456789", edit=edit))
    assert finals(results, rule.format("same_results_01234567", 4))[2:] == [69, 65]
    comment = "    comment: 'Close: see line 1.'\n"
    assert finals(results, rule.format("one edit", 9) + comment)[2:] == [74, 65]
    page = feedback(results)["48213"]
    assert "Close: see line 1." in page and "SECRET EDIT" not in page

    write(results.folder / "policy.yaml", rule.format("ignores_the_musk", 4))
    done = export(results.folder, "csv", results.folder.parent / "out.csv", None, None)
    assert done.warnings[UNUSED] == [
        "policy.yaml, line 3: Nobody's backward has the mistake ignores_the_musk."
    ]


def test_a_mistakes_mark_lowers_nothing_and_yields_to_a_hand_mark(results):
    before = finals(results, NO_WHY)
    without_a_hint(results, "48212", StaffNote())
    card = results.scorecard("48212")
    lower = MistakeMark("minimise", "earlier_id", 1, works={"48212": work_id(card)})
    decide(results, lower, MistakeMark("backward", "ignores_the_mask", 8))
    decide(results, by_hand(results, "48214", "backward", 2))
    assert finals(results) == [75, before[1], 73, 67]
    decide(results, replace(lower, score=10))
    assert finals(results)[1] == 75


def test_the_same_results_are_followed_through_a_change_of_checks(results):
    works = {"48213": work_id(results.scorecard("48213"))}
    decide(results, MistakeMark("backward", "same_results_aaaaaaaa", 5, works=works))
    for student in ("48213", "48214"):
        without_a_hint(results, student, StaffNote("bbbbbbbb"))
    assert finals(results, NO_WHY)[2:] == [70, 70]


def test_a_flawed_check_leaves_the_others_their_points(results):
    check = results.scorecard("48213").exercises[1].checks[0]
    rule = f"{NO_WHY}checks:\n- exercise: backward\n  check: {check.title.lower()}\n  action: "
    write(results.folder / "policy.yaml", rule + "drop")
    left = 75 - check.max_score
    assert [*gradebook(results).values()][::2] == [f"{left:g} / {left:g}", f"65 / {left:g}"]
    assert "is not counted for anyone" in feedback(results)["48213"]
    decide(results, FlawedCheck("backward", check.title, "drop"))
    assert finals(results, rule + "Give")[::2] == [75, 65 + check.max_score]


def test_a_notebooks_untouched_answer_and_all_or_nothing_checks(results):
    card = results.scorecard("48211")
    first, *others, why = card.exercises
    flawed, sound = (replace(check, score=0.0) for check in first.checks)
    first = replace(first, score=0.0, checks=(replace(flawed, status="failed"), sound))
    exercises = (first, *others, replace(why, status="not_attempted"))
    results.save(Graded(replace(card, exercises=exercises), {}))
    assert finals(results)[0] == 65
    decide(results, FlawedCheck("forward", flawed.title, "give"))
    assert finals(results)[0] == 75


def test_work_marked_by_hand_adds_to_the_maximum(tmp_path):
    results = results_for(tmp_path, ["a_48211_1_hw.py", "b_48212_2_hw.py"])
    write(results.folder / "overrides.csv", "student,adjust\n48211,4")
    assert "list that under `questions`" in upload(results, "canvas", CANVAS, "Lab 3")[1]
    write(results.folder / "policy.yaml", "questions:\n  - name: report\n    points: 10\n")
    write(results.folder / "overrides.csv", "student,exercise,score\n48211,report,4")
    book, warnings = upload(results, "canvas", CANVAS, "Lab 3")
    assert [row[-1] for row in book[2:]] == ["14"] and "(48212): report" in warnings


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("mistakes:\n- exercise: backward\n  score: 3", "line 2: this item has no 'mistake'"),
        ("mistakes:\n- exercise: backward\n  mistake: x\n  score: 11", "line 2: '11' is not a"),
        ("mistakes:\n- exercise: backward\n  mistake: x\n  scroe: 1", "line 2: 'scroe' is not"),
        ("mistakes:\n" + "- {exercise: backward, mistake: x, score: 1}\n" * 2, "line 3: line 2"),
        ("mistakes: no_half", "line 1: start each item with"),
        ("checks:\n- {exercise: backward, check: x, action: drop}", "line 2: 'x' is not a check"),
        ("questions:\n- {name: Why, points: 3}", "line 2: there already is an exercise"),
    ],
)
def test_a_doubtful_rule_is_refused(results, policy, message):
    with pytest.raises(InputError, match=f"policy.yaml, {message}"):
        finals(results, policy)


def test_a_rubric_that_changes(results):
    lost = by_hand(results, "48213", "why", items={"An earlier wording": 4})
    decide(results, by_hand(results, "48211", "why", items={"Names the cause": 3}), lost)
    decide(results, RubricItem("why", "Names the cause", "Names the cause", 3, deleted=True))
    first, _, third, _ = final_marks(results).values()
    assert (first.final, first.pending, third.final) == (None, ["why"], 69)
    assert "no longer in the rubric" in third.review[0]


def test_the_overrides_file_counts_first_and_says_so(results):
    decide(results, by_hand(results, "48211", "why", 1), StudentDecision("48212", score="9"))
    write(results.folder / "overrides.csv", "student,exercise,score\n48211,why,4\n48212,,50")
    first, second, *_ = final_marks(results).values()
    assert (first.final, second.final) == (79, 50)
    assert all("overrides.csv sets" in mark.review[0] for mark in (first, second))


def test_a_score_settles_the_need_for_a_person(results):
    for student in ("48211", "48212", "48213"):
        card = replace(results.scorecard(student), review=("Two files.",))
        results.save(Graded(card, {}))
    looked = StudentDecision("48213", settled=True, work=work_id(card))
    decide(results, by_hand(results, "48211", "forward", 9), by_hand(results, "48212", "why", 1))
    decide(results, looked)
    assert [mark.review for mark in final_marks(results).values()] == [(), ("Two files.",), (), ()]


def test_a_groups_file_has_the_marks_given_by_hand(tmp_path):
    roster = "canvas_user_id,name,group_name\n48211,A,Team 2\n48212,B,Team 2\n"
    results = results_for(tmp_path, ["team2_48211_9001_hw.py"], roster=roster)
    assert Marker(results).results.teams["48212"] == ["48211", "48212"]
    decide(results, *(HandMark(id, "cost", 1, comment="Why not?") for id in ("48211", "48212")))
    decide(results, StudentDecision("48211", adjust="2"))
    (text,) = feedback_zip(results)[0].values()
    assert text.startswith("# Group's mark: 5 of 10.") and "cost: Why not?" in text
    assert "10 / 10" not in text and "added" not in text


@settings(max_examples=15)
@given(st.integers(1, 150), st.text())
def test_a_line_cut_short_by_a_kill_costs_only_itself(tmp_path_factory, kept, comment):
    results = Results(tmp_path_factory.mktemp("log"))
    first, cut, last = (HandMark(id, "why", 1, comment=comment) for id in "abc")
    decide(results, first)
    log = Decisions(results.folder).path
    size = log.stat().st_size
    decide(results, cut)
    log.write_bytes(log.read_bytes()[: size + min(kept, size - 2)])
    assert Decisions(results.folder).all(HandMark) == [first]
    decide(results, last)
    assert Decisions(results.folder).all(HandMark) == [first, last]


def test_a_file_that_a_person_has_handled(tmp_path):
    results, marks = Results(tmp_path), [HandMark(id, "why", 1) for id in "abc"]
    decide(results, marks[0])
    decide(results, marks[1])
    log = tmp_path / "decisions.jsonl"
    lines = log.read_bytes()
    log.write_bytes(b"\xef\xbb\xbf" + (lines + b"\n" + lines).replace(b"\n", b"\r\n").strip())
    decide(results, marks[2])
    assert Decisions(tmp_path).all(HandMark) == marks
    log.write_bytes(lines.replace(b'"b"', b"b"))
    with pytest.raises(InputError, match=r"decisions\.jsonl, line 2: "):
        Decisions(tmp_path)
    log.rename(tmp_path / "decisions (conflicted copy).jsonl")
    with pytest.raises(InputError, match="is not read"):
        Decisions(tmp_path)


def test_markers_who_write_at_once_lose_nothing(tmp_path):
    def mark(name):
        for number in range(10):
            decide(Results(tmp_path), HandMark(f"{name}{number}", "why", 1))

    threads = [Thread(target=mark, args=[name]) for name in "ab"]
    for act in (Thread.start, Thread.join):
        list(map(act, threads))
    assert len(Decisions(tmp_path).all(HandMark)) == 20


def request(address, path="", form=None, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=60)
    headers["Content-Type"] = "application/x-www-form-urlencoded"
    method = "POST" if form else "GET"
    connection.request(method, parts.path + path, form and urlencode(form), headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_the_server_lets_nobody_else_in_and_a_kill_loses_nothing(results):
    form = {"student": "48211", "exercise": "why", "seen": HandMark("48211", "why").version}
    command = [sys.executable, "-m", "grader", "review", results.folder, "--name", "Marker"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line.strip() for line in server.stdout if "http://" in line)
            origin, token = address.rsplit("/", 2)[:2]
            assert origin.startswith("http://127.0.0.1:") and len(token) >= 32
            refused = [
                request(f"{origin}/"),
                request(f"{origin}/{token[:-1]}/"),
                request(f"{origin}/%C3%A9/"),
                request(f"{origin}/", "mark", form | {"score": 1}),
                request(address, Host="example.test"),
                request(address, "mark", form | {"score": 1}, Origin="http://example.test"),
                request(address, "mark", form | {"score": 1}, Origin="http://127.0.0.1:1"),
                request(address, "mark", form | {"score": 1}, Origin="null"),
            ]
            assert {status for status, _ in refused} == {403}
            assert request(address, "student?id=../batch")[0] == 400
            for score in ("6", "-1", "nan", "many"):
                assert request(address, "mark", form | {"score": score})[0] == 400
            assert request(address, "mark", form | {"score": 4}, Origin=origin)[0] == 200
        finally:
            server.kill()
    (line,) = (results.folder / "decisions.jsonl").read_text().splitlines()
    assert json.loads(line)["by"] == "Marker" and gradebook(results)["48211"] == "79 / 80"


def test_the_results_of_the_first_release_open(tmp_path):
    folder = shutil.copytree(SAMPLES / "v0_1_0" / "results", tmp_path / "results")
    server, address = open_server(folder, "marker", 0)
    Thread(target=server.serve_forever, args=[0.01]).start()
    try:
        assert {request(address, page)[0] for page in ("", "checks", "history")} == {200}
        assert "Run <code>grader batch</code> again" in request(address, "student?id=ben")[1]
        with pytest.raises(InputError, match="may be in use"):
            open_server(folder, "marker", urlsplit(address).port)
        write(folder / "policy.yaml", "grase: 1")
        assert "line 1: &#39;grase&#39; is not a setting" in request(address)[1]
    finally:
        server.shutdown()


@pytest.mark.parametrize(
    ("text", "part"),
    [
        (r"\(a_1\) and \[b\]", "<msub><mi>a</mi><mn>1</mn></msub>"),
        (r"`\(a\)` costs $5 or $6", r"<code>\(a\)</code> costs $5 or $6"),
        (r"$$\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}$$", "</mtr><mtr>"),
        ("$$\na\n- b\n=\nc\n$$", "<mi>b</mi><mo>=</mo><mi>c</mi>"),
        ("So\n\\begin{equation}\nx\n\\end{equation}", '<math display="block">'),
        ("$5 for $3y$ or 2$x$", "</math> or 2<math"),
        (r"$\frac{1$", r"<code>\frac{1</code>"),
        (r"$\def\a{\a\a}\a$", r"<code>\def"),
        (r"$\text{a<b}$", "a&lt;b"),
    ],
)
def test_formulas(text, part):
    assert part in markdown(text)


@given(st.lists(st.sampled_from([*"$`\n{}[]()<>!", r"\text", r"\href", "<img src=x ", "x:y"])))
def test_no_answer_brings_an_element_that_loads_or_runs(pieces):
    page = markdown("".join(pieces))
    assert "<img" not in page and "href=" not in page
