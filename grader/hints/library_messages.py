"""What the exceptions of pandas, scikit-learn and PyTorch mean, in the form of `messages`."""

_SHAPES = "shape_error"
OF_LIBRARIES = (
    (
        r"(\w*ReLU|GELU|Sigmoid|Tanh)\.__init__\(\) takes",
        "not_called",
        r"`\1` is a class, and is given a tensor. Make the module first, and then call it.",
    ),
    (
        r"'(\w*GroupBy|Rolling|Expanding|\w*Resampler)'(?: and| object (?:is|has no attribute '"
        r"(?:sort_|reset_|to_|merge|loc|index|values|shift)))",
        "missing_reduction",
        r"A `\1` is used as if it were a table. It is not aggregated yet, by a sum or a mean, "
        r"say.",
    ),
    (
        r"KeyError.*\n(?!.*axis).*(?<![)\]])\.apply\(lambda (\w+):.*\b\1\[",
        "wrong_axis",
        "`apply` passes each column to the function, and not each row, unless it is given an "
        "`axis`.",
    ),
    (
        r"'(?:Index|RangeIndex|int|numpy.ndarray)' object is not callable.*"
        r"\n.*\.(columns|index|values|size)\(",
        "not_callable",
        r"`.\1` is an attribute here, and not a method. It takes no parentheses.",
    ),
    (
        r"timedelta64\S* and (int|float)|integer-arrays with (Datetime|Timestamp)",
        "wrong_type",
        "A date or a duration is combined with a plain number, which has no unit.",
    ),
    (
        r"[Pp]ercentiles (should|must)|Quantiles must be",
        "domain",
        "A percentage and a fraction are mixed up: `quantile` takes 0 to 1, and `percentile` 0 "
        "to 100.",
    ),
    (
        r"Bin labels must be one fewer|Bin edges must be unique|bins must increase",
        "signature",
        "The bins are not valid. Their edges must increase, and be one more than their labels.",
    ),
    (
        r"using all scalar values",
        _SHAPES,
        "A table is made from single values. Each column needs a list.",
    ),
    (
        r"UndefinedVariableError",
        "undefined_name",
        "`query` takes a name for a column. A variable needs an `@` before it.",
    ),
    (
        r"no attribute '_validate_params'|got estimator class instead|[A-Z]\w+ is not a Module sub",
        "not_called",
        "A class is used where an instance is needed: its parentheses are missing.",
    ),
    (
        r"list is not a Module subclass",
        "signature",
        "`Sequential` is given a list. It takes the layers one by one.",
    ),
    (
        r"'(\w+)' object has no attribute '([a-z]\w*[a-z]_)'\n.*(?<!self)\.\2\b(?!\()",
        "not_fitted",
        r"`\2` is read, but it has not been set. Such an attribute exists only after `fit`.",
    ),
    (
        r"array=[A-Z]\w+\(|real number, not '\w+(Scaler|Encoder|Imputer)'",
        "wrong_type",
        "A transformer is used as if it were data. `fit` returns the transformer, and "
        "transforms nothing.",
    ),
    (
        r"cannot unpack non-iterable [A-Z]\w+ object\n.*(Pipeline|\.fit\()",
        "signature",
        "Each step of a `Pipeline` needs a name: it is a pair.",
    ),
    (
        r"'\w*(Fold|Split)' object is not iterable",
        "wrong_type",
        "The loop runs over the splitter itself. The folds come from its `split`.",
    ),
    (
        r"random_state has no effect since shuffle",
        "signature",
        "The splitter is given a seed, but is not told to shuffle.",
    ),
    (
        r"columns using strings is only supported",
        "wrong_type",
        "Columns are chosen by name, but the data is an array by then, and has no names.",
    ),
    (
        r"at least 2 classes|n_splits=\d+ (greater|cannot)|should be >= n_clusters|"
        r"n_components=\d+ must",
        _SHAPES,
        "There are too few rows, columns or classes for what is asked of the model.",
    ),
    (
        r"same number of dimensions as input tensor",
        _SHAPES,
        "The index of `gather` or `scatter` needs as many axes as the tensor.",
    ),
    (
        r"type for target with class probabilities",
        "not_scores",
        "The loss is given one value for each example. It needs a score (logit) for each class.",
    ),
    (
        r"must be tuple of Tensors",
        "signature",
        "The tensors to be joined are given separately. Pass them in one list or tuple.",
    ),
    (
        r"must be Tensor, not tuple",
        "wrong_type",
        "A tuple is used as a tensor. A recurrent or attention layer returns more than one value.",
    ),
    (
        r"only supports boolean masks|to be a boolean tensor",
        "dtype",
        "The mask holds numbers. It must be boolean.",
    ),
    (
        r"Kernel size can't be greater|Output size is too small",
        _SHAPES,
        "The image has become smaller than the kernel. Look at the padding and the strides.",
    ),
    (
        r"step must be greater than zero",
        "signature",
        "A tensor cannot be sliced with a negative step. It has `flip`.",
    ),
    (
        r"Boolean value of Tensor.*\n.*\b(\w+Loss)\([^)=]+,",
        "not_called",
        r"`\1` is a class, and is given the tensors as its settings. Make the loss first, and "
        "then call it on the tensors.",
    ),
    (
        r"(?:got \(|must be Tensor, not |operand.*'|^AttributeError: ')"
        r"(\w*ReLU|GELU|Sigmoid|Tanh|\w*Softmax|Dropout|Flatten|\w+Loss)\b"
        r"(?:[,']| *$)(?! object has no attribute '(?:weight|bias))",
        "not_called",
        r"A `\1` module is used where a tensor is needed. `\1(...)` only makes the module, which "
        "must then be called on the tensor.",
    ),
    (
        r"contains NaN\. (\w+) does not accept",
        "missing_values",
        r"Missing values (NaN) reach `\1`: they are not imputed in all the columns that it gets.",
    ),
    (
        r"mask with non-boolean array containing NA|boolean value of NA",
        "missing_values",
        "A condition is missing (NaN) for some rows, so it is neither True nor False.",
    ),
    (
        r"must have the same dtype|expected scalar type|to have the same dtype|"
        r"could not infer output dtype|Found dtype \w+ but|not implemented for '(Long|Bool)'|"
        r"one_hot is only applicable|target dtype to be|for argument #1 'indices'",
        "dtype",
        "A tensor has the wrong dtype. Convert it with `.float()`, `.double()` or `.long()`.",
    ),
    (
        r"leaf Variable that requires grad",
        "autograd",
        "A tensor that requires a gradient is changed in place. Update it under `torch.no_grad()`.",
    ),
    (
        r"modified by an inplace operation",
        "autograd",
        "A tensor is changed in place before `backward` has used it.",
    ),
    (
        r"does not require grad",
        "autograd",
        "The result is not connected to a tensor that requires a gradient. Either `requires_grad` "
        "is never set, or `.item()`, `.detach()`, `no_grad` or a new tensor cuts the link.",
    ),
    (
        r"through the graph a second time",
        "autograd",
        "`backward` is called twice on one result. Compute the loss again in each iteration.",
    ),
    (
        r"implicitly created only for scalar",
        "autograd",
        "`backward` needs one number. Sum or average the losses first.",
    ),
    (
        r"on Tensor that requires grad",
        "autograd",
        "NumPy is given a tensor that requires a gradient. Use torch's own functions, or "
        "`.detach()`.",
    ),
    (
        r"must be Tensor, not (?!torch.return)|Tensor' and 'numpy|ndarray' and 'Tensor",
        "wrong_type",
        "A torch operation is given a number or a NumPy array where it needs a tensor.",
    ),
    (
        r"optimizer got an empty parameter list",
        "autograd",
        "The model has no registered parameters. Layers in a plain list, and plain tensors, do "
        "not count.",
    ),
    (
        r"optimize a non-leaf|params argument given to the optimizer",
        "autograd",
        "The optimizer needs a list of the leaf tensors, or the model's `parameters()`.",
    ),
    (
        r"Error\(s\) in loading state_dict",
        "wrong_layers",
        "The model's layers differ from those asked for, in their names, sizes or biases.",
    ),
    (
        r"missing the required .forward",
        "wrong_layers",
        "A module that has no `forward` is called. Look at its spelling; a `ModuleList` has none.",
    ),
    (
        r"to have \d+ channels, but got|running_mean should contain|input.size\(-1\) must be",
        _SHAPES,
        "A layer is given another number of channels or features than it was made for.",
    ),
    (
        r"Expected \dD .*input|expected \dD .*input",
        _SHAPES,
        "A layer is given a tensor with the wrong number of axes. Look for a missing batch or "
        "channel axis.",
    ),
    (
        r"[Tt]arget size .* (input|different)|target batch_size|multi-target not supported",
        _SHAPES,
        "The predictions and the targets of the loss have shapes that do not match.",
    ),
    (
        r"elements of input should be between 0 and 1",
        "domain",
        "The loss needs probabilities, and is given raw scores (logits).",
    ),
    (
        r"before Module.__init__",
        "wrong_type",
        "Call `super().__init__()` before you assign layers.",
    ),
    (
        r"InvalidParameterError: The '(\w+)' parameter",
        "signature",
        r"The value that is given for the option `\1` is not a valid one.",
    ),
    (r"NotFittedError", "not_fitted", "The model is used before its `fit` was called."),
    (
        r"Expected 2D array.*array=\['",
        _SHAPES,
        "The model is given text. It must be turned into numbers first, as the training data was.",
    ),
    (
        r"Expected (a )?2(D array|-dimensional)",
        _SHAPES,
        "scikit-learn needs a 2-D array with a row for each example, even for one feature.",
    ),
    (
        r"inconsistent numbers of samples",
        _SHAPES,
        "The features and the targets have different numbers of rows. Look at which set each "
        "comes from.",
    ),
    (
        r"y should be a 1d array|Found array with dim \d",
        _SHAPES,
        "scikit-learn is given an array with too many axes. The features are 2-D, and the "
        "targets 1-D.",
    ),
    (
        r"Found unknown categories|previously unseen labels",
        "unseen_category",
        "The encoder meets a category that it did not see when it was fitted, and is not told "
        "how to handle unknown ones.",
    ),
    (
        r"Feature names (unseen|seen) at fit time",
        "wrong_columns",
        "The columns at prediction differ from those at fitting. The two tables are not encoded "
        "or selected alike: `get_dummies`, for one, makes other columns for other data.",
    ),
    (
        r"Target is multiclass but average",
        "signature",
        "There are more than two classes, so the metric needs its option `average`.",
    ),
    (
        r"'groups' parameter should not be None",
        "signature",
        "The splitter needs the groups, and they are not passed on to it.",
    ),
    (
        r"Invalid parameter '(\w+)' for estimator",
        "signature",
        r"The estimator has no parameter `\1`. In a pipeline, the step's name and `__` come first.",
    ),
    (
        r"intermediate steps should be transformers|Last step of Pipeline",
        "signature",
        "The pipeline's steps are wrong: transformers come first, and the model last.",
    ),
    (
        r"(BaseEstimator|Mixin|\.fit|\.fit_transform)\S* missing 1 required",
        "signature",
        "`fit` lacks an argument. Is it given the targets, and is it called on an instance and "
        "not on the class?",
    ),
    (
        r"[Ss]parse (data|array|matrix).*(dense|ambiguous)|Cannot center sparse",
        "wrong_type",
        "A sparse matrix, as an encoder returns, is used where a dense array is needed.",
    ),
    (
        r"features, but \w+ is expecting|feature names should match",
        _SHAPES,
        "The model is given other features than it was fitted to.",
    ),
    (
        r"Unknown label type|mix of \S+ and continuous|continuous (format )?is not supported",
        "not_labels",
        "Continuous values are given where class labels are needed.",
    ),
    (
        r"could not convert string.*\n.*\b(fit\w*|predict\w*|transform)\(",
        "text_as_number",
        "A column of text reaches a step that needs numbers. It is not encoded or left out.",
    ),
    (
        r"time data .* match format|unconverted data remains|DateParseError",
        "date_format",
        "A date is read with the wrong format. Look at the order of the day and the month.",
    ),
    (
        r"Can only use \.dt|Only valid with DatetimeIndex",
        "wrong_type",
        "Dates are needed here, as a column or as the index. Are they still text?",
    ),
    (
        r"Can only use \.str",
        "wrong_type",
        "`.str` is used on a column that does not hold text.",
    ),
    (
        r"'Series' object has no attribute '(lower|upper|strip|split|contains|startswith|len)'",
        "unknown_attribute",
        r"`\1` is called on a whole Series. Its text methods are under `.str`.",
    ),
    (
        r"'Series' object has no attribute '(year|month|day|hour|date|weekday|dayofweek|days)'",
        "unknown_attribute",
        r"`\1` is read from a whole Series. The parts of its dates are under `.dt`.",
    ),
    (
        r"torch.return_types",
        "wrong_type",
        "With `dim`, torch's `max`, `min`, `sort` and `topk` give a pair: values and indices. "
        "The pair is used as one tensor.",
    ),
    (
        r"Index contains duplicate entries",
        "index_labels",
        "`pivot` meets several rows for one cell. They must be aggregated.",
    ),
    (
        r"incompatible index of inserted column",
        "index_labels",
        "A result that is indexed by group is assigned to a table that is indexed by row.",
    ),
    (
        r"columns overlap but no suffix|trying to merge on|No common columns",
        "index_labels",
        "The tables are joined on the wrong keys, or on keys of different types.",
    ),
    (
        r"Invalid value .* for dtype",
        "dtype",
        "A value is stored in a column whose dtype cannot hold it, such as a fraction among "
        "integers.",
    ),
    (
        r"Length of values|Length mismatch|must be of the same length|Shape of passed values",
        _SHAPES,
        "The number of values does not match the number of rows or columns of the table.",
    ),
    (
        r"identically-labeled|Unalignable boolean|duplicate labels",
        "index_labels",
        "pandas aligns tables by their index, and these labels do not match.",
    ),
    (
        r"(InvalidIndexError|KeyError).*slice\(",
        "wrong_type",
        "A DataFrame is indexed like an array. Use `.iloc` for positions, or `.loc` for labels.",
    ),
    (
        r"iloc requires numeric|Location based indexing|non-integer key",
        "wrong_type",
        "`.iloc` takes positions. For labels, use `.loc`.",
    ),
    (
        r"""KeyError: \(.*\n.*\[ *['"][^\]]*,|subset columns with a tuple""",
        "missing_key",
        "Several columns are selected with a list, in a second pair of square brackets.",
    ),
    (
        r"KeyError.*not found in axis",
        "missing_key",
        "`drop` does not find that label. It looks among the rows, unless it is told `columns`.",
    ),
    (
        r"KeyError.*(None of \[|not in index)",
        "missing_key",
        "Some of these labels are not in the table. Are rows and columns, or labels and "
        "positions, mixed up?",
    ),
    (
        r"'(DataFrame|Series)' object has no attribute 'append'",
        "unknown_attribute",
        "pandas has removed `append`. Use `pd.concat`.",
    ),
)
