"""Filling gradebooks: who gets which mark, and what is left alone."""

import pytest
from lms.classes import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    MOODLE,
    results_for,
    rows,
    upload,
    workbook,
    write,
)

from grader.errors import InputError

BOOKS = {"canvas": CANVAS, "moodle": MOODLE, "blackboard": BLACKBOARD, "brightspace": BRIGHTSPACE}
GERMAN = """\
ID;Vollständiger Name;Gruppe;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)
Teilnehmer/in11;Student A;Team 1;;15,00;-
Teilnehmer/in12;Student B;Team 1;;15,00;-
Teilnehmer/in13;Student C;Team 2;;15,00;-
"""


@pytest.fixture
def fill(tmp_path):
    def fill(platform, book, files, scores=None, column=None, overrides=""):
        results = results_for(tmp_path, files, scores)
        write(results.folder / "overrides.csv", overrides)
        return upload(results, platform, book, column)

    return fill


@pytest.mark.parametrize("platform", BOOKS)
def test_a_gradebook_that_a_spreadsheet_saved(tmp_path, platform):
    results = results_for(tmp_path, ["Étudiant Deux.py"], {"Étudiant Deux": (4, 3.25)})
    column = "Lab 3" if platform == "canvas" else None
    table = [["Marks for week 3"], [], *rows(BOOKS[platform].encode()), ["", ""]]
    text = "\r\n".join(";".join(row).replace("20.00", "20,00") for row in table)
    clean, _ = upload(results, platform, BOOKS[platform], column)
    assert "14.5" in clean[-1]
    for saved in (*map(text.encode, ["utf-8-sig", "utf-16", "cp1252"]), workbook(table)):
        assert str(upload(results, platform, saved, column)[0]).replace("20,00", "20.00") == str(
            clean
        )


def test_no_zero_for_a_fault_and_no_change_to_an_excusal(fill):
    table, warnings = fill(
        "canvas",
        CANVAS,
        ["sa.py", "ed.py", "73.py", "48214.py", "sx.py", "stranger.py"],
        {"sa": "grader_error", "ed": "empty", "73": (0, 0)},
        column="5500",
        overrides="student,score\nsx,excused",
    )
    assert [(row[1], row[-1]) for row in table[2:]] == [("48213", "0"), ("48215", "EX")]
    for text in ("stranger, 10: no row", "(48214): excused in the gradebook", "7.00 becomes 0"):
        assert text in warnings


def test_namesakes_are_not_guessed(fill):
    files = [
        f"{who} - Mar 4, 2026 907 PM/a.py" for who in ("9-8 - Student A", "72-8 - Student Same")
    ]
    table, warnings = fill("brightspace", BRIGHTSPACE, files)
    assert [row[0] for row in table[1:]] == ["#0071"]
    assert "Student Same (72), 20: another student has the same name" in warnings


def test_a_name_does_not_overrule_an_id(fill):
    files = ["astudent_48211_9001_a.py", "absentstudent_99999_9002_a.py"]
    table, warnings = fill("canvas", CANVAS, files, column="lab 3")
    assert [row[1] for row in table[2:]] == ["48211"]
    assert "has their name but another id" in warnings


def test_two_submissions_for_one_row(fill):
    table, warnings = fill("canvas", CANVAS, ["sa.py", "0071.py", "ed.py"], column="Lab 3")
    assert [row[1] for row in table[2:]] == ["48212"]
    assert warnings.count("fits another student too") == 2


def test_a_moodle_groups_number_is_not_a_participants(fill):
    table, _ = fill("moodle", GERMAN, ["Team 1_13_assignsubmission_file/a.py"], {"13": (4, 1)})
    assert [(row[0], row[3]) for row in table[1:]] == [
        ("Teilnehmer/in11", "7,5"),
        ("Teilnehmer/in12", "7,5"),
    ]


def test_moodle_skips_what_it_would_get_wrong(fill):
    files = [f"{who}_assignsubmission_file/a.py" for who in ("Student A_70411", "Team Red_70413")]
    table, warnings = fill("moodle", MOODLE, files, overrides="student,adjust\n70411,2")
    assert [(row[0], row[4]) for row in table[1:]] == [("Participant 70411", "20")]
    assert "has their number but another name" in warnings


def test_moodle_in_any_language(fill):
    book = "Tunniste,Nimi,Arviointi,Enintään,Muokattu\nOsallistuja 11,Student A,,5,-\n"
    table, _ = fill("moodle", book, ["Student A_11_assignsubmission_file/a.py"], column="Arviointi")
    assert table[1] == ["Osallistuja 11", "Student A", "5", "5", "-"]


def test_a_name_stays_text(fill):
    table, _ = fill("canvas", CANVAS.replace("A, S", "=A, S"), ["sa.py"], column="Lab 3")
    assert table[2] == ["'=A, Student", "48211", "0071", "sa", "Section 1", "20"]


@pytest.mark.parametrize(
    ("platform", "book", "column", "message"),
    [
        ("canvas", CANVAS, None, r"several columns .* --column:\n  Lab 2 \(5500\)\n  Lab 3"),
        ("canvas", CANVAS, "Lab", "no column 'Lab'"),
        ("canvas", CANVAS.replace("20.00", "0.00"), "Lab 3", "line 3: 'Lab 3' has no maximum"),
        ("canvas", CANVAS.replace("20.00", '"1,000"'), "Lab 3", "line 3: '1,000' could be"),
        ("canvas", "Student,ID,Lab (1)\nA,48211,5\n", None, "no 'Points Possible' row"),
        ("canvas", MOODLE, None, "no header row with 'Student' and 'ID'"),
        ("canvas", b"PK\x03\x04", None, "not a readable workbook"),
        ("canvas", "", None, "is empty"),
        ("moodle", MOODLE.replace("Last modified (g", "Seen (g"), None, "no column 'Last modified"),
        ("moodle", MOODLE.replace("Maximum Grade", "Scale"), None, "graded on a scale"),
        ("moodle", MOODLE, None, "None of the 5 students"),
        ("blackboard", BLACKBOARD.replace("20 Score", "20 Letter"), None, "shows a Letter"),
        ("brightspace", BRIGHTSPACE.replace("MaxPoints:20", ""), None, "has no maximum"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unusable_gradebook(fill, platform, book, column, message):
    with pytest.raises(InputError, match=message):
        fill(platform, book, ["sa.py"], column=column)
