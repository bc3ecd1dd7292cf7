"""What the exceptions of Python, NumPy, pandas, scikit-learn and PyTorch mean."""

_SHAPES = "shape_error"
# A pattern, its cause and its hint, which may quote the pattern's groups. The first that is found
# in "Kind: text" wins. After a line break, a pattern goes on in the student's line of code.
EXPLANATIONS = (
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
        r"(operand.*'tuple'|'tuple' object cannot be interpreted).*\n.*\.shape\b(?!\[)",
        "list_as_array",
        "`.shape` is a tuple, with a size for each axis. Pick one, as in `.shape[0]`.",
    ),
    (
        r"TypeError.*\n.*\b(?:np|numpy)\.(max|min)\([^(),]+, *(?!axis|keepdims|-?\d\))",
        "signature",
        r"The second argument of `np.\1` is an axis. To compare element by element, there is "
        r"`np.\1imum`.",
    ),
    (
        r"matmul.*not have enough dimensions|both arguments to matmul need",
        _SHAPES,
        "`@` is given a single number. To scale an array, use `*`.",
    ),
    (
        r"matmul: |not aligned|mat1 and mat2 shapes|size mismatch, got|Dot product shape|"
        r"inconsistent tensor size",
        _SHAPES,
        "The inner sizes of a matrix product do not match: it needs shapes (a, b) and (b, c). "
        "Look at the order of the factors, and at which one is transposed.",
    ),
    (
        r"size of tensor a \((\d+)\) must match the size of tensor b \((\d+)\)",
        _SHAPES,
        r"Broadcasting failed for sizes \1 and \2. Axes are matched from the last. Look at "
        "`dim`, `keepdim` and transposes.",
    ),
    (
        r"inhomogeneous|stack expects each tensor",
        _SHAPES,
        "Parts of different sizes cannot make one array.",
    ),
    (
        r"Cannot interpret '\d+' as a data type",
        "shape_not_a_tuple",
        "A shape is given as separate numbers. NumPy wants one tuple, in parentheses of its own.",
    ),
    (
        r"stack\S*\(\) takes 1 positional|_stack_dispatcher|concatenate.*multiple values|"
        r"concat\(\) takes|only integer scalar.*\n.*(concatenate|stack)\( *[^(\[ ]",
        "signature",
        "The arrays to be joined are given separately. Pass them in one list or tuple.",
    ),
    (
        r"only integer scalar arrays|only integer tensors of a single",
        "not_an_integer",
        "An array is used where one integer is needed, such as in `range` or to index a list.",
    ),
    (
        r"setting an array element with a sequence",
        _SHAPES,
        "An array is stored in an entry that holds one number. Is a sum or an index missing?",
    ),
    (
        r"non-broadcastable output|doesn't match the broadcast shape",
        _SHAPES,
        "An in-place operation such as `+=` cannot change an array's shape, and broadcasting "
        "gives a larger result.",
    ),
    (
        r"into shape \(0,.*\n.*: *-(\w+)",
        _SHAPES,
        r"A slice that stops at `-\1` is empty when `\1` is 0.",
    ),
    (
        r"could not broadcast input array from shape (\S+) into shape (\S+)",
        _SHAPES,
        r"A value of shape \1 is assigned to a place of shape \2.",
    ),
    (
        r"indexing arrays could not be broadcast|indexing tensors could not",
        _SHAPES,
        "The index arrays have different lengths. They are paired entry by entry.",
    ),
    (
        r"boolean index did not match.*\n.*\[\[",
        _SHAPES,
        "The boolean mask has the wrong shape. A second pair of square brackets around it adds "
        "an axis.",
    ),
    (
        r"boolean index did not match|shape of the mask|Item wrong length|"
        r"boolean index has wrong length",
        _SHAPES,
        "The boolean mask has the wrong shape for the array that it indexes.",
    ),
    (r"broadcast", _SHAPES, "Broadcasting failed: the arrays have shapes that do not match."),
    (
        r"cannot reshape|is invalid for input of size",
        _SHAPES,
        "A reshape asks for more or fewer entries than there are. Is a size written into your "
        "code?",
    ),
    (
        r"view size is not compatible",
        _SHAPES,
        "`view` needs a contiguous tensor. `reshape` takes any.",
    ),
    (
        r"same number of dimensions",
        _SHAPES,
        "A 1-D array is joined to a 2-D array. Give both the same number of axes first.",
    ),
    (
        r"input arrays?.* dimensions|must have the same shape|Sizes of tensors must match",
        _SHAPES,
        "Arrays are joined whose other sizes differ. Look at their shapes, and at the axis.",
    ),
    (
        r"AxisError|too many indices|invalid index to scalar|Dimension out of range|"
        r"No axis named|0-dim tensor|tuple index out of range.*\n.*shape",
        _SHAPES,
        "The code uses an axis that this value does not have. Axes are numbered from 0.",
    ),
    (
        r"too many values to unpack",
        _SHAPES,
        "There are more values on the right of `=` or `in` than names on the left.",
    ),
    (
        r"not enough values to unpack|cannot unpack non-iterable (?!NoneType)",
        _SHAPES,
        "There are fewer values on the right of `=` or `in` than names on the left.",
    ),
    (
        r"must be square|at least two-dimensional|solve.*mismatch|Incompatible dimensions",
        _SHAPES,
        "A matrix has the wrong shape for this linear-algebra function. Only a square one has "
        "an inverse.",
    ),
    (
        r"equal division",
        "remainder",
        "An array is split into equal parts, but some rows are left over.",
    ),
    (
        r"bitwise_xor|operand.* for \^|Cannot perform 'r?xor'",
        "operator",
        "In Python, `^` is not a power. A power is written `**`.",
    ),
    (
        r"(bitwise_(and|or)|operand.* for [&|]|perform 'r(and|or)_'|"
        r"""truth value of).*\n.*[<>=] *[\w.'"]+ *[&|]""",
        "operator",
        "`&` and `|` are applied before comparisons. Put each comparison in parentheses.",
    ),
    (
        r"boolean (subtract|negative)|operator, with (two|a) bool",
        "operator",
        "Booleans cannot be subtracted or negated. Convert them to numbers, or compare them "
        "with `!=`.",
    ),
    (
        r"[Ss]ingular matrix|input matrix is singular",
        "singular",
        "The matrix that is inverted here is singular: it has no inverse.",
    ),
    (
        r"contains NaN\. (\w+) does not accept",
        "missing_values",
        r"Missing values (NaN) reach `\1`: they are not imputed in all the columns that it gets.",
    ),
    (
        r"non-finite values|float NaN to integer",
        "missing_values",
        "A missing value (NaN) is converted to an integer. Fill or drop it first.",
    ),
    (
        r"mask with non-boolean array containing NA|boolean value of NA",
        "missing_values",
        "A condition is missing (NaN) for some rows, so it is neither True nor False.",
    ),
    (
        r"'float' object has no attribute '(strip|lower|upper|split|replace|startswith|title)'",
        "missing_values",
        r"`\1` is called on a float and not on text. A missing value (NaN) is a float.",
    ),
    (
        r"did not converge|infs or NaNs|contains (NaN|infinity)",
        "missing_values",
        "The data holds NaN or infinity, which this function does not accept.",
    ),
    (
        r"zero-size array|empty sequence|is empty|empty list|with 0 sample|No objects to concat",
        "empty",
        "An array or list is empty here.",
    ),
    (
        r"'(tuple|list)' object cannot be interpreted",
        "not_an_integer",
        "A whole shape or list is used where one size is needed.",
    ),
    (
        r"list indices must be integers or slices, not tuple",
        "list_as_array",
        "A list is indexed like a 2-D array. Convert it to an array first.",
    ),
    (
        r"indices must be integers.*'?str\b",
        "index_error",
        "A list, a tuple or a string is indexed by name, like a dictionary.",
    ),
    (
        r"only integers|must be of integer|indices must be|interpreted as an integer|"
        r"tensors used as indices",
        "not_an_integer",
        "An index or a size must be an integer, and this one is not. `/`, `np.ceil` and "
        "`np.zeros` all give floats.",
    ),
    (
        r"list assignment index",
        "index_error",
        "An entry is assigned that the list does not have yet. A list grows with `append`.",
    ),
    (
        r"index (\d+) is out of bounds .*\n.*[\[,] *\1 *[\],]",
        "index_error",
        r"The index \1 is written into your code, but the array is too short for it. Your "
        "function must work for any size.",
    ),
    (
        r"index (\d+) is out of bounds .* size \1\n",
        "index_error",
        r"The index \1 is one past the end. Is the array too short, or "
        "does the loop run too far?",
    ),
    (
        r"Target \S+ is out of bounds",
        "index_error",
        "A class label is too large for the number of outputs. Labels are numbered from 0.",
    ),
    (
        r"IndexError.*out.of.(range|bounds)",
        "index_error",
        "An index is out of bounds. Look at the range of your loop, and at any fixed size.",
    ),
    (
        r"(truth value of|Boolean value of Tensor).*\n.*\b(and|or|not)\b",
        "array_as_number",
        "`and`, `or` and `not` test one value. On arrays, use `&`, `|` and `~`.",
    ),
    (
        r"(truth value of|Boolean value of Tensor).*\n.*(?<![\w.])(max|min)\(",
        "array_as_number",
        "Python's `max` and `min` compare single numbers. For arrays there are `maximum` and "
        "`minimum`, and the methods `.max` and `.min`.",
    ),
    (
        r"(truth value of|Boolean value of Tensor).*\n.*\b(if|elif|while|assert)\b",
        "array_as_number",
        "An `if` or a `while` tests one value, and is given a whole array. Use a boolean mask, "
        "`where`, `.any()` or `.all()`.",
    ),
    (
        r"truth value of|Boolean value of Tensor",
        "array_as_number",
        "An array is given where one value, True or False, is needed.",
    ),
    (
        r"(converted to Python scalars|must be real number, not|"
        r"convert the series).*\n.*\bmath\.",
        "array_as_number",
        "The `math` module takes one number at a time. NumPy's functions take whole arrays.",
    ),
    (
        r"converted to Python scalars|must be real number, not|convert the series|"
        r"cannot be converted to Scalar|array of size 1 to",
        "array_as_number",
        "A whole array is given where one number is needed.",
    ),
    (
        r"Cannot cast (ufunc|array)|Integers to negative integer powers|"
        r"can't be cast to the desired",
        "integer_storage",
        "An array with an integer dtype cannot hold fractions. Convert it to floats.",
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
        "The result is not connected to a tensor that requires a gradient. Look for `.item()`, "
        "`.detach()`, `no_grad` or a new tensor on the way.",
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
        r"must be Tensor, not|Tensor' and 'numpy|ndarray' and 'Tensor",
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
        r"Unknown label type|mix of \S+ and continuous|continuous is not supported",
        "not_labels",
        "Continuous values are given where class labels are needed.",
    ),
    (
        r"(could not convert string|invalid literal for|Unable to parse string)"
        r".*\n.*\b(astype|float|int|to_numeric)\(",
        "text_as_number",
        "Text that is not a number is converted to one, which raises. Such text must be cleaned "
        "first, or treated as missing.",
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
        r"'(torch.return_types.\w+)'|got \((torch.return_types)",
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
        r"[Cc]ould not convert string|agg function failed|to numeric|'str' and '(int|float)'|"
        r"'(int|float)' and 'str'|with string dtype|dtype 'str' does not",
        "text_as_number",
        "Text is used in arithmetic. Select only the numeric values, or convert them.",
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
        r"KeyError.*\n.*\] *[-+]= ",
        "missing_key",
        "An entry is added to before it exists. A new key needs a starting value.",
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
        r"""KeyError: (?:.Column not found: |')([^']{1,60})'.*\n.*['"]\1['"]""",
        "missing_key",
        r"There is no key, column or index label `\1`. Look at the spelling, and at what the "
        "table or dictionary holds here.",
    ),
    (
        r"KeyError: (-?\d+)\n.*\[(-?\d+|[ijk])\]",
        "missing_key",
        r"There is no key or index label `\1`. Square brackets look up a key of a dictionary or a "
        "label of a table, and never a position.",
    ),
    (
        r"KeyError: (?:np\.\w+\((?=.*\)$))?((?<=\()[^)]{1,60}|.{1,60})",
        "missing_key",
        r"The key or label `\1` is looked up, but was never stored. The case of a missing key is "
        "not handled.",
    ),
    (
        r"'(DataFrame|Series)' object has no attribute 'append'",
        "unknown_attribute",
        "pandas has removed `append`. Use `pd.concat`.",
    ),
    (
        r"'(builtin_function_or_method|method|function|numpy.ufunc|\S*ArrayFunctionDispatcher)'",
        "not_called",
        "A function is used as if it were a value. Call it, with parentheses.",
    ),
    (
        r"NoneType.*\n.*\.grad\b",
        "none_used",
        "`.grad` is None: `backward` has not run, or this tensor is not the leaf that requires "
        "the gradient.",
    ),
    (
        r"NoneType",
        "none_used",
        "A value is None. It was never set, or it comes from a function with no `return`, or "
        "from one that works in place, such as `shuffle`, `sort` or `inplace=True`.",
    ),
    (
        r"has no len|unsized object|iteration over a 0-d|'(numpy\.)?(float|"
        r"int)\d*' object (is not (it|sub)|has no att)",
        "number_as_array",
        "A single number is used as if it were an array.",
    ),
    (
        r"'tuple' object has no attribute|operand.*'tuple'",
        "list_as_array",
        "A tuple is used as if it were an array. Does a function return several values here?",
    ),
    (
        r"'list' object has no attribute '(shape|size|ndim|T|sum|mean|std|var|max|min|dot|arg\w+|"
        r"reshape|astype|ravel|flatten|transpose|cumsum)'|multiply sequence|operand.*'list'|"
        r"of 'list' and|only concatenate list",
        "list_as_array",
        "A list is used as if it were an array. Convert it with `np.array`.",
    ),
    (
        r"'(numpy.ndarray|DataFrame|Series|Tensor)' object is not callable",
        "not_callable",
        "An array is called like a function. Indices go in square brackets, a product needs "
        "its `*`, and `.T` takes no parentheses.",
    ),
    (
        r"'(tuple|torch.Size)' object is not callable",
        "not_callable",
        "A tuple is called like a function. `.shape` takes no parentheses.",
    ),
    (
        r"(keyword argument|invalid keyword).*\n.*(?<![\w.])(sum|max|min)\(.*axis",
        "signature",
        "Python's own `sum`, `max` and `min` have no `axis`. NumPy's have.",
    ),
    (
        r"object is not callable",
        "not_callable",
        "A value is called like a function. Is a `*` missing, or is a function's name reused "
        "for a variable?",
    ),
    (
        r"unexpected keyword argument '(dim|keepdim)'",
        "signature",
        r"`\1` is PyTorch's word. NumPy and pandas have `axis`, and NumPy has `keepdims`.",
    ),
    (
        r"unexpected keyword argument '(\w+)'",
        "signature",
        r"The function that is called has no parameter `\1`.",
    ),
    (
        r"(\w+)\(\) (missing \d+ required|takes .* (but|given)|received an invalid)"
        r".*\n.*(?<!self)\.\1\(",
        "signature",
        r"`\1` is given arguments that it does not take, or too few. Look at its documentation.",
    ),
    (
        r"([\w.]+)\(\) (missing \d+ required|takes .* (but|given))",
        "signature",
        r"`\1` is called with another number of arguments than it takes. Compare the call with "
        "its `def` line, and keep the starter's parameters.",
    ),
    (
        r"UnboundLocalError.*?'(\w+)'",
        "undefined_name",
        r"`\1` is read before it is given a value. Is it set only inside a loop or a branch "
        "that did not run?",
    ),
    (r"NameError.*?'(\w+)'", "undefined_name", r"The name `\1` is not defined."),
    (
        r"ndarray' object has no attribute '(append|extend|remove|pop|index|count|insert)'",
        "array_as_list",
        r"An array is used as if it were a list: it has no `\1`.",
    ),
    (
        r"Generator' object has no attribute '(\w+)'",
        "unknown_attribute",
        r"A random generator has no `\1`. Its methods are named differently from those of "
        "`np.random`.",
    ),
    (
        r"'(\w+)' object has no attribute '(\w+)'.*\n.*self\.\2\b",
        "unknown_attribute",
        r"`self.\2` is read, but it has not been set. Look at the spelling, and at where you "
        "store it.",
    ),
    (
        r"'([\w.]+)'( object)? has no attribute '(\w+)'",
        "unknown_attribute",
        r"`\1` has no `\3`. Look at the spelling, and at the type of this value.",
    ),
    (
        r"not support item assignment",
        "not_assignable",
        "An entry is assigned in a number, a tuple or a range. That needs a list or an array.",
    ),
    (
        r"unhashable type",
        "wrong_type",
        "A list or an array is used as a dictionary key, or put in a set.",
    ),
    (
        r"changed size during iteration",
        "wrong_type",
        "A dictionary or set is changed while a loop runs over it.",
    ),
    (
        r"ZeroDivisionError",
        "division_by_zero",
        "Something is divided by zero. Can a count or a sum be 0 here?",
    ),
    (r"OverflowError", "overflow", "A number overflows: it grows too large to store."),
    (
        r"math domain error|expected a (posi|nonn)",
        "domain",
        "A logarithm or a square root is given zero or a negative number.",
    ),
    (r"RecursionError", "recursion", "A function calls itself without end."),
    (
        r"NotImplementedError",
        "not_attempted",
        "A `raise NotImplementedError` is still reached. Delete it once you have written your "
        "code.",
    ),
    (r"AssertionError.*\nassert", "exception", "An `assert` in your code fails on this input."),
    (r"PermissionError", "blocked", "Graded code may not use other files, programs or networks."),
    (
        r"FileNotFoundError",
        "missing_file",
        "The grader does not have that file. Use the arguments.",
    ),
    (r"EOFError", "asks_for_input", "Graded code cannot use `input`. Use the arguments."),
    (r"SystemExit", "exits", "The function ends the program. It should return its result."),
    (
        r"\nraise\b",
        "exception",
        "Your own `raise` is reached on an input that is valid. Look at the condition before it.",
    ),
    (
        r"negative dimensions|with negative dimension",
        _SHAPES,
        "An array is made with a negative size. Look at how that size is computed.",
    ),
    (
        r"larger sample than population|kth.*out of bounds|index k out of range|n_neighbors <=",
        "index_error",
        "More items are asked for than there are.",
    ),
    (
        r"[Pp]robabilities (do not sum|are not non-neg|contain NaN)",
        "domain",
        "The probabilities are not valid: they must be at least zero, and sum to one.",
    ),
    (
        r"is not in list|x not in list",
        "missing_key",
        "A list is searched for an item that it lacks.",
    ),
    (r"StopIteration", "empty", "`next` is called on an iterator that has no items left."),
    (
        r"'(generator|zip|map|filter|dict_\w+|set)' object is not subscriptable",
        "wrong_type",
        r"A `\1` is indexed like a list. It has no positions.",
    ),
    (
        r"(?:operand type.*:|between instances of) '([\w.]+)' and '([\w.]+)'",
        "wrong_type",
        r"A `\1` and a `\2` are combined or compared. One of them is not what you meant.",
    ),
    (
        r"found element of type float|must be tuple of ints",
        "not_an_integer",
        "A size must be an integer, and this one is not. `/` gives a float.",
    ),
    (r"^(\w*)", "exception", r"Your code raises \1 before it returns."),
)
