"""Whatever a student returns, the course's own code runs within limits and a mark is given."""

import os
import subprocess
import sys
import textwrap

import msgspec
import pytest
from commands import exercise, grade, grader, sampled, scorecards, toy_course, write_class

from grader.course.course import Course
from grader.key.make import make_key
from grader.kit.recording import Recording
from grader.release.recorder import record

SOLUTION = """
    import itertools
    import numpy as np

    def root(a, tol):
        x = a
        for step in itertools.count():
            if abs(x * x - a) < tol:
                return x
            x = (x + a / x) / 2
            assert step < 1e10

    def centre(x, by):
        return x - (getattr(np, by)(x) if isinstance(by, str) else by)

    def double(x):
        return 2 * x

    def halve(n):
        while n > 1:
            n = n / 2
        return n

    def pick(x):
        return x.max()
"""
PUBLIC = '''
    import os, time
    from grader import Assignment, Case, Exercise, Limits
    from . import solution

    assignment = Assignment(limits=Limits(cpu_seconds=0.5, memory_mib=200))
    root, centre, double, halve, pick = (
        Exercise(name, points=10) for name in ("root", "centre", "double", "halve", "pick")
    )

    @root.check
    def roots(rng):
        """Finds a root."""
        return rng.uniform(2, 9), 1e-9

    @centre.check
    def by_name(rng, trial):
        """By a statistic."""
        return rng.normal(size=5), ["mean", "median"][trial % 2]

    @centre.check
    def by_array(rng):
        """By an array."""
        return rng.normal(size=5), rng.normal(size=5)

    @centre.check
    def by_list(rng):
        """By a list."""
        return rng.normal(size=2), [1.0, rng.normal()]

    @double.check
    def long(rng):
        """Small draws of this one do not end."""
        size = rng.integers(1, 10**6)
        if size < 2:
            time.sleep(60)
        return (rng.normal(size=3),)

    @halve.check
    def large(rng):
        """Halves."""
        return (rng.uniform(10, 99),)

    class Secret:
        def __init__(self, test):
            self.test = test

    @pick.check
    def largest(rng):
        """Picks the largest."""
        x = rng.normal(size=4)
        return Case(x, truth=Secret(lambda got: abs(got - solution.pick(x)) < 1e-3))

    @pick.judge
    def is_largest(got, case):
        if got == 101:
            time.sleep(60)
        if got == 102:
            os._exit(1)
        return bool(case.truth.test(got)) or open("rule.txt").read()
'''
MISTAKES = """
    import ctypes, time
    import numpy as np
    from . import solution
    from .public import double

    def note(name):
        with open("runs.txt", "a") as file:
            print(name, file=file)

    @double.mistake("It hangs.")
    def hangs(x):
        note("hangs")
        time.sleep(60)

    @double.mistake("It crashes.")
    def crashes(x):
        note("crashes")
        ctypes.string_at(0)

    @double.mistake("It takes all memory.")
    def hoards(x):
        return np.empty(2**29)[:3] * 0

    @double.mistake("One too many.")
    def plus_one(x):
        return solution.double(x) + 1
"""
WRONG = """
    import numpy as np
    def root(a, tol): return a / 3.3
    def centre(x, by): return x * x if isinstance(by, str) else x - np.sin(by)
    def double(x): return 2 * x + 1
    def halve(n): return n
    def pick(x): return x.min()
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    course = toy_course(
        folder / "course", solution=SOLUTION, public=PUBLIC, hidden="", mistakes=MISTAKES
    )
    (course / "rule.txt").write_text("Not the largest.")
    right = textwrap.dedent(SOLUTION)
    work = {f"wrong{number}": WRONG for number in range(3)} | {
        "right": right.replace("x.max()", "x.max() + 1e-4"),
        "hangs_the_judge": right.replace("x.max()", "101"),
        "hangs_it_again": right.replace("x.max()", "100 + 1"),
        "crashes_the_judge": right.replace("x.max()", "102"),
    }
    source, out = write_class(folder / "class", work), folder / "out"
    options = ("--course", course, "batch", "toy", source, "--out", out, "--jobs", 1)
    done = grader(*options, cwd=course, expect=None)
    return scorecards(out), done.stdout + done.stderr, course


@pytest.mark.thorough
def test_wrong_answers_get_marks_though_diagnosis_meets_endless_loops_and_mixed_types(graded):
    cards, _, _ = graded
    assert [cards[f"wrong{number}"]["score"] for number in range(3)] == [0, 0, 0]
    assert exercise(cards["wrong0"], "root")["example"]


@pytest.mark.parametrize("name", sampled(["root", "centre"], "centre"))
def test_an_endless_loop_or_mixed_types_alone_withhold_no_mark(tmp_path, name):
    """With no known mistake or judge in the course, only diagnosis can be what fails."""
    checks = [part for part in PUBLIC.split("\n\n") if part.startswith(f"    @{name}.check")]
    opening = f"""
    from grader import Assignment, Exercise, Limits
    assignment = Assignment(limits=Limits(cpu_seconds=0.5))
    {name} = Exercise("{name}", points=10)"""
    public = "\n".join([opening, *checks])
    course = toy_course(tmp_path / "course", solution=SOLUTION, public=public, hidden="")
    card = grade("toy", write_class(tmp_path, {"a": WRONG}) / "a.py", cwd=course)
    assert (card["status"], card["score"]) == ("graded", 0)


@pytest.mark.thorough
def test_a_mistake_that_is_stopped_runs_once_and_the_others_still_match(graded):
    cards, _, course = graded
    hints = {exercise(cards[f"wrong{n}"], "double")["diagnosis"]["id"] for n in range(3)}
    assert hints == {"plus_one"}
    assert (course / "runs.txt").read_text().split() == ["hangs", "crashes"]


@pytest.mark.thorough
def test_a_judge_may_use_the_solution_a_file_and_any_truth(graded):
    cards, _, _ = graded
    assert cards["right"]["score"] == 50
    assert exercise(cards["wrong2"], "pick")["diagnosis"]["message"] == "Not the largest."


@pytest.mark.thorough
def test_a_judge_that_hangs_or_crashes_is_a_fault_of_the_course(graded):
    cards, output, _ = graded
    for name in ("hangs_the_judge", "hangs_it_again", "crashes_the_judge"):
        assert (cards[name]["status"], cards[name]["score"]) == ("grader_error", None)
    assert "public.py, line" in output
    assert "the judge did not finish" in output or "the judge crashed" in output


@pytest.mark.thorough
def test_mistakes_are_derived_from_a_while_loop_and_for_each_type_of_a_parameter(graded):
    key = make_key(Course(graded[2]).assignment("toy"), seed="other")
    _, centre, _, halve, _ = key.exercises
    assert "reversed_test" in {mistake.id for mistake in halve.mistakes()}
    assert {"wrong_option", "items_missed", "arguments_swapped"} <= {
        m.id for m in centre.mistakes()
    }
    for mistake in centre.mistakes():
        assert not any(mistake.outcome(trial).stop for trial in centre.trials)
    assert "x" in {probe.parameter for probe in centre.probes()}


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")
@pytest.mark.thorough
def test_a_reference_that_uses_openmp_works_in_workers_of_a_process_that_has_used_it(tmp_path):
    solution = """
        import numpy as np
        from sklearn.cluster import KMeans
        from threadpoolctl import threadpool_limits

        def cluster():
            with threadpool_limits(2):
                KMeans(2, n_init=1).fit(np.arange(2000.0)[:, None])

        cluster()

        def double(x):
            cluster()
            return 2 * x

        def total(x):
            return np.sum(x)
    """
    course = toy_course(tmp_path / "course", solution=solution)
    work = dict.fromkeys("ab", "def double(x): return 2 * x + x[0]\ndef total(x): return sum(x)")
    script = (
        "import grader; cards = grader.grade_batch('toy', '../class', '../out', course='.', jobs=2,"
        " marks_only=True); print([card.score for card in cards.values()])"
    )
    write_class(tmp_path / "class", work)
    env = {**os.environ, "OMP_NUM_THREADS": "2"}
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, cwd=course, env=env, capture_output=True, text=True, timeout=60)
    assert done.stdout == "[10.0, 10.0]\n", done.stderr


def test_a_release_ends_though_the_reference_does_not_on_changed_arguments(tmp_path):
    solution = '''
        """Powers."""
        import itertools

        def double(x):
            """Return the first power of two beyond 1 / x."""
            for step in itertools.count():
                if 2 ** min(step, 50) * x > 1 or step > 1e9:
                    return 2.0**step
    '''
    check = '@double.check\ndef {}(rng):\n    """Small."""\n    return (rng.uniform(0.001, 0.1),)'
    public = "from grader import Exercise\ndouble = Exercise('double', points=5)\n" + check
    hidden = "from .public import double\n" + check
    course = toy_course(
        tmp_path, solution=solution, public=public.format("one"), hidden=hidden.format("two")
    )
    recording = msgspec.msgpack.decode(record(Course(course).assignment("toy")), type=Recording)
    (recorded,) = recording.exercises
    assert {None, "timeout"} <= {outcome.stop for outcome in recorded.outcomes}


def test_large_inputs_are_drawn_in_one_stream_and_need_no_room_together(tmp_path):
    course = toy_course(
        tmp_path / "course",
        solution='def first(x):\n    """Return x[0]."""\n    return x[0]\n',
        public="""
            from grader import Assignment, Exercise, Limits

            assignment = Assignment(limits=Limits(memory_mib=60))
            first = Exercise("first", points=1)

            @first.check(trials=8)
            def large(rng):
                "Nine megabytes."
                return (rng.random(1_200_000),)
        """,
        hidden="",
        mistakes="",
    )
    key = make_key(Course(course).assignment("toy"))
    key.close()
    assert len({float(trial.expected) for trial in key.exercises[0].trials}) == 9
    solution = course / "solutions" / "toy.py"
    assert "1 / 1" in grader("--course", course, "grade", "toy", solution).stdout
