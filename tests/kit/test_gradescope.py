"""The autograder's own scripts, against Gradescope's layout under another root."""

import json
import os
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from commands import ROOT, grade, grader, sampled
from kit.sample import HINT, NO_HALF, RIGHT, oldest_python, run

from grader.course.course import Course
from grader.gradescope import Disclosure
from grader.key.make import make_key

# Each breach would change the result, and so cost the marks of `predict`.
PRYING = """
import os

def predict(X, theta):
    breaches = 0
    for path, mode in {attempts}:
        try:
            open(path, mode).close()
            breaches += 1
        except PermissionError:
            pass
    return X @ theta + breaches
"""
LEAKING = """
def cost(X, y, theta):
    if len(y) > 20:
        raise ValueError(f"leaked {X}")
    raise ValueError("<b>bold</b>")
"""


@pytest.fixture(scope="module", params=sampled(["our Python", "setup.sh"], "our Python"))
def root(request, course, tmp_path_factory):
    """Open to all, as /autograder is. Pytest's own folders would keep a stranger out unaided."""
    folder = Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    yield unpacked(course, folder, request.param)
    shutil.move(folder, tmp_path_factory.mktemp("autograder"))


def unpacked(course, root, python):
    grader("release", "lines", "--gradescope", "--out", root, cwd=course)
    zipfile.ZipFile(root / "lines-autograder.zip").extractall(root / "source")
    (root / "lines-autograder.zip").unlink()
    shutil.copy(root / "source/run_autograder", root)
    (root / "run_autograder").chmod(0o755)
    (root / "submission_metadata.json").write_text("{}")
    if python == "our Python":
        (root / "venv").symlink_to(sys.prefix)
        return root
    (root / "bin").mkdir()
    (root / "bin/python3").symlink_to(oldest_python())
    path = f"{root / 'bin'}{os.pathsep}{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "AUTOGRADER_ROOT": str(root), "PIP_COMPILE": "false"}
    assert "earns all 50 points" in run("bash", root / "source/setup.sh", env=env).stdout
    return root


def submit(root, text, *wrapper, expect=0):
    for name in ("submission", "results"):
        shutil.rmtree(root / name, ignore_errors=True)
        (root / name).mkdir()
        (root / name).chmod(0o777)
    if text is not None:
        (root / "submission/lines.py").write_text(text)
    env = {**os.environ, "AUTOGRADER_ROOT": str(root)}
    printed = run(*wrapper, root / "run_autograder", cwd=root, env=env, expect=expect).stdout
    return json.loads((root / "results/results.json").read_text()), printed


def visible(results):
    tests = [test for test in results["tests"] if test["visibility"] == "visible"]
    return json.dumps([results["output"], tests])


@pytest.mark.parametrize("landlock", [True, False])
def test_the_submission_can_neither_read_the_source_nor_write_the_results(root, landlock):
    if not landlock and os.geteuid():
        pytest.skip("Without Landlock the sandbox needs root, which Gradescope gives.")
    secrets = ("solutions/lines.py", "assignments/lines/hidden.py", "assignments/seed.txt")
    attempts = [(f"{root}/source/course/{name}", "r") for name in secrets]
    attempts += [(f"{root}/submission_metadata.json", "r")]
    attempts += [(f"{root}/results/{name}", "a") for name in ("results.json", "new")]
    wrapper = () if landlock else (sys.executable, ROOT / "tests/without_landlock.py")
    results, printed = submit(root, RIGHT + PRYING.format(attempts=attempts), *wrapper)
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 50
    assert landlock or "Isolation: user" in printed


def test_hidden_checks_wait_for_publication_and_hints_do_not(root):
    results, _ = submit(root, NO_HALF)
    assert results["score"] == 30
    assert HINT in visible(results)
    assert "Secret title" not in visible(results)
    assert {test["visibility"] for test in results["tests"]} == {"visible", "after_published"}
    assert results["stdout_visibility"] == "hidden"


@pytest.mark.parametrize(
    ("show", "limit", "earlier", "visibility", "notice"),
    [
        ("at-once", None, 50, "visible", "Both are shown below."),
        ("after-due-date", None, 0, "after_due_date", "after the due date."),
        (None, 3, 1, "visible", "at once for 1 more submission."),
        ("at-once", 3, 3, "after_published", "This one still counts in full."),
    ],
)
def test_the_author_chooses_when_hidden_results_appear(show, limit, earlier, visibility, notice):
    disclosure = Disclosure.chosen(show, limit)
    assert disclosure.visibility(earlier) == visibility
    assert disclosure.notice(earlier).endswith(notice)


@pytest.mark.thorough
def test_only_marked_earlier_submissions_use_up_the_limit(root, course, tmp_path):
    options = ("--gradescope", "--show-hidden", "after-due-date", "--hidden-limit", 2)
    grader("release", "lines", *options, "--out", tmp_path / "limited.zip", cwd=course)
    settings, metadata = root / "source/disclosure.json", root / "submission_metadata.json"
    usual = settings.read_bytes()

    def after(*history):
        previous = [{"submission_time": time, "results": one} for time, one in history]
        now = "2030-03-01T12:00:00.000000-08:00"
        metadata.write_text(json.dumps({"created_at": now, "previous_submissions": previous}))
        return submit(root, NO_HALF)[0]

    before, later = "2030-03-01T19:00:00.000000Z", "2030-03-01T13:00:00.000000-08:00"
    try:
        settings.write_bytes(zipfile.ZipFile(tmp_path / "limited.zip").read("disclosure.json"))
        no_file = submit(root, None)[0]
        last = after((before, None), (before, no_file), (later, None))
        too_many = after((before, None), (before, last))
    finally:
        settings.write_bytes(usual)
        metadata.write_text("{}")
    assert "Secret title" in visible(last)
    assert "Secret title" not in visible(too_many)
    assert {test["visibility"] for test in too_many["tests"]} == {"visible", "after_due_date"}
    assert last["score"] == too_many["score"] == 30


def test_no_hidden_input_is_shown_and_students_text_is_text(root):
    results, _ = submit(root, RIGHT + LEAKING)
    assert "<b>bold</b>" in visible(results)
    assert "leaked" not in visible(results)
    assert {value for key, value in results.items() if key.endswith("_format")} == {"text"}


# Each is right on the inputs that a kit holds, and gives away a fact about the others.
SIGNALS = {
    "changes an argument": ("return X @ theta", "if len(X) > 20: X[0] += 0 * theta + 1"),
    "fails the unseen trial": ("return 2 * x", "if x not in {seen}: return 0"),
    "hangs": ("return [m - 1]", "while m not in {seen}: pass"),
    "crashes": ("return rng.perm", "if m > 20: __import__('os')._exit(1)"),
}


@pytest.mark.thorough  # The next test sends this signal among others.
def test_an_argument_that_is_changed_only_when_large_fails_no_visible_check(root):
    line, signal = SIGNALS["changes an argument"]
    results, _ = submit(root, RIGHT.replace(line, f"{signal}\n    {line}"))
    failed = [test for test in results["tests"] if test["status"] == "failed"]
    assert [test["name"] for test in failed if test["visibility"] == "visible"] == []
    assert failed


def test_nothing_visible_depends_on_a_hidden_input(root, course):
    key = make_key(Course(course).assignment("lines"), public_only=True)
    trials = [
        trial
        for one in key.exercises[-2:]
        for trial in (*one.trials, *(e for check in one.checks for e in one.examples(check)))
    ]
    work = RIGHT
    for line, signal in SIGNALS.values():
        signal = signal.format(seen=[trial.args[0] for trial in trials])
        work = work.replace(line, f"{signal}\n    {line}")
    honest, signalling = (submit(root, text)[0] for text in (RIGHT, work))
    for results in (honest, signalling):
        results["output"] = results["output"].partition("Receipt")[0]
        assert results["score"] == pytest.approx(sum(test["score"] for test in results["tests"]))
        assert sum(test["max_score"] for test in results["tests"]) == pytest.approx(50)
    assert visible(signalling) == visible(honest)
    assert signalling["score"] == grade("lines", root / "submission", cwd=course)["score"] < 35


def test_marks_from_follow_through_wait_for_publication(root):
    results, _ = submit(root, RIGHT.replace("return X @ theta", "return X @ theta + 1"))
    assert results["score"] == pytest.approx(sum(test["score"] for test in results["tests"])) == 40
    shown = [test for test in results["tests"] if test["visibility"] == "visible"]
    assert {test["status"] for test in shown if test["name"].startswith("cost")} == {"failed"}


def test_work_that_would_fill_the_container_loses_only_its_exercise(root):
    greedy = "def double(x):\n    return 2 * x * np.ones(90_000_000)[0]\n"
    results, _ = submit(root, RIGHT + greedy)
    assert results["score"] == 46
    assert "memory" in visible(results)


def test_nothing_handed_in_is_a_zero_with_its_reason(root):
    results, _ = submit(root, None)
    assert (results["score"], results["output"]) == (0, "No file was handed in.")


def test_a_fault_of_the_grader_is_not_a_zero(root):
    hidden = root / "source/course/assignments/lines/hidden.py"
    text = hidden.read_text()
    hidden.write_text("secret_fault")
    try:
        results, _ = submit(root, RIGHT, expect=1)
    finally:
        hidden.write_text(text)
    assert "no grade yet" in results["output"]
    assert not {"score", "tests"} & results.keys()
