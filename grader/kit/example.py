"""A failing example as real values, for a student to call their function with."""

from typing import Any

from grader.grading.examples import show
from grader.key.records import Trial
from grader.protocol import wire


class Example:
    """One call: `args` to call your function with, each argument by name, and `expected`.

    Each use gives new copies, so a function that changes them does no harm.
    """

    def __init__(self, trial: Trial) -> None:
        self._trial = trial

    @property
    def args(self) -> tuple[Any, ...]:
        return tuple(wire.decode(self._trial.call.request)[1])

    @property
    def script(self) -> Any:
        """None, unless the check calls `script(your_function, *args)`."""
        return wire.decode(self._trial.call.request)[0]

    @property
    def expected(self) -> Any:
        return wire.decode(wire.encode(self._trial.expected))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._trial.named_args:
            raise AttributeError(f"The example has no {name!r}, only `args` and `expected`.")
        return self.args[self._trial.check.parameters.index(name)]

    def __repr__(self) -> str:
        call = "example.script({}, *example.args)" if self.script else "{}(*example.args)"
        values = {**self._trial.named_args, "expected": self._trial.expected}
        lines = [f"  example.{name} = {show(value)}" for name, value in values.items()]
        return "\n".join([f"An example to try, with {call.format(self._trial.call.name)}:", *lines])
