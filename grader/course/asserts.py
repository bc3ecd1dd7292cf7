"""Compiling a course's code so that a failed `assert` is explained as pytest explains it."""

import ast
from functools import cache
from types import CodeType
from typing import Any


def compile_with_asserts(source: str, filename: str, flags: int = 0) -> CodeType:
    from _pytest.assertion import rewrite, util

    tree = ast.parse(source, filename)
    rewrite.rewrite_asserts(tree, source.encode(), filename)
    util._reprcompare = util._reprcompare or _compare
    code: CodeType = compile(tree, filename, "exec", flags, dont_inherit=True)
    return code


def _compare(operator: str, left: Any, right: Any) -> str | None:
    """Which items differ. It is the hook that pytest sets for each test."""
    lines = _config().hook.pytest_assertrepr_compare(
        config=_config(), op=operator, left=left, right=right
    )
    kept = [line for line in (lines[0] if lines else ()) if not line.startswith("Use -v")][:8]
    return "\n~".join(line.replace("\n", "\\n") for line in kept).replace("%", "%%") or None


@cache
def _config() -> Any:
    import pytest
    from _pytest import assertion, config

    found: Any = config.Config(pytest.PytestPluginManager())
    found.pluginmanager.register(assertion)
    # What a run from the command line would have had from its options and its terminal.
    found.get_verbosity = lambda *_: 0
    found.get_terminal_writer = lambda: type(
        "Plain", (), {"_highlight": lambda _, text, *a, **k: text}
    )()
    return found
