"""Small edits of whole statements."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, islice, pairwise, permutations, product
from typing import Any

from grader.repair.expressions import MEANT, SIGNS
from grader.repair.functions import NP, Edit, Line, Lines, text_of
from grader.repair.sites import UNKNOWN, Draft, is_written

Edits = Iterator[Edit]
_LOOPS = (ast.For, ast.While)
_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Break, ast.Continue)
_STEPS = {
    "optimizer": ("zero_grad", "step"),
    "module": ("eval", "train", "zero_grad"),
    "parameter": ("grad.zero_",),
}
_EMPTY = re.compile(r"0$|0\.0$|\[\]$|\{\}$|\w+\.zeros|.*\binf\b")
_SORTING = re.compile(r"\bsort(?:ed)?\((\w+)\)|(\w+)\.sort\(\)")
_WORD = re.compile(r"\w+")
_INTEGER = re.compile(r"(?<![\w.])\d+(?![\w.])")


def _all(draft: Draft) -> Iterator[Any]:
    live = {site.index + 1 for site in draft.sites}
    for block in draft.blocks:
        yield from (
            one
            for one in block.body
            if one.lineno in live or isinstance(one, ast.Break | ast.Continue)
        )


def _swap(draft: Draft, statement: Any, text: str, fault: str) -> Edit:
    return draft.rewrite(statement, statement, [draft.line(statement, text)], statement, fault)


def assignments(draft: Draft) -> Edits:
    """`=` for `+=` and the like, or a result that is dropped."""
    for one in _all(draft):
        if isinstance(one, ast.AugAssign) and (sign := SIGNS.get(type(one.op))):
            target, value = draft.lines[one.lineno - 1].text.strip().split(f" {sign}= ", 1)
            for fault, other in (*MEANT[sign], ("accumulates", "")):
                yield _swap(draft, one, f"{target} {other}= {value}", fault)
            yield _swap(draft, one, f"{target} = {target} {sign} ({value})", "in_place")
            if sign == "+" and isinstance(one.target, ast.Subscript):
                array, index = ast.unparse(one.target.value), ast.unparse(one.target.slice)
                text = f"{NP}.add.at({array}, {NP}.s_[{index}], {value})"
                yield _swap(draft, one, text, "repeated_indices")
                text = f"{target} = {array}.get(({index}), 0) + ({value})"
                yield _swap(draft, one, text, "absent_key")
        elif isinstance(one, ast.Break | ast.Continue):
            other = "continue" if isinstance(one, ast.Break) else "break"
            yield _swap(draft, one, other, "break_or_continue")
        elif isinstance(one, ast.Expr):
            yield from _idle(draft, one)
        elif isinstance(one, ast.Assign):
            yield from _stores(draft, one)
        elif isinstance(one, ast.If) and not one.orelse and _changes_its_test(draft, one):
            head, *body = draft.span(one)
            head = head._replace(text=head.text.replace("if ", "while ", 1))
            yield draft.rewrite(one, one, (head, *body), one, "if_for_while")
    last = draft.tree.body[-1]
    if isinstance(last, ast.Expr | ast.Assign):
        result: Any = last.value if isinstance(last, ast.Expr) else last.targets[0]
        if isinstance(result, ast.Call) and getattr(result.func, "id", "") == "print":
            result = (result, *result.args)[-1]
        result = ast.unparse(result)
        kept = draft.span(last) if isinstance(last, ast.Assign) else ()
        new = [*kept, draft.line(last, f"return {result}")]
        yield draft.rewrite(last, last, new, last, "no_return")


def recursion(draft: Draft) -> Edits:
    """A function that calls itself, and drops the results."""
    calls = [one for one in draft.lines if one.text.lstrip().startswith(f"{draft.tree.name}(")]
    lines = tuple(
        Line(f"{one.indent}return {one.text.strip()}", one.number) if one in calls else one
        for one in draft.lines
    )
    for first in calls[:1]:
        fault = "not_returned", first.text.strip()
        yield Edit(draft.function, lines, first.number, fault, is_single=len(calls) == 1)


def _changes_its_test(draft: Draft, branch: ast.If) -> bool:
    tested = {one.id for one in ast.walk(branch.test) if isinstance(one, ast.Name)}
    is_changed = any(one.text in tested and not one.is_read for one in draft.inside(branch))
    return is_changed and branch in draft.tree.body


def _idle(draft: Draft, one: ast.Expr) -> Edits:
    """An expression that stands alone, and was meant to change something."""
    text = draft.lines[one.lineno - 1].text.strip()
    match one.value:
        case ast.Compare(_, [ast.Eq()]):
            yield _swap(draft, one, text.replace(" == ", " = ", 1), "only_compares")
        case ast.UnaryOp(_, ast.UnaryOp()):
            yield _swap(draft, one, f"{text[2:]} {text[0]}= 1", "no_increment")
        case _ if not text.startswith("print("):
            names = (word for word in _WORD.findall(text) if word in draft.variables)
            owner = getattr(getattr(one.value, "func", one), "value", one)
            # To assign to `torch.nn.init` would spoil the library for every later run.
            owners = [ast.unparse(owner)] * (not draft.is_module(owner))
            value = f"list({text})" if text.startswith(("reversed(", "map(", "filter(")) else text
            for name in (*islice(names, 1), *owners):
                yield _swap(draft, one, f"{name} = {value}", "dropped_result")


def _stores(draft: Draft, one: ast.Assign) -> Edits:
    """An assignment that should add to its target, or that stores what an in-place method gives."""
    target, value = draft.lines[one.lineno - 1].text.strip().split(" = ", 1)
    name, _, key = target.removesuffix("]").partition("[")
    held = draft.variables.get(name, UNKNOWN)
    if one not in draft.tree.body and name not in _WORD.findall(value):
        texts = [f"{target} {sign}= {value}" for sign in "+-"]
        texts += [f"{target} = {name}.get(({key}), 0) + ({value})"] * (held.kind == "dict")
        yield from (_swap(draft, one, text, "overwrites") for text in texts)
    if len(one.targets) > 1:
        texts = [f"{ast.unparse(each)} = {ast.unparse(one.value)}" for each in one.targets]
        yield _swap(draft, one, "; ".join(texts), "two_names")
    if target in draft.items and held.shape:
        edit = _swap(draft, one, f"{target}[...] = {value}", "loop_variable")
        yield edit._replace(fault=("loop_variable", target))
    is_untracked = held.type == "Tensor" and f"{name}.grad" in value
    match one.value:
        case ast.BinOp(ast.Name(same), operator, step) if same == target and is_untracked:
            sign = SIGNS.get(type(operator), "+")
            yield _swap(draft, one, f"{target} {sign}= {ast.unparse(step)}", "rebinds")
        case ast.Name(other) if target in draft.variables and one not in draft.tree.body:
            yield _swap(draft, one, f"{other} = {target}", "backwards")
        case ast.Call(ast.Attribute(owner)) if draft.value_of(one.value).kind == "NoneType":
            kept = ast.unparse(owner)
            text = f"{name} = {kept}; {name}{value.removeprefix(kept)}"
            yield from (_swap(draft, one, each, "returns_none") for each in (text, value))


def insertions(draft: Draft) -> Edits:
    """A step of training that is left out, or a value that a loop does not carry forward."""
    steps = [
        (f"{name}.{step}()", "step", "", step.removeprefix("grad."))
        for name, value in draft.variables.items()
        for step in _STEPS.get(value.role, ())
    ]
    for owner, body in draft.blocks:
        is_inner = owner is not draft.tree
        for (text, *fault), one in product(steps, body if is_inner else body[:1]):
            yield inserted(draft, one.lineno - 1, draft.line(one, text), fault)
        for text, *fault in (*steps, *_updates(draft, owner)) if is_inner else ():
            yield inserted(draft, body[-1].end_lineno, draft.line(body[-1], text), fault)


def preparations(draft: Draft) -> Edits:
    """Arguments that are used as they come, and first need converting."""
    first, known = draft.tree.body[0], draft.variables
    lists = [one for one in draft.parameters if known.get(one, UNKNOWN).kind == "list"]
    matrices = [one for one in draft.parameters if len(known.get(one, UNKNOWN).shape or ()) == 2]
    for fault, names, form in (
        ("not_an_array", lists, f"{NP}.array({{0}})"),
        ("missing_ones", matrices, f"{NP}.c_[{NP}.ones(len({{0}})), {{0}}]"),
        ("missing_transpose", matrices, "{0}.T"),
    ):
        for some in dict.fromkeys((*combinations(names, 1), *[tuple(names)] * bool(names))):
            line = draft.line(first, "; ".join(f"{one} = {form.format(one)}" for one in some))
            yield inserted(draft, first.lineno - 1, line, [fault, some[0]])


def inserted(draft: Draft, index: int, line: Line, fault: list[str]) -> Edit:
    lines = (*draft.lines[:index], line, *draft.lines[index:])
    return Edit(draft.function, lines, line.number, tuple(fault), is_placed=False)


def _updates(draft: Draft, block: Any) -> Iterator[tuple[str, ...]]:
    inside = [one for one in draft.all_sites if block.lineno <= one.index + 1 <= block.end_lineno]
    written = {one.text for one in inside if not one.is_read}
    names = {one.text for one in inside}
    for (old, was), (name, now) in permutations(draft.variables.items(), 2):
        is_alike = (was.kind, len(was.shape or ())) == (now.kind, len(now.shape or ()))
        is_new = name in written or isinstance(block, ast.If)
        if is_alike and is_new and name in names and old in names - written:
            yield f"{old} = {name}", "never_updated", old


def deletions(draft: Draft) -> Edits:
    for one in _all(draft):
        if isinstance(one, (*_SIMPLE, ast.If, ast.Assert)):
            is_alone = any(block.body == [one] for block in draft.blocks)
            yield draft.rewrite(
                one, one, [draft.line(one, "pass")] * is_alone, one, "extra_statement"
            )


def _shifted(lines: Lines, levels: int) -> Lines:
    return tuple(
        Line("    " * levels + one.text[4 * max(-levels, 0) :], one.number) for one in lines
    )


def moves(draft: Draft) -> Edits:
    """A statement one place later, or on the other side of the start or the end of a block."""
    span, rewrite = draft.span, draft.rewrite
    for owner, body in draft.blocks:
        for first, second in pairwise(body):
            if not isinstance(second, ast.Return):
                other = span(second)[0].text.strip()
                yield rewrite(first, second, span(second) + span(first), first, "swapped", other)
            if isinstance(first, (*_LOOPS, ast.If)) and isinstance(second, _SIMPLE):
                yield rewrite(second, second, _shifted(span(second), 1), second, "outside_block")
        for at, loop in ((at, one) for at, one in enumerate(body) if isinstance(one, _LOOPS)):
            for one in (one for one in body[:at] if isinstance(one, ast.Assign)):
                between = draft.lines[one.end_lineno : loop.lineno]
                lines = between + _shifted(span(one), 1) + span(loop)[1:]
                yield rewrite(one, loop, lines, one, "before_loop")
                if 1 < len(between) < 5:  # With what is computed from it.
                    moved = _shifted(span(one) + between[:-1], 1)
                    edit = rewrite(
                        one, loop, between[-1:] + moved + span(loop)[1:], one, "before_loop"
                    )
                    yield edit._replace(rank=-1, is_single=False)
        if len(body) > 2 and isinstance(owner, _LOOPS):
            rest = draft.lines[body[0].end_lineno : body[-1].end_lineno]
            yield rewrite(body[0], body[-1], rest + span(body[0]), body[0], "too_soon")
            rest = draft.lines[body[0].lineno - 1 : body[-1].lineno - 1]
            yield rewrite(body[0], body[-1], span(body[-1]) + rest, body[-1], "too_late")
        if len(body) > 1 and isinstance(owner, (*_LOOPS, ast.If)) and not owner.orelse:
            yield rewrite(
                body[-1], body[-1], _shifted(span(body[-1]), -1), body[-1], "inside_block"
            )
            lines = span(owner)[:1] + draft.lines[body[0].end_lineno : owner.end_lineno]
            yield rewrite(
                owner, owner, _shifted(span(body[0]), -1) + lines, body[0], "inside_block"
            )


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple) else [node]


def resets(draft: Draft) -> Edits:
    """Totals or lists that are set up once, and are needed afresh in a loop or a branch."""
    starts = [
        (ast.unparse(target), f"{ast.unparse(target)} = {ast.unparse(value)}", one)
        for one in _all(draft)
        if isinstance(one, ast.Assign)
        for target, value in zip(_items(one.targets[0]), _items(one.value), strict=False)
        if _EMPTY.match(ast.unparse(value))
    ]
    for loop in (one for one in _all(draft) if isinstance(one, (*_LOOPS, ast.If))):
        earlier = [start for start in starts if start[2].lineno < loop.lineno][:4]
        for some in (*combinations(earlier, 1), *combinations(earlier, 2)):
            line = draft.line(loop.body[0], "; ".join(text for _, text, _ in some))
            edit = inserted(draft, loop.lineno, line, ["never_reset", some[0][0]])
            number = draft.lines[some[0][2].lineno - 1].number
            yield edit._replace(number=number, rank=1 - len(some), is_placed=True)
        for name, text, start in earlier if isinstance(loop, _LOOPS) else ():
            between = (
                one for one in draft.all_sites if start.lineno <= one.index < loop.lineno - 1
            )
            is_shifted = draft.line(loop, "").indent != draft.line(start, "").indent
            if not is_shifted and any(one.text == name and is_written(one) for one in between):
                edit = inserted(
                    draft, loop.lineno - 1, draft.line(loop, text), ["reused_total", name]
                )
                yield edit._replace(is_placed=True)


def shadows(draft: Draft) -> Edits:
    """A loop's variable that takes the name of an argument, or of an outer loop's variable."""
    loops = [one for one in _all(draft) if isinstance(one, ast.For)]
    for loop in (one for one in loops if isinstance(one.target, ast.Name)):
        name = ast.unparse(loop.target)
        outer = (one for one in loops if one.lineno < loop.lineno <= (one.end_lineno or 0))
        if name in (*draft.parameters, *(ast.unparse(one.target) for one in outer)):
            nodes = {loop.target, *(node for one in loop.body for node in ast.walk(one))}
            uses = (one for one in draft.all_sites if one.node in nodes and one.text == name)
            yield draft.replace(dict.fromkeys(uses, f"inner_{name}"), ("shadowed", name))


def copied_arguments(draft: Draft) -> Edits:
    first = draft.tree.body[0]
    for name in draft.parameters:
        if draft.variables.get(name, UNKNOWN).shape != ():
            copy = draft.line(first, f"{name} = {name}.copy()")
            yield draft.rewrite(first, first, (copy, *draft.span(first)), first, "missing_copy")


def entries(draft: Draft) -> Edits:
    """A loop that overwrites a whole array for one entry."""
    for loop in (one for one in _all(draft) if isinstance(one, ast.For)):
        inside = [one for one in draft.inside(loop) if one.statement is not loop]
        for target in (one for one in inside if not one.is_read and not one.parent):
            if isinstance(target.node, ast.Name) and isinstance(loop.target, ast.Name):
                uses = (one for one in inside if one.text == target.text)
                entry = f"{target.text}[{loop.target.id}]"
                yield draft.replace(dict.fromkeys(uses, entry), ("whole_for_entry", target.text))


def last_steps(draft: Draft) -> Edits:
    """A function that is applied to each term of a total, and belongs to the finished total."""
    for site in draft.sites:
        match site.statement:
            case ast.AugAssign(total, ast.Add(), ast.Call(function, [term], []) as call) if (
                call is site.node and (loops := draft.loops_around(site))
            ):
                name, target = site.source(function), site.source(total)
                edit = draft.replace({site: site.source(term)}, ("each_term", name, target))
                line, end = (
                    draft.line(loops[-1], f"{target} = {name}({target})"),
                    loops[-1].end_lineno,
                )
                lines = (*edit.lines[:end], line, *edit.lines[end:])
                yield edit._replace(lines=lines, is_single=False)


def sorted_alone(draft: Draft) -> Edits:
    """An array is sorted, and another whose rows belong to it is not."""
    for one in (one for one in _all(draft) if isinstance(one, _SIMPLE)):
        if found := _SORTING.search(draft.lines[one.lineno - 1].text):
            key = found[1] or found[2]
            for name in (name for name in draft.parameters if name != key):
                line = draft.line(one, f"{name} = {NP}.array({name})[{NP}.argsort({key})]")
                edit = inserted(draft, one.lineno - 1, line, ["sorted_alone", key, name])
                yield edit._replace(is_placed=True)


def unrolled_loops(draft: Draft) -> Edits:
    """Statements that differ only in counting 0, 1, ... become a loop over a real length."""
    groups = defaultdict(list)
    for number, block in enumerate(draft.blocks):
        for one in (one for one in block.body if isinstance(one, _SIMPLE)):
            groups[number, _INTEGER.sub("", text_of(draft.span(one)))].append(one.lineno - 1)
    counted = {}
    for first, *others in (group for group in groups.values() if len(group) > 1):
        numbers = zip(
            *(_INTEGER.findall(draft.lines[at].text) for at in (first, others[0])), strict=True
        )
        words = iter([a if a == b else "each" for a, b in numbers])
        counted[first] = _INTEGER.sub(lambda _: next(words), draft.lines[first].text)  # noqa: B023
        counted |= dict.fromkeys(others, "")
    for size in draft.sizes if counted else ():
        lines = []
        for at, line in enumerate(draft.lines):
            text = counted.get(at)
            if text:
                lines += [Line(f"{line.indent}for each in range({size}):", line.number)]
            if text != "":
                lines += [Line(f"    {text}", line.number) if text else line]
        number = draft.lines[min(counted)].number
        yield Edit(draft.function, tuple(lines), number, ("one_size",), is_single=False)
