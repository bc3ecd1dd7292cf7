"""How well and how quickly `grader similar` finds planted copies.

copydetect is no dependency of ours: install it elsewhere, and give its Python as --copydetect.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from statistics import mean

import click
import nbformat
import numpy as np
from measuring import grader, timed
from planted_class import HELD_OUT, ROOT, TRIED, from_notebooks, generated

# With each way of making one score of its two. Its boilerplate is the starter or, for real work
# that followed another, what more than a quarter of the class has.
RIVAL = """
import json, sys
from collections import Counter
from itertools import combinations
from pathlib import Path
import numpy as np
from copydetect import CodeFingerprint, compare_files

folder, starter = sys.argv[1:]
rankings = []
for k in (25, 15):
    if starter:
        given = np.array(list(CodeFingerprint(starter, k, 1).hashes))
    else:
        paths = list(Path(folder).iterdir())
        counts = Counter(one for path in paths for one in CodeFingerprint(str(path), k, 1).hashes)
        given = np.array([one for one, count in counts.items() if count > len(paths) / 4])
    prints = {path.stem: CodeFingerprint(str(path), k, 1, given) for path in Path(folder).iterdir()}
    pairs = combinations(sorted(prints), 2)
    shares = {(a, b): compare_files(prints[a], prints[b])[1] for a, b in pairs}
    rankings += [sorted(shares, key=lambda pair: -merge(shares[pair])) for merge in (min, max, sum)]
print(json.dumps(rankings))
"""


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def average_precision(ranked, planted):
    """The mean, over the planted pairs, of the share of planted pairs down to each in the list."""
    ranks = [rank for rank, pair in enumerate(ranked, 1) if frozenset(pair) in planted]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(planted)


def nearest(ranked, planted):
    """The share of planted pairs in which neither is ranked higher with anyone else."""
    first = {}
    for pair in map(frozenset, ranked):
        for student in pair:
            first.setdefault(student, pair)
    return mean(all(first.get(student) == pair for student in pair) for pair in planted)


def write(folder, works, as_notebooks=False):
    folder.mkdir()
    for student, cells in works.items():
        if as_notebooks:
            notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
            (folder / f"{student}.ipynb").write_text(json.dumps(notebook), "utf-8")
        else:
            (folder / f"{student}.py").write_text("\n\n".join(cells), "utf-8")
    return folder


def batch(assignment, source, out):
    run(*grader(), "batch", assignment, source, "--out", out, "--marks-only")


def ranked(results):
    """Pairs with the reference are left out, as copydetect is not given it."""
    pairs = json.loads(run(*grader(), "similar", results, "--json"))
    return [pair["students"] for pair in pairs if pair["source"] == "class"]


def measure(assignment, works, planted, rival, as_notebooks):
    """Our two figures, then copydetect's under each of its settings."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        batch(assignment, write(folder / "class", works, as_notebooks), folder / "out")
        rankings = [ranked(folder / "out")]
        if rival:
            scripts, starter = write(folder / "scripts", works), ROOT / f"starter/{assignment}.py"
            rankings += json.loads(
                run(rival, "-c", RIVAL, scripts, "" if as_notebooks else starter)
            )
    return [(average_precision(one, planted), nearest(one, planted)) for one in rankings]


def show(title, rows):
    ours, *theirs = np.mean(rows, axis=0)
    figures = "precision {:.3f}, nearest {:.2f}".format
    rival = f"  copydetect at its best: {figures(*np.max(theirs, axis=0))}" if theirs else ""
    click.echo(f"{title:<22} {len(rows):2} classes  grader: {figures(*ours)}{rival}")


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.option("--copydetect", "rival", metavar="PYTHON")
@click.option("--seeds", default=3, help="Classes for each assignment.")
@click.option("--notebooks", type=Path, help="Use real work: FOLDER/ASSIGNMENT/*.ipynb.")
def precision(rival, seeds, notebooks):
    """Mean average precision of the list of pairs."""
    groups = {"held out": HELD_OUT, "tried": TRIED}
    if notebooks:
        groups = {"real": [name for name in (*TRIED, *HELD_OUT) if (notebooks / name).is_dir()]}
    for group, assignments in groups.items():
        rows = []
        for name in assignments:
            for seed in range(100, 100 + seeds):
                made = (
                    from_notebooks(notebooks / name, seed) if notebooks else generated(name, seed)
                )
                rows.append(measure(name, *made, rival, as_notebooks=bool(notebooks)))
            show(f"  {name}", rows[-seeds:])
        show(group, rows)


@main.command()
@click.option("--students", default=2000)
def speed(students):
    """The time to compare a class, against the time to mark it."""
    works, planted = generated("gradient_descent", 100, students, copies=students // 50)
    with tempfile.TemporaryDirectory() as name:
        source, out = write(Path(name) / "class", works), Path(name) / "out"
        grading, _ = timed(batch, "gradient_descent", source, out)
        comparing, pairs = timed(ranked, out)
    click.echo(f"batch --marks-only {grading:.1f} s, similar {comparing:.1f} s")
    click.echo(f"ratio {comparing / grading:.2f}")
    click.echo(f"average precision {average_precision(pairs, planted):.3f}")


if __name__ == "__main__":
    main()
