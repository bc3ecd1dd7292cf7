"""Packages, variables, questions, files and own numbers, from `build` to a graded class."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from commands import SAMPLES, exercise, grader, scorecards

from grader import gradescope
from grader.course.course import Course
from grader.course.solution import files_in
from grader.release.contents import autograder_files, kit_files

SOLUTIONS = SAMPLES / "forms" / "solutions"
NETS = {name: path.read_text() for name, path in files_in(SOLUTIONS / "network", ".py").items()}
SURVEY = (SOLUTIONS / "survey.py").read_text()
LABELS = (SAMPLES / "forms/assignments/survey/predictions.csv").read_text()


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = shutil.copytree(SAMPLES / "forms", tmp_path_factory.mktemp("forms") / "course")
    broken = {"assignments/broken/public.py": "1 / 0", "solutions/broken.py": ""}
    write(root, {**broken, "requirements.txt": "pandas>=2  # Tables.\r\n".encode("utf-16")})
    grader("--course", root, "build", expect=None)
    return root


def graded(course, name, students):
    source, out = course.parent / name, course.parent / f"{name}-results"
    for student, files in students.items():
        write(source / student, files)
    grader("--course", course, "batch", name, source, "--out", out, "--marks-only", "--jobs", 1)
    return scorecards(out)


def lost(card):
    results = (one for one in card["exercises"] if one["status"] not in ("passed", "pending"))
    return {one["name"].rpartition(":")[2]: one["status"] for one in results}


def test_verify_proves_them_and_is_not_stopped_by_a_broken_assignment(course):
    report = grader("--course", course, "verify", "--seeds", 1, "--mutate", expect=1).stdout
    assert "FAILED broken" in report
    assert report.count("  Expected: ") == 3
    # The farthest height lies above the mean, so these data cannot show a forgotten `abs`.
    assert report.count("solutions/survey.py, line") == report.count("+ gaps = sample - mean") == 1
    assert "solutions/network/nets/layers.py, line 19: no hidden check notices" in report


def test_a_package_is_found_however_it_was_handed_in(course):
    starter = {name: p.read_text() for name, p in files_in(course / "starter/network").items()}
    wrong = NETS["nets/layers.py"].replace("+ b\n", "- b\n")
    own = NETS["nets/layers.py"].replace("import numpy as np", "from .mine import np")
    cards = graded(
        course,
        "network",
        {
            "wrapped": {f"hw/final/{name}": text for name, text in NETS.items()},
            "flat": {
                "layers-1.py": own,
                "model.py": NETS["nets/model.py"],
                "mine.py": "import numpy as np",
            },
            "both": {
                **{f"a/{k}": v for k, v in starter.items()},
                **{f"b/{k}": NETS[k] for k in NETS},
            },
            "half": {"nets/model.py": NETS["nets/model.py"]},
            "wrong": NETS | {"nets/layers.py": wrong, "answers.py": "why = 'To bend.'"},
            "untouched": starter,
        },
    )
    assert [lost(cards[student]) for student in ("wrapped", "flat", "both")] == [{}, {}, {}]
    assert lost(cards["half"]) == {"affine": "not_attempted", "relu": "not_attempted"}
    assert cards["half"]["review"][0].startswith("nets/layers.py was not handed in")
    assert lost(cards["wrong"]) == {"affine": "failed"}
    assert cards["wrapped"]["file"] == "hw/final/nets"
    assert exercise(cards["wrong"], "why")["answer"] == "To bend."
    assert list(lost(cards["untouched"]).values()) == ["not_attempted"] * 3


def typed_for(student, course):
    """The survey with the mean typed in as a number."""
    code = SURVEY.replace('"example"', repr(student))
    heights = course / "assignments/data/heights.csv"
    exec(code.replace("from utils import load", ""), scope := {"load": lambda _: load(heights)})
    return code.replace("total / len(sample)", f"{scope['mean']:.6f}")


def load(path):
    return [float(word) for word in path.read_text().split()[1:]]


def test_a_copied_value_is_wrong_and_a_file_is_scored_by_id(course):
    ada, half = typed_for("ada", course), "Group;ID\ntall;20\ntall;3\ntall;12\ntall;7\n"
    cards = graded(
        course,
        "survey",
        {
            "ada": {"survey.py": ada, "out/Predictions (1).csv": LABELS},
            "bob": {"survey.py": ada, "predictions.csv": half},
            "cleo": {"survey.py": SURVEY.replace("example", ""), "predictions.csv": LABELS[:-10]},
            "": {"dev.csv": LABELS, "roster.csv": "id\n"},
        },
    )
    assert (lost(cards["ada"]), cards["ada"]["review"]) == ({}, [])
    assert lost(cards["bob"]) == {"mean": "failed", "predictions.csv": "partial"}
    assert "'ada', which is not an id of this student" in cards["bob"]["review"][0]
    assert exercise(cards["bob"], "predictions.csv")["metric"]["value"] == 0.5
    assert lost(cards["cleo"]) == {"predictions.csv": "error"}
    assert (
        "lacks 1 id ('020')" in exercise(cards["cleo"], "predictions.csv")["checks"][0]["message"]
    )
    assert (cards["dev"]["score"], len(cards)) == (4, 4)


def test_a_kit_is_the_same_whatever_the_answers_are(course, tmp_path):
    other = shutil.copytree(course, tmp_path / "other")
    answers = SURVEY.replace('"median"', '"mean"').replace("tall = 1", "tall = 3")
    labels = "id,group\n003,low\n007,low\n012,high\n020,high\n"
    write(other, {"solutions/survey.py": answers, "assignments/survey/predictions.csv": labels})
    first, second = (kit_files(Course(root).assignment("survey")) for root in (course, other))
    assert first == second
    assert b'"pandas>=2"' in first["pyproject.toml"]


def test_a_kit_checks_and_packs_a_package(course, tmp_path):
    kit = write(tmp_path, kit_files(Course(course).assignment("network")))
    write(kit, NETS | {"answers.py": "why = 'To bend.'"})
    assert "5.4 / 5.4" in grader("submit", cwd=kit / "nets").stdout
    packed = zipfile.ZipFile(kit / "network-submission.zip").namelist()
    assert {*NETS, "answers.py"} < set(packed)


def test_a_notebook_checks_the_form_of_values_and_files(course, tmp_path):
    kit = write(tmp_path, kit_files(Course(course).assignment("survey")))
    write(kit, {"predictions.csv": "id,label\n"})
    code = "import grader; mean, spread, tall, robust = 1, ..., 'x', 'mode'; grader.check('survey')"
    done = subprocess.run([sys.executable, "-c", code], cwd=kit, capture_output=True, text=True)
    said = " ".join(done.stdout.split())
    for words in ("not attempted", "Expected a number", "Choose from", "has no column 'group'"):
        assert words in said, done.stderr
    assert "`why` is read from the saved notebook" in said


def test_gradescope_knows_a_student_by_their_email(course, tmp_path):
    write(tmp_path / "source", autograder_files(Course(course).assignment("survey")))
    write(tmp_path / "source", gradescope.Disclosure().as_file())
    needs = (tmp_path / "source/requirements.txt").read_text()
    assert "\npytest>=" in needs and "\npandas>=2" in needs
    users = json.dumps({"users": [{"sid": "77", "email": "ada@example.edu"}]})
    work = {"survey.py": typed_for("ada", course), "predictions.csv": LABELS}
    write(tmp_path, {"submission_metadata.json": users, "results/results.json": ""})
    write(tmp_path / "submission", work)
    gradescope.prove(tmp_path)
    gradescope.grade(tmp_path)
    results = json.loads((tmp_path / "results/results.json").read_text())
    assert sum(test["score"] for test in results["tests"] if "score" in test) == 10


def test_a_broken_assignment_stops_neither_list_nor_check(course, tmp_path):
    listed = grader("--course", course, "list").stdout
    assert "A network" in listed
    assert "public.py, line 1: ZeroDivisionError" in listed
    work = write(tmp_path, {"mine.py": SURVEY, "predictions.csv": LABELS}) / "mine.py"
    said = " ".join(grader("--course", course, "check", work).stdout.split())
    assert "Every public check passes" in said
    assert "Only the form of `mean`, `spread`" in said
