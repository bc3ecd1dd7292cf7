"""A solution's file as its top-level pieces, each with its answers taken out."""

import ast
import copy
import io
import re
import textwrap
import tokenize
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from grader.course.leaks import is_public
from grader.errors import CourseError
from grader.loader.names import DEFINITIONS, FUNCTIONS, Names

MARKER = re.compile(r"#+\s*(BEGIN|END)[ _]SOLUTION\b", re.IGNORECASE)
_STUB = "raise NotImplementedError"
_HERE = "# Your code here."


class Replacement(NamedTuple):
    """Lines `first` to `last`, counted from 1, give way to `lines`."""

    first: int
    last: int
    lines: Sequence[str] = ()


@dataclass(eq=False)
class Piece:
    """One top-level statement, or those of one marked region."""

    nodes: list[ast.stmt]
    first: int
    last: int
    # As the student gets it, and the comment that stands above it.
    text: str
    comment: str = ""
    is_region: bool = False
    # Some of it is left to the student.
    has_blank: bool = False
    # The exercises that are written in it.
    exercises: list[str] = field(default_factory=list)

    @cached_property
    def binds(self) -> set[str]:
        return set[str]().union(*(Names(node).binds for node in self.nodes))

    @cached_property
    def changes(self) -> set[str]:
        """What it binds, assigns a part of, or calls a method of for the effect alone."""
        if isinstance(self.nodes[0], DEFINITIONS) and not self.is_region:
            return self.binds
        parts = (part for node in self.nodes for part in ast.walk(node))
        calls = (Names(part).uses[:1] for part in parts if _is_method_call(part))
        stores = (use for node in self.nodes for use in Names(node).uses if use.how == "store")
        return self.binds | {use.name for uses in (*calls, stores) for use in uses}

    @property
    def only_looks(self) -> bool:
        """Such as `table.head()`, and not `table.dropna(inplace=True)`."""
        return isinstance(self.nodes[0], ast.Expr) and "inplace=True" not in ast.unparse(
            self.nodes[0]
        )

    @cached_property
    def reads(self) -> set[str]:
        """In the solution."""
        return set[str]().union(*map(names_in, self.nodes))


def _is_method_call(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name()))):
            return True
    return False


def names_in(node: ast.AST) -> set[str]:
    """The global names that it reads, also in annotations."""
    notes = (getattr(n, part, None) for n in ast.walk(node) for part in ("annotation", "returns"))
    return Names(node).reads.union(*(Names(note).reads for note in notes if note))


class Cutter:
    """`functions` has the name of each exercise that is code, by its `f` or `Model.fit`."""

    def __init__(
        self,
        path: Path,
        source: str,
        functions: Mapping[str, str],
        variables: Collection[str],
        given: Collection[str],
    ) -> None:
        self.path, self._functions, self._given = path, functions, given
        self._variables = set(variables)
        # The lines of the functions that were blanked whole, and have no docstring.
        self.undocumented: list[int] = []
        self.lines, self.tree = source.split("\n"), ast.parse(source, str(path))
        self.regions = list(self._regions(source))
        # The statements that each region takes away.
        self.hidden = {region: self._inside(region) for region in self.regions}

    def fault(self, line: int, message: str) -> CourseError:
        return CourseError(f"{self.path}, line {line}: {message}")

    def _regions(self, source: str) -> Iterator[Replacement]:
        if "solution" not in source.lower():
            return
        opened = 0
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type != tokenize.COMMENT or not (marker := MARKER.match(token.string)):
                continue
            line, begins = token.start[0], marker[1].upper() == "BEGIN"
            if token.line[: token.start[1]].strip():
                raise self.fault(line, f"put `{marker[0]}` on a line of its own.")
            if begins and opened:
                break
            if not (begins or opened):
                raise self.fault(line, "this END SOLUTION has no BEGIN SOLUTION above it.")
            if not begins:
                yield Replacement(opened, line)
            opened = line if begins else 0
        if opened:
            raise self.fault(opened, "this BEGIN SOLUTION is never closed. Add `# END SOLUTION`.")

    def _inside(self, region: Replacement) -> list[ast.stmt]:
        """They must be whole statements of one block, or what is left would not be Python."""
        around = [node for node in self.tree.body if _start(node) < region.last]
        around = [node for node in around if _end(node) > region.first]
        parts = [part for node in around for part in ast.walk(node)]
        nodes = [node for node in parts if isinstance(node, ast.stmt)]
        inside = [node for node in nodes if region.first < _start(node) < region.last]
        inner = {part for node in inside for part in ast.walk(node) if part is not node}
        outer = [node for node in inside if node not in inner]
        blocks = (block for node in (self.tree, *parts) for _, block in ast.iter_fields(node))
        is_one_block = any(isinstance(one, list) and all(n in one for n in outer) for one in blocks)
        if not (outer and is_one_block) or _end(outer[-1]) > region.last:
            raise self.fault(
                region.first,
                "BEGIN SOLUTION and END SOLUTION must enclose whole statements of one block.",
            )
        return outer

    def pieces(self) -> Iterator[Piece]:
        body, end = self.tree.body, 0
        regions = {node: region for region, nodes in self.hidden.items() for node in nodes}
        shared = {one for pair in pairwise(body) if _end(pair[0]) == pair[1].lineno for one in pair}
        for node in body:
            region = regions.get(node)
            if region and node is not self.hidden[region][0]:
                continue
            first, last = region[:2] if region else (_start(node), _end(node))
            piece = Piece(self.hidden[region] if region else [node], first, last, "")
            # An indented comment still belongs to the function above, and may explain its answer.
            above = (line for line in self.lines[end : first - 1] if line[:1] in ("", "#"))
            piece.comment = "\n".join(above).lstrip("\n")
            piece.is_region, end = bool(region), last
            if region:
                piece.text = "\n\n\n".join(self._stubs(piece.nodes, ""))
            elif node in shared:
                piece.text = ast.unparse(node)  # What is across the semicolon may be an answer.
            else:
                edits = list(self._edits(node, ""))
                end = piece.last = max([last, *(edit.last for edit in edits)])
                piece.text = self._edited(first, end, edits)
            piece.has_blank = bool(region or self._regions_in(node))
            own = (name for name in self._functions if name.partition(".")[0] in piece.binds)
            is_code = any(isinstance(one, DEFINITIONS) for one in piece.nodes)
            piece.exercises = [self._functions[name] for name in own if is_code]
            yield piece

    def _edited(self, first: int, last: int, edits: Sequence[Replacement]) -> str:
        lines = self.lines[first - 1 : last]
        for edit in sorted(edits, reverse=True):
            lines[edit.first - first : edit.last - first + 1] = edit.lines
        return "\n".join(lines).rstrip()

    def _regions_in(self, node: ast.stmt) -> list[Replacement]:
        """A region may close below the last statement of its block."""
        parts = set(ast.walk(node)) - {node}
        return [region for region, nodes in self.hidden.items() if nodes[0] in parts]

    def _edits(self, node: ast.stmt, owner: str) -> Iterator[Replacement]:
        name, regions = f"{owner}{getattr(node, 'name', '')}", self._regions_in(node)
        is_asked = name in self._functions
        if isinstance(node, ast.ClassDef) and not (is_asked and not regions):
            for region in (one for one in regions if self.hidden[one][0] in node.body):
                stubs = "\n\n".join(self._stubs(self.hidden[region], f"{name}."))
                indent = self._indent(self.hidden[region][0])
                yield region._replace(lines=[stubs or f"{indent}...  {_HERE}"])
            hidden = [one for region in regions for one in self.hidden[region]]
            for member in (one for one in node.body if one not in hidden):
                yield from self._member(member, node, name)
        elif regions:
            for region in regions:
                indent = self._indent(self.hidden[region][0])
                # By this the loader knows which variables are still to be given their values.
                changed = Piece(self.hidden[region], 0, 0, "").changes & self._variables
                names = () if isinstance(node, DEFINITIONS) else sorted(changed)
                purpose = "".join(f" It is for `{name}`." for name in names)
                yield region._replace(lines=[f"{indent}{_STUB}  {_HERE}{purpose}"])
        elif is_asked:
            yield Replacement(_start(node), _end(node), [self._stub(node)])

    def _member(self, member: ast.stmt, owner: ast.ClassDef, name: str) -> Iterator[Replacement]:
        """A private method that only answers call is a part of them."""
        own = getattr(member, "name", "")
        if not isinstance(member, FUNCTIONS) or own in self._called_by_given(owner, name):
            yield from self._edits(member, f"{name}.")
        else:
            first = _start(member)
            while self.lines[first - 2].strip()[:1] in ("", "#") and not self._is_marker(first - 1):
                first -= 1
            yield Replacement(first, _end(member))

    def _is_marker(self, line: int) -> bool:
        return any(line in region[:2] for region in self.regions)

    def _is_named(self, owner: str, member: ast.stmt) -> bool:
        name = f"{owner}.{getattr(member, 'name', '')}"
        return name in self._given or name in self._functions or bool(self._regions_in(member))

    def _called_by_given(self, owner: ast.ClassDef, name: str) -> set[str]:
        """The attributes that the starter's version of the class reads, at any remove."""
        hidden = {part for one in self.hidden.values() for n in one for part in ast.walk(n)}
        methods = {one.name: one for one in owner.body if isinstance(one, FUNCTIONS)}
        blank = {key for key in methods if f"{name}.{key}" in self._functions}
        blank -= {key for key in blank if self._regions_in(methods[key])}
        # One that no method calls is there for a library or a subclass to call.
        called = set[str]().union(*(Names(one).attributes for one in methods.values()))
        found = [
            key
            for key, one in methods.items()
            if is_public(key) or self._is_named(name, one) or key not in called
        ]
        for key in found:  # It grows as it is read.
            parts = set(ast.walk(methods[key])) - hidden if key not in blank else ()
            used = {part.attr for part in parts if isinstance(part, ast.Attribute)}
            found += used & methods.keys() - set(found)
        return set(found)

    def _stubs(self, nodes: Sequence[ast.stmt], owner: str) -> Iterator[str]:
        """For the exercises that a region holds whole."""
        for node in (one for one in nodes if isinstance(one, DEFINITIONS)):
            name = f"{owner}{node.name}"
            if any(name in (one, one.partition(".")[0]) for one in self._functions):
                yield self._stub(node)

    def _head(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> str:
        if ast.get_docstring(node):
            return self._edited(_start(node), _end(node.body[0]), [])
        bare = copy.copy(node)
        bare.body = []
        return textwrap.indent(ast.unparse(bare), self._indent(node))

    def _stub(self, node: ast.stmt, is_explained: bool = False) -> str:
        """A class's docstring explains its methods too."""
        assert isinstance(node, DEFINITIONS)
        head, indent = self._head(node), self._indent(node.body[0])
        if not (ast.get_docstring(node) or is_explained):
            self.undocumented.append(node.lineno)
        is_explained = bool(ast.get_docstring(node))
        indent = f"{self._indent(node)}    " if indent.strip() else indent
        if not isinstance(node, ast.ClassDef):
            return f"{head}\n{indent}{_STUB}"
        members = [
            self._edited(_start(one), _end(one), []) if is_given else self._stub(one, is_explained)
            for one in node.body
            for name in [getattr(one, "name", "_")]
            if (is_given := f"{node.name}.{name}" in self._given) or is_public(name)
        ]
        is_bare = not (members or ast.get_docstring(node))
        return f"{head}\n{indent}..." if is_bare else "\n\n".join([head, *members])

    def _indent(self, node: ast.stmt) -> str:
        return self.lines[node.lineno - 1][: node.col_offset]


def placeholder(name: str, choices: Sequence[object] = ()) -> str:
    return f"{name} = ..." + f"  # Choose from {', '.join(map(repr, choices))}." * bool(choices)


def question(name: str, prompt: str) -> str:
    lines = (part for line in prompt.splitlines() for part in textwrap.wrap(line, 96) or [""])
    return "".join(f"# {line}".rstrip() + "\n" for line in lines) + f'{name} = r"""\n\n"""'


def _start(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _end(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno
