"""`verify` passes a sound course, and names each kind of gap in one that is not."""

from xml.etree import ElementTree

import pytest
from commands import grader, toy_course
from msgspec.structs import replace

from grader.course.course import Course
from grader.key.make import make_key
from grader.scorecard import to_json
from grader.verify import submitted

MISTAKES = """
    from .public import double, total

    @total.mistake("Only the first five numbers count.")
    def first_five(x):
        return x[:5].sum()

    @double.variant
    def added(x):
        return x + x
"""
PUBLIC, HIDDEN = "assignments/toy/public.py", "assignments/toy/hidden.py"
KNOWN, SOLUTION = "assignments/toy/mistakes.py", "solutions/toy.py"


def edit(course, path, old, new):
    text = (course / path).read_text()
    assert old in text
    (course / path).write_text(text.replace(old, new))


@pytest.fixture
def course(tmp_path):
    toy_course(tmp_path, mistakes=MISTAKES)
    edit(tmp_path, HIDDEN, "integers(5, 9)", "integers(6, 9)")
    grader("build", cwd=tmp_path)
    return tmp_path


def test_a_sound_course_passes_with_a_junit_report(course):
    assert "ok     toy" in grader("verify", "--mutate", "--junit", "out.xml", cwd=course).stdout
    suites = ElementTree.parse(course / "out.xml").getroot()
    assert suites.get("failures") == "0"
    assert int(suites.get("tests")) == len(suites.findall("testsuite/testcase")) > 5


@pytest.mark.parametrize(
    ("path", "old", "new", "words"),
    [
        (HIDDEN, "integers(6, 9)", "integers(3, 5)", "no hidden check of total catches first_five"),
        (HIDDEN, "(rng.normal(", "(0 * rng.normal(", "returning zeros passes the check long"),
        (KNOWN, "x + x", "x * 2.001", "added fails short"),
        (KNOWN, "x + x", "x * 2.000001", "over a tenth of the tolerance"),
        (
            KNOWN,
            '"Only the first five numbers count.")\ndef first_five(x):\n    return x[:5]',
            'cause="offset")\ndef twice(x):\n    return 2 * x',
            "twice is diagnosed as factor",
        ),
        (SOLUTION, "2 * x", "2 * x + np.random.rand() * 1e-12", "two runs differ"),
        (SOLUTION, "Return 2x.", "Twice x.", "starter/toy.py is out of date. Run `grader build`"),
        ("starter/toy.py", "def total", "def many(rng): ...\ndef total", "the hidden check many"),
        ("assignments/toy/handout.md", " and `total`.", "\n>>> double(2)\n5\n", "Got:\n        4"),
        (PUBLIC, "(rng.normal(size=3),)", "rng.normal(size=3)", "public.py, line"),
    ],
    ids=range(10),
)
def test_each_gap_is_named(course, path, old, new, words):
    edit(course, path, old, new)
    assert words in grader("verify", "--junit", "out.xml", cwd=course, expect=1).stdout
    assert ElementTree.parse(course / "out.xml").find("testsuite/testcase/failure") is not None


def test_a_survivor_is_shown_as_a_diff_until_it_is_marked_equivalent(course):
    edit(course, SOLUTION, "return 2 * x", "return 2 * x + 0")
    report = grader("verify", "--mutate", cwd=course, expect=1).stdout
    assert "    - return 2 * x + 0\n    + return 2 * x - 0\n" in report
    mark = 'equivalent = {"return 2 * x - 0": "Zero has no sign."}\n@double.variant'
    edit(course, KNOWN, "@double.variant", mark)
    grader("verify", "--mutate", cwd=course)


def test_a_check_may_not_send_the_solution_to_a_child(course):
    edit(course, HIDDEN, "from .public", "from . import solution\nfrom .public")
    edit(course, HIDDEN, "@total.check(", "@total.check(script=lambda f, x: solution.total(x), ")
    assert "would send the solution" in grader("verify", cwd=course, expect=1).stdout


def test_a_known_answer_whose_verdict_depends_on_the_seed_is_named_once(course):
    edit(course, HIDDEN, "integers(6, 9)", "integers(4, 7)")
    edit(course, KNOWN, "x + x", "x + x.clip(-2, 2)")
    report = grader("verify", cwd=course, expect=1).stdout
    assert report.count("whether the right answer added earns its marks depends on the seed") == 1
    assert report.count("whether the mistake first_five is caught depends on the seed") == 1


def test_a_known_answer_that_is_always_rejected_is_not_blamed_on_the_seed(course):
    edit(course, KNOWN, "x + x", "x + x + (x > 0.5) + (len(x) > 3)")
    report = grader("verify", cwd=course, expect=1).stdout
    assert report.count("added fails") == 1
    assert "seed" not in report


def test_a_known_answer_or_a_worked_example_that_kills_python_is_a_gap(course):
    edit(course, KNOWN, "x + x", "__import__('os')._exit(1)")
    edit(course, "assignments/toy/handout.md", "Write", ">>> __import__('os')._exit(1)\n\nWrite")
    report = grader("verify", "--seeds", 1, cwd=course, expect=1).stdout
    assert "added fails short. It had to be stopped (crashed)." in report
    assert "a worked example had to be stopped (crashed)." in report


def test_a_scorecard_that_breaks_the_schema_is_a_gap(course, monkeypatch):
    monkeypatch.setattr(submitted, "to_json", lambda card: to_json(replace(card, score="all")))
    assignment = Course(course).assignment("toy")
    gaps = list(submitted.submission_gaps(assignment, make_key(assignment)))
    assert len(gaps) == 3
    assert all("invalid scorecard. $.score" in gap for gap in gaps)


def test_forbid_entries_that_match_nothing_stop_verify_and_release(course):
    rules = ["np.linalg.norm", "sklaern", "for", "a_library_that_is_not_here"]
    edit(course, PUBLIC, "Assignment(", f"Assignment(forbid={rules},")
    edit(course, "assignments/toy/handout.md", "Write", f"Without {rules}, write")
    grader("build", cwd=course)
    report = grader("verify", cwd=course, expect=1).stdout
    assert [rule in report for rule in rules] == [True, True, True, False]
    assert "1 fail" in report
    assert (
        "can match nothing"
        in grader("release", "toy", "--out", "kit", cwd=course, expect=None).stderr
    )


def test_a_given_helper_that_passes_an_exercise_is_found_however_it_is_written(course):
    helpers = "def twice(v):\n    return v + v\n\n\ndef half(v):\n    return v / 2\n\n\ndef total"
    edit(course, SOLUTION, "def total", helpers)
    edit(course, PUBLIC, "Assignment(", 'Assignment(given=["twice", "half"],')
    grader("build", cwd=course)
    report = grader("verify", cwd=course, expect=1).stdout
    assert "twice passes the checks of double" in report
    assert "half" not in report


def test_no_command_writes_a_starter_that_holds_an_answer(course):
    edit(course, PUBLIC, "Assignment(", 'Assignment(given=["double"],')
    commands = ("build", "verify", "start toy a", "release toy --out b")
    runs = [grader(*command.split(), cwd=course, expect=None) for command in commands]
    holders = [path for path in course.rglob("toy.*") if b"2 * x" in path.read_bytes()]
    assert holders == [course / SOLUTION]
    for done in runs:
        assert done.returncode
        assert "`given` names double, which is an exercise" in done.stdout + done.stderr
