"""Moodle's worksheet in any language: teams, personal due dates, drafts and feedback."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lms.classes import feedback_zip, results_for, upload, workbook, write

from grader.errors import InputError
from grader.lms.moodle import DRAFT, Worksheet
from grader.results.marks import final_marks
from grader.sheets.cells import csv_text
from grader.sheets.table import Row, Table
from grader.submission.handin import Student

COLUMNS = "id name email status opens due cutoff team marker grade most state open time graded"
# Headings; then the identifier, two statuses, an extension, and a time on a day in March.
LANGUAGES = {
    "en": (
        "Identifier|Full name|Email address|Status|Allow submissions from|Due date|Cut-off date|"
        "Group|Marker|Grade|Maximum grade|Marking workflow state|Grade can be changed|"
        "Last modified (submission)|Last modified (grade)",
        "Participant |Submitted for grading|Draft (not submitted)|Extension granted until: |"
        "{} March 2026, 9:07 PM",
    ),
    "nl": (
        "Identificatie|Volledige naam|E-mailadres|Status|Insturen vanaf|Uiterste datum|Afsluiten|"
        "Groep|Beoordelaar|Cijfer|Maximum cijfer|Fase|Kan gewijzigd|Ingestuurd|Beoordeeld",
        "Deelnemer|Ingestuurd|Kladwerk (nog niet ingestuurd)|Extra tijd gegeven tot: |"
        "{} maart 2026, 21:07",
    ),
    "fr": (
        "Identifiant|Nom complet|Adresse de courriel|Statut|Dès le|À rendre|Date limite|Groupe|"
        "Évaluateur|Note|Note maximale|Flux|Modifiable|Modification (travail)|Modification (note)",
        "Participant|Remis pour évaluation|Brouillon (non remis)|Prolongation jusqu'au\xa0: |"
        "{} mars 2026, 21:07",
    ),
    "ko": (
        "식별자|이름|이메일 주소|상태|시작|마감|최종 마감|모둠|채점자|성적|최고 성적|단계|"
        "변경 가능|최종 수정 (제출)|최종 수정 (성적)",
        "참여자 |제출 완료|초안 (미제출)|연장 기한: |2026년 3월 {}일, 오후 9:07",
    ),
    "zh": (
        "識別碼|全名|電子郵件|狀態|開始|規定時間|拒收時間|群組|評分者|成績|最高成績|流程|可變更|"
        "修改(繳交)|修改(成績)",
        "參與者|已經繳交等待評分|草稿（尚未繳交）|寬延繳交日期到：|2026年 03月 {}日 21:07",
    ),
}
NAMES = {11: "김민수", 12: "Jared Blue", 13: "Red Cloud", 14: "王伟"}
TEAMS = {11: "Red", 12: "Red", 13: "R&D (Blue)", 14: "R&D (Blue)"}
# A team's number is also a participant's in the other team.
TEAM_WORK = [f"{team}_assignsubmission_file/a.py" for team in ("Red_13", "Ramp;D (Blue)_12")]
OWN_WORK = [f"{name}_{number}_assignsubmission_file/a.py" for number, name in NAMES.items()]
LATE = "time zone: Asia/Seoul\ndeadline: 2026-03-04 21:07\npenalty: 10% per day\n"
DATES, WORKFLOW, BLIND = "opens due cutoff", "marker state", "name email"
any_language = pytest.mark.parametrize("language", LANGUAGES)


def worksheet(language, without):
    """All handed in on 7 March. 11 has an override, 12 an extension, and 13 only a draft."""
    headings, words = LANGUAGES[language]
    prefix, submitted, draft, extension, time = words.split("|")
    table = [headings.split("|")]
    for number, name in NAMES.items():
        status = [draft if number == 13 and "team" in without else submitted, "3"]
        status += ["A"] * ("state" not in without) + [extension + time.format(6)] * (number == 12)
        dates = ["", time.format(9 if number == 11 else 4), ""]
        who = [f"{prefix}{number}", name, f"{number}@example.edu", " - ".join(status)]
        table.append(
            [*who, *dates, TEAMS[number], "T (A)", "", "20.00", "A", "Y", time.format(7), "-"]
        )
    kept = [name not in without.split() for name in COLUMNS.split()]
    return [[cell for cell, keep in zip(row, kept, strict=True) if keep] for row in table]


def uploaded(results, table):
    filled, warnings = upload(results, "moodle", csv_text(table))
    at = table[1].index("20.00") - 1
    return {int(row[0][-2:]): row[at] for row in filled[1:]}, warnings


@any_language
@pytest.mark.parametrize("without", ["", f"{DATES} {WORKFLOW}", f"{BLIND} {DATES}"])
@pytest.mark.parametrize("as_roster", [False, True])
def test_teams_get_their_own_marks_and_feedback(tmp_path, language, without, as_roster):
    table = worksheet(language, without)
    low = dict.fromkeys(["11", "12"] if as_roster else ["13"], (1, 1))
    results = results_for(tmp_path, TEAM_WORK, low, as_roster and csv_text(table))
    marks, warnings = uploaded(results, table)
    assert marks == {11: "4", 12: "4", 13: "20", 14: "20"}
    assert "draft" not in warnings or not as_roster
    files, _ = feedback_zip(results)
    assert len(files) == 2
    assert "Final mark: 2 of" in files["Red_13_assignsubmission_file_/feedback.html"]
    assert "Final mark: 10 of" in files["Ramp D Blue_12_assignsubmission_file_/feedback.html"]


@any_language
@pytest.mark.parametrize("without", ["team", f"team {WORKFLOW}", f"team {BLIND}"])
def test_due_dates_and_drafts(tmp_path, language, without):
    table = worksheet(language, without)
    blind = [f"Participant_{number}_assignsubmission_file/a.py" for number in NAMES]
    results = results_for(tmp_path, blind if BLIND in without else OWN_WORK, {}, csv_text(table))
    write(results.folder / "policy.yaml", LATE)
    marks, warnings = uploaded(results, table)
    assert marks == {11: "20", 12: "18", 13: "14", 14: "14"}
    assert warnings.count(DRAFT) == 1
    mark = final_marks(results)["13"]
    assert (mark.review, mark.student.name) == (
        (DRAFT,),
        "Participant" if BLIND in without else "Red Cloud",
    )


def test_headings_settle_columns_that_were_moved(tmp_path):
    table = [row[::-1] for row in worksheet("en", f"team {DATES}")]
    results = results_for(tmp_path, OWN_WORK, roster=csv_text(table))
    write(results.folder / "policy.yaml", LATE)
    assert [mark.final for mark in final_marks(results).values()] == [7, 9, 7, 7]


def test_a_workbook_serves_as_the_worksheet(tmp_path):
    results = results_for(tmp_path, TEAM_WORK, roster=workbook(worksheet("ko", "")))
    assert [mark.entry.group for mark in final_marks(results).values()] == list(TEAMS.values())


@any_language
def test_a_teams_number_is_never_taken_for_a_persons(tmp_path, language):
    files = ["Green_13_assignsubmission_file/a.py", "Team 2_14_assignsubmission_file/a.py"]
    with pytest.raises(InputError, match="None of the 4 students"):
        uploaded(results_for(tmp_path, files), worksheet(language, BLIND))


def test_a_roster_without_teams_gives_no_teams_mark_to_a_stranger(tmp_path):
    with pytest.raises(InputError, match="matches nobody"):
        results_for(tmp_path, TEAM_WORK, roster="id,name\n12,Student A\n13,Student B\n")


def test_a_mark_without_work_gets_no_file_that_a_team_would_receive(tmp_path):
    results = results_for(tmp_path, TEAM_WORK[:1], roster=csv_text(worksheet("en", "")))
    write(results.folder / "overrides.csv", "student,score\n14,5\n")
    files, warnings = feedback_zip(results)
    assert list(files) == ["Red_13_assignsubmission_file_/feedback.html"]
    assert "王伟 (14)" in warnings


def test_a_worksheet_that_knows_more_than_the_batch(tmp_path):
    results = results_for(tmp_path, OWN_WORK, roster=csv_text(worksheet("nl", f"team {DATES}")))
    write(results.folder / "policy.yaml", LATE)
    marks, warnings = uploaded(results, worksheet("nl", "team"))
    assert marks == {12: "18", 13: "14", 14: "14"}
    assert "(11), 14: this worksheet gives them a later deadline" in warnings


def test_a_draft_is_flagged_without_a_roster(tmp_path):
    assert (
        f"(13@example.edu): {DRAFT}"
        in uploaded(results_for(tmp_path, OWN_WORK), worksheet("ko", "team"))[1]
    )


def test_a_time_that_cannot_be_read_is_quoted(tmp_path):
    roster = csv_text(worksheet("nl", "team")).replace("9 maart", "9 smaart")
    results = results_for(tmp_path, OWN_WORK, roster=roster)
    write(results.folder / "policy.yaml", LATE)
    with pytest.raises(InputError, match=r"\(11\).\nIn the roster, line 2: '9 smaart"):
        final_marks(results)


CELLS = st.sampled_from(["", "-", "P 1", "Red", "20", "a@b", "4 March 2026, 9:07", "x (y) - z"])


@given(st.integers(1, 9).flatmap(lambda n: st.lists(st.lists(CELLS, min_size=n, max_size=n))))
def test_any_table_is_read_or_refused(cells):
    header = Row(1, [f"c{at}" for at in range(len(cells[0]) if cells else 1)])
    table = Table("t", header, [Row(line, row) for line, row in enumerate(cells, 2)], ",")
    with suppress(InputError):
        people = Worksheet(table, [Student("1", "Red", {"moodle": "1"})]).people()
        assert all(person.keys["moodle"] == "1" for person in people)
