"""The example course holds, and the recipes quote it as it is."""

import re
import shutil
from importlib.util import find_spec

import pytest
from commands import ROOT, grader, sampled

COURSE = ROOT / "examples" / "course"
NEEDS_TORCH = pytest.mark.skipif(not find_spec("torch"), reason="torch is not installed")


@pytest.mark.parametrize(
    "name",
    [
        *sampled(["analysis", "layers", "competition"], "layers"),
        pytest.param("training", marks=NEEDS_TORCH),
    ],
)
def test_verify_proves_each_assignment(name, tmp_path):
    course = shutil.copytree(COURSE, tmp_path / "course")
    grader("--course", course, "build", name)
    assert " 0 fail" in grader("--course", course, "verify", name, "--seeds", 1).stdout


def test_the_recipes_quote_the_course():
    pages = "".join(path.read_text() for path in (ROOT / "docs" / "recipes").glob("*.md"))
    quotes = re.findall(r"^`(\S+\.py)`.*\n\n```python\n([^`]+)```", pages, re.MULTILINE)
    assert len(quotes) == pages.count("```python")
    assert [path for path, code in quotes if code not in (COURSE / path).read_text()] == []
