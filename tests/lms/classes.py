"""Downloads, gradebooks and results folders for the tests."""

import csv
import io
import zipfile
from pathlib import Path

import openpyxl

from grader.lms.download import read_download
from grader.results.export import export
from grader.results.store import Manifest, Results
from grader.scorecard import ExerciseResult, Graded, Isolation, Scorecard

POINTS = {"predict": 4.0, "cost": 6.0}

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 2 (5500),Lab 3 (5501),Current Score,Final Score
,,,,,,Manual Posting,,
    Points Possible,,,,,10.00,20.00,(read only),(read only)
"A, Student",48211,0071,sa,Section 1,9.50,,95.00,31.67
"Deux, Étudiant",48212,0072,ed,Section 1,8.00,,80.00,26.67
"Same, Student",48213,0073,ss1,Section 2,7.00,,70.00,23.33
"Same, Student",48214,0074,ss2,Section 2,EX,,,
"Absent, Student",48215,0075,sx,Section 2,6.00,12.50,61.67,61.67
"""
MOODLE = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 70411","Student A",sa@example.edu,Submitted,,20.00,Yes,\
"Wednesday, 4 March 2026, 9:07 PM",-,"- see me"
"Participant 70412","Étudiant Deux",ed@example.edu,Submitted,,20.00,Yes,\
"Thursday, 5 March 2026, 8:30 AM",-,
"Participant 70413","Student Same",ss1@example.edu,Submitted,,20.00,Yes,\
"Wednesday, 4 March 2026, 1:20 PM",-,
"Participant 70414","Student Same",ss2@example.edu,Submitted,,20.00,Yes,\
"Wednesday, 4 March 2026, 1:25 PM",-,
"Participant 70415","Student Absent",sx@example.edu,"No submission",12.50,20.00,Yes,-,\
"Friday, 6 March 2026, 10:00 AM",
"""
BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Last Access","Availability",\
"Total [Total Pts: up to 30 Score] |553100","Lab 3 [Total Pts: 20 Score] |553201"
"A","Student","s_a","0071","2026-03-04 21:07:55","Yes","0.00","Needs Grading"
"Deux","Étudiant","s_ed","0072","2026-03-05 08:30:00","Yes","0.00","Needs Grading"
"Same","Student","s_ss1","0073","2026-03-04 13:20:00","Yes","0.00","Needs Grading"
"Same","Student","s_ss2","0074","2026-03-04 13:25:00","Yes","0.00","Needs Grading"
"Absent","Student","s_sx","0075","2026-02-01 10:00:00","Yes","12.50","12.50"
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Lab 3 Points Grade <Numeric MaxPoints:20 Weight:10>,\
Calculated Final Grade Numerator,End-of-Line Indicator
#0071,#sa,A,Student,,0,#
#0072,#ed,Deux,Étudiant,,0,#
#0073,#ss1,Same,Student,,0,#
#0074,#ss2,Same,Student,,0,#
#0075,#sx,Absent,Student,12.5,12.5,#
"""


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in _with_content(files):
            archive.writestr(name, content)
    return path


def unzipped(path, files):
    for name, content in _with_content(files):
        write(path / name, content)
    return path


def _with_content(files):
    return files.items() if isinstance(files, dict) else [(name, name) for name in files]


def receipt(name, username, *files):
    listed = "".join(f"\tOriginal filename: {one}\n\tFilename: {other}\n\n" for one, other in files)
    return f"Name: {name} ({username})\nAssignment: Lab 3\n\nComments:\nNone.\n\nFiles:\n{listed}"


def submission(folder, time, *people):
    submitters = "".join(
        f"  - :name: {name}\n    :sid: {sid}\n    :email: {email}\n" for name, sid, email in people
    )
    return (
        f"{folder}:\n  :submitters:\n{submitters}  :created_at: {time}\n  :score: 0.0\n"
        "  :results:\n    tests:\n    - name: old\n      tags: [a, {b: c}]\n  :history: []\n"
    )


def rows(data, separator=","):
    data = data.read_bytes() if isinstance(data, Path) else data
    text = data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def results_for(folder, files, scores=None, roster=None):
    """A finished results folder. A score is a pair of points or a status; the default is full."""
    download = read_download(
        zipped(folder / "download.zip", files), roster and write(folder / "roster.csv", roster)
    )
    results = Results(folder / "results")
    results.scorecard_path("_").parent.mkdir(parents=True)
    for entry in download.entries:
        score = (scores or {}).get(entry.student.id, tuple(POINTS.values()))
        results.save(Graded(scorecard(entry.student.id, score), {}))
    results.save_manifest(
        Manifest(assignment="lab", title="Lab", points=POINTS, download=download, complete=True)
    )
    return results


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for table in sheets:
        sheet = book.create_sheet()
        for row in table:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def upload(results, platform, book, column=None):
    """The rows of the file to import, and the warnings."""
    path, out = write(results.folder.parent / "book.csv", book), results.folder.parent / "out.csv"
    done = export(results.folder, platform, out, path, column)
    return rows(out), str(done.warnings)


def feedback_zip(results):
    out = results.folder.parent / "feedback.zip"
    done = export(results.folder, "feedback", out, None, None)
    with zipfile.ZipFile(out) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}, str(
            done.warnings
        )


def scorecard(student, score):
    graded = not isinstance(score, str)
    exercises = [
        ExerciseResult(
            name=name, status="partial", score=points, max_score=most, diagnosis=None, checks=()
        )
        for (name, most), points in zip(POINTS.items(), score if graded else (), strict=False)
    ]
    return Scorecard(
        assignment="lab",
        student=student,
        status="graded" if graded else score,
        score=sum(score) if graded else None if score == "grader_error" else 0.0,
        max_score=10.0,
        exercises=tuple(exercises),
        submission_digest="",
        assignment_digest="",
        engine="",
        isolation=Isolation("none", False, "none"),
    )
