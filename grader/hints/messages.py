"""What the exceptions of Python and NumPy mean, and those that other libraries share with them."""

from grader.hints.library_messages import OF_LIBRARIES

_SHAPES = "shape_error"
# A pattern, its cause and its hint, which may quote the pattern's groups. The first that is found
# in "Kind: text" wins. After a line break, a pattern goes on in the student's line of code.
EXPLANATIONS = (
    *OF_LIBRARIES,
    (
        r"(operand.*'tuple'|'tuple' object cannot be interpreted).*\n.*\.shape\b(?!\[)",
        "list_as_array",
        "`.shape` is a tuple of sizes, and is used where a single number is needed.",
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
        r"matmul: .*(size 0 |from 0\))|\(0,\).*not aligned",
        _SHAPES,
        "One of two arrays that are combined is empty. A slice such as `a[:-0]` has no entries.",
    ),
    (
        r"mat1 and mat2 shapes.*\n(?!.*(@|matmul|mm\())",
        _SHAPES,
        "A linear layer is given another number of features than it takes. Look at what feeds it.",
    ),
    (
        r"matmul: |not aligned|mat1 and mat2 shapes|size mismatch, got|Dot product shape|"
        r"inconsistent tensor size",
        _SHAPES,
        "The inner sizes of a matrix product do not match: it needs shapes (a, b) and (b, c). "
        "Work out the shape that each factor should have.",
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
        "An array is stored in an entry that holds one number.",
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
        r"invalid index to scalar",
        _SHAPES,
        "A single number is indexed like an array. Is one entry used in place of the whole?",
    ),
    (
        r"AxisError|too many indices|Dimension out of range|"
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
        r"non-finite values|float NaN to integer",
        "missing_values",
        "A missing value (NaN) is converted to an integer. Fill or drop it first.",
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
        r"Cannot cast array data from dtype\('float\d+'\) to dtype\('int",
        "not_an_integer",
        "An array of floats is given where integers, such as labels or counts, are needed.",
    ),
    (
        r"Cannot cast (ufunc|array)|Integers to negative integer powers|"
        r"can't be cast to the desired",
        "integer_storage",
        "An array with an integer dtype cannot hold fractions. Convert it to floats.",
    ),
    (
        r"(could not convert string|invalid literal for|Unable to parse string)"
        r".*\n.*\b(astype|float|int|to_numeric)\(",
        "text_as_number",
        "Text that is not a number is converted to one, which raises. Such text must be cleaned "
        "first, or treated as missing.",
    ),
    (
        r"[Cc]ould not convert string|agg function failed|to numeric|'str' and '(int|float)'|"
        r"'(int|float)' and 'str'|with string dtype|dtype 'str' does not",
        "text_as_number",
        "Text is used in arithmetic. Select only the numeric values, or convert them.",
    ),
    (
        r"KeyError.*\n.*\] *[-+]= ",
        "missing_key",
        "An entry is added to before it exists. A new key needs a starting value.",
    ),
    (
        r"""KeyError: (?:.Column not found: |')([^']{1,60})'.*\n.*['"]\1['"]""",
        "missing_key",
        r"There is no key, column or index label `\1`. Look at what the table or dictionary "
        "holds here.",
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
        r"(?<!argument )'(builtin_function_or_method|method|function|numpy.ufunc|"
        r"\S*ArrayFunctionDispatcher)'",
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
        r"'(generator|zip|map|filter)' has no len",
        "wrong_type",
        r"A `\1` has no length. It is an iterator, and not a list.",
    ),
    (
        r"'(numpy\.)?int\d*' object is not iterable.*\n.*\bfor .* in ([\w.]+|len\(\w+\)) *[:\])]",
        "number_as_array",
        r"A loop runs over `\2`, which is one number. To count up to it, use `range`.",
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
        r"Values of the types `\1` and `\2` cannot be combined or compared in this way.",
    ),
    (
        r"found element of type float|must be tuple of ints",
        "not_an_integer",
        "A size must be an integer, and this one is not. `/` gives a float.",
    ),
    (
        r"can only concatenate str|expected str instance",
        "text_as_number",
        "Text is joined to something that is not text.",
    ),
    (
        r"not positive definite",
        "singular",
        "The matrix is not positive definite, as a covariance or a kernel matrix must be.",
    ),
    (
        r"axes don't match array|^\w+: permute|only one dimension can be inferred|"
        r"must be a 3D tensor",
        _SHAPES,
        "The number of axes that is given does not fit this array.",
    ),
    (
        r"zero-dimensional (arrays|tensor).* concatenated",
        _SHAPES,
        "Single numbers are concatenated. Only arrays with an axis can be.",
    ),
    (
        r"doesn't define __round__",
        "array_as_number",
        "Python's `round` takes one number. An array has a `round` of its own.",
    ),
    (
        r"ufunc '(\w+)' (not supported for|did not contain)",
        "wrong_type",
        r"`\1` is given values that are not plain numbers, such as text or objects.",
    ),
    (r"^(\w*)", "exception", r"Your code raises \1 before it returns."),
)
