"""Keeping the files of a hand-in from being imported in place of a library.

Python looks first in the current folder or the script's, where a hand-in may have a `numpy.py`.
This module must therefore import only what Python has loaded before any script starts.
"""

import os
import sys


class InstalledOnly:
    """Takes those two folders off `sys.path` for the length of a `with` block."""

    def __enter__(self) -> None:
        near, main = {os.path.realpath("")}, vars(sys.modules["__main__"])
        # What `-m` runs has a spec, and may lie among the libraries themselves.
        if main.get("__file__") and not main.get("__spec__"):
            near.add(_folder(main["__file__"]))
        near -= {_folder(os.__file__), os.path.dirname(_folder(__file__))}
        self._removed = [
            (index, entry)
            for index, entry in enumerate(sys.path)
            if os.path.realpath(entry) in near
        ]
        for index, _ in reversed(self._removed):
            del sys.path[index]

    def __exit__(self, *_: object) -> None:
        for index, entry in self._removed:
            sys.path.insert(index, entry)


def _folder(file: str) -> str:
    return os.path.dirname(os.path.realpath(file))
