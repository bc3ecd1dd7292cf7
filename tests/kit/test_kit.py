"""From a wheel of mlgrader to a student's green check, in an environment of their own."""

import os
import re
import shutil
import sys
import sysconfig
import zipfile

import pytest
from commands import ROOT, solution
from kit.sample import HINT, NO_HALF, RIGHT, oldest_python, run

from grader.course.course import Course
from grader.key.make import make_key

QUICK_PIP = {**os.environ, "PIP_COMPILE": "false"}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_kit_holds_no_solution_hidden_check_mistake_or_seed(course, released):
    assignment = Course(course).assignment("lines")
    trials = [
        trial for one in make_key(assignment).exercises for trial in one.trials if trial.secret
    ]
    arrays = [arg.tobytes() for trial in trials for arg in trial.args if hasattr(arg, "tobytes")]
    words = ["private_errors", "Secret title", "mistaken_", assignment.seed, str(course)]
    words += {trial.check.name for trial in trials if trial.check.hidden}
    everything = b"\0".join(contents(released).values())
    assert arrays and "secret_tall" in words
    assert [one for one in (*arrays, *map(str.encode, words)) if one in everything] == []
    # The same search does find what a kit is meant to hold.
    assert make_key(assignment).exercises[0].trials[0].args[0].tobytes() in everything


def test_a_kit_holds_every_module_that_its_own_import(released):
    shipped = {name for name in contents(released) if name.endswith(".py")}
    text = "".join(
        (released / name).read_text("utf-8") for name in shipped - {"grader/__init__.py"}
    )
    modules = {one.replace(".", "/") for one in re.findall(r"from (grader[\w.]*) import", text)}
    assert len(modules) > 30
    assert [m for m in modules if shipped.isdisjoint({f"{m}.py", f"{m}/__init__.py"})] == []


@pytest.fixture(scope="module")
def installed(course, wheel, tmp_path_factory):
    """A kit that the wheel released, the environment that it is installed in, and pip for that."""
    folder = tmp_path_factory.mktemp("installed")
    unpacked, kit, env = (folder / name for name in ("unpacked", "kit", "env"))
    zipfile.ZipFile(wheel).extractall(unpacked)
    assert (unpacked / "grader/builtin/solutions/cost_function.py").exists()
    release = ("--course", course, "release", "lines", "--out", kit)
    run(sys.executable, "-m", "grader", *release, cwd=unpacked)
    assert not [name for name in contents(kit) if "builtin" in name or "cost_function" in name]
    renamed(kit, folder / "second", "curves")

    run(oldest_python(), "-m", "venv", "--without-pip", env)
    pip = (sys.executable, "-m", "pip", "--python", env / "bin/python")
    run(*pip, "install", ".", cwd=kit, env=QUICK_PIP)
    return kit, env, pip


@pytest.mark.thorough
def test_an_installed_kit_checks_and_packs(installed):
    kit, env, _ = installed
    grader = env / "bin/grader"
    (kit / "lines.py").write_text(NO_HALF)
    said = run(grader, "check", cwd=kit, expect=1).stdout
    assert HINT in said and "line 14: return np.mean(private_errors**2)" in said
    (kit / "lines.py").write_text(RIGHT)
    assert "8 passed" in run(env / "bin/pytest", cwd=kit).stdout
    assert "Packed lines.py\n" in run(grader, "submit", cwd=kit).stdout


@pytest.mark.thorough
def test_kits_install_beside_each_other_and_beside_the_full_package(installed, wheel, tmp_path):
    kit, env, pip = installed
    grader, second = env / "bin/grader", kit.with_name("second")
    # As in Colab, where only the installed kits are there.
    (alone := tmp_path / "alone").mkdir()
    script = f"{NO_HALF}\nimport grader.views.html\ngrader.check('lines', 'cost')"
    build = ("pip", "wheel", "--no-deps", "--no-build-isolation", second)
    run(sys.executable, "-m", *build, cwd=second)
    run(*pip, "install", "--no-deps", *second.glob("*.whl"), env=QUICK_PIP)
    assert HINT in run(env / "bin/python", "-c", script, cwd=alone).stdout
    listed = run(env / "bin/python", "-m", "grader", "list", cwd=alone).stdout
    assert sorted(line.split()[1] for line in listed.splitlines()) == ["curves", "lines"]
    (alone / "softmax.py").write_text(solution("softmax"))
    for command in (("check",), ("grade", "softmax", "softmax.py"), ("start", "glm")):
        assert "full mlgrader package" in run(grader, *command, cwd=alone, expect=2).stderr

    run(*pip, "install", "--no-deps", wheel, env=QUICK_PIP)
    run(*pip, "install", "--no-deps", "--force-reinstall", *second.glob("*.whl"), env=QUICK_PIP)
    assert len(run(grader, "list", cwd=alone).stdout.splitlines()) == 2 + len(Course(ROOT).names)
    assert "100 / 100" in run(grader, "grade", "softmax", "softmax.py", cwd=alone).stdout
    assert HINT in run(env / "bin/python", "-c", script, cwd=alone).stdout


@pytest.mark.thorough
def test_a_kit_that_is_installed_over_the_full_package_takes_nothing_away(kit, wheel, tmp_path):
    """The dependencies are borrowed from this environment, so that no network is needed."""
    env = tmp_path / "env"
    run(sys.executable, "-m", "venv", "--without-pip", env)
    (packages,) = env.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    install = (env / "bin/python", "-m", "pip", "install", "--no-deps", "--no-build-isolation")
    for package in (wheel, kit):
        run(*install, package, env=QUICK_PIP)
    listed = run(env / "bin/grader", "list", cwd=tmp_path, expect=None).stdout
    assert [name for name in (*Course(ROOT).names, "lines") if name not in listed.split()] == []
    (tmp_path / "work.py").write_text(solution("softmax"))
    graded = run(env / "bin/grader", "grade", "softmax", "work.py", cwd=tmp_path)
    assert "100 / 100" in graded.stdout


def renamed(kit, folder, name):
    """Another assignment's kit, without the cost of proving one."""
    shutil.copytree(kit, folder)
    (folder / "grader/recorded/lines.checks").rename(folder / f"grader/recorded/{name}.checks")
    project = folder / "pyproject.toml"
    project.write_text(project.read_text().replace("lines", name))
