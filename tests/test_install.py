"""The project installed outside the checkout, from a wheel and from a git URL."""

import json
import shutil
import subprocess
import sys
import zipfile

import jsonschema
import pytest
from commands import ROOT, sampled
from installs import copy_source


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def git_url(folder):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    copy_source(folder)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        run("git", *command, cwd=folder)
    return f"git+{folder.as_uri()}"


def test_the_wheel_claims_one_import_name(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"grader"}
    assert "grader/builtin/assignments/softmax/handout.md" in names
    assert not [name for name in names if name.endswith(".pyc")]


@pytest.mark.parametrize("source", sampled(["wheel", "git"], "wheel"))
def test_an_installed_grader_prints_a_valid_scorecard(tmp_path, wheel, source):
    """The dependencies are borrowed from this environment, so that no network is needed."""
    options = ["--no-deps", "--no-build-isolation", "--target", tmp_path / "installed"]
    package = wheel if source == "wheel" else git_url(tmp_path / "made")
    run(sys.executable, "-m", "pip", "install", *options, package)
    there = {"cwd": tmp_path, "env": {"PYTHONPATH": str(tmp_path / "installed")}}
    assert "installed" in run(sys.executable, "-c", "import grader; print(grader)", **there)
    command = tmp_path / "installed" / "bin" / "grader"
    work = tmp_path / "work.py"
    work.write_bytes((ROOT / "solutions" / "softmax.py").read_bytes())
    card = json.loads(run(command, "grade", "softmax", work, "--json", **there))
    jsonschema.validate(card, json.loads(run(command, "schema", **there)))
    assert card["score"] == card["max_score"] == 100
