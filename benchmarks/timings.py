"""Time each command, each assignment, each form of work, and classes of 1 to 10,000."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import click
import nbformat
from generated_class import cost_function, write_class
from measuring import grader, seconds, watched
from nbformat import v4

from grader.course.course import BUILTIN, Course

NOTEBOOK_CALL = """
import grader, time
from softmax import *
for _ in range(2):
    start = time.perf_counter()
    grader.check("softmax", "softmax")
    print("seconds", time.perf_counter() - start)
"""


def typical(*command, **options):
    return median(seconds(*command, **options) for _ in range(7))


def commands(folder):
    work = shutil.copy(BUILTIN / "solutions" / "softmax.py", folder)
    wrong = folder / "cost_function.py"
    wrong.write_text(cost_function(0))
    numpy = typical(sys.executable, "-c", "import numpy")
    yield "import numpy", f"{numpy:.3f} s"
    for words in (
        ["--help"],
        ["list"],
        ["schema"],
        ["doctor"],
        ["check", work],
        ["check", wrong],
        ["submit", work],
        ["grade", "softmax", work],
        ["grade", "cost_function", wrong],
    ):
        took = typical(*grader(), *words, statuses=(0, 1))
        label = " ".join(Path(word).name for word in words)
        yield label, f"{took:.3f} s, {took / numpy:.1f} times NumPy's import"
    for words in (
        ["start", "glm", folder / "started"],
        ["init", folder / "course"],
        ["--course", folder / "course", "new", "lines"],
        ["build"],
        ["release", "glm", "--out", folder / "kit"],
        ["verify"],
        ["verify", "--mutate"],
    ):
        label = " ".join(word for word in words if isinstance(word, str))
        yield label, f"{seconds(*grader(), *words):.2f} s"
    printed = subprocess.check_output([sys.executable, "-c", NOTEBOOK_CALL], cwd=folder, text=True)
    first, again = (float(line[8:]) for line in printed.splitlines() if line.startswith("seconds"))
    yield "grader.check(...)", f"{first:.3f} s at first, then {again:.3f} s"


def assignments(folder):
    """200 right answers each, and 200 in which every `-` of a formula has become a `+`."""
    for name in Course(BUILTIN).names:
        text = (BUILTIN / "solutions" / f"{name}.py").read_text("utf-8")
        times = []
        for kind, work in (("right", text), ("wrong", text.replace(" - ", " + "))):
            (source := folder / name / kind).mkdir(parents=True)
            for number in range(200):
                (source / f"s{number}.py").write_text(f"{work}# {number}\n", "utf-8")
            times.append(f"{batch(name, source):.1f} s {kind}")
        yield f"200 of {name}", ", ".join(times)


def forms(folder):
    def notebook(number, output_bytes):
        plot = v4.new_output("display_data", {"image/png": "A" * output_bytes})
        training = v4.new_code_cell("%matplotlib inline\nwhile True:\n    train()", outputs=[plot])
        cells = [v4.new_code_cell(cost_function(number)), training]
        return nbformat.writes(v4.new_notebook(cells=cells))

    write_class(folder / "scripts", "cost_function", 200)
    for label, count, size in (
        ("200 notebooks of 1 MB", 200, 10**6),
        ("10 of 50 MB", 10, 5 * 10**7),
    ):
        (folder / label).mkdir()
        for number in range(count):
            (folder / label / f"s{number}.ipynb").write_text(notebook(number, size))
        yield label, f"{batch('cost_function', folder / label):.2f} s"
    yield "200 scripts", f"{batch('cost_function', folder / 'scripts'):.2f} s"
    archive = shutil.make_archive(folder / "zipped", "zip", folder / "scripts")
    yield "200 scripts in a zip", f"{batch('cost_function', Path(archive)):.2f} s"


def sizes(folder):
    for students in (1, 10, 100, 1000, 10_000):
        source, out = folder / f"{students}", folder / f"{students}-out"
        write_class(source, "descent", students)
        command = [*grader("descent"), "batch", "descent", source, "--out", out]
        first, memory = watched(command)
        again = seconds(*command)
        report = seconds(*grader(), "report", out, "--out", folder / "report.html")
        export = seconds(*grader(), "export", out, "--to", "csv", "--out", f"{out}.csv")
        figures = f"{first:.2f} s, {memory:.0f} MB; unchanged {again:.2f} s"
        yield f"class of {students}", f"{figures}; report {report:.2f} s; export {export:.2f} s"


def batch(name, source):
    return seconds(*grader(), "batch", name, source, "--out", f"{source}-out")


PARTS = {part.__name__: part for part in (commands, assignments, forms, sizes)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts):
    for part in parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            for label, figure in PARTS[part](Path(folder)):
                print(f"{label:<36} {figure}", flush=True)


if __name__ == "__main__":
    main()
