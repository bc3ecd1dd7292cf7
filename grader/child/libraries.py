"""Importing slow libraries once, in a process that all their users are then forked from."""

import io
import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module


def preload(names: Sequence[str], home: str) -> None:
    """`home` is where they may keep their caches."""
    for variable in ("HOME", "TMPDIR", "TEMP", "MPLCONFIGDIR"):
        os.environ[variable] = home
    absent = [name for name in names if name not in sys.modules]
    for name in absent:
        with suppress(Exception):  # Code that needs it will meet the same error, and report it.
            import_module(name)
    if any(name in sys.modules for name in absent):
        with suppress(Exception):
            _use_once()
    tempfile.tempdir = None  # It is remembered, and each process has a folder of its own.


def _use_once() -> None:
    """They put off much of their loading until they are first used."""
    if pandas := sys.modules.get("pandas"):
        table = pandas.read_csv(io.StringIO("a,b\nx,1\ny,2"))
        repr(table.groupby("a").agg("mean").merge(table, on="b").describe())
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.plot([1, 2], label="a")
        pyplot.legend().figure.savefig(io.BytesIO(), format="png")
        if pandas:
            table.plot.bar()
        pyplot.close("all")
