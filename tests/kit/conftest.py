"""One small course, released once, for all of these tests."""

import shutil

import pytest
from commands import grader
from kit.sample import COURSE


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    grader("init", root)
    (root / "assignments" / "seed.txt").write_text("a fixed seed, so that every run is alike")
    for name, text in COURSE.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    grader("build", cwd=root)
    return root


@pytest.fixture(scope="session")
def released(course, tmp_path_factory):
    out = tmp_path_factory.mktemp("released") / "kit"
    grader("release", "lines", "--out", out, cwd=course)
    return out


@pytest.fixture
def kit(released, tmp_path):
    return shutil.copytree(released, tmp_path / "kit")
