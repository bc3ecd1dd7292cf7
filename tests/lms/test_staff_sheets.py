"""Worksheets, gradebooks and overrides as staff have them, through the real commands."""

import csv
import io
import shutil
import zipfile

import pytest
from commands import batch, grader, sampled, toy_course
from lms.classes import CANVAS, rows, workbook, write, zipped
from lms.test_moodle import DATES, LATE, OWN_WORK, WORKFLOW, worksheet

RIGHT = "def double(x): return 2 * x\ndef total(x): return sum(x)\n"
HALF = "def double(x): return 2 * x\n"
# Red's number is that of a participant in Blue, and Blue's that of one in Red.
TEAMS = {"Red_13_assignsubmission_file/toy.py": HALF, "Blue_12_assignsubmission_file/toy.py": RIGHT}
EVERYONE = dict.fromkeys(OWN_WORK, RIGHT)


def graded(folder, files, roster=None):
    options = ["--roster", roster] if roster else []
    source, course = zipped(folder / "class.zip", files), toy_course(folder / "course")
    batch("toy", source, folder / "results", "--jobs", 1, *options, cwd=course)
    return folder / "results"


def export(results, to, *options, **settings):
    out = results.parent / ("feedback.zip" if to == "feedback" else "upload.csv")
    return out, grader("export", results, "--to", to, "--out", out, *options, **settings)


def sheet(folder, language, without):
    csv.writer(text := io.StringIO()).writerows(worksheet(language, without))
    return write(folder / "worksheet.csv", text.getvalue().replace("R&D (Blue)", "Blue"))


def uploaded(results, book):
    """The marks by participant, and the warnings."""
    header, first, *_ = rows(book)
    at = first.index("20.00") - 1
    out, done = export(results, "moodle", "--gradebook", book, "--column", header[at])
    return {int(row[0][-2:]): row[at] for row in rows(out)[1:]}, done.stderr


def marks(results):
    return {row[0]: row[3] for row in rows(export(results, "csv")[0])[1:]}


@pytest.mark.parametrize("language", sampled(["ko", "nl"], "ko"))
def test_no_participant_gets_another_teams_mark(tmp_path, language):
    given, _ = uploaded(graded(tmp_path, TEAMS), sheet(tmp_path, language, f"{DATES} {WORKFLOW}"))
    assert given == {11: "10", 12: "10", 13: "20", 14: "20"}


def test_a_teams_feedback_bears_the_teams_number(tmp_path):
    results = graded(tmp_path, TEAMS, sheet(tmp_path, "en", f"{DATES} {WORKFLOW}"))
    with zipfile.ZipFile(export(results, "feedback")[0]) as archive:
        addressed = sorted(name.partition("_assign")[0] for name in archive.namelist())
    assert addressed == ["Blue_12", "Red_13"]


@pytest.mark.parametrize("language", sampled(["en", "fr", "ko", "zh"], "fr"))
def test_the_worksheet_as_roster_gives_each_their_own_due_date(tmp_path, language):
    results = graded(tmp_path, EVERYONE, sheet(tmp_path, language, "team"))
    write(results / "policy.yaml", LATE)
    assert marks(results) == {"11": "20", "12": "18", "13": "14", "14": "14"}


@pytest.mark.thorough
def test_a_draft_is_not_marked_without_remark(tmp_path):
    book = sheet(tmp_path, "en", "team")
    _, warnings = uploaded(graded(tmp_path, EVERYONE, book), book)
    assert "draft" in warnings.lower()


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    return graded(tmp_path_factory.mktemp("graded"), {"sa.py": RIGHT, "ed.py": HALF})


@pytest.fixture
def results(graded_once, tmp_path):
    return shutil.copytree(graded_once, tmp_path / "results")


@pytest.mark.parametrize(("encoding", "words"), [("cp949", "김민수"), ("gbk", "王伟")])
@pytest.mark.parametrize("place", ["gradebook", "overrides"])
def test_a_file_in_a_local_code_page_is_refused_and_never_garbled(results, place, encoding, words):
    if place == "gradebook":
        book = write(results / "book.csv", CANVAS.replace("É", "E").replace("A, Student", words))
        command = ("canvas", "--gradebook", book, "--column", "Lab 3")
    else:
        book, command = write(results / "overrides.csv", f"student,comment\nsa,{words}\n"), ("csv",)
    write(book, book.read_text("utf-8").encode(encoding))
    out, done = export(results, *command, expect=None)
    assert not out.exists(), rows(out)
    assert done.returncode == 2 and "Save it as UTF-8" in done.stderr


def test_a_workbook_serves_as_the_gradebook(results):
    book = write(results / "book.xlsx", workbook(rows(CANVAS.encode())))
    out, _ = export(results, "canvas", "--gradebook", book, "--column", "Lab 3")
    assert [row[-1] for row in rows(out)[-2:]] == ["20", "10"]


@pytest.mark.thorough
def test_a_workbook_serves_as_the_roster(tmp_path):
    roster = write(tmp_path / "roster.xlsx", workbook([["id", "name"], ["sa", "김민수"]]))
    out, _ = export(graded(tmp_path, {"sa.py": RIGHT}, roster), "csv")
    assert rows(out)[1][:2] == ["sa", "김민수"]


def test_a_workbook_serves_as_the_overrides(results):
    write(results / "overrides.xlsx", workbook([["student", "score"], ["ed", 17]]))
    assert marks(results) == {"ed": "17", "sa": "20"}


def test_excels_number_for_a_day_is_a_time(results):
    write(results / "policy.yaml", LATE)
    # Noon on 4 March 2026, and on the day after.
    write(results / "overrides.csv", "student,submitted\ned,46085.5\nsa,46086.5\n")
    assert marks(results) == {"ed": "10", "sa": "18"}
