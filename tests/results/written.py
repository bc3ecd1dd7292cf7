"""A small class with a written question, and its marks as each export gives them."""

import re
import shutil

from commands import SAMPLES, grader, write_class
from lms.classes import rows

from grader.results.export import export

RUBRIC = {"Names the cause": 3, "Gives an example": 2}
RIGHT = (SAMPLES / "objects" / "solutions" / "layers.py").read_text()
NO_MASK = RIGHT.replace('(upstream * (cache["x"] @ cache["w"] > 0))', "upstream")
MARKUP = (
    "<script>alert(1)</script> <svg onload=alert(1)> ![x](http://localhost/x.png) "
    r"[y](javascript:alert(1)) $\text{<img src=x onerror=alert(1)>} \href{javascript:alert(1)}{z}$"
)
PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000b49444154789c6360000200000500017a5eab3f0000000049454e44ae426082"
)
WORK = {
    "48211": RIGHT + 'why = "It is **convex**: $x^2$."\n',
    "48212": RIGHT.replace("range(50)", "range(3)") + f"why = {MARKUP!r}\n",
    "48213": NO_MASK + 'why = "No idea."\n',
    "48214": NO_MASK + 'why = ""\n',
}


def grade(folder, work):
    """Grade the work into the folder's `results`."""
    course = shutil.copytree(SAMPLES / "objects", folder / "course", dirs_exist_ok=True)
    public = course / "assignments" / "layers" / "public.py"
    question = f'prompt="Why *this* loss?", rubric={RUBRIC}'
    public.write_text(re.sub(r"rubric=\{.*?\}", question, public.read_text()))
    source, out = write_class(folder / "class", work), folder / "results"
    return grader("--course", course, "batch", "layers", source, "--out", out, "--change-course")


def gradebook(results):
    out = results.folder.parent / "marks.csv"
    export(results.folder, "csv", out, None, None)
    return {row[0]: f"{row[3]} / {row[4]}" if row[3] else None for row in rows(out)[1:]}


def feedback(results):
    out = results.folder.parent / "feedback"
    export(results.folder, "feedback", out, None, None)
    return {page.stem: page.read_text("utf-8") for page in out.iterdir()}
