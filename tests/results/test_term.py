"""One gradebook from several results folders."""

import pytest
from commands import grader
from lms.classes import CANVAS, results_for, rows, write
from msgspec.structs import replace

from grader.errors import InputError
from grader.results.export import NOT_IN_ALL, export_term
from grader.results.term import Term, TermRules


def assignment(tmp_path, name, files, scores=None, roster=None, policy="", overrides=""):
    (tmp_path / name).mkdir()
    results = results_for(tmp_path / name, files, scores, roster)
    results.save_manifest(replace(results.manifest(), assignment=name))
    write(results.folder / "policy.yaml", policy)
    write(results.folder / "overrides.csv", overrides)
    return results.folder


@pytest.fixture
def folders(tmp_path):
    """Of 10 points each. 0071 is two days late twice; 0072 is excused once and absent once."""

    def week(name, month, late_day, scores, penalty="20% per day", others="", files=("0072.py",)):
        policy = f"time zone: UTC\ndeadline: 2026-{month}-04 23:59\npenalty: {penalty}"
        times = f"0071,2026-{month}-{late_day} 12:00\n0072,2026-{month}-01 12:00\n"
        roster = f"id,submitted\n{times}"
        return assignment(tmp_path, name, ["0071.py", *files], scores, roster, policy, others)

    # The order of the folders is not that of the deadlines.
    return [
        week("second", "04", "06", {}, others="student,score\n0072,excused"),
        week("first", "03", "06", {"0072": (4, 4)}),
        week("third", "05", "03", {"0071": (1, 4)}, files=()),
    ]


@pytest.mark.parametrize(
    ("rules", "totals"),
    [
        (TermRules(), [56.6667, 40]),
        (TermRules(weights={"Third": 2}), [55, 26.6667]),
        (TermRules(late_days=3), [76.6667, 40]),
        (TermRules(late_days=9, drop_lowest=1), [100, 80]),
        (TermRules(drop_lowest=2), [60, 80]),
        (TermRules(late_days=2, drop_lowest=1, never_drop=["third"]), [75, 40]),
    ],
)
def test_totals(folders, rules, totals):
    assert [one.total for one in Term(folders, rules).marks] == totals


def test_the_table_and_a_platforms_column(folders, tmp_path):
    out = tmp_path / "term.csv"
    options = "--late-days", 3, "--weight", "third=2", "--to", "csv", "--out", out
    assert "third 50%" in grader("export", *folders, *options).stdout
    header, first, second = rows(out)
    assert header[3:7] == ["total_percent", "second (10)", "first (10)", "third (10)"]
    assert first[3:8] == ["70", "8", "10", "5", "3"]
    assert first[8].startswith("first: 2 late days used. second: 1 late day used.")
    assert second[8] == "second: excused. third: nothing was handed in."
    book = write(tmp_path / "book.csv", CANVAS)
    export_term(folders, TermRules(drop_lowest=1), "canvas", out, book, "Lab 3")
    assert [row[-1] for row in rows(out)[2:]] == ["12", "16"]


def test_late_days_that_gain_nothing_are_kept(folders):
    policy = (folders[1] / "policy.yaml").read_text().replace("20% per day", "20%")
    write(folders[1] / "policy.yaml", policy)
    late = Term(folders, TermRules(late_days=1)).marks[0]
    assert (late.marks["first"].final, late.marks["second"].final, late.late_days) == (8, 8, 1)


def test_work_without_a_mark_holds_back_the_total(folders):
    write(folders[2] / "policy.yaml", "questions:\n- {name: essay, points: 5}")
    waiting, absent = Term(folders, TermRules(drop_lowest=1)).marks
    assert (waiting.total, waiting.status, absent.total) == (None, "pending", 80)


def test_moodle_students_are_followed_though_their_numbers_change(tmp_path):
    def week(name, *people):
        files = [f"{who}_assignsubmission_file/hw.py" for who in people]
        return assignment(tmp_path, name, files)

    first, second = week("a", "Student A_11", "Student B_12"), week("b", "Student B_11")
    done = export_term([first, second], TermRules(), "csv", tmp_path / "term.csv", None, None)
    assert [row[1:4:2] for row in rows(tmp_path / "term.csv")[1:]] == [
        ["Student A", "50"],
        ["Student B", "100"],
    ]
    assert done.warnings[NOT_IN_ALL] == ["Student A (11): b"]
    with pytest.raises(InputError, match="could be one of several"):
        Term([first, week("c", "Student B_31", "Student B_32")], TermRules())


def test_slips_are_refused(folders):
    for more, rules, message in [
        (folders[:1], TermRules(), "both hold second"),
        ([], TermRules(weights={"fourth": 1}), "'fourth' is not an assignment"),
        ([], TermRules(drop_lowest=3), "would leave no assignment"),
    ]:
        with pytest.raises(InputError, match=message):
            Term([*folders, *more], rules)
