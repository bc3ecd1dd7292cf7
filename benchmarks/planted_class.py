"""Classes with planted copies. Like disguise.py, this was written before `grader similar` was.

An honest student answers each exercise either in the one obvious way, which is the reference's, or
with one of the model-written answers in tests/samples/blind, right or wrong. So honest students
often share a whole function, and only their names for things are always their own.
"""

import ast
import json
import random
import re
from pathlib import Path

from disguise import Disguise

ROOT = Path(__file__).resolve().parent.parent
# The other assignments have too few answers to make a class of. The comparison may be tried out
# on the first three. The rest, and real notebooks, are for measuring it.
TRIED = ("cost_function", "gradient_descent", "softmax")
HELD_OUT = ("cross_validation", "glm", "normal_equation", "sigmoid_classifier")
OBVIOUS, EFFORTS = 0.35, (0.3, 0.6, 0.9)


def _definitions(text):
    found = ast.parse(text).body
    return {one.name: one for one in found if isinstance(one, ast.FunctionDef | ast.ClassDef)}


class Answers:
    def __init__(self, assignment):
        starter = (ROOT / "starter" / f"{assignment}.py").read_text("utf-8")
        self.starter, self.blanks = ast.parse(starter), _definitions(starter)
        self.obvious = _definitions((ROOT / "solutions" / f"{assignment}.py").read_text("utf-8"))
        self.others = {}
        for path in sorted(ROOT.glob(f"tests/samples/blind/*/{assignment}.txt")):
            parts = re.split(r"^# %% \w+ (\w+): .*\n", path.read_text("utf-8"), flags=re.M)[1:]
            for name, text in zip(parts[::2], parts[1::2], strict=True):
                try:
                    if name in _definitions(text) and name in self.blanks:
                        self.others.setdefault(name, []).append(text)
                except SyntaxError:
                    continue

    def one(self, name, rng):
        """None stands for the obvious answer."""
        return None if rng.random() < OBVIOUS else rng.choice(self.others[name])

    def choose(self, rng):
        return {name: self.one(name, rng) for name in self.others}

    def text(self, chosen, rng):
        """The starter, filled in."""
        parts = []
        for statement in self.starter.body:
            name = getattr(statement, "name", "")
            if name not in chosen:
                parts.append(ast.unparse(statement))
                continue
            tree = ast.parse(chosen[name] or ast.unparse(self.obvious[name]))
            for one in tree.body if chosen[name] else ():
                if getattr(one, "name", "") == name:
                    one.body[:0] = self.blanks[name].body[:1]  # The starter's docstring.
                elif isinstance(one, ast.FunctionDef) and one.name in self.blanks:
                    tree.body = [other for other in tree.body if other is not one]
            Disguise(rng, 0).rename([tree], parameters=False)
            parts.append(ast.unparse(tree))
        return "\n\n\n".join(parts) + "\n"


def generated(assignment, seed, students=60, copies=6):
    """Each student's script, and the planted pairs. A third of the copiers redo one exercise."""
    rng, answers = random.Random(f"{assignment} {seed}"), Answers(assignment)
    chosen = [answers.choose(rng) for _ in range(students - copies)]
    texts = [answers.text(one, rng) for one in chosen]
    # A copy of the obvious solution is meant to count for nothing.
    own = [n for n, one in enumerate(chosen) if 2 * sum(map(bool, one.values())) >= len(one)]
    pairs = []
    for number, source in enumerate(rng.sample(own, copies)):
        taken = dict(chosen[source])
        if rng.random() < 1 / 3:
            name = rng.choice(sorted(taken))
            taken[name] = answers.one(name, rng)
        pairs.append((source, len(texts)))
        texts += Disguise(rng, EFFORTS[number % 3]).cells([answers.text(taken, rng)])
    return _named([[text] for text in texts], pairs, rng)


def from_notebooks(folder, seed, copies=6):
    """Real notebooks, each as its code cells. Of those with the same code, one is kept."""
    rng, works = random.Random(f"{folder.name} {seed}"), []
    for path in sorted(folder.glob("*.ipynb")):
        cells = json.loads(path.read_text("utf-8"))["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        works += [code] if code not in works else []
    pairs = []
    for number, source in enumerate(rng.sample(range(len(works)), min(copies, len(works) // 3))):
        pairs.append((source, len(works)))
        works.append(Disguise(rng, EFFORTS[number % 3]).cells(works[source]))
    return _named(works, pairs, rng)


def _named(works, pairs, rng):
    ids = [f"s{number:04}" for number in rng.sample(range(len(works)), len(works))]
    return dict(zip(ids, works, strict=True)), {frozenset((ids[a], ids[b])) for a, b in pairs}
