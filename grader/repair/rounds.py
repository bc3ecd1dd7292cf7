"""The kinds of edit, from the likeliest to the least likely."""

import ast

from grader.repair import additions, calls, expressions, old_values, statements
from grader.repair.kinds import each, in_parallel, repeated
from grader.repair.sites import Kind, Site


def _rank_for_factor(site: Site) -> int:
    """A missing factor belongs with the others, or else with the last sum before the result."""
    is_exponent = site.outer_text.endswith(f"exp({site.text})")
    weight = 2 * ("/" in site.text) + 2 * is_exponent + additions.is_reducing(site)
    return 1000 * weight + site.index


def _rank_for_order(site: Site) -> int:
    """To unpack in another order changes what the names mean, so a wrong use is likelier."""
    return 0 if site.is_read or expressions.unpacks_a_call(site) else -1


def _rank_for_step(site: Site) -> int:
    """A missing step belongs where a value is worked on: the line that made it says what it is."""
    is_returned = isinstance(site.statement, ast.Return) and site.text.isidentifier()
    is_only_returned = is_returned and not isinstance(site.outer, ast.BinOp)
    return 0 if is_only_returned else site.index


# All that can be wrong with a function that only passes its arguments on.
MIX_UPS = [each(expressions.order, _rank_for_order), each(expressions.names)]
_FORMULAS = expressions.operators, expressions.grouping, expressions.removals
_FACTORS = each(additions.factors, _rank_for_factor)
_OPERANDS = each(additions.operands, _rank_for_step)
# A loop that runs once too often is likelier than a size that is off by one.
_COUNTS = each(additions.counts, lambda site: site.whole.text.startswith("range("))
_STEPS = each(additions.steps, _rank_for_step)
# The edits of one round are equally likely, and likelier than those of the next.
ROUNDS: list[list[Kind]] = [
    [
        each(expressions.habits),
        each(calls.functions),
        each(expressions.operators),
        each(expressions.forgotten_names, lambda site: 1),
        statements.assignments,
        statements.recursion,
    ],
    [
        statements.moves,
        statements.resets,
        statements.shadows,
        old_values.half_updates,
        each(calls.options),
    ],
    [
        each(additions.aliases),
        repeated(additions.aliases, expressions.habits),
        each(expressions.starts),
        each(expressions.removals),
        each(expressions.constants),
    ],
    [each(expressions.grouping), *MIX_UPS, each(expressions.lengths)],
    [_FACTORS, each(calls.table_steps, _rank_for_step)],
    [in_parallel(*_FORMULAS, additions.counts)],
    [repeated(expressions.operators, calls.functions, expressions.constants, expressions.order)],
    [
        each(expressions.scales),
        each(additions.guards),
        statements.insertions,
        each(calls.relatives),
    ],
    [
        statements.deletions,
        statements.entries,
        statements.unrolled_loops,
        statements.sorted_alone,
        statements.last_steps,
    ],
    [_COUNTS, each(additions.unused_operands, _rank_for_step)],
    [
        each(additions.offsets),
        each(additions.multiples),
        repeated(additions.offsets, additions.multiples),
    ],
    [old_values.overwritten, old_values.carried_over],
    [each(additions.helpers, _rank_for_step)],
    [each(calls.missing_calls, _rank_for_step)],
    [each(additions.shapes), each(additions.selections)],
    [statements.preparations],
    [each(additions.thresholds), each(additions.diagonals, _rank_for_step), _STEPS],
    [in_parallel(additions.steps)],
    [repeated(expressions.removals, additions.counts, expressions.names, additions.shapes)],
]
# A second edit is looked for in only this many rounds, unless the first was a clear gain.
FEW_ROUNDS = 5
LAST_ROUND = [_OPERANDS, repeated(additions.steps)]
# Those that may tell the same fault more plainly than the first repair that is found.
RIVALS = [*ROUNDS[0], *ROUNDS[2], *ROUNDS[3], _FACTORS, *ROUNDS[5], _COUNTS]
# There are so many of these that one might hit a few labels or counts by chance.
LONG_SHOTS = [_STEPS, *LAST_ROUND]
# These change values only, so they cannot mend a shape.
SAME_SHAPE = [_FACTORS, _STEPS]
REMOVALS = [statements.deletions, each(expressions.removals)]
COPIES = [each(additions.copies), statements.assignments, statements.copied_arguments]
