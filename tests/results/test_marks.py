"""policy.yaml and overrides.csv."""

from datetime import datetime

import pytest
from lms.classes import results_for, rows, scorecard, submission, workbook, write

from grader.errors import InputError
from grader.results.grades import grades_csv, offer_blanks
from grader.results.marks import final_marks

LATE = "time zone: Europe/Berlin\ndeadline: 2026-03-04 23:59\npenalty: 10% per day\n"
HEADER = "student,exercise,score,adjust,extension,submitted,comment\n"


@pytest.fixture
def marks(tmp_path):
    """Student 0071 has 8 of 10 and handed in at the time given."""

    def marks(policy="", overrides="", time="2026-03-06 08:00:00 +01:00"):
        people = [
            ("Student A", "0071", "a@x.edu"),
            ("Student Same", "0072", "b@x.edu"),
            ("Student Same", "0073", "c@x.edu"),
        ]
        metadata = "".join(submission(f"s{n}", time, who) for n, who in enumerate(people))
        results = results_for(
            tmp_path,
            {"submission_metadata.yml": metadata} | {f"s{n}/hw.py": "" for n in range(3)},
            {"0071": (4, 4), "0072": "grader_error", "0073": "unreadable"},
            roster="sid\n0071\n0074\n",
        )
        write(results.folder / "policy.yaml", policy)
        write(results.folder / "overrides.csv", overrides)
        return final_marks(results)

    return marks


def test_only_graded_work_has_a_mark(marks):
    assert [(mark.status, mark.raw, mark.final) for mark in marks().values()] == [
        ("graded", 8, 8),
        ("grader_error", None, None),
        ("unreadable", None, None),
        ("absent", None, None),
    ]


def test_zero_for_unreadable_work_is_not_zero_for_our_fault(marks):
    assert [mark.final for mark in marks("unreadable: zero").values()] == [8, None, 0, None]


@pytest.mark.parametrize(
    ("policy", "time", "final"),
    [
        (LATE, "2026-03-04 22:59:59 Z", 8),
        (LATE, "2026-03-04 23:00:00 Z", 7),
        (LATE, "2026-03-05 22:59:30 Z", 7),
        (LATE, "2026-03-05 23:00:00 Z", 6),
        (LATE, "2026-05-05 23:00:00 Z", 0),
        (LATE + "grace: 15 minutes", "2026-03-04 23:14:00 Z", 8),
        (LATE + "grace: 0,25 h", "2026-03-04 23:15:00 Z", 7),
        (LATE + "Max_Penalty: 25 %", "2026-03-10 12:00:00 Z", 5.5),
        (LATE.replace("10%", "10% of earned"), "2026-03-06 12:00:00 Z", 6.4),
        (LATE.replace("10%", "10% of earned") + "max penalty: 50%", "2026-04-06 12:00:00 Z", 4),
        (LATE.replace("10% per day", "0.5 points/hour"), "2026-03-05 01:30:00 Z", 6.5),
        (LATE.replace(" per day", ""), "2026-03-10 12:00:00 Z", 7),
        # The clocks go back that night, so this is 24.5 hours late and still the first day.
        (LATE.replace("03-04", "10-24"), "2026-10-25 22:30:00 Z", 7),
        ("deadline: 2026-03-04 23:59 UTC+2\n penalty: 1 point", "2026-03-04 22:30:00 Z", 7),
        ("drop:\n  - Predict\n", "2026-03-04 22:30:00 Z", 4),
        ("# 지각\ndrop: cost".encode("cp949"), "2026-03-04 22:30:00 Z", 4),
        ("---\n# nothing\n", "2026-03-04 22:30:00 Z", 8),
    ],
)
def test_policy(marks, policy, time, final):
    mark = marks(policy, time=time)["0071"]
    assert (mark.raw, mark.final) == (8, final)
    assert bool(mark.reasons) == (final != 8)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (LATE + "grase: 5 min", "line 4: 'grase' is not a setting"),
        (LATE + "grace: 15", "line 4: '15' is not a length of time"),
        (LATE + "grace:", "line 4: 'grace' has no value"),
        (LATE + "penalty: 5%", "line 4: 'penalty' is already set on line 3"),
        (LATE + "drop: [costs]", "line 4: 'costs' is not an exercise"),
        (LATE + "drop: cost, predict", "line 4: every exercise"),
        (LATE + "grace:5 min", "line 4: .* a space after the colon"),
        (LATE + "drop: {cost: 1}", "line 4: settings cannot be nested"),
        (LATE.replace("10% per day", "0.1"), "line 3: '0.1' is not a penalty"),
        (LATE.replace("Europe/Berlin", "EST"), "line 1: 'EST' is not a time zone"),
        (LATE.replace("time zone", "#"), "line 2: .* has no time zone"),
        (LATE.replace(" 23:59", ""), "line 2: .* has no time of day"),
        (LATE.replace("2026-03-04", "03/04/2026"), "line 2: .* day and month could be swapped"),
        (LATE.replace("penalty", "#"), "line 2: 'deadline' does nothing without 'penalty'"),
        ("penalty: 10%", "line 1: 'penalty' does nothing without 'deadline'"),
    ],
)
def test_a_doubtful_policy_is_refused(marks, policy, message):
    with pytest.raises(InputError, match=f"policy.yaml, {message}"):
        marks(policy)


@pytest.mark.parametrize(
    ("row", "student", "final"),
    [
        ("0071,,,,,,Well done", "0071", 6),
        ("0071,,9.5", "0071", 9.5),
        ('71,,"9,125"', "0071", 9.125),
        ("A@X.edu,cost,6", "0071", 8),
        ('"A, Student",,,-1.5', "0071", 4.5),
        ("0071,,,,1 day", "0071", 7),
        ("0071,,,,6.3.2026 12:00", "0071", 8),
        ("0071,,,,waived", "0071", 8),
        ("0071,,,,,2026-03-04 20:00", "0071", 8),
        ("0071,,,,,46085.8333", "0071", 8),
        ('0071,,,,"46087,5"', "0071", 8),
        ("0071,,EX", "0071", None),
        ("0072,cost,6", "0072", None),
        ("0072,cost,6\n0072,predict,1", "0072", 5),
        ("0073,,0", "0073", 0),
        ("0074,,7", "0074", 7),
    ],
)
def test_overrides(marks, row, student, final):
    assert marks(LATE, HEADER + row)[student].final == final


def test_reasons_in_words(marks):
    mark = marks(LATE + "drop: predict", HEADER + "0071,cost,5,,1 day,,Regraded by hand")["0071"]
    assert (mark.final, mark.maximum, mark.scores) == (4.4, 6, {"cost": 5})
    assert mark.reasons == (
        "predict is not counted for anyone.",
        "Staff set cost to 5 of 6.",
        "Deadline extended to 2026-03-05 23:59 CET.",
        "1 day late: 0.6 off (10% of the maximum for each day begun).",
        "Comment: Regraded by hand",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ";\t")
def test_overrides_as_a_spreadsheet_saves_them(marks, encoding, separator):
    text = (
        "sep=;\r\nStudent;;\r\n\r\nComment;STUDENT ;Score;\r\n;;;\r\nTrès bien, élève;71;7,5;\r\n"
    )
    mark = marks("", text.replace(";", separator).encode(encoding))["0071"]
    assert (mark.final, mark.reasons[-1]) == (7.5, "Comment: Très bien, élève")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "0081,,5", "line 2: '0081' is not a student in this batch. Is it 007"),
        (HEADER + "Student Same,,5", "line 2: .* could be 0072 or 0073"),
        (HEADER + ",,5", "line 2: the row names no student"),
        (HEADER + "0071,kost,5", "line 2: 'kost' is not an exercise"),
        (HEADER + "0071,5", "line 2: '5' is under 'exercise' but has no score"),
        (HEADER + "0071,,11", "line 2: '11' is not a score from 0 to 10"),
        (HEADER + "0071,,+2", "line 2: .* use the column 'adjust'"),
        (HEADER + "0071,,nan", "line 2: 'nan' is not a number"),
        (HEADER + "0071,,7,5", "line 2: .* decimal comma"),
        (HEADER + "0071,,5\n\n71,,6", "line 4: line 2 already sets this score"),
        (HEADER + "0071,,5\n0071,cost,6", "line 3: line 2 sets the final mark"),
        (HEADER + "0071,,,,2", "line 2: '2' is not a length of time"),
        (HEADER + "0071,,,,03/06/2026 12:00", "line 2: .* day and month could be swapped"),
        (HEADER + "0071,,,,2025-03-06 12:00", "line 2: .* before the deadline"),
        (HEADER + '0071,,5,,,,"Good\n0073,,6', "line 2: a quotation mark"),
        (HEADER + "0071,,5,,,,Good, but late", "line 2: the row has more cells"),
        ("student,score,comment\n0071,7,5", "line 2: the comment is only the number"),
        ("student,scroe\n0071,7", "line 1: 'scroe' is not a column"),
        ("student,score,mark\n0071,7,8", "line 1: .* mean the same"),
    ],
)
def test_a_doubtful_override_is_refused(marks, text, message):
    with pytest.raises(InputError, match=f"overrides.csv, {message}"):
        marks(LATE, text)


def test_canvas_gives_no_times(tmp_path):
    results = results_for(tmp_path, ["a_48211_9001_hw.py", "b_LATE_48212_9002_hw.py"])
    write(results.folder / "policy.yaml", "penalty: 20%")
    assert [mark.final for mark in final_marks(results).values()] == [10, 8]
    write(results.folder / "policy.yaml", LATE)
    with pytest.raises(InputError, match=r"missing for 1 student: b \(48212\)"):
        final_marks(results)
    write(results.folder / "overrides.csv", "student,submitted\n48212,2026-03-07 09:00")
    assert [mark.final for mark in final_marks(results).values()] == [10, 7]


def test_a_penalty_that_staff_make_up_for_still_counts_as_a_change(tmp_path):
    results = results_for(tmp_path, ["a_48211_9001_hw.py", "b_LATE_48212_9002_hw.py"])
    write(results.folder / "policy.yaml", "penalty: 20%")
    write(results.folder / "overrides.csv", "student,adjust\n48212,2")
    marks = final_marks(results).values()
    assert [(mark.final, mark.is_changed) for mark in marks] == [(10, False), (10, True)]


def test_work_without_a_time_is_not_taken_to_be_on_time(tmp_path):
    results = results_for(tmp_path, ["a.py", "b.py"])
    write(results.folder / "policy.yaml", LATE)
    with pytest.raises(InputError, match="missing for 2 students: a; b"):
        final_marks(results)


def test_a_groups_name_stands_for_its_members(tmp_path):
    results = results_for(tmp_path, ["a.py", "c.py"], roster="id,group\na,Red\nb,Red\nc,Blue\n")
    write(results.folder / "overrides.csv", "student,adjust\nred,-1\nb,-2")
    assert [mark.final for mark in final_marks(results).values()] == [9, 7, 10]


def test_the_blanks_change_nothing_and_replace_nothing(tmp_path):
    results = results_for(tmp_path, ["a.py"])
    offer_blanks(results.folder)
    assert final_marks(results)["a"].reasons == ()
    write(results.folder / "overrides.csv", "student,score\na,3")
    offer_blanks(results.folder)
    assert final_marks(results)["a"].final == 3


@pytest.mark.parametrize(
    "name",
    ["policy.yml", "policy.yaml.txt", "overrides.xls", "Overrides (1).csv", "extensions.csv"],
)
def test_a_misnamed_file_is_not_ignored(tmp_path, name):
    results = results_for(tmp_path, ["a.py"])
    offer_blanks(results.folder)
    write(results.folder / name, "penalty: 10%")
    with pytest.raises(InputError, match="is not read"):
        final_marks(results)


def test_overrides_in_a_workbook(tmp_path):
    results = results_for(tmp_path, ["0071.py", "b.py"])
    offer_blanks(results.folder)
    write(results.folder / "policy.yaml", LATE)
    table = [
        ["student", "score", "submitted", "comment"],
        [71, None, datetime(2026, 3, 5, 8, 30), "잘했어요"],
        ["b", 7.125],
    ]
    write(results.folder / "overrides.xlsx", workbook(table))
    first, second = final_marks(results).values()
    assert (first.final, first.reasons[-1], second.final) == (9, "Comment: 잘했어요", 7.125)
    write(results.folder / "overrides.csv", "student,score\nb,3")
    with pytest.raises(InputError, match=r"overrides\.xlsx differ"):
        final_marks(results)


def test_raw_marks(tmp_path):
    manifest = results_for(tmp_path, ["a.py"], roster='id,name\na,"=1;+2"\n').manifest()
    cards = [scorecard("a", (4, 1.25)), scorecard("@b", "grader_error"), scorecard("c", "empty")]
    assert rows(grades_csv(manifest, iter(cards))) == [
        ["student", "name", "status", "score", "max_score", "predict", "cost"],
        ["a", "'=1;'+2", "graded", "5.25", "10", "4", "1.25"],
        ["'@b", "", "grader_error", "", "10", "", ""],
        ["c", "", "empty", "", "10", "", ""],
    ]
