"""What it means to leave out a common step or option, in the words that a student can search for.

Both a slip in the solution and a repair of the student's code are told with these.
"""


def _by_name(sentences: dict[str, str]) -> dict[str, str]:
    return {name: sentence for names, sentence in sentences.items() for name in names.split()}


# By the function or method that does the step.
STEPS = _by_name(
    {
        "abs": "An absolute value is missing: negative values keep their sign.",
        "sqrt": "A square root is missing.",
        "square pow": "A square, or another power, is missing.",
        "log log2 log1p": "A logarithm is missing.",
        "exp": "An exponential is missing.",
        "sign": "A value is used where only its sign should count.",
        "complement": "A value is used where one minus it is needed.",
        "reciprocal inv pinv": "A value is used where its inverse is needed.",
        "tanh sigmoid": "An activation function is never applied.",
        "relu": "Negative values are kept where they should count as zero, as in a ReLU.",
        "groupby": "The result is as if all rows were in one group, so different groups are mixed.",
        "softmax log_softmax": "Raw scores (logits) are used without a softmax.",
        "shift_by_max": "`exp` overflows on large values. It is not made numerically stable.",
        "centre": "The data is not centred: its mean is never subtracted.",
        "normalise": "Values are not normalised: they are never divided by their total.",
        "clip clamp maximum minimum clamp_min": "A value is not clipped to its limit.",
        "dropna fillna nan_to_num ffill": "Missing values (NaN) are not handled.",
        "drop_duplicates set unique": "Duplicates are not removed.",
        "sort sorted sort_values sort_index": "Something is not sorted, and its order matters.",
        "reset_index": "The index is not reset.",
        "reindex asfreq": "Labels that do not occur in the data are missing from the result.",
        "shift": "Values are not shifted: each row uses its own value, not its neighbour's.",
        "lower upper casefold": "Upper and lower case are treated as different.",
        "strip": "Spaces around the text are not stripped.",
        "split": "Text is not split into words.",
        "astype float to_numeric to_datetime": "A value is not converted to the right dtype.",
        "to_numpy": "A pandas object is used where a plain array is needed.",
        "item": "A tensor is used where a plain number is needed.",
        "detach no_grad": "A tensor is still attached to the autograd graph.",
        "copy clone": "Two names share one array, so changing one changes both. A copy is missing.",
        "squeeze ravel flatten": "An axis of length 1 is left in, so broadcasting goes wrong.",
        "zero_grad zero_": "The gradients are not reset to zero, so they accumulate.",
        "step": "The optimizer never takes its step.",
        "eval": "The model is not in evaluation mode, so dropout or batch norm still act.",
        "train": "The model is not put in training mode.",
        "fill_diagonal": "The diagonal is not treated apart: each item is compared with itself.",
        "diag": "A vector is used where a diagonal matrix is needed.",
        "masked_fill": "A mask is not applied.",
        "round ceil floor": "A value is not rounded as it should be.",
    }
)
# By keyword. Any of these names may be shown.
OPTIONS = _by_name(
    {
        "ddof correction unbiased": "A variance is divided by m − 1 instead of m, or the reverse.",
        "keepdims keepdim": "An axis is dropped or kept wrongly, so broadcasting goes wrong.",
        "ascending descending reverse increasing largest": "An order is reversed.",
        "dtype": "An array has the wrong dtype. One of integers drops fractions.",
        "how": "The wrong rows are kept.",
        "keep": "The wrong one of several duplicates is kept.",
        "dropna skipna fill_value na_position": "Missing values are treated wrongly.",
        "normalize density": "Counts and proportions are mixed up.",
        "reduction": "The losses are combined wrongly: a sum and a mean are mixed up.",
        "average": "The scores of the classes are averaged in the wrong way.",
        "rowvar": "Rows and columns are mixed up.",
        "replace": "Sampling with and without replacement are mixed up.",
        "random_state": "The seed is not used as it should be.",
        "stratify": "The split is not stratified as it should be.",
        "shuffle": "The rows are shuffled when they should not be, or the reverse.",
        "minlength": "Values that never occur get no count.",
        "min_periods center": "The rolling window covers the wrong rows.",
        "right side inclusive include_lowest endpoint closed": "A boundary is on the wrong side.",
        "drop ignore_index as_index": "The index is kept or dropped wrongly.",
        "aggfunc": "The values of each group are combined with the wrong function.",
        "scoring": "The model is scored with the wrong metric.",
        "cv": "The cross-validation has the wrong folds.",
        "ord": "It is the wrong norm.",
        "dayfirst yearfirst": "Dates are read with the day and the month mixed up.",
        "regex": "A pattern and plain text are mixed up.",
        "case lowercase": "Upper and lower case are treated wrongly.",
        "handle_unknown": "Categories that were not seen in training are treated wrongly.",
        "strategy": "The wrong statistic is used.",
        "batch_first": "The batch axis and the time axis are mixed up.",
        "training": "Dropout acts in evaluation mode too.",
        """bias fit_intercept with_mean with_std include_bias drop_first full_matrices indexing
        method mode sort subset weights labels num_classes padding stride errors equal_var p lower
        test_size adjust alternative interpolation numeric_only observed margins expand na pct utc
        label join left_index right_index dummy_na sparse_output remainder interaction_only whiten
        metric criterion kernel penalty loss class_weight sample_weight groups zero_division norm
        smooth_idf sublinear_tf use_idf binary stop_words squared weight log_target padding_idx
        start_dim nesterov amsgrad affine ceil_mode count_include_pad drop_last bidirectional
        upper trans boundary return_counts return_inverse kind stable nan_policy fisher
        k offset limit min_count orient unit format freq origin duplicates""": "",
    }
)
