"""From each platform's download to its import file and feedback, through the real commands."""

import json
import zipfile

import nbformat
import pytest
from commands import batch, grader, solution
from lms import classes
from lms.classes import receipt, results_for, rows, submission, unzipped, write, zipped

RIGHT = solution("cost_function")
WRONG = RIGHT + "".join(
    f"\n{line.split('(')[0]}(*arguments, **options):\n    return 'wrong'\n"
    for line in RIGHT.splitlines()
    if line.startswith("def ")
)
LATE = "time zone: Europe/Berlin\ndeadline: 2026-03-04 23:59\npenalty: 25% per day\n"
# In every class, Student A mends a wrong first attempt, Étudiant Deux is right but late, one
# Student Same is right and the other wrong, and Student Absent already has a mark.
MARKS = ["20", "15", "20", "0"]


def round_trip(folder, source, platform, gradebook, *options, policy=LATE, roster=None):
    results = folder / "results"
    with_roster = ["--roster", write(folder / "roster.csv", roster)] if roster else []
    batch("cost_function", source, results, *with_roster)
    write(results / "policy.yaml", policy)
    book, out = write(folder / "book.csv", gradebook), folder / "upload.csv"
    done = grader("export", results, "--to", platform, "--gradebook", book, "--out", out, *options)
    assert "4 marks" in done.stdout
    assert "Absent" in done.stderr
    return out


def feedback(folder):
    grader("export", folder / "results", "--to", "feedback", "--out", folder / "feedback.zip")
    with zipfile.ZipFile(folder / "feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_canvas(tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(RIGHT)])
    files = {
        "astudent_48211_9001_cost_function.py": WRONG,
        "astudent_48211_9107_cost_function-1.py": RIGHT,
        "deuxétudiant_LATE_48212_9002_Coût final.ipynb": json.dumps(notebook),
        "samestudent_48213_9003_cost_function.py": RIGHT,
        "samestudent_48214_9004_cost_function.py": WRONG,
    }
    source = zipped(tmp_path / "submissions.zip", files)
    options = "--column", "Lab 3"
    out = round_trip(tmp_path, source, "canvas", classes.CANVAS, *options, policy="penalty: 25%")
    assert rows(out) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Lab 3 (5501)"],
        ["    Points Possible", "", "", "", "", "20.00"],
        ["A, Student", "48211", "0071", "sa", "Section 1", "20"],
        ["Deux, Étudiant", "48212", "0072", "ed", "Section 1", "15"],
        ["Same, Student", "48213", "0073", "ss1", "Section 2", "20"],
        ["Same, Student", "48214", "0074", "ss2", "Section 2", "0"],
    ]
    returned = feedback(tmp_path)
    late = nbformat.reads(returned["deuxétudiant_48212_9002_feedback.ipynb"], 4)
    assert "25% of the maximum" in late.cells[0].source
    assert returned["samestudent_48214_9004_feedback.py"].startswith("# Final mark: 0 of")
    assert "astudent_48211_9107_feedback.py" in returned
    write(tmp_path / "results" / "policy.yaml", "")
    said = grader("export", tmp_path / "results", "--to", "csv", "--out", out).stderr
    assert "sets no penalty (1):" in said and "48212" in said.partition("sets no penalty")[2]


def test_moodle(tmp_path):
    # Moodle's download holds only the latest attempt, so the resubmission is a second download.
    files = {
        "Student A_70411_assignsubmission_file/cost_function.py": WRONG,
        "Étudiant Deux_70412_assignsubmission_file/cost_function.py": RIGHT,
        "Student Same_70413_assignsubmission_file/cost_function.py": RIGHT,
        "Student Same_70414_assignsubmission_file/cost_function.py": WRONG,
    }
    source = zipped(tmp_path / "ML-Lab 3-311.zip", files)
    assert batch("cost_function", source, tmp_path / "results")["70411"]["score"] == 0
    overrides = write(tmp_path / "results/overrides.csv", "student;comment\n70414;<b>See me</b>\n")
    zipped(source, files | {next(iter(files)): RIGHT})
    out = round_trip(tmp_path, source, "moodle", classes.MOODLE, roster=classes.MOODLE)

    expected = rows(classes.MOODLE.encode())[:5]
    for row, mark in zip(expected[1:], MARKS, strict=True):
        row[4] = mark
    assert rows(out) == expected
    assert overrides.read_text().endswith("See me</b>\n")
    returned = feedback(tmp_path)
    # Before 4.1, Moodle ignores a folder whose name lacks the last underscore.
    assert {name.split("/")[0].partition("_assign")[2] for name in returned} == {"submission_file_"}
    assert "1 day late" in returned["Étudiant Deux_70412_assignsubmission_file_/feedback.html"]
    assert "&lt;b&gt;See me" in returned["Student Same_70414_assignsubmission_file_/feedback.html"]


def test_blackboard(tmp_path):
    files = {}
    for name, username, time, code in [
        ("Student A", "s_a", "2026-03-03-09-00-00", WRONG),
        ("Student A", "s_a", "2026-03-04-23-59-40", RIGHT),
        ("Étudiant Deux", "s_ed", "2026-03-05-08-30-00", RIGHT),
        ("Student Same", "s_ss1", "2026-03-04-13-20-00", RIGHT),
        ("Student Same", "s_ss2", "2026-03-04-13-25-00", WRONG),
    ]:
        stem = f"Lab 3_{username}_attempt_{time}"
        files |= {f"{stem}.txt": receipt(name, username), f"{stem}_cost_function.py": code}
    source = zipped(tmp_path / "gradebook_ML_Lab 3_2026-03-09-10-00-00.zip", files)
    book = classes.BLACKBOARD.replace('","', '"\t"').encode("utf-16")
    out = round_trip(tmp_path, source, "blackboard", book)
    header, *people = rows(book, "\t")
    assert out.read_bytes().startswith(b"\xff\xfe")
    assert rows(out, "\t") == [
        [*row[:6], mark] for row, mark in zip([header, *people], [header[7], *MARKS], strict=False)
    ]


def test_brightspace(tmp_path):
    files = {
        "31-88 - Student A - Mar 4, 2026 1250 PM/cost_function.py": WRONG,
        "31-88 - Student A - Mar 4, 2026 105 PM/cost_function.py": RIGHT,
        "32-88 - Étudiant Deux - Mar 5, 2026 1205 AM/cost_function.py": RIGHT,
        "33-88 - Student Same - Mar 4, 2026 120 PM/cost_function.py": RIGHT,
        "34-88 - Student Same - Mar 4, 2026 125 PM/cost_function.py": WRONG,
        "index.html": "",
    }
    source = zipped(tmp_path / "Lab 3 Download Mar 9, 2026 1000 AM.zip", files)
    # Only a roster can tell the namesakes apart.
    roster = "id,username\n33,ss1\n34,ss2\n"
    out = round_trip(tmp_path, source, "brightspace", classes.BRIGHTSPACE, roster=roster)
    assert rows(out) == [
        [
            *("OrgDefinedId", "Username"),
            *("Lab 3 Points Grade <Numeric MaxPoints:20 Weight:10>", "End-of-Line Indicator"),
        ],
        ["#0071", "#sa", "20", "#"],
        ["#0072", "#ed", "15", "#"],
        ["#0073", "#ss1", "20", "#"],
        ["#0074", "#ss2", "0", "#"],
    ]
    assert "31-88 - Student A - Mar 4, 2026 105 PM/feedback.html" in feedback(tmp_path)


def test_gradescope(tmp_path):
    a, same = ("Student A", "0071", "sa@x.edu"), ("Student Same", "0073", "ss1@x.edu")
    attempts = [
        ("2026-03-03 10:00:00.000000000 Z", WRONG, [a]),
        ("2026-03-04 14:59:02.123456000 -08:00", RIGHT, [a, same]),
        ("2026-03-04 15:00:02.123456000 -08:00", RIGHT, [("Étudiant Deux", "0072", "ed@x.edu")]),
        ("2026-03-04 10:00:00.000000000 Z", WRONG, [("Student Same", "0074", "ss2@x.edu")]),
    ]
    files = {"assignment_7_export/submission_metadata.yml": "---\n"}
    for number, (time, code, people) in enumerate(attempts):
        folder = f"submission_{number}"
        files["assignment_7_export/submission_metadata.yml"] += submission(folder, time, *people)
        files[f"assignment_7_export/{folder}/cost_function.py"] = code
    source = zipped(tmp_path / "submissions.zip", files)
    out = round_trip(tmp_path, source, "canvas", classes.CANVAS, "--column", "5501")
    assert [(row[2], row[-1]) for row in rows(out)[2:]] == [
        *zip(["0071", "0072", "0073", "0074"], MARKS, strict=True)
    ]


def test_the_later_of_two_copies_is_graded_and_flagged(tmp_path):
    source = unzipped(
        tmp_path / "class", {"bob.py": WRONG, "bob (1).py": WRONG, "bob (2).py": RIGHT}
    )
    cards = batch("cost_function", source, tmp_path / "results")
    assert list(cards) == ["bob"]
    card = cards["bob"]
    assert (card["student"], card["score"]) == ("bob", 100)
    assert "bob (2).py was graded" in card["review"][0]


def test_repositories(tmp_path):
    codes = {"student-a": RIGHT, "deux": RIGHT, "same": RIGHT, "same-2": WRONG}
    files = {f"lab-3-{login}/cost_function.py": code for login, code in codes.items()}
    roster = (
        "identifier,github_username,name,submission_timestamp\n"
        "0071,student-a,Student A,2026-03-04 20:00:00 UTC\n"
        "0072,deux,Étudiant Deux,2026-03-05 07:30:00 UTC\n"
        "0073,same,Student Same,2026-03-04 20:00:00 UTC\n"
        "0074,same-2,Student Same,2026-03-04 20:00:00 UTC\n"
        "0075,,,\n"
    )
    source = unzipped(tmp_path / "lab-3-submissions", files)
    out = round_trip(tmp_path, source, "brightspace", classes.BRIGHTSPACE, roster=roster)
    assert [row[1:3] for row in rows(out)[1:]] == [
        list(pair) for pair in zip(["#sa", "#ed", "#ss1", "#ss2"], MARKS, strict=True)
    ]


def test_plain_csv_and_a_folder_of_feedback(tmp_path):
    scores = {"a": (4, 3), "b": "grader_error"}
    results = results_for(tmp_path, ["a.py", "b.py"], scores, roster="id,name\na,=A\nc,C\n")
    write(results.staff_path("a"), '{"cost": {"behaviour": "x", "detail": "HIDDEN INPUT"}}')
    write(results.folder / "overrides.csv", "student,adjust,note\na,1,PRIVATE NOTE\n")
    done = grader("export", results.folder, "--to", "csv", "--out", tmp_path / "marks.csv")
    assert "b: the grader failed" in done.stderr
    assert rows(tmp_path / "marks.csv")[1:] == [
        ["a", "'=A", "graded", "8", "10", "4", "3", "7", "Staff added 1 point."],
        ["b", "", "grader_error", "", "10", "", "", "", ""],
        ["c", "C", "absent", "", "10", "", "", "", ""],
    ]
    grader("export", results.folder, "--to", "feedback", "--out", tmp_path / "feedback")
    page = (tmp_path / "feedback/a.html").read_text(encoding="utf-8")
    assert "Final mark: 8 of 10." in page
    assert "HIDDEN INPUT" not in page
    assert "PRIVATE NOTE" not in page


def test_no_page_outlives_its_mark(tmp_path):
    out = tmp_path / "feedback"
    for run, files in enumerate([["a.py", "b&c.py"], ["a.py"]]):
        (tmp_path / str(run)).mkdir()
        results = results_for(tmp_path / str(run), files)
        done = grader("export", results.folder, "--to", "feedback", "--out", out)
        write(out / "notes.html", "Mine")
        write(out / "a, first try.html", (out / "a.html").read_bytes())
    assert sorted(path.stem for path in out.iterdir()) == ["a", "a, first try", "notes"]
    assert "b&c.html" in done.stderr


def test_a_groups_feedback_keeps_a_members_comment_private(tmp_path):
    roster = "canvas_user_id,name,group_name\n48211,A,Team 2\n48212,B,Team 2\n"
    results = results_for(tmp_path, ["team2_48211_9001_hw.py"], roster=roster)
    write(results.folder / "overrides.csv", "student,comment\n48211,Get well soon\n")
    (text,) = feedback(tmp_path).values()
    assert "group's marks" in text
    assert "Get well" not in text
    assert "48211" not in text


@pytest.mark.parametrize("target", ["book.csv", "results/overrides.csv"])
def test_an_input_is_never_written_over(tmp_path, target):
    results = results_for(tmp_path, ["sa.py"])
    book = write(tmp_path / "book.csv", classes.BRIGHTSPACE)
    options = "--to", "brightspace", "--gradebook", book, "--out", tmp_path / target
    assert "would write over" in grader("export", results.folder, *options, expect=2).stderr
    assert book.read_bytes() == classes.BRIGHTSPACE.encode()
