"""A hint from an edit of the student's own code that makes the checks pass.

The sandbox process sends only a kind of fault and pieces of that code. The sentence is ours, and
it tells what is wrong without giving the edit.
"""

import re
from collections.abc import Sequence

from grader.hints.faults import FAULTS
from grader.key import slips
from grader.key.omissions import OPTIONS, STEPS
from grader.protocol.search import Fault, Finding
from grader.scorecard import FROM_REPAIR, Diagnosis
from grader.text import one_line

# Many faults give the same results as these slips in the solution, so a repair replaces them.
_GUESSES = re.compile(
    "sign|(wrong_)?operator|missing_(term|factor|division|slice|step|option)|wrong_slice|special_case|"
    "one_size|position|refitted|raw_argument|missing_filter|stops_early|extra_step|"
    "unweighted_mean|data_leakage|brackets|wrong_product"
)
# These start with a fact about the results or the exception. A repair replaces the advice after it.
_FACTS = re.compile(
    "factor|offset|transformed|reordered|one_entry|right_start|shifted|capped|unfilled|all_equal|"
    "imprecise|overflow|not_a_number|broadcast|flattened|length|cut_short|last_only|empty|constant|"
    "(missing|extra)_(reduction|axis)|wrong_(part|labels)|step_count|off_by_one|unchanged|"
    "argument_(scaled|ignored)|(rows|items|column|entry)_missed|only_at_zero|first_step_only|"
    "one_option|missing_(values|key)|index_labels|\\w+_input|remainder|broken_rule|exception|"
    "not_attempted|none_used|number_as_array|array_as_number|date_format|not_labels|"
    "unknown_attribute|wrong_(data|count)|mean_or_median|step_order|"
    "(shape|index)_error|not_an_integer|division_by_zero|domain|singular|endless_loop|unsteady"
)
# Beside a repair, these facts would only distract.
_UNSAID = (
    *("exception", "argument_ignored", "wrong_part", "wrong_labels", "right_start", "unfilled"),
    *("constant", "items_missed", "off_by_one"),
)
# A cause, and a kind of fault that would only say it again, or less well.
_REPEATS = re.compile(
    "factor (missing_(half|double|mean|minus)|extra_(mean|minus)|log_base)|transformed step|"
    "offset missing_term|wrong_count length|"
    "wrong_order (missing_minus|slice)|wrong_axis missing_transpose|missing_power function|"
    "arguments_swapped (subtraction|reversed_test)|sum_or_mean missing_mean|"
    "not_simultaneous half_updated|"
    "unweighted_mean batch_means|not_scores labels_or_scores|"
    "reordered direction|brackets (applied_too_\\w+|each_term)"
)
# The advice after these facts supposes a slip that one edit would repair.
_SUPPOSING = re.compile(
    "one_entry|right_start|shifted|unfilled|last_only|cut_short|step_count|transformed|"
    "(rows|items|column)_missed|(missing|extra)_reduction|overflow|not_a_number|empty|length"
)
# Such a slip in the solution may only have switched off a step that the student left out.
_UNCONFIRMED = {
    "boundary": "A condition is missing or wrong, so some values are treated wrongly.",
    **dict.fromkeys(
        ("wrong_operator", "wrong_transpose"),
        "A term or a factor of the formula is missing or wrong.",
    ),
}
# These edits can make almost any change to a value.
_BLUNT = re.compile(
    "missing_(half|double|term|factor|division)|extra_|number|boundary|variable|sum_or_mean"
)
_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z`])")
# What stands before a cause, or after it.
_OPENINGS = ("Even with a right `", "Start with `")
_FIRST_VALUE = "Look at the first value returned"
_REMARKS = ("It calls `", "Also, it changes", "Shapes: ")
_ADVICE = (
    "Look at wh",
    "Look at your",
    "Look at how",
    "Python counts",
    "Look for a log",
    "Look at `axis`",
)
_LONGEST_QUOTE = 60
_LAYOUT = re.compile(r"""[\s()'"\\]""")
_NUMBER = re.compile(r"(?<![\w.])(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?")


def with_repair(old: Diagnosis | None, finding: Finding, code: str) -> Diagnosis | None:
    """`code` is the student's, as it was handed in. A cause keeps its id, and so its marks."""
    faults = finding.faults
    if faults and faults[0][:1] in (("first_wrong",), ("wrong_from",), ("wrong_value",)):
        return _with_place(old and _without_advice(old, finding), faults[0], code)
    if not _is_telling(faults) or not (told := _told(faults[0], code)):
        return old and _without_advice(old, finding)
    told += " That is not the only fault." * (len({fault[:1] for fault in faults}) > 1)
    if not old:
        return Diagnosis(FROM_REPAIR, told, "")
    is_sure = faults[0][0] not in ("never_read", "loop_variable")
    sentences = _SENTENCE_END.split(old.message)
    is_repeat = _REPEATS.fullmatch(f"{old.id} {faults[0][0]}") or "`ddof`" in old.message
    is_fact = (is_sure or not sentences[1:]) and _FACTS.fullmatch(old.id) and not is_repeat
    # A guess gives way only to a hint that can say where the fault is.
    is_same = old.id.removeprefix("wrong_") == faults[0][0].removeprefix("no_")
    is_slip = old.id in (*slips.CAUSES, "arguments_swapped") and not _BLUNT.match(faults[0][0])
    is_weaker = is_same or _GUESSES.fullmatch(old.id) or (is_slip and is_sure and not faults[1:])
    is_guess = faults[0][1:] and is_weaker and not is_repeat
    # Another name or column may hold the value with the step done, but it is the step that lacks.
    is_fact = is_fact or (old.id, faults[0][0]) == ("missing_step", "word")
    if old.from_results is not None or not (is_fact or is_guess):
        return old
    openings = [one for one in sentences if one.startswith((*_OPENINGS, _FIRST_VALUE))]
    remarks = [one for one in sentences if one.startswith(_REMARKS)]
    # An argument that is not used may equal a multiple of its default by chance.
    is_said = is_fact and old.id not in _UNSAID and faults[0][0] not in ("unused", "hard_coded")
    fact = sentences[len(openings) :][: bool(is_said)]
    openings = [one for one in openings if fact or not one.startswith(_FIRST_VALUE)]
    return Diagnosis(old.id, " ".join([*openings, *fact, told, *remarks]), old.message)


def _is_telling(faults: Sequence[Fault]) -> bool:
    """Edits of several kinds may add up to a right result and be nonsense, unless each is plain."""
    kinds = {"".join(fault[:1]) for fault in faults}
    return len(kinds) == 1 or (bool(kinds) and not any(map(_BLUNT.match, kinds)))


def _with_place(old: Diagnosis | None, fault: Fault, code: str) -> Diagnosis | None:
    """It says where, and not what, so it only adds to a cause."""
    if not _quoted("".join(fault[1:2]), code) or not (told := _told(fault, code)):
        return old
    if not old:
        return Diagnosis(FROM_REPAIR, told, "")
    # So rough a place adds nothing to a cause that names the fault.
    if told in old.message or (fault[0] != "first_wrong" and not _FACTS.fullmatch(old.id)):
        return old
    before = old.message if old.from_results is None else old.from_results
    # The advice on a NaN is a list of places to look.
    is_nan = old.id in ("overflow", "not_a_number")
    kept = _SENTENCE_END.split(old.message)[0] if is_nan else old.message
    return Diagnosis(old.id, f"{kept} {told}", before)


def _without_advice(old: Diagnosis, finding: Finding) -> Diagnosis:
    """Had the fault been what the advice supposes, the search would have found it."""
    if finding.rests_on_repair or old.from_results is not None:
        return old
    if old.id in _UNCONFIRMED and not old.message.startswith(_FIRST_VALUE):
        return Diagnosis(old.id, _UNCONFIRMED[old.id], old.message)
    if not _SUPPOSING.fullmatch(old.id):
        return old
    sentences = _SENTENCE_END.split(old.message)
    kept = [one for one in sentences if not one.startswith(_ADVICE) and not one.endswith("?")]
    return old if kept == sentences else Diagnosis(old.id, " ".join(kept), old.message)


def _told(fault: Fault, code: str) -> str | None:
    kind, first, second, other, *_ = (*fault, "", "", "", "")
    quotes = [_quoted(one, code) for one in (first, second)]
    if quotes[0] and (alternative := _quoted(other, code)):
        quotes[0] += f" or {alternative}"
    if kind == "step" and second in STEPS:
        return STEPS[second] + (f" Look at {quotes[0]}." if quotes[0] else "")
    if kind == "option":
        call = quotes[0] or "one call"
        if second not in OPTIONS and not quotes[1]:
            return f"An option of {call} is left at its default, which is wrong here."
        where = f"The option `{second}` of {call} is wrong or missing."
        return f"{OPTIONS.get(second, '')} {where}".strip()
    sentence = FAULTS.get(kind, "").format(*(one or "one expression" for one in quotes))
    return sentence[:1].upper() + sentence[1:]


def _quoted(text: str, code: str) -> str | None:
    """Only what stands in the student's code, apart from its layout."""
    if not (bare := _bare(text)) or bare not in _bare(code):
        return None
    return f"`{one_line(text, _LONGEST_QUOTE)}`"


def _bare(code: str) -> str:
    """Without its spacing, and with each number spelt in one way."""
    return _LAYOUT.sub("", _NUMBER.sub(lambda one: repr(float(one[0].replace("_", ""))), code))
