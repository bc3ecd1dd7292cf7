"""Imports run one way."""

import ast
import re
from functools import cache
from graphlib import TopologicalSorter

from commands import ROOT

# A layer may import those before it, and itself.
LAYERS = """
    import_path engine errors text files limits scorecard protocol loader repair child draw
    submission master sheets sandbox parallel course testing notebook key hints grading views kit
    lms similar results review batch verify release gradescope scaffold api cli
"""
FOR_TYPE_HINTS = r"if TYPE_CHECKING:\n(    .*\n|\n)+"


@cache
def imports():
    """Each module's imports of our own modules, except those for type hints alone."""
    paths = {p: p.relative_to(ROOT).with_suffix("") for p in (ROOT / "grader").rglob("*.py")}
    names = {p: ".".join(stem.parts).removesuffix(".__init__") for p, stem in paths.items()}
    known = set(names.values())
    graph = []
    for path, name in names.items():
        found = set()
        text = path.read_text(encoding="utf-8")
        for node in ast.walk(ast.parse(re.sub(FOR_TYPE_HINTS, "if False: pass\n", text))):
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                inner = {f"{node.module}.{alias.name}" for alias in node.names}
                found |= {one if one in known else node.module for one in inner}
        if name not in ("grader", "grader.__main__"):
            graph.append((name, (found & known) - {"grader"}))
    return graph


def layer(module):
    return LAYERS.split().index(module.split(".")[1])


def test_no_module_imports_a_higher_layer():
    edges = [(module, target) for module, targets in imports() for target in targets]
    assert len(edges) > 100
    assert [(module, target) for module, target in edges if layer(target) > layer(module)] == []


def test_no_modules_import_each_other():
    graph = dict(imports())
    assert set(TopologicalSorter(graph).static_order()) == set(graph)


def in_sandbox(module):
    notebook = ("kernel", "namespace", "examiner", "process", "tests", "search", "replay", "steps")
    _, package, *rest = module.split(".")
    return package in ("loader", "repair") or (package == "notebook" and set(rest) & set(notebook))


def runs_code(module):
    """The other two only read code, and the judge gives them none but the course's own."""
    return in_sandbox(module) and not module.endswith((".names", ".dialects"))


def test_the_judge_never_imports_the_loader():
    users = {name for name, targets in imports() if any(map(runs_code, targets))}
    # A kit's two are for the notebook's call, which runs in the student's own kernel.
    allowed = {"grader.child.serve", "grader.kit.namespace", "grader.kit.imported"}
    assert {name for name in users if not in_sandbox(name)} == allowed
