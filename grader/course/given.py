"""Which pieces of one file of the solution a student is given."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from grader.course.assignment import LoadedAssignment
from grader.course.blanks import Cutter, Piece, names_in, placeholder, question
from grader.loader.names import DEFINITIONS, IMPORTS, Names, dotted, imported

_NUMPY = "import numpy as np"
_PLOTTING = ("matplotlib", "seaborn", "pylab")
_PLOT_METHODS = {"plot", "hist", "boxplot"}


class StarterCell(NamedTuple):
    """A notebook's cell: given code, or the place for these exercises or for this question."""

    text: str
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Module:
    docstring: str
    blocks: list[StarterCell]
    # What its given code defines, its imports apart.
    helpers: frozenset[str]
    # Each answer that it leaves out, by the name that a message gives it.
    answers: list[tuple[str, list[ast.stmt]]]
    # The lines of the functions of which a student would get nothing but a signature.
    undocumented: list[int]

    @property
    def text(self) -> str:
        head = f"{self.docstring}\n\n{self.blocks[0].text}".strip()
        parts = filter(None, [head, *(block.text for block in self.blocks[1:])])
        return "\n\n\n".join(parts) + "\n"


class SolutionFile:
    """One file of the solution.

    Where it only has functions to write, nothing is given unless it is named or a signature needs
    it. Any other file keeps its order, and all but its answers and the working that leads to them.
    """

    def __init__(self, assignment: LoadedAssignment, path: str, text: str) -> None:
        source, settings = assignment.source, assignment.settings
        self.assignment, self.path = assignment, path
        own = [
            one
            for one in assignment.wanted.values()
            if one.kind != "file" and (source.path_of(one.module) or source.main_path) == path
        ]
        self.functions = {o.name.rpartition(":")[2]: o.name for o in own if o.kind == "function"}
        self.variables = {one.top: one.name for one in own if one.kind == "variable"}
        self.questions = {one.name: one for one in assignment.questions if path == source.main_path}
        self.given = {name.rpartition(":")[2] for name in settings.given}
        self.given |= {settings.student_id} if settings.student_id else set()
        self.cutter = Cutter(source.folder / path, text, self.functions, self.variables, self.given)
        self.pieces = list(self.cutter.pieces())
        for piece in (one for one in self.pieces if isinstance(one.nodes[0], IMPORTS)):
            origins = Names(piece.nodes[0]).imports.items()
            self.given |= {k for k, v in origins if f"{v.partition('.')[0]}.py" in settings.given}
        self.is_ordered = bool(source.is_package or self.variables or self.cutter.regions)
        self.has_work = bool(own or self.cutter.regions or (path == source.main_path))
        others = (other for name, other in source.texts.items() if name != path)
        self.used_elsewhere = set(re.findall(r"\w+", " ".join(others) * source.is_package))

    def cut(self) -> Module:
        has_docstring = ast.get_docstring(self.cutter.tree) and not self.pieces[0].is_region
        docstring = self.pieces.pop(0).text if has_docstring else ""
        by_name = {name: piece for piece in self.pieces for name in piece.binds}
        for name in self.functions:
            if not (piece := by_name.get(name.partition(".")[0])) or not piece.exercises:
                message = f"write {name} with `def` or `class`, at the top level of this file."
                raise self.cutter.fault(piece.first if piece else 1, message)
        answers = list(self._answers(by_name))
        kept = self._in_order() if self.is_ordered else self._named(by_name)
        kept = self._without_private_imports(kept)
        blocks = self._blocks(kept) if self.is_ordered else self._preamble_first(kept)
        placed = {name for block in blocks for name in block.names}
        blocks += [self._question(name) for name in self.questions if name not in placed]
        whole = (piece for piece in kept if not (piece.exercises or piece.has_blank))
        helpers = (piece.binds for piece in whole if not isinstance(piece.nodes[0], IMPORTS))
        bare = [] if self.is_ordered or self._has_methods else self.cutter.undocumented
        return Module(docstring, blocks, frozenset[str]().union(*helpers), answers, bare)

    def _answers(self, by_name: Mapping[str, Piece]) -> Iterator[tuple[str, list[ast.stmt]]]:
        for name in self.functions:
            piece = by_name[top := name.partition(".")[0]]
            if piece.is_region or not piece.has_blank:
                yield name, [node for node in piece.nodes if getattr(node, "name", "") == top]
        for region, nodes in self.cutter.hidden.items():
            yield f"the region at line {region.first} of {self.path}", nodes
        for name in self.variables:
            if name not in by_name:
                raise self.cutter.fault(1, f"assign {name} at the top level of this file.")
            if name in self._unmarked or by_name[name].is_region:
                yield name, by_name[name].nodes
        yield from ((name, by_name[name].nodes) for name in self.questions if name in by_name)

    def _question(self, name: str) -> StarterCell:
        return StarterCell(question(name, self.questions[name].prompt), (name,))

    def _named(self, by_name: Mapping[str, Piece]) -> list[Piece]:
        stubs = [by_name[name.partition(".")[0]] for name in self.functions]
        given = [by_name[name] for name in self.given if name in by_name]
        used, kept = _shown(stubs) | {"annotations"}, []
        for piece in reversed(self.pieces):
            is_plain = isinstance(piece.nodes[0], (*IMPORTS, ast.Assign, ast.AnnAssign))
            is_base = isinstance(piece.nodes[0], ast.ClassDef) and not piece.exercises
            is_needed = (is_plain or (is_base and self._has_methods)) and used & piece.binds
            if piece not in stubs and (piece in given or is_needed):
                kept.append(piece)
                used |= _shown([piece])
        return [*reversed(kept), *dict.fromkeys(stubs)]

    @property
    def _has_methods(self) -> bool:
        return any("." in name for name in self.functions)

    def _preamble_first(self, kept: list[Piece]) -> list[StarterCell]:
        text, end, used = "", 0, _shown(kept) | self.given | {"annotations"}
        for piece in (piece for piece in kept if not piece.exercises):
            node, own = piece.nodes[0], piece.text
            if isinstance(node, ast.ImportFrom):
                names = [alias for alias in node.names if (alias.asname or alias.name) in used]
                own = ast.unparse(ast.ImportFrom(node.module, names, node.level))
            gap = 2 if hasattr(node, "body") else min(piece.first - end - 1, 1)
            text, end = text + "\n" * (gap + 1) + own, piece.last
        if _NUMPY not in text and not re.search(r"(?m)^(?:import|from) torch\b", text):
            _, future, rest = text.rpartition("from __future__ import annotations")
            text = f"{future}\n\n{_NUMPY}\n\n{rest.strip()}"
        stubs = (
            StarterCell(piece.text, tuple(piece.exercises)) for piece in kept if piece.exercises
        )
        return [StarterCell(text.strip()), *stubs]

    def _in_order(self) -> list[Piece]:
        """What is kept. A variable's first statement becomes its blank."""
        unmarked = self._unmarked
        working = self._working(unmarked)
        for name in (*self.variables, *self.questions):
            own = [piece for piece in self.pieces if name in piece.binds]
            if own and (own[0].is_region or name in unmarked):
                self._blank(own[0], name, working)
            elif own:
                own[-1].exercises.append(self.variables[name])
        for above, piece in pairwise(self.pieces):
            # The comment that opens a paragraph asks the question. Later ones explain the working.
            if above in working and not above.exercises and self._adjoins(above, piece):
                piece.comment = above.comment if piece in working else piece.comment
        for name, writers in self._writers.items():
            if writers and not writers[-1].exercises:
                writers[-1].text = f"# Your code here. It is for {name}."
                working.discard(writers[-1])
        kept = [piece for piece in self.pieces if piece not in working or piece.exercises]
        kept = self._without_private(kept)
        for at, piece in enumerate(kept):
            if piece.is_region:
                shown = {name for one in ast.parse(piece.text).body for name in Names(one).binds}
                later = sorted((piece.binds - shown) & _shown(kept[at + 1 :]))
                lines = [piece.text, *map(placeholder, later)]
                piece.text = "\n".join(filter(None, lines)) or "# Your code here."
        return kept

    def _adjoins(self, above: Piece, piece: Piece) -> bool:
        return all(map(str.strip, self.cutter.lines[above.last : piece.first - 1]))

    def _blank(self, piece: Piece, name: str, working: set[Piece]) -> None:
        kept = piece.text if piece.is_region or (piece in working and piece.exercises) else ""
        if name in self.questions:
            own, exercise = self._question(name).text, name
        else:
            exercise = self.variables[name]
            choices = next(o.choices for o in self.assignment.exercises if o.name == exercise)
            own = placeholder(name, choices)
        piece.text = f"{kept}\n{own}".lstrip("\n")
        piece.exercises.append(exercise)

    @cached_property
    def _unmarked(self) -> set[str]:
        """Markers say what a variable's working is. Without them, it is all that leads to it."""
        marked = set[str]().union(*(piece.changes for piece in self.pieces if piece.has_blank))
        return {*self.variables, *self.questions} - marked - (self.given & self._after_blanks)

    @property
    def _after_blanks(self) -> set[str]:
        """The names whose values depend on what a student writes in a region or a function."""
        found = set[str]()
        for piece in self.pieces:
            if piece.has_blank or piece.exercises or found & piece.reads:
                found |= piece.changes - self._imported
        return found

    def _leading_to(self, names: set[str]) -> set[str]:
        """These names, and those that unmarked statements compute them from."""
        found = set(names)
        for piece in reversed(self.pieces):
            if _is_step(piece) and not piece.has_blank and found & piece.changes:
                found |= piece.reads - self._imported
        return found

    @cached_property
    def _imported(self) -> set[str]:
        imports = (piece for piece in self.pieces if isinstance(piece.nodes[0], IMPORTS))
        return set[str]().union(*(piece.binds for piece in imports))

    @cached_property
    def _writers(self) -> dict[str, list[Piece]]:
        """For each graded file, the statements that name it, or that use something which does."""
        found: dict[str, list[Piece]] = {}
        for file in (one.name for one in self.assignment.exercises if one.is_file):
            names, found[file] = set[str](), []
            for piece in self.pieces:
                parts = (part for node in piece.nodes for part in ast.walk(node))
                texts = (str(part.value) for part in parts if isinstance(part, ast.Constant))
                if not (names & piece.reads or any(PurePath(text).name == file for text in texts)):
                    continue
                names |= piece.binds
                follows_markers = self.cutter.regions and piece.reads & self._after_blanks
                if self._is_unmarked_step(piece) and not follows_markers:
                    found[file].append(piece)
        return found

    def _drawing(self, answers: set[str]) -> Iterator[Piece]:
        """pyplot draws on a graded figure without naming it."""
        figures = {
            name
            for name in answers & self.variables.keys()
            if _is_figure(getattr(*self.assignment.owner(self.variables[name])))
        }
        origins = (one for piece in self.pieces for one in Names(piece.nodes[0]).imports.items())
        plotting = {name for name, origin in origins if origin.startswith(_PLOTTING)}
        sections: list[list[Piece]] = [self.pieces[:1]]
        for above, piece in pairwise(self.pieces):
            sections += [[]] if piece.comment and not self._adjoins(above, piece) else []
            sections[-1].append(piece)
        is_open = False
        for section in sections:
            # Later comments may explain more of the same figure, until it is shown.
            is_open = is_open or any(figures & piece.binds for piece in section)
            for piece in filter(self._is_unmarked_step, section if is_open else ()):
                attributes = Names(piece.nodes[0]).attributes
                if piece.reads & plotting or attributes & _PLOT_METHODS:
                    yield piece
                if "show" in attributes:
                    is_open = False

    def _is_unmarked_step(self, piece: Piece) -> bool:
        is_text = isinstance(getattr(piece.nodes[0], "value", None), ast.Constant)
        is_left = piece.has_blank or piece.changes & self.given or is_text
        return _is_step(piece) and not is_left

    def _working(self, answers: set[str]) -> set[Piece]:
        # These answer a question by what they do, and not by a value that they assign.
        effects = {*self._drawing(answers), *chain(*self._writers.values())}
        inputs = set[str]().union(*(piece.reads for piece in effects)) - self._imported
        graded = {*self.variables, *self.questions}
        loads = (piece.binds for piece in self.pieces if self._loads_data(piece))
        given = self._leading_to(self.given) - graded
        secret = (self._leading_to(answers | inputs) - given - graded) | answers
        known = set[str]().union(*loads) - graded
        steps = (piece for piece in self.pieces if _is_step(piece) and not piece.has_blank)
        working, absent = set(), set[str]()
        for piece in steps:
            # Looking at the data is no step. Any other use of a hidden name could not run.
            changes = piece.changes - (known if piece.only_looks else set())
            is_step = (changes & secret and not self._loads_data(piece)) or piece.reads & absent
            quotes = any(isinstance(part, ast.Assert) for part in ast.walk(piece.nodes[0]))
            is_answer = piece.binds & answers or piece in effects
            if is_step or is_answer or (quotes and piece.reads & graded):
                working.add(piece)
                absent |= piece.binds - graded - known - given
        return working

    def _loads_data(self, piece: Piece) -> bool:
        match piece.nodes:
            case [ast.Assign([ast.Name()], ast.Call(function, [ast.Constant(str(file)), *_]))]:
                return bool(dotted(function)) and file in self.assignment.data
        return False

    def _without_private_imports(self, kept: list[Piece]) -> list[Piece]:
        """A module beside a one-file solution goes to students only if given code uses it."""
        source, used = self.assignment.source, _shown(kept) | self.given
        siblings = {re.split(r"[./]", path)[0] for path in source.texts if not source.is_package}
        for piece in kept:
            if isinstance(node := piece.nodes[0], IMPORTS) and not piece.is_region:
                names = [
                    alias
                    for alias, (name, origin) in zip(node.names, imported(node), strict=True)
                    if name in used or name == "*" or origin.partition(".")[0] not in siblings
                ]
                if names != node.names:
                    node.names = names
                    piece.text = ast.unparse(node) if names else ""
        return [piece for piece in kept if piece.text]

    def _without_private(self, kept: list[Piece]) -> list[Piece]:
        """A function or a class that only the answers use is a part of them."""
        helpers = [
            piece
            for piece in kept
            if not (piece.exercises or piece.has_blank)
            and piece.binds.isdisjoint(self.given | self.used_elsewhere)
            and isinstance(piece.nodes[0], DEFINITIONS)
        ]
        used = set[str]().union(*(piece.reads - piece.binds for piece in self.pieces))
        private = [piece for piece in helpers if piece.binds & used]
        while True:
            shown = _shown(piece for piece in kept if piece not in private)
            if not (needed := [piece for piece in private if piece.binds & shown]):
                return [piece for piece in kept if piece not in private]
            private = [piece for piece in private if piece not in needed]

    def _blocks(self, kept: list[Piece]) -> list[StarterCell]:
        blocks, last = [StarterCell("")], None
        for piece in kept:
            text = f"{piece.comment}\n{piece.text}".lstrip("\n")
            if last and last.has_blank and not last.exercises and self._adjoins(last, piece):
                blocks[-1] = StarterCell(f"{blocks[-1].text}\n{text}", tuple(piece.exercises))
            elif piece.exercises or piece.has_blank:
                blocks.append(StarterCell(text, tuple(piece.exercises)))
            elif last and (last.exercises or last.has_blank):
                blocks.append(StarterCell(text))
            else:
                is_apart = last and (piece.comment or piece.first > last.last + 1)
                is_wide = any(o and isinstance(o.nodes[0], DEFINITIONS) for o in (last, piece))
                gap = "\n" * (3 if is_wide else 2 if is_apart else 1)
                blocks[-1] = StarterCell(f"{blocks[-1].text}{gap}{text}".lstrip("\n"))
            last = piece
        return blocks


def _is_figure(value: object) -> bool:
    """Or axes, a seaborn grid, or a collection of these."""
    if isinstance(value, np.ndarray | list | tuple):
        return any(
            map(_is_figure, list(value.flat[:3] if isinstance(value, np.ndarray) else value[:3]))
        )
    return type(value).__module__.startswith(_PLOTTING)


def _is_step(piece: Piece) -> bool:
    return piece.is_region or not isinstance(piece.nodes[0], (*DEFINITIONS, *IMPORTS))


def _shown(pieces: Iterable[Piece]) -> set[str]:
    """The names that these read in the starter."""
    return set[str]().union(*(_read_by(piece.text) for piece in pieces))


@lru_cache(maxsize=4096)
def _read_by(text: str) -> set[str]:
    return set[str]().union(*map(names_in, ast.parse(text).body))
