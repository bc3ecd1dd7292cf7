"""From a wheel of mlgrader to a student's green check, in an environment of their own."""

import os
import sys
import zipfile

from installs import build_wheel
from kit.sample import HINT, NO_HALF, RIGHT, oldest_python, run

from grader.course.course import Course
from grader.key.make import make_key

QUICK_PIP = {**os.environ, "PIP_COMPILE": "false"}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_kit_holds_no_solution_hidden_check_mistake_or_seed(course, released):
    lesson = Course(course).assignment("lines")
    trials = [trial for one in make_key(lesson).exercises for trial in one.trials if trial.secret]
    arrays = [arg.tobytes() for trial in trials for arg in trial.args if hasattr(arg, "tobytes")]
    words = ["private_errors", "secret_", "Secret title", "mistaken_", lesson.seed, str(course)]
    everything = b"\0".join(contents(released).values())
    assert arrays
    assert [one for one in (*arrays, *map(str.encode, words)) if one in everything] == []
    # The same search does find what a kit is meant to hold.
    assert make_key(lesson).exercises[0].trials[0].args[0].tobytes() in everything


def test_a_kit_released_from_a_wheel_installs_and_checks(course, tmp_path):
    wheel, kit, env = (tmp_path / name for name in ("wheel", "kit", "env"))
    zipfile.ZipFile(build_wheel(tmp_path)).extractall(wheel)
    assert (wheel / "grader/builtin/solutions/cost_function.py").exists()
    release = ("--course", course, "release", "lines", "--out", kit)
    run(sys.executable, "-m", "grader", *release, cwd=wheel)
    assert not [name for name in contents(kit) if "builtin" in name or "cost_function" in name]

    run(oldest_python(), "-m", "venv", "--without-pip", env)
    pip = (sys.executable, "-m", "pip", "--python", env / "bin/python")
    run(*pip, "install", ".", cwd=kit, env=QUICK_PIP)
    grader = env / "bin/grader"
    assert "not attempted" in run(grader, "check", cwd=kit, expect=1).stdout
    (kit / "lines.py").write_text(NO_HALF)
    assert HINT in run(grader, "check", cwd=kit, expect=1).stdout
    (kit / "lines.py").write_text(RIGHT)
    assert "Every public check passes" in run(grader, "check", cwd=kit).stdout
    assert "8 passed" in run(env / "bin/pytest", cwd=kit).stdout
    run(grader, "submit", cwd=kit)
    assert run(grader, "list", cwd=kit).stdout == " 1  lines   50 points  Lines\n"

    # As in Colab, where only the installed kit is there.
    (tmp_path / "alone").mkdir()
    script = f"{NO_HALF}\nimport grader.views.html\ngrader.check('lines', 'cost')"
    assert HINT in run(env / "bin/python", "-c", script, cwd=tmp_path / "alone").stdout
