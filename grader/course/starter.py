"""The starter: the modules that a student gets, with nothing of how the solution works."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from grader.course.assignment import LoadedAssignment
from grader.course.blanks import MARKER
from grader.course.files import read_text
from grader.course.given import Module, SolutionFile, StarterCell
from grader.course.leaks import find_leak, find_quoted
from grader.course.solution import with_siblings
from grader.errors import CourseError
from grader.submission.identity import with_id


@dataclass(frozen=True)
class Starter:
    # The files that have something left to write, by path.
    modules: dict[str, Module]
    # Every module that a student gets, by path.
    texts: dict[str, str]

    def edited(self, edit: Callable[[str], str]) -> "Starter":
        modules = {
            path: replace(
                one, blocks=[StarterCell(edit(text), names) for text, names in one.blocks]
            )
            for path, one in self.modules.items()
        }
        return Starter(modules, {path: edit(text) for path, text in self.texts.items()})


@lru_cache(maxsize=1)  # Looking for leaks is slow, and `verify` asks several times.
def make_starter(assignment: LoadedAssignment) -> Starter:
    """Refuses to make one that holds a graded answer."""
    starter = cut_starter(assignment)
    for path, module in starter.modules.items():
        for line in module.undocumented:
            raise CourseError(
                f"{assignment.source.folder / path}, line {line}: give this function or class a "
                "docstring, which tells the student what to write."
            )
    prose = {"the handout": assignment.handout, "the demo": read_demo(assignment)}
    prose |= {f"the prompt of {one.name}": one.prompt for one in assignment.questions}
    if leak := next(filter(None, _leaks(assignment, starter, prose)), None):
        raise CourseError(f"The starter of {assignment.name} would give away an answer: {leak}")
    return starter


def cut_starter(assignment: LoadedAssignment) -> Starter:
    source = assignment.source
    texts = ({source.main_path: ""} if assignment.questions else {}) | source.texts
    files = [SolutionFile(assignment, path, text) for path, text in texts.items()]
    defined = set[str]().union(*(piece.binds for file in files for piece in file.pieces))
    for name in assignment.settings.given:
        if name not in texts and name.rpartition(":")[2].partition(".")[0] not in defined:
            solution = assignment.files.solution
            raise CourseError(f"{solution} has no {name}, which is named in `given`.")
    modules = {file.path: file.cut() for file in files if file.has_work}
    texts |= {path: module.text for path, module in modules.items()}
    if not source.is_package:
        needed = with_siblings({source.main_path: texts[source.main_path]}, source.folder)
        texts = {path: texts[path] for path in needed}
    starter, own_id = Starter(modules, texts), assignment.settings.student_id
    return starter.edited(lambda text: with_id(text, own_id, "")) if own_id else starter


def given_modules(assignment: LoadedAssignment) -> dict[str, str]:
    """By these, grading tells untouched code from work, and supplies what was not handed back."""
    texts, wanted = assignment.source.texts, assignment.wanted.values()
    is_plain = all(one.kind == "function" and one.name == one.top for one in wanted)
    if is_plain and len(texts) == 1 and not any(map(MARKER.search, texts.values())):
        return {}
    texts = cut_starter(assignment).texts
    return {path: texts[path] for path in texts if not _is_other_solution(assignment, path)}


def _is_other_solution(assignment: LoadedAssignment, path: str) -> bool:
    name = re.split(r"[./]", path)[0]
    is_sibling = not assignment.source.is_package and name != assignment.name
    return is_sibling and (assignment.files.folder.parent / name / "public.py").exists()


def read_demo(assignment: LoadedAssignment) -> str:
    path = assignment.files.folder / "demo.py"
    return read_text(path) if path.exists() else ""


def _leaks(
    assignment: LoadedAssignment, starter: Starter, prose: Mapping[str, str]
) -> Iterator[str | None]:
    for path in starter.texts:
        if _is_other_solution(assignment, path):
            yield f"it imports {path}, which is the solution of another assignment."
    code = "\n".join(starter.texts.values())
    tree, texts = ast.parse(code), {"a docstring, a comment or a helper": code, **prose}
    named = {name.rpartition(":")[2] for name in assignment.settings.given}
    for module in starter.modules.values():
        for label, nodes in module.answers:
            if label.partition(".")[0] == getattr(nodes[0], "name", None):
                method = label.partition(".")[2]
                yield find_leak(nodes[0], named | module.helpers, tree, texts, method)
            elif label in named:
                yield f"`given` names {label}, which is an exercise. Take it out of `given`."
            else:
                yield find_quoted(label, nodes, texts)
