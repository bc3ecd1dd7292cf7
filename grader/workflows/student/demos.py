"""A notebook's demos, which a student may run before they are ready."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def see_it_work() -> Iterator[None]:
    """Turn an unwritten function, a missing data file or a missing matplotlib into a sentence."""
    earlier = _figures()
    try:
        yield
    except BaseException as error:
        for number in _figures() - earlier:
            sys.modules["matplotlib.pyplot"].close(number)
        if not (sentence := _sentence(error)):
            raise
        print(sentence)


def _figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


def _sentence(error: BaseException) -> str | None:
    if isinstance(error, NotImplementedError):
        name = traceback.extract_tb(error.__traceback__)[-1].name
        return f"This needs `{name}`. Write it and run its cell, then run this one again."
    if isinstance(error, FileNotFoundError):
        # NumPy's readers name the file only in their message.
        name = os.path.basename(str(error.filename or error).removesuffix(" not found."))
        return f"This needs the file {name}, from your kit. Put it beside the notebook."
    if isinstance(error, ImportError) and (error.name or "").startswith("matplotlib"):
        return "This draws a figure, so it needs matplotlib. Run `%pip install matplotlib` first."
    return None
