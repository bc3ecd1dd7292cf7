"""Common slips in the solution's statements and loops. `slips` has the hint for each kind."""

import ast
import copy
from collections.abc import Iterator, Sequence

from grader.key.formulas import Formulas, is_size, subject, variables
from grader.loader.names import name_of

# A kind of slip, and the block of statements with it.
Rewrite = tuple[str, Sequence[ast.stmt]]
# Each entry costs a run of the whole formula.
_IN_TURN = """
assert type({v}).__module__ == "numpy" and {v}.size < {most}
{v} = {v} * 1.0
for _at in __import__("numpy").ndindex({v}.shape):
    {v}[_at] = ({value})[_at]
"""
_APART = """
def {f}(items, *rest, whole={f}):
    if isinstance(items, dict):
        return {{key: whole({{key: items[key]}}, *rest)[key] for key in items}}
    assert isinstance(items, list) and isinstance(whole(items[:1], *rest), list)
    return [whole([item], *rest)[0] for item in items]
"""


def statement_slips(owner: ast.stmt, known: Formulas) -> Iterator[tuple[str, str]]:
    """The kind of each, and a new definition of the function or class."""
    for holder in [node for node in ast.walk(owner) if isinstance(node, ast.stmt)]:
        for field in ("body", "orelse") if not isinstance(holder, ast.ClassDef) else ():
            block = getattr(holder, field, [])
            for kind, new in list(_rewrites(block, known, isinstance(holder, ast.For))):
                setattr(holder, field, new)
                yield kind, ast.unparse(ast.fix_missing_locations(owner))
                setattr(holder, field, block)
    if isinstance(owner, ast.FunctionDef) and known.parameters:
        yield f"apart:{next(iter(known.parameters))}", _APART.format(f=owner.name)


def _rewrites(block: list[ast.stmt], known: Formulas, is_loop: bool) -> Iterator[Rewrite]:
    for at, one in enumerate(block):
        before, after = block[:at], block[at + 1 :]
        for kind, new in (*_omissions(one, known, is_loop), *_in_turn(before, one, is_loop)):
            yield kind, [*before, *new, *after]
        if isinstance(one, ast.For):
            for kind, new in (*_stale(one), *_of_batches(one), *_moved_out(one)):
                yield kind, [*before, *new, *after]
            yield from ((kind, [*new, *after]) for kind, new in _unpeeled(before, one))
            if after and not isinstance(after[0], ast.Return):
                yield "in loop", [*before, _with_body(one, [*one.body, after[0]]), *after[1:]]
        elif after and _updated(after[:1]) & _read([one]):
            yield "too new", [*before, after[0], one, *after[1:]]
        elif after and _updated([one]) & _read([one]) & _read(after[:1]):
            yield "too old", [*before, after[0], one, *after[1:]]
        if isinstance(one, ast.Return) and one.value and not is_loop:
            for stage in _stages(one.value, known):
                yield "early", [*before, ast.Return(stage)]


def _read(nodes: Sequence[ast.AST]) -> set[str]:
    updates = (one for node in nodes for one in ast.walk(node) if isinstance(one, ast.AugAssign))
    return {one.id for one in variables(nodes)} | {name_of(one.target) for one in updates}


def _update(node: ast.AST) -> tuple[ast.expr, ast.expr] | None:
    """The target and the new value of an assignment."""
    match node:
        case ast.AugAssign(target, op, value):
            return target, ast.BinOp(target, op, value)
        case ast.Assign([target], value):
            return target, value
    return None


def _updated(nodes: Sequence[ast.AST]) -> set[str]:
    updates = filter(None, (_update(one) for node in nodes for one in ast.walk(node)))
    return {name_of(subject(target)) for target, _ in updates} - {""}


def _with_body(loop: ast.For, body: Sequence[ast.stmt]) -> ast.For:
    return ast.For(loop.target, loop.iter, list(body), loop.orelse)


def _omissions(old: ast.stmt, known: Formulas, is_loop: bool) -> Iterator[Rewrite]:
    """Those that leave every name with a value."""
    nothing = [ast.Pass()]
    match old:
        case ast.Expr(ast.Call() as call):
            yield f"step {name_of(call)}", nothing
        case ast.Assign([ast.Subscript(_, index)], ast.Constant()):
            yield "intercept" if ast.unparse(index) in ("0", "(0, 0)") else "entries", nothing
        case ast.If(test, [*_, last] as body, []):
            is_exit = isinstance(last, ast.Return | ast.Continue | ast.Break | ast.Raise)
            yield known.guard(test), nothing if is_exit else body
        case ast.AugAssign(target, op, value) | ast.Assign(
            [ast.Name() as target], ast.BinOp(ast.Name(), op, value)
        ) if name_of(target) in _read([old]) and isinstance(op, ast.Add | ast.Sub):
            if name_of(target) in known.parameters:
                yield f"not updated:{name_of(target)}", nothing
            if is_loop and isinstance(op, ast.Add):
                kind = "overwritten" if isinstance(target, ast.Name) else "repeats lost"
                yield kind, [ast.Assign([target], value)]


def _in_turn(before: Sequence[ast.stmt], old: ast.stmt, is_loop: bool) -> Iterator[Rewrite]:
    """An array is changed entry by entry, and each entry sees those before it."""
    target, value = _update(old) or (None, old.value if isinstance(old, ast.Return) else None)
    if not isinstance(value, ast.BinOp) or not isinstance(start := subject(value), ast.Name):
        return
    again = [one for one in before if _update(one) and start.id not in _updated([one])]
    again = [one for one in again if start.id in _read(again[: again.index(one) + 1])]
    is_carried = is_loop and name_of(target) == start.id
    if again or start.id in _read([value.right]) or is_carried:
        code = _IN_TURN.format(v=start.id, value=ast.unparse(value), most=60 if is_loop else 1000)
        *opening, loop = ast.parse(code).body
        assert isinstance(loop, ast.For)
        result = ast.Assign([target], start) if target else ast.Return(start)
        yield "in turn", [*opening, _with_body(loop, [*again, *loop.body]), result]


def _stale(loop: ast.For) -> Iterator[Rewrite]:
    """All that leads to an update reads the value from before the loop."""
    seen: set[str] = set()
    carried: set[str] = set()
    for node in sorted(variables(loop.body) + variables(loop.body, ast.Store), key=_evaluated):
        if isinstance(node.ctx, ast.Load) and node.id not in seen:
            carried.add(node.id)
        seen.add(node.id)
    carried &= _updated(loop.body)
    for names in sorted({*((name,) for name in carried), tuple(sorted(carried))} - {()}):
        new = copy.deepcopy(loop)
        updates = list(filter(None, map(_update, ast.walk(new))))
        for name in names:
            own = [pair for pair in updates if name_of(subject(pair[0])) == name]
            # The update itself still adds to the current value.
            kept = [subject(one) for pair in own for one in pair]
            last = max(
                (v.lineno for v in variables(one for pair in own for one in pair)), default=0
            )
            for node in variables(new.body):
                if node.id == name and node not in kept and node.lineno <= last:
                    node.id = f"_first_{name}"
        starts = ast.parse("\n".join(f"_first_{name} = {name} * 1" for name in names)).body
        if ast.dump(new) != ast.dump(loop):
            is_kept = set(names) & _read([one for one in new.body if _updated([one]) & {*names}])
            yield "stale" if is_kept else "restarted", [*starts, new]


def _evaluated(node: ast.Name) -> tuple[int, bool]:
    return node.lineno, isinstance(node.ctx, ast.Store)


def _of_batches(loop: ast.For) -> Iterator[Rewrite]:
    """Where a loop adds up totals and sizes, either or both are added for the batch as a whole."""
    sums = {one: one.value for one in loop.body if isinstance(one, ast.AugAssign)}
    sizes = [one for one in sums if is_size(sums[one])]
    totals = [one for one in sums if one not in sizes]
    kinds = {"mean of means": list(sums), "batch count": sizes, "batch means": totals}
    for kind, chosen in kinds.items() if sizes and totals else ():
        size = sums[sizes[0]]
        divided: dict[ast.stmt, ast.stmt] = {
            one: ast.AugAssign(one.target, one.op, ast.BinOp(one.value, ast.Div(), size))
            for one in chosen
        }
        yield kind, [_with_body(loop, [divided.get(one, one) for one in loop.body])]


def _moved_out(loop: ast.For) -> Iterator[Rewrite]:
    first, *rest = loop.body
    if rest:
        yield "after loop", [_with_body(loop, loop.body[:-1]), rest[-1]]
    if _updated([first]) & _updated(rest) and not _read([first]) & _updated(loop.body):
        yield "not reset", [first, _with_body(loop, rest)]


def _unpeeled(before: Sequence[ast.stmt], loop: ast.For) -> Iterator[Rewrite]:
    """The first item, which has a statement of its own, goes through the loop like the others."""
    match before, loop.iter:
        case (
            [*earlier, ast.Assign(targets, ast.BinOp(start, _, first))],
            ast.Subscript(items, ast.Slice(ast.Constant(1), None, None)),
        ) if f"{ast.unparse(items)}[0]" in ast.unparse(first):
            whole = ast.For(loop.target, items, loop.body, loop.orelse)
            yield "first item", [*earlier, ast.Assign(targets, start), whole]


def _stages(result: ast.expr, known: Formulas) -> Iterator[ast.expr]:
    """The values that a result is made from, the last first."""
    for _ in range(4):
        match result:
            case ast.BinOp(inner) | ast.Call(ast.Attribute(ast.BinOp() | ast.Call() as inner)):
                result = inner
            case ast.Call(_, [inner, *_]):
                result = inner
            case _:
                break
        if not isinstance(result, ast.Constant) and name_of(result) not in known.parameters:
            yield result
