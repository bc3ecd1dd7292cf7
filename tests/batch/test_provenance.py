"""Which course a results folder belongs to, and what makes a rerun grade again."""

import hashlib
import json
import shutil

import pytest
from commands import ROOT, SAMPLES, grader, scorecards, solution, toy_course, write_class

RIGHT = "def double(x): return 2 * x\ndef total(x): return x.sum()\n"


@pytest.fixture
def run(tmp_path):
    source = write_class(tmp_path / "class", {"a": RIGHT})

    def run(course, *options, **settings):
        out = ["--out", tmp_path / "out", *options]
        done = grader("--course", course, "batch", "toy", source, *out, **settings)
        return done.stdout + done.stderr

    return run


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def append(path, text="# Edited.\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text)


def test_the_built_in_course_does_not_regrade_a_private_one(tmp_path):
    course, out = tmp_path / "course", tmp_path / "out"
    grader("init", course, "--copy", "softmax")
    source = write_class(tmp_path / "class", {"a": solution("softmax")})
    arguments = ["batch", "softmax", source, "--out", out]
    said = grader(*arguments, cwd=course).stdout
    cards, before = scorecards(out), contents(out)
    refusal = grader(*arguments, cwd=tmp_path, expect=None)
    assert scorecards(out) == cards
    assert contents(out) == before
    assert refusal.returncode == 2
    assert str(course) in refusal.stderr and "the built-in course" in refusal.stderr

    assert f"Graded with the course in {course}." in said
    seed = (course / "assignments" / "seed.txt").read_bytes()
    for secret in (seed, seed.strip()):
        for form in (secret[:12], hashlib.sha256(secret).hexdigest()[:12].encode()):
            assert form not in b"".join([said.encode(), *before.values()])

    said = grader(*arguments, "--change-course", cwd=tmp_path).stdout
    assert "1 graded" in said and "Graded with the built-in course." in said
    assert "--change-course" in grader(*arguments, cwd=course, expect=2).stderr
    # A copy made by hand has the public seed, and is still another course.
    for name in ("assignments/seed.txt", "solutions/softmax.py"):
        shutil.copy(ROOT / name, course / name)
    assert "--change-course" in grader(*arguments, cwd=course, expect=2).stderr


def test_a_moved_or_edited_course_is_the_same_course(tmp_path, run):
    run(toy_course(tmp_path / "first"))
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    assert "0 graded, 1 unchanged" in run(moved)
    clone = shutil.copytree(moved, tmp_path / "clone")
    append(clone / "assignments/toy/hidden.py")
    said = run(clone)
    assert "1 graded" in said and f"The last run used the course in {moved}." in said
    append(moved / "assignments/seed.txt", "of another course")
    assert "Nothing was changed" in run(moved, expect=2)


def test_courses_with_no_seed_are_told_apart_by_their_files(tmp_path, run):
    courses = [toy_course(tmp_path / name) for name in ("first", "same", "other")]
    for course in courses:
        (course / "assignments/seed.txt").unlink()
    append(courses[2] / "assignments/toy/hidden.py")
    run(courses[0])
    assert "1 unchanged" in run(courses[1])
    assert "--change-course" in run(courses[2], expect=2)


def test_results_that_name_no_course_are_not_replaced_by_another(tmp_path):
    old = shutil.copytree(SAMPLES / "v0_1_0", tmp_path / "old")
    (old / "course/assignments/seed.txt").write_text("another")
    arguments = ["--course", "course", "batch", "lines", "class", "--out", "results"]
    before = scorecards(old / "results")
    assert "does not say which course" in grader(*arguments, cwd=old, expect=2).stderr
    assert scorecards(old / "results") == before
    assert "6 graded" in grader(*arguments, "--change-course", cwd=old).stdout


def test_the_first_release_s_built_in_assignments_are_still_the_built_in_course(tmp_path):
    source, out = write_class(tmp_path / "class", {"a": solution("glm")}), tmp_path / "out"
    card = scorecards(SAMPLES / "v0_1_0" / "results")["ada"]
    card |= {"assignment": "glm", "student": "a", "assignment_digest": "030b95c598b5" + "0" * 52}
    append(out / "scorecards" / "a.json", json.dumps(card))
    assert "1 graded" in grader("batch", "glm", source, "--out", out, cwd=tmp_path).stdout


@pytest.mark.thorough
def test_another_version_of_a_library_grades_again(tmp_path, run):
    course, site = toy_course(tmp_path / "course"), tmp_path / "site"
    env = {"PYTHONPATH": str(site)}
    (site / "somelib-1.0.dist-info").mkdir(parents=True)
    run(course, env=env)
    assert "0 graded" in run(course, env=env)
    patches = "numpy.__version__ = '9.0.0'; platform.python_version = lambda: '3.99.0'"
    append(site / "sitecustomize.py", f"import numpy, platform; {patches}")
    said = run(course, env=env)
    assert "1 graded" in said
    assert "-> 9.0.0)" in said and "-> 3.99.0)" in said
    (site / "somelib-1.0.dist-info").rename(site / "somelib-1.1.dist-info")
    said = run(course, env=env)
    assert "1 graded" in said and "Changed since the last run: somelib (1.0 -> 1.1)." in said


def test_marks_given_with_no_sandbox_are_given_again_with_one(tmp_path, run):
    course = toy_course(tmp_path / "course")
    run(course, "--unconfined")
    assert "1 graded" in run(course)


def test_a_file_that_the_checks_read_grades_again_and_other_assignments_do_not(tmp_path, run):
    reference = """
        import pathlib
        FACTOR = int((pathlib.Path(__file__).parent.parent / "assignments/data/k.txt").read_text())
        def double(x): return FACTOR * x
        def total(x): return x.sum()
    """
    course = toy_course(tmp_path / "course", solution=reference)
    append(course / "assignments/data/k.txt", "2")
    append(course / "assignments/data/large.txt", "0" * 17_000_000)
    unread = ("assignments/next_week/public.py", "solutions/next_week.py", "starter/toy.py")
    for name in unread:
        append(course / name)
    run(course)
    for name in (*unread, "assignments/toy/handout.md", "assignments/toy/demo.py", "README.md"):
        append(course / name)
    assert "0 graded" in run(course)
    append(course / "solutions/next_week.py", "def triple(x): ...")
    assert "1 graded" in run(course)
    append(course / "assignments/data/large.txt")
    assert "1 graded" in run(course)
    append(course / "assignments/data/k.txt", "0")
    said = run(course)
    assert "a: 20 -> 10" in said and "the course's files" in said
