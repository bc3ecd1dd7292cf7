"""`grader import`, and reading a master by its own tool's rules."""

import json
from contextlib import suppress

import pytest
from commands import grader
from hypothesis import given
from hypothesis import strategies as st
from notebook.masters import answer, code, graded, locked, marked, question, raw, text, write

from grader.course.course import Course
from grader.errors import InputError
from grader.master.read import read_master
from grader.notebook.align import align
from grader.scaffold.masters import read_masters
from grader.submission.notebook import SavedCell

SOLVED = answer("f", "def f():\n    ### BEGIN SOLUTION\n    return 1234\n    ### END SOLUTION")
TESTED = graded(
    "t", 1, "assert f()\n### BEGIN HIDDEN TESTS\nassert f() == 1234\n### END HIDDEN TESTS"
)
RELEASED = marked(code("raise NotImplementedError()"), "f", solution=True, checksum="0")
ASKED = question("name: q1", "Write it.", code("x = 1234 # SOLUTION"), code("x > 0", "True"))


def read(tmp_path, cells):
    return read_master(write(tmp_path / "m.ipynb", cells), "m", tmp_path, {})


def contents(course):
    return {path: path.read_bytes() for path in course.rglob("*") if path.is_file()}


@pytest.fixture
def course(tmp_path):
    grader("init", tmp_path / "course")
    return tmp_path / "course"


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (
            [text("a"), answer("f", "### BEGIN SOLUTION\nx = 1"), TESTED],
            "cell 2: the solution region that begins on line 1 is never closed",
        ),
        (
            [SOLVED, graded("t", 1, "### BEGIN HIDDEN TESTS\nassert f()")],
            "cell 2: the region of hidden tests",
        ),
        ([SOLVED, TESTED, TESTED], "cell 3: its ID, t, is also that of cell 2"),
        ([SOLVED, graded("t", "many", "pass")], "cell 2: it is graded but has no points"),
        ([SOLVED, graded("t", 1, "print 'old'")], "cell 2: line 1 is not Python 3"),
        (
            [RELEASED, TESTED],
            "is the students' copy",
        ),
        (ASKED[:-1], "cell 1: this block is never closed"),
        ([*ASKED, *ASKED], "cell 10: its name, q1, is also that of the question in cell 1"),
        ([*ASKED[:4], *ASKED[5:]], "cell 5: it begins a tests block inside a solution block"),
        ([raw("# BEGIN QUESTION\nname: [q"), *ASKED[1:]], "cell 1: its settings are not YAML"),
        (
            [raw("# BEGIN QUESTION\nname: q\npoints: [1, 2]"), *ASKED[1:]],
            "cell 1: the points of q do not fit",
        ),
        ([text("# Notes"), code("x = 1")], "is not a master"),
    ],
    ids=range(12),
)
def test_a_fault_is_named_with_its_cell(tmp_path, cells, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, cells)


def test_one_bad_master_leaves_the_course_as_it_was(course, tmp_path):
    before, good = contents(course), write(tmp_path / "good.ipynb", [SOLVED, TESTED])
    (tmp_path / "words.ipynb").write_text("Dear students")
    for bad, words in {
        write(
            tmp_path / "r.ipynb", [text("a"), SOLVED, TESTED], "R"
        ): "cell 2: the notebook is written in R",
        tmp_path / "words.ipynb": "is not a valid Jupyter notebook",
    }.items():
        assert words in grader("import", good, bad, cwd=course, expect=2).stderr
    assert contents(course) == before


def test_a_source_folder_comes_with_what_each_master_reads(course, tmp_path):
    old = tmp_path / "old"
    reads = locked("data", "import helper\nsize = len(open('../shared/a.txt').read()) + helper.one")
    solved = answer("f", "def f():\n    # >>> secret\n    return size\n    # <<< secret")
    hidden = (
        "### BEGIN HIDDEN TESTS\nassert f() == int(open('key.txt').read())\n### END HIDDEN TESTS"
    )
    for part in ("source/ps1", "source/ps2", "release/ps1", "submitted/ann/ps1"):
        write(old / part / "problem.ipynb", [reads, solved, graded("t", 2, hidden), code("!ls")])
        (old / part / "helper.py").write_text("one = len(open('one.txt').read())")
        for name, content in {"one.txt": "1", "key.txt": "4", "unused.txt": ""}.items():
            (old / part / name).write_text(content)
    write(old / "source" / "header.ipynb", [text("Name:")])
    (old / "source" / "shared").mkdir()
    (old / "source" / "shared" / "a.txt").write_text("abc")
    (old / "nbgrader_config.py").write_text(
        'c.ClearSolutions.begin_solution_delimeter = ">>> secret"\n'
        'c.ClearSolutions.end_solution_delimeter = "<<< secret"\nraise SystemExit'
    )
    said = grader("import", old, cwd=course).stdout
    assert said.count("It reads ../shared/a.txt, helper.py, key.txt, one.txt.") == 2
    assert "Cell 4: shell commands are not run." in said
    assert "fails" not in said
    assert [line.split()[1] for line in grader("list", cwd=course).stdout.splitlines()] == [
        "ps1_problem",
        "ps2_problem",
    ]
    grader("start", "ps1_problem", work := tmp_path / "work", cwd=course)
    assert sorted(path.name for path in work.iterdir()) == [
        "helper.py",
        "one.txt",
        "ps1_problem.ipynb",
    ]
    assert "def f():" in (work / "ps1_problem.ipynb").read_text()
    assert "return size" not in (work / "ps1_problem.ipynb").read_text()
    assert (course / "solutions" / "one.txt").read_text() == "1"


def test_a_name_tells_the_week_even_if_that_week_is_imported_alone(course, tmp_path):
    cells = [answer("a", "a = 1"), graded("t", 1, "assert a")]
    paths = [write(tmp_path / "source" / one, cells) for one in ("ps1/p1.ipynb", "hw/hw2.ipynb")]
    found = read_masters(Course(course), paths, None)
    assert [one.files.name for one in found] == ["ps1_p1", "hw2"]


def test_verify_fails_on_the_solution_and_only_warns_of_weak_tests(course, tmp_path):
    solved = answer(
        "f", "def f(x):\n    ### BEGIN SOLUTION\n    return x + 2\n    ### END SOLUTION"
    )
    weak = [solved, graded("t", 1, "assert f(0) > 0"), graded("idle", 1, "assert callable(f)")]
    grader("import", write(tmp_path / "weak.ipynb", weak), cwd=course)
    said = grader("verify", "--mutate", cwd=course).stdout
    assert "The untouched starter earns 1 of 1 for idle." in said
    assert "+ return x + 3" in said
    assert "+ return x - 2" not in said
    write(
        course / "solutions" / "weak.ipynb",
        [solved, text("New."), graded("t", 1, "assert f(0) == 3")],
    )
    said = grader("verify", cwd=course, expect=1).stdout
    assert "Cell 3 (t): the solution fails this test here." in said
    assert "is out of date" in said
    assert (
        "already exists" in grader("import", tmp_path / "weak.ipynb", cwd=course, expect=2).stderr
    )


def test_a_starter_holds_no_solution_scheme_or_output(tmp_path):
    task = marked(
        text("Discuss.\n=== BEGIN MARK SCHEME ===\n1234\n=== END MARK SCHEME ==="),
        "d",
        2,
        task=True,
    )
    written = marked(text("It is 1234."), "w", 1, grade=True, solution=True)
    slipped = graded("u", 1, "# begin hidden test\nassert f() == 1234\n# end hidden test")
    auto = graded("auto", 1, "### AUTOTEST f()")
    master = read(tmp_path, [SOLVED, code("f()", "1234"), TESTED, task, written, slipped, auto])
    assert "1234" not in master.starter()
    by_hand = {item.name: item.manual_points for item in master.script.items if item.is_manual}
    assert by_hand == {"d": 2, "w": 1}
    prompt = next(item.prompt for item in master.script.items if item.name == "d")
    assert prompt.split() == ["Discuss.", "**Mark", "scheme**", "1234"]
    assert master.reading.notes[0].startswith("Cell 7: AUTOTEST follows")


OTTER_ANSWER = '''
a, b = 1234, 5 # SOLUTION
table["x"] = 1234 # SOLUTION
print(1234, end="") # SOLUTION
hint = 1234 # SOLUTION NO PROMPT
seed(1234) # SEED
1234 # IGNORE
if a == b:
    # BEGIN SOLUTION
    c = 1234
    # END SOLUTION
""" # BEGIN PROMPT
d = ...
"""; # END PROMPT
'''


def test_otters_three_formats_give_one_script(tmp_path):
    blocks = question(
        "name: q1\npoints: 2",
        "Write.",
        code(OTTER_ANSWER),
        code("a", "1"),
        code("# HIDDEN\nb", "1234"),
    )
    fenced = [
        text(f"```otter\n{one['source']}\n```") if one["cell_type"] == "raw" else one
        for one in blocks
    ]
    old = [
        text("Write.\n\n```\nBEGIN QUESTION\nname: q1\npoints: 2\n```"),
        *(code(OTTER_ANSWER), code("# TEST\na", "1"), code("# HIDDEN TEST\nb", "1234")),
    ]
    for cells in (blocks, fenced, old):
        master = read(tmp_path, cells)
        assert ["".join(one["source"]) for one in json.loads(master.starter())["cells"]] == [
            "import grader",
            "Write.",
            'a, b = ...\ntable["x"] = ...\n...\nif a == b:\n    ...\nd = ...',
            'grader.check("m", "q1")',
        ]
        found = [
            (test.points, bool(test.hidden_lines), test.expected) for test in master.script.tests
        ]
        assert found == [(1, False, "1"), (1, True, "1234")]


@pytest.mark.parametrize(
    ("total", "named", "expected"),
    [
        ("", [None, None, None], [0.3333, 0.3334, 0.3333]),
        ("", [2, None], [2, 0]),
        ("", [0, None], [0, 1]),
        ("points: 5", [2, None, None], [2, 1.5, 1.5]),
        ("points: [1, 3]", [None, None], [1, 3]),
        ("points: {each: 2}", [None, None], [2, 2]),
    ],
)
def test_otters_points(tmp_path, total, named, expected):
    config = '""" # BEGIN TEST CONFIG\npoints: {}\n""" # END TEST CONFIG\n'
    cases = [code("pass" if one is None else config.format(one) + "pass") for one in named]
    master = read(tmp_path, question(f"name: q\n{total}", "Write.", code("pass"), *cases))
    assert [test.points for test in master.script.tests] == expected


LINES = st.sampled_from(
    [
        *(
            f"# {side} {what}"
            for side in ("BEGIN", "END")
            for what in (
                "SOLUTION",
                "HIDDEN TESTS",
                "QUESTION",
                "TESTS",
                "PROMPT",
                "TEST CONFIG",
                "IGNORE",
            )
        ),
        *(
            "name: q",
            "points: x",
            "manual: true",
            "x = 1 # SOLUTION",
            "```otter",
            "```",
            "BEGIN QUESTION",
            "# TEST",
            "(",
            "",
        ),
    ]
)
TEXTS = st.lists(LINES, max_size=4).map("\n".join)
KINDS = st.sampled_from([code, text, raw, lambda s: answer("a", s), lambda s: graded(s[:9], 1, s)])


@given(
    st.lists(st.builds(lambda kind, source: kind(source), KINDS, TEXTS), max_size=4),
    st.integers(0, 9),
)
def test_any_cells_are_read_or_refused_with_a_message(tmp_path_factory, cells, at):
    for sound in (ASKED, [SOLVED, TESTED]):
        with suppress(InputError):
            master = read(
                tmp_path_factory.getbasetemp() / "any", [*sound[:at], *cells, *sound[at:]]
            )
            assert json.loads(master.starter())["cells"]
            assert master.script.items


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.booleans()), max_size=10))
def test_whatever_is_done_to_the_cells_each_test_runs_once_and_in_order(tmp_path_factory, picks):
    cells = [
        locked("l", "n = 1"),
        SOLVED,
        TESTED,
        text("Next."),
        answer("g", "g = 1"),
        graded("u", 1, "g"),
    ]
    script = read(tmp_path_factory.getbasetemp() / "moved", cells).script
    slots = [(script.slots[at], is_edited, has_id) for at, is_edited, has_id in picks]
    saved = [
        SavedCell(
            number, slot.is_code, "mine = 1" if is_edited else slot.starter, slot.grade_id * has_id
        )
        for number, (slot, is_edited, has_id) in enumerate(slots, 1)
    ]
    work = align(script, saved)
    assert [turn.test for turn in work.turns if turn.test is not None] == [0, 1]
    assert [cell.text for cell in work.cells].count("n = 1") == 1
