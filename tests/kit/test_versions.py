"""A student is warned when their code needs something newer than the grader has."""

import subprocess
import sys
from dataclasses import replace

import msgspec
import pytest
from commands import grader
from kit.sample import RIGHT

from grader.key.records import Offer
from grader.kit import recording, versions
from grader.protocol.work import Cell, Source

RECORDING = f"{recording.FOLDER}/lines{recording.SUFFIX}"
NEWER = RIGHT + "\ndef double(x):\n    return np.multiply(2, x)\n"


def from_an_older_machine(path):
    """As if its Python were 3.9, and its NumPy 1.0, without a few of today's functions."""
    made = msgspec.msgpack.decode(path.read_bytes(), type=recording.Recording)
    gone = {"multiply", "norm", "pairwise", "random"}
    offers = {
        module: Offer((1, 0) if "numpy" in module else (3, 9), tuple({*offer.names} - gone))
        for module, offer in made.offers.items()
    }
    return msgspec.structs.replace(made, python=(3, 9), offers=offers)


@pytest.fixture(scope="module")
def older(released):
    return recording.play(from_an_older_machine(released / RECORDING))


def warnings(text, practice):
    return versions.too_new([Source("work.py", (Cell(None, text),))], practice)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "import numpy\nnumpy.multiply(1, 2)",
            "line 2: the grader has numpy 1.0, with no `numpy.m",
        ),
        ("from numpy import linalg as la\nla.norm(x)", "no `numpy.linalg.norm`"),
        ("from itertools import (\n  chain,\n  pairwise as p)", "Python 3.9, with no `itertools.p"),
        ("print(f'{np.linalg.norm(x)}')", "no `numpy.linalg.norm`"),
        (
            'x = 1\nprint(f"{"rows"}: {x}")',
            "line 2: this needs Python 3.12, and the grader has 3.9",
        ),
        ("def first[T](x: list[T]): ...", "needs Python 3.12"),
        ("try: pass\nexcept* OSError: pass", "needs Python 3.11"),
    ],
)
def test_what_is_too_new_is_named_once(older, text, words):
    (warning,) = warnings(f"{text}\n{text}", older)
    assert words in warning


@pytest.mark.parametrize(
    "text",
    [
        "np.mean(x)  # or np.multiply\n'np.multiply'",
        "np.mutliply(x), np.random.rand(), self.np.multiply, torch.multiply, np.__version__",
        "import torch as np\nnp.multiply(x)",
        '"""\ntype x = the input\ndef f[i]\n"""',
        """print(f"{x['a']} {{", "}", f'{x:{width}}\\n{y}')""",
    ],
)
def test_other_code_is_left_alone(older, text):
    assert warnings(text, older) == []


def test_a_recording_cannot_have_any_module_imported(older):
    practice = replace(older, offers={"this": Offer((0, 0), ())})
    assert warnings("import this\nthis.s", practice) == []
    assert "this" not in sys.modules


@pytest.mark.thorough
def test_the_command_and_a_notebook_warn_though_the_checks_pass(kit):
    (kit / "lines.py").write_text(NEWER)
    assert "another way" not in grader("check", cwd=kit).stdout
    path = kit / RECORDING
    path.write_bytes(msgspec.msgpack.encode(from_an_older_machine(path)))
    assert "no `numpy.multiply`" in " ".join(grader("check", cwd=kit).stdout.split())
    (kit / "cells.py").write_text(f"{NEWER}\nimport grader\ngrader.check('lines', 'double')")
    printed = subprocess.check_output([sys.executable, "cells.py"], cwd=kit, text=True)
    assert "`double`, line 2: the grader has numpy 1.0" in " ".join(printed.split())
