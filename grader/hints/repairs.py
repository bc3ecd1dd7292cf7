"""A hint from an edit of the student's own code that makes the checks pass.

The sandbox process sends only a kind of fault and pieces of that code. The sentence is ours, and
it tells what is wrong without giving the edit.
"""

import re

from grader.key.omissions import OPTIONS, STEPS
from grader.protocol.search import Fault, Finding
from grader.scorecard import FROM_REPAIR, Diagnosis
from grader.text import one_line

_FAULTS = {
    # Operators.
    "sign": "A sign is wrong in {0}: adding and subtracting are mixed up.",
    "subtraction": "The subtraction in {0} is the wrong way round, so its sign is wrong.",
    "extra_minus": "The sign is wrong at {0}.",
    "missing_minus": "The sign of {0} is wrong.",
    "times_or_divide": "Multiplying and dividing are mixed up in {0}.",
    "upside_down": "The numerator and the denominator of {0} are swapped.",
    "product": "The elementwise product and the matrix product are mixed up at {0}.",
    "not_inverse": "{0} inverts each entry. That is not the inverse of the matrix.",
    "factor_order": "The factors of the matrix product in {0} are in the wrong order.",
    "integer_division": "The wrong kind of division is used in {0}. `//` rounds down.",
    "remainder": "The division in {0} rounds down, so the remainder is lost.",
    "power": "A power is mixed up with another operator in {0}.",
    "operator": "The formula is wrong at {0}.",
    "logic": '"And" and "or" are mixed up in {0}.',
    "boundary": "The comparison in {0} is wrong when its two sides are equal.",
    "reversed_test": "The condition in {0} is the wrong way round.",
    "comparison": "The wrong kind of comparison is used in {0}.",
    "equals_nan": "NaN equals nothing, not even itself, so {0} cannot find it.",
    "tie": "A value that is exactly on the threshold goes the wrong way in {0}.",
    "brackets": "The operations in {0} are done in the wrong order. Look at the parentheses.",
    "applied_too_soon": "In {0}, something is outside {1} that belongs inside it.",
    "applied_too_late": "In {0}, {1} is applied to too much. Look at what belongs inside it.",
    "call_order": "{0} and {1} are applied in the wrong order.",
    # Functions.
    "function": "{0} is the wrong function or attribute here.",
    "sum_or_mean": "A sum and a mean are mixed up at {0}.",
    "mean_or_median": "A mean and a median are mixed up at {0}.",
    "max_or_min": "A maximum and a minimum are mixed up at {0}.",
    "reduction": "{0} combines the values in the wrong way: it is the wrong reduction.",
    "all_axes_reversed": "{0} reverses all the axes, not just the last two.",
    "std_or_var": "A standard deviation and a variance are mixed up at {0}.",
    "value_or_index": "A value and its position (index) are mixed up at {0}.",
    "label_or_position": "Index labels and positions are mixed up at {0}.",
    "elementwise_or_whole": "One result for all entries and one for each are mixed up at {0}.",
    "start_value": "The array that {0} makes starts with the wrong values.",
    "log_base": "{0} is the wrong logarithm. Look at its base.",
    "rounding": "{0} rounds in the wrong way.",
    "counts_nan": "{0} treats missing values (NaN) wrongly.",
    "refitted": "{0} fits again, on data that should only be transformed.",
    "labels_or_scores": "Class labels, probabilities and scores are mixed up at {0}.",
    "reshaped": "{0} keeps the entries in their order. It does not swap axes.",
    "estimator": "{0} is the wrong kind of estimator or scaler for this task.",
    "not_numpy": "{0} here is Python's own, not NumPy's, and treats arrays differently.",
    "axis": "The axis in {0} is wrong.",
    "no_axis": "{0} is given no axis, so it does not work along the right one.",
    "argument_order": "The arguments of {0} are in the wrong order.",
    "not_called": "{0} is never called: its parentheses are missing.",
    # Numbers, names and indices.
    "number": "The number {0} in {1} is wrong.",
    "percent": "A percentage and a fraction are mixed up at {0}.",
    "by_key": "{0} compares the keys of the dictionary, not its values.",
    "keys_and_values": "The keys and the values of {0} are swapped.",
    "not_a_mask": "{0} holds integers, so it picks positions. It is not a boolean mask.",
    "word": "{0} is the wrong choice in {1}.",
    "set_to": "{0} is set to the wrong value.",
    "fill_value": "{0} is the wrong value for {1} to fill in: it still counts afterwards.",
    "fixed_number": "The number {0} is hard-coded. It should depend on the input.",
    "hard_coded": "{0} is hard-coded, and {1} is never used.",
    "one_size": "The code is written for one size. It must work for any.",
    "length": "{0} is the wrong size: it counts the wrong thing.",
    "off_by_one": "{0} is off by one.",
    "range": "{0} has the wrong start, stop or step.",
    "slice": "The slice in {0} starts or stops at the wrong place.",
    "index": "The index in {0} is wrong.",
    "index_order": "Rows and columns are swapped in {0}.",
    "rows_for_columns": "Rows and columns are mixed up in {0}.",
    "one_per_row": "{0} does not pick one entry from each row.",
    "order": "The items of {0} are in the wrong order.",
    "direction": "{0} runs in the wrong direction: its order is reversed.",
    "variable": "{0} is the wrong variable in {1}.",
    "value": "{0} is the wrong value to use in {1}.",
    "outside_name": "{0} does not come from this function's arguments.",
    "position": "{0} gives a position (index), where what stands at that position is needed.",
    # Too much.
    "extra_term": "Something is added or subtracted in {0} that should not be.",
    "extra_factor": "There is a factor too many in {0}.",
    "extra_division": "The division in {0} should not be there.",
    "extra_power": "The power in {0} should not be there.",
    "extra_mean": "Something is divided by a size, or averaged, once too often at {0}.",
    "extra_call": "{0} is applied where it should not be.",
    "extra_condition": "A condition in {0} should not be there.",
    "extra_transpose": "{0} is transposed, and should not be.",
    "extra_reversal": "{0} is reversed, and should not be.",
    "extra_index": "{0} takes only a part, where the whole is needed.",
    "extra_axis": "{0} gets a shape that it should not have, so broadcasting goes wrong.",
    "extra_argument": "{0} has an argument too many.",
    "extra_item": "{0} has an item too many.",
    "extra_statement": "The statement {0} should not be there: it spoils the result.",
    # Too little.
    "missing_half": "{0} is twice too large: a constant factor is missing or wrong.",
    "missing_double": "{0} is half of what it should be: a constant factor is missing or wrong.",
    "missing_mean": "{0} is not divided by a size: it is a total where a mean is needed.",
    "missing_term": "A term that should be added or subtracted is missing at {0}.",
    "missing_factor": "A factor is missing at {0}.",
    "missing_division": "A division is missing at {0}.",
    "unused": "{1} is never used. It is missing at {0}.",
    "missing_helper": "{0} is used without applying {1} to it.",
    "missing_selection": "{0} uses all the rows, where only some should be selected.",
    "missing_index": "All of {0} is used, where only one entry, row or column is needed.",
    "first_included": "The first entry, row or column of {0} should be left out.",
    "last_included": "The last entry of {0} should be left out.",
    "missing_transpose": "A transpose is missing or misplaced at {0}.",
    "missing_reduction": "A sum or a mean is missing at {0}.",
    "missing_threshold": "{0} is a score. It is never turned into a class label by a threshold.",
    "not_a_column": "{0} is 1-D, so broadcasting lines it up with the wrong axis.",
    "missing_axis": "{0} lacks a new axis, so broadcasting lines it up wrongly.",
    "aligned": "In {0}, pandas aligns the Series with the columns, not with the rows.",
    "not_flat": "{0} has an axis too many, so broadcasting goes wrong.",
    "not_an_array": "{0} is a list or a tuple, where an array is needed.",
    "integers": "{0} has an integer or boolean dtype, so it cannot hold fractions.",
    "zero_division": "{0} can be zero, and the division by it is not guarded.",
    "log_of_zero": "{0} takes the logarithm of zero, which gives NaN or infinity.",
    "missing_copy": "{0} is not copied, so two names share one array and both change.",
    "shared_rows": "{0} repeats one and the same list, so a change to one row changes all.",
    # Statements.
    "accumulates": "{0} adds to the old value, which should be replaced.",
    "overwrites": "{0} overwrites the value so far, instead of accumulating.",
    "in_place": "{0} works in place, on an array that is shared or has another dtype or shape.",
    "rebinds": "{0} makes a new tensor, with no gradient. The parameter must change in place.",
    "repeated_indices": "{0} counts an index only once, however often it is repeated.",
    "break_or_continue": "{0} ends the loop, or one iteration, when it should not.",
    "dropped_result": "The result of {0} is thrown away. It does not work in place.",
    "no_return": "The result is never returned.",
    "never_updated": "{0} is never updated in the loop, so each iteration uses its first value.",
    "never_read": "{0} is given a value, but never used.",
    "loop_variable": "Assigning to the loop variable {0} changes nothing in the list.",
    "returns_none": "{0} stores None: the method works in place, and returns nothing.",
    "shadowed": "The loop variable {0} overwrites (shadows) another variable of that name.",
    "never_reset": "{0} is not reset in the loop, so it keeps what earlier iterations put in it.",
    "condition": "The condition {0} is wrong.",
    "too_soon": "The steps are in the wrong order: {0} comes too soon.",
    "too_late": "The steps are in the wrong order: {0} comes too late.",
    "before_loop": "{0} runs only once, before the loop. It is needed in every iteration.",
    "outside_block": "{0} is outside the loop or branch that it belongs in.",
    "inside_block": "{0} is inside a loop or branch, and belongs outside it.",
    "whole_for_entry": "The loop overwrites all of {0}, where it should set one entry.",
    "half_updated": "The loop reads {0} after it has changed part of it. Update all at once.",
}
# Many faults give the same results as these slips in the solution, so a repair replaces them.
_GUESSES = re.compile(
    "sign|operator|missing_(term|factor|division|slice|step|option)|wrong_slice|special_case|one_size"
)
# These start with a fact about the results or the exception. A repair replaces the advice after it.
_FACTS = re.compile(
    "factor|offset|transformed|reordered|one_entry|right_start|shifted|capped|unfilled|all_equal|"
    "imprecise|overflow|not_a_number|broadcast|flattened|length|cut_short|last_only|empty|constant|"
    "(missing|extra)_(reduction|axis)|wrong_(part|labels)|step_count|off_by_one|unchanged|"
    "argument_(scaled|ignored)|(rows|items|column|entry)_missed|only_at_zero|first_step_only|"
    "one_option|missing_(values|key)|index_labels|\\w+_input|remainder|broken_rule|exception|"
    "not_attempted|none_used|number_as_array|"
    "(shape|index)_error|not_an_integer|division_by_zero|domain|singular|endless_loop|unsteady"
)
# Beside a repair, these facts would only distract.
_UNSAID = ("exception", "argument_ignored", "wrong_part", "wrong_labels", "right_start", "unfilled")
# A cause, and a kind of fault that would only say it again.
_REPEATS = re.compile(
    "factor (missing_(half|double|mean|minus)|extra_(mean|minus)|log_base)|transformed step|"
    "offset missing_term|reordered direction"
)
# The advice after these facts supposes a slip that one edit would repair.
_SUPPOSING = re.compile(
    "one_entry|right_start|shifted|unfilled|last_only|cut_short|step_count|transformed|"
    "(rows|items|column)_missed|(missing|extra)_reduction"
)
_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z`])")
# What stands before a cause, or after it.
_OPENINGS = ("Even with a right `", "Start with `", "Look at the first value returned")
_REMARKS = ("It calls `", "Also, it changes", "Shapes: ")
_ADVICE = ("Look at wh", "Look at your", "Look at how", "Python counts")
_LONGEST_QUOTE = 60
_LAYOUT = re.compile(r"""[\s()'"\\]|(?<=\d)\.0*(?!\d)|(?<![\w.])0(?=\.\d)|(?<=e-)0""")


def with_repair(old: Diagnosis | None, finding: Finding, code: str) -> Diagnosis | None:
    """`code` is the student's, as it was handed in. A cause keeps its id, and so its marks."""
    faults = finding.faults
    if not faults or not (told := _told(faults[0], code)):
        return old and _without_advice(old, finding)
    if not (is_one := len({fault[:1] for fault in faults}) == 1):
        told += " That is not the only fault."
    if not old:
        return Diagnosis(FROM_REPAIR, told, "")
    # Edits of several kinds may add up to a right result and still be nonsense.
    is_sure = finding.rests_on_repair and is_one
    sentences = _SENTENCE_END.split(old.message)
    is_repeat = _REPEATS.fullmatch(f"{old.id} {faults[0][0]}") or "`ddof`" in old.message
    is_fact = (is_sure or not sentences[1:]) and _FACTS.fullmatch(old.id) and not is_repeat
    # A guess gives way only to a hint that can say where the fault is.
    is_guess = faults[0][1:] and _GUESSES.fullmatch(old.id)
    if old.from_results is not None or not (is_fact or is_guess):
        return old
    openings = [one for one in sentences if one.startswith(_OPENINGS)]
    remarks = [one for one in sentences if one.startswith(_REMARKS)]
    fact = sentences[len(openings) :][: bool(is_fact) and old.id not in _UNSAID]
    return Diagnosis(old.id, " ".join([*openings, *fact, told, *remarks]), old.message)


def _without_advice(old: Diagnosis, finding: Finding) -> Diagnosis:
    """Had the fault been what the advice supposes, the search would have found it."""
    if finding.rests_on_repair or old.from_results is not None or not _SUPPOSING.fullmatch(old.id):
        return old
    sentences = _SENTENCE_END.split(old.message)
    kept = [one for one in sentences if not one.startswith(_ADVICE) and not one.endswith("?")]
    return old if kept == sentences else Diagnosis(old.id, " ".join(kept), old.message)


def _told(fault: Fault, code: str) -> str | None:
    kind, first, second, *_ = (*fault, "", "", "")
    quotes = [_quoted(one, code) for one in (first, second)]
    if kind == "step" and second in STEPS:
        return STEPS[second] + (f" Look at {quotes[0]}." if quotes[0] else "")
    if kind == "option":
        call = quotes[0] or "one call"
        if second not in OPTIONS and not quotes[1]:
            return f"An option of {call} is left at its default, which is wrong here."
        where = f"The option `{second}` of {call} is wrong or missing."
        return f"{OPTIONS.get(second, '')} {where}".strip()
    sentence = _FAULTS.get(kind, "").format(*(one or "one expression" for one in quotes))
    return sentence[:1].upper() + sentence[1:]


def _quoted(text: str, code: str) -> str | None:
    """Only what stands in the student's code, apart from its layout."""
    bare = _LAYOUT.sub("", text)
    if not bare or bare not in _LAYOUT.sub("", code):
        return None
    return f"`{one_line(text, _LONGEST_QUOTE)}`"
