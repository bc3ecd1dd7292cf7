"""One top-level statement: the names that it binds, alters and reads."""

import __future__

import ast
import sys
from collections.abc import Iterator
from opcode import EXTENDED_ARG, opmap
from types import CodeType

from grader.loader import syntax
from grader.loader.parsing import Broken
from grader.loader.passage import Passage
from grader.scorecard import Place

_LOAD_NAME, _LOAD_GLOBAL = opmap["LOAD_NAME"], opmap["LOAD_GLOBAL"]
_GLOBAL_SHIFT = int(sys.version_info >= (3, 11))


class Statement:
    def __init__(self, index: int, node: ast.stmt, passage: Passage) -> None:
        self.index = index
        self.node = node
        self.passage = passage
        self.is_definition = isinstance(node, syntax.DEFINITIONS) or (
            isinstance(node, Broken) and node.is_definition
        )
        self.is_import = isinstance(node, syntax.IMPORTS)
        self.is_compound = hasattr(node, "body") and not self.is_definition
        self.is_compound |= isinstance(node, ast.Match)
        self.binds: set[str] = set()
        # Names whose objects get an item or an attribute from it.
        self.alters: set[str] = set()
        self.imports: dict[str, str] = {}
        self._code: CodeType | None = None
        self._reads: set[str] | None = None
        for part in syntax.within(node):
            self._note(part)
        if ":=" in passage.text and not self.is_definition:
            walruses = (part for part in ast.walk(node) if isinstance(part, ast.NamedExpr))
            self.binds.update(walrus.target.id for walrus in walruses)

    def _note(self, part: ast.AST) -> None:
        if isinstance(part, syntax.DEFINITIONS):
            self.binds.add(part.name)
            # `@area.register` and `@add_to_class(Model)` add to what they name.
            for decorator in part.decorator_list:
                owner = getattr(decorator, "func", decorator)
                self.alters.update(map(syntax.dotted, getattr(decorator, "args", ())))
                if syntax.last_word(owner) == "register":
                    self.alters.add(syntax.root(owner))
        elif isinstance(part, syntax.IMPORTS):
            self.imports.update(syntax.imported(part))
            self.binds.update(self.imports)
        elif isinstance(part, Broken):
            self.binds.update(part.names)
        elif isinstance(part, ast.Expr):
            call = part.value
            if isinstance(call, ast.Call) and call.args and syntax.root(call.func) == "setattr":
                self.alters.add(syntax.root(call.args[0]))
        else:
            for target in syntax.targets(part):
                names = self.binds if isinstance(target, ast.Name) else self.alters
                names.add(syntax.root(target))

    @property
    def place(self) -> Place:
        return self.passage.place(self.node.lineno)

    @property
    def text(self) -> str:
        first = getattr(self.node, "decorator_list", None) or [self.node]
        return "\n".join(self.passage.lines[first[0].lineno - 1 : self.node.end_lineno])

    @property
    def is_plain_function(self) -> bool:
        """A `def` that evaluates nothing when it is run."""
        node = self.node
        return (
            isinstance(node, syntax.FUNCTIONS)
            and not node.decorator_list
            and all(
                default is None or isinstance(default, ast.Constant)
                for default in (*node.args.defaults, *node.args.kw_defaults)
            )
        )

    @property
    def code(self) -> CodeType:
        if isinstance(self.node, Broken):
            raise SyntaxError(self.node.reason, (self.passage.filename, self.node.lineno, 0, ""))
        if self._code is None:
            self._code = self.compile(_without_unused_imports(self.node))
        return self._code

    def compile(self, node: ast.stmt) -> CodeType:
        # Annotations stay unevaluated, for they often name libraries that the grader lacks.
        flags = __future__.annotations.compiler_flag
        module = ast.Module([node], [])
        code: CodeType = compile(module, self.passage.filename, "exec", flags, dont_inherit=True)
        return code

    def codes(self) -> list[CodeType]:
        """Its code and that of the functions in it; none if it does not compile."""
        try:
            codes = [self.code]
        except (SyntaxError, ValueError, RecursionError):
            return []
        for code in codes:
            codes.extend(value for value in code.co_consts if isinstance(value, CodeType))
        return codes

    @property
    def reads(self) -> set[str]:
        """The global names that it, or a function in it, may read."""
        if self._reads is None:
            self._reads = {name for code in self.codes() for name in _globals_read(code)}
        return self._reads


def _globals_read(code: CodeType) -> Iterator[str]:
    # The compiler has told locals from globals already, and `dis` is twenty times slower.
    operations, arguments = code.co_code[::2], code.co_code[1::2]
    for operation, shift in ((_LOAD_NAME, 0), (_LOAD_GLOBAL, _GLOBAL_SHIFT)):
        at = -1
        while (at := operations.find(operation, at + 1)) >= 0:
            high = arguments[at - 1] if at and operations[at - 1] == EXTENDED_ARG else 0
            yield code.co_names[(high << 8 | arguments[at]) >> shift]


def _without_unused_imports(node: ast.stmt) -> ast.stmt:
    """A function should not fail, or wait, for a library that it imports and never uses."""
    if isinstance(node, ast.ClassDef):
        for part in node.body:
            _without_unused_imports(part)
    elif isinstance(node, syntax.FUNCTIONS):
        for at, part in enumerate(node.body):
            if isinstance(part, syntax.IMPORTS):
                origins = dict(syntax.imported(part))
                used = syntax.names_in(node) & {*origins, "eval", "exec", "locals"}
                shared = any(isinstance(other, ast.Global) for other in node.body)
                if not (used or shared or "numpy" in origins.values() or "*" in origins):
                    node.body[at] = ast.copy_location(ast.Pass(), part)
    return node
