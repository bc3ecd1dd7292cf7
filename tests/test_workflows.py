"""The workflows for GitHub Actions: the project's own, a course's and a kit's."""

import shutil
import subprocess
import sys

import pytest
import yaml
from commands import ROOT, grader

from grader.course.course import BUILTIN, Course
from grader.release.contents import kit_files


@pytest.fixture(scope="module")
def workflows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workflows")
    grader("init", folder)
    kit = kit_files(Course(BUILTIN).assignment("cost_function"))
    (folder / "check.yml").write_bytes(kit[".github/workflows/check.yml"])
    own = ROOT / ".github/workflows/tests.yml"
    return folder / ".github/workflows/verify.yml", folder / "check.yml", own


def test_a_course_and_a_kit_run_their_checks_on_the_authors_python(workflows):
    commands = ("grader verify --mutate --annotate", "grader check")
    for path, command in zip(workflows, commands, strict=False):
        (job,) = yaml.safe_load(path.read_text())["jobs"].values()
        assert job["steps"][1]["with"]["python-version"] == "{}.{}".format(*sys.version_info)
        assert job["steps"][-1] == {"run": command}


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_finds_nothing(workflows):
    done = subprocess.run(["actionlint", *workflows], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
