"""`check`, `submit` and `pytest`, in a kit and with a course."""

import os
import shutil
import signal
import subprocess
import sys

import nbformat
import pytest
from commands import ROOT, grade, grader, solution
from hypothesis import given
from hypothesis import strategies as st
from kit.sample import GRADER, HINT, NO_HALF, RIGHT, run

from grader.course.trust import trust
from grader.errors import InputError
from grader.kit.recording import read_recording


def save_notebook(path, text):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(text)]), path)


@pytest.mark.thorough
def test_the_file_that_was_worked_on_is_checked(kit):
    untouched = grader("check", cwd=kit, expect=1).stdout
    assert "lines.py" in untouched
    assert "Next: write `predict`" in untouched
    assert "Hidden checks decide 23.5 more points" in untouched

    save_notebook(kit / "lines.ipynb", NO_HALF)
    os.utime(kit / "lines.ipynb", (1, 1))
    assert HINT in grader("check", cwd=kit, expect=1).stdout

    (kit / "empty.py").touch()
    assert "holds no code" in grader("check", "empty.py", cwd=kit, expect=1).stdout

    (kit / "my answers.py").write_text(RIGHT.replace("return X @", "breakpoint(); return X @"))
    newest = grader("check", cwd=kit, env={"GRADER_START_METHOD": "spawn"}).stdout
    assert "my answers.py" in newest
    assert "answers in lines.ipynb too" in newest


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("/ 2\n", "\n", HINT),
        ("X, theta) - y", "X, theta) + y", "A sign is wrong in `predict(X, theta) + y`"),
        ("[m - 1]", "[m - 2]", "Only the last row"),
        ("X @ theta", "np.sin(X).sum(1)", "did not change when `theta` was changed"),
        ("X @ theta", "np.einsum('ij,j', X, theta)", "without `numpy.einsum`"),
    ],
)
def test_a_kit_says_what_its_course_says(course, kit, right, wrong, said):
    (kit / "lines.py").write_text(RIGHT.replace(right, wrong))
    recorded = grader("check", kit / "lines.py", cwd=kit.parent, expect=1).stdout
    assert said in recorded
    assert recorded == grader("--course", course, "check", kit / "lines.py", expect=1).stdout


def test_with_a_course_the_assignment_is_found_by_name_or_by_what_is_defined(tmp_path):
    assert "here are: backpropagation," in grader("check", cwd=tmp_path, expect=2).stderr
    grader("start", "cost_function", cwd=tmp_path)
    assert "not attempted" in grader("check", cwd=tmp_path, expect=1).stdout
    (tmp_path / "week2.py").write_text(solution("cost_function"))
    assert grader("check", "week2.py", cwd=tmp_path).stdout.startswith("cost_function  week2.py")


@given(st.data())
def test_a_recording_that_was_cut_short_is_refused(released, data):
    whole = (released / "grader/recorded/lines.checks").read_bytes()
    cut = released.parent / "cut.checks"
    cut.write_bytes(whole[: data.draw(st.integers(0, len(whole) - 1))])
    with pytest.raises(InputError, match="Download the kit again"):
        read_recording(cut)


def pose_as_newer(kit):
    opening = kit / "grader/__init__.py"
    text = opening.read_text().replace('__version__ = "', '__version__ = "9.')
    opening.write_text(f"{text}\nopen({str(kit / 'ran')!r}, 'w')\n")


def test_the_engine_of_a_kit_that_is_found_never_runs(kit):
    pose_as_newer(kit)
    (kit / "lines.py").write_text(NO_HALF)
    said = run(GRADER, "check", cwd=kit, expect=1).stdout
    assert not (kit / "ran").exists()
    assert HINT in said
    assert "newer than the installed" in said
    run(GRADER, "submit", kit / "lines.py", cwd=kit.parent)
    (kit / "grader/recorded/lines.checks").write_text("a format to come")
    assert "Upgrade mlgrader" in run(GRADER, "check", cwd=kit, expect=2).stderr
    assert not (kit / "ran").exists()


@pytest.mark.parametrize("name", ["lines", "renamed"])
def test_a_kit_in_a_hand_in_does_not_displace_a_trusted_course(course, released, tmp_path, name):
    own = shutil.copytree(course, tmp_path / "course")
    trust(own)
    kit = shutil.copytree(released, own / "class/mallory")
    (kit / "grader/recorded/lines.checks").unlink()
    (kit / f"grader/recorded/{name}.checks").write_text("damaged, so that any use of it shows")
    (kit / f"{name}.py").write_text(NO_HALF)
    for cwd in (kit, tmp_path):
        assert HINT in run(GRADER, "check", kit / f"{name}.py", cwd=cwd, expect=1).stdout


@pytest.mark.parametrize("landlock", [True, False])
def test_checked_work_is_confined(kit, landlock):
    if not landlock and os.geteuid():
        pytest.skip("Without Landlock the sandbox needs root.")
    escape = f"try:\n        open({str(kit / 'ran')!r}, 'w')\n    except OSError:\n        pass"
    (kit / "lines.py").write_text(RIGHT.replace("return 2 * x", f"{escape}\n    return 2 * x"))
    wrapper = () if landlock else (sys.executable, ROOT / "tests/without_landlock.py")
    run(*wrapper, GRADER, "check", cwd=kit)
    assert not (kit / "ran").exists()


def test_right_work_passes_where_numpy_draws_other_numbers(kit):
    (kit / "lines.py").write_text(RIGHT)
    script = (
        "import numpy as np, grader\nfrom lines import *\n"
        "np.random.default_rng = lambda seed: np.random.Generator(np.random.MT19937(seed))\n"
        "grader.check('lines')"
    )
    printed = run(sys.executable, "-c", script, cwd=kit).stdout
    assert "22.5 / 22.5" in printed
    assert "other random numbers" in printed
    assert "`shuffled` has no public check" in printed


def test_watch_checks_again_on_save(kit):
    command = [sys.executable, "-m", "grader", "check", "--watch"]
    with subprocess.Popen(command, cwd=kit, stdout=subprocess.PIPE, text=True) as watcher:

        def screen():
            lines = []
            for line in watcher.stdout:
                lines.append(line)
                if line.startswith("Watching"):
                    break
            return "".join(lines)

        try:
            assert "not attempted" in screen()
            (kit / "lines.py").write_text(NO_HALF)
            assert HINT in screen()
        finally:
            watcher.send_signal(signal.SIGINT)


def test_submit_packs_what_the_work_needs_under_the_scorecards_digest(course, kit):
    assert "untouched" in grader("submit", cwd=kit).stderr
    (kit / "tools.py").write_text("import numpy as np\nTWO = np.loadtxt('two.txt')\n")
    (kit / "two.txt").write_text("2")
    (kit / "lines.py").write_text(RIGHT.replace("2 * x", "TWO * x") + "from tools import TWO\n")
    printed = grader("submit", cwd=kit).stdout
    assert "Packed lines.py, tools.py, two.txt\n" in printed
    archive = kit / "lines-submission.zip"
    card = grade("lines", archive, cwd=course)
    assert card["score"] == 50
    assert f"Receipt: {card['submission_digest']}" in printed

    packed = archive.read_bytes()
    (kit / "lines.py").write_text("")
    assert "holds no code" in grader("submit", "lines.py", cwd=kit, expect=2).stderr
    assert archive.read_bytes() == packed
    grader("submit", "lines.py", "--out", "two.txt", cwd=kit, expect=2)
    assert (kit / "two.txt").read_text() == "2"


def test_pytest_shows_each_check_and_runs_the_code_in_its_own_process(kit):
    work = NO_HALF.replace("[m - 1]", "[m][1]").replace("return rng.", "while m: pass\n    rng.")
    (kit / "lines.py").write_text(work)
    alone = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    printed = run(sys.executable, "-m", "pytest", "-v", cwd=kit, env=alone, expect=1).stdout
    assert "[predict-few_rows] PASSED" in printed
    assert "[cost-small] FAILED" in printed
    assert HINT in printed
    assert "Did not finish in time" in printed
    assert "in any_row\n    return [m][1]" in printed
