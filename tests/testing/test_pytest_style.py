"""Marks, fixtures and warnings, and the usual assertions that a wrong answer could slip through."""

import pytest
from commands import SAMPLES, exercise, grader, scorecards, toy_course, write_class

from grader.course.course import Course
from grader.errors import CourseError
from grader.grading.grade import Grader
from grader.key.make import make_key
from grader.kit import recording
from grader.protocol.folders import Folder
from grader.release.recorder import record
from grader.sandbox.backends import best_effort_rules
from grader.sandbox.sandbox import Sandbox
from grader.submission import Bundle

COURSE = SAMPLES / "pytest_style"
EDITS = {
    "other_ways": [
        ("import json", "import json, warnings\nwarnings.filterwarnings('ignore')"),
        ("RuntimeWarning,", "type('Zero', (RuntimeWarning,), {}),"),
        ("sys.stderr.flush()", "print('100%', file=sys.stderr)"),
        ("normalize=True)", "normalize=True).sort_index()"),
        (', "spare": x + 1', ""),
        ('return 2 * cache["x"]', "(x,) = cache.values()\n    return 2 * x"),
        ("> 2]", "> 2].sort_values('kg', ascending=False).reset_index(drop=True)"),
    ],
    "slips": [
        ("min(x, top)", "min(abs(x), top)"),
        ("if not b:", "if b < 3:"),
        ("range(n)", "range(n - 1)"),
        (".split()", ".split()[:1]"),
        ("normalize=True)", ").reset_index(drop=True)"),
        (', "b": 3 * x', ""),
        ("> 2]", "> 3]"),
        (".sum()", ".sum() + 1"),
    ],
    "others": [
        ("RuntimeWarning,", "UserWarning,"),
        ("    Path(target).write", "    # "),
        ("return labels", "warnings.warn('odd')\n    return labels"),
    ],
}
LOST = {
    "other_ways": set(),
    "slips": {"clip", "ratio", "report", "convert", "shares", "gradients", "heavy", "total"},
    "others": {"ratio", "convert", "shares"},
}


def work(student):
    text = (COURSE / "solutions/style.py").read_text()
    for old, new in EDITS[student]:
        assert old in text
        text = text.replace(old, new, 1)
    return text


def test_right_answers_pass_and_wrong_ones_are_told_why(tmp_path):
    source = write_class(tmp_path / "class", {student: work(student) for student in EDITS})
    grader("--course", COURSE, "batch", "style", source, "--out", tmp_path / "out", "--jobs", 1)
    cards = scorecards(tmp_path / "out")
    for student, card in cards.items():
        assert {one["name"] for one in card["exercises"] if not one["score"]} == LOST[student]

    def message(student, name):
        return exercise(cards[student], name)["checks"][0]["message"]

    assert message("slips", "clip").startswith("With value=0.5, shift=0, sign=-1, top=1:\nFailed")
    assert "The labels of the two tables differ" in message("slips", "shares")
    assert "`gradients()` has no key 'b'" in message("slips", "gradients")
    assert "DID NOT WARN" in message("others", "ratio")


def test_a_kit_holds_the_cases_and_the_fixtures(tmp_path):
    assignment = Course(COURSE).assignment("style")
    (tmp_path / "style.checks").write_bytes(record(assignment))
    assignment.close()
    key = recording.play(recording.read_recording(tmp_path / "style.checks")).key()
    with Sandbox(best_effort_rules([]), key.limits) as sandbox:
        for student in ("other_ways", "slips"):
            bundle = Bundle({"style.py": work(student).encode()}, "")
            card = Grader(key, sandbox).grade(student, bundle).scorecard
            failed = {one.name for one in card.exercises if one.status == "failed"}
            assert failed == LOST[student] - {"heavy", "total"}
    key.close()


def course_with(folder, test, **files):
    head = "import pickle, pytest\nfrom grader import Exercise\n"
    public = f"{head}double = Exercise('double', points=1)\n@double.test\n{test}"
    return Course(toy_course(folder, public=public, hidden="", mistakes="", **files))


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("def t(work, data): pass", "line 4: for t, there is no fixture `data`. Define it"),
        ("def t(work, monkeypatch): pass", "call with `beside`"),
        ("def t(rng): pass", "add the parameter `work`"),
        ("@pytest.mark.skip\ndef t(work): pass", "remove `skip`"),
        ("@pytest.mark.parametrize('a, b', [1])\ndef t(work, a, b): pass", "each of a, b"),
        ("@pytest.mark.parametrize('a', [])\ndef t(work, a): pass", "at least one case"),
    ],
)
def test_an_author_is_told_what_cannot_be_passed(tmp_path, test, words):
    with pytest.raises(CourseError, match=words):
        course_with(tmp_path, test).assignment("toy")


def test_a_file_of_the_work_is_never_unpickled(tmp_path):
    test = (
        "def t(work, tmp_path):\n work.double(tmp_path)\n pickle.loads((tmp_path/'a').read_bytes())"
    )
    solution = "import pickle\ndef double(at): (at / 'a').write_bytes(pickle.dumps(len))"
    assignment = course_with(tmp_path, test, solution=solution).assignment("toy")
    with pytest.raises(CourseError, match=r"beside\(joblib.load, path\)"):
        make_key(assignment)
    assignment.close()


def test_changes_stay_inside_the_folder_and_both_sides_agree(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    ours, theirs = Folder(), Folder()
    for name in ("../outside", str(tmp_path / "outside"), ""):
        with pytest.raises(ValueError):
            ours.apply([(name, b"x")])
    theirs.apply([("a", True), ("a/b", b"1"), ("c", b"")])
    (theirs.root / "a/b").rename(theirs.root / "d")
    assert theirs.changes() == (("a/b", False), ("d", b"1"))
    assert not (tmp_path / "outside").exists()
