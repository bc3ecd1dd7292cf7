"""Otter Assign's rules: raw cells open and close blocks, and comments mark solutions."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import msgspec

from grader.master.otter_blocks import BOUNDARY, CONFIG, settings, with_blocks
from grader.master.regions import Malformed, MasterCell, Reading, Region, as_markdown
from grader.master.script import Item, MasterTest, Slot

RESPONSE = "_Type your answer here, replacing this text._"
_SOLUTION = Region("solution region", r"^\s*# ?BEGIN SOLUTION", r"# ?END SOLUTION\s*$")
_IGNORED = Region("ignored region", r"^\s*#\s*(?i:BEGIN\s*IGNORE)", r"# END IGNORE\s*$")
_PLUGIN = Region("plugin", r"# BEGIN PLUGIN\s*$", r"# END PLUGIN\s*$")
_TEST_CONFIG = Region(
    "test config", r"#\s*(?i:BEGIN\s*TEST\s*CONFIG)", r"#\s*(?i:END\s*TEST\s*CONFIG)"
)
_DROPPED_LINE = re.compile(r"# ?(SOLUTION NO PROMPT\W*|BEGIN PROMPT|END PROMPT|SEED)\s*$")
_SOLUTION_LINE = re.compile(r"(\s*)((?:[\w.]+(?:\[.*?\])*(?:,\s*)?)+\s*=(?!=))?.*# ?SOLUTION")
_WRITTEN_SOLUTION = re.compile(r"^(<strong>|\*\*)solution:?(</strong>|\*\*)", re.I | re.M)
# Settings that would change a mark or a hand-in, by the section that holds them.
_UNSUPPORTED = {
    "plugins": "plugins are not run",
    "score_threshold": "score_threshold is not applied, so marks are not all or nothing",
    "points_possible": "points_possible is not applied. Marks are out of the questions' points",
    "grade_from_log": "grade_from_log is not supported. The notebook itself is run",
    "show_hidden": "show_hidden is not applied. Students see only whether a hidden test passed",
    "requirements": "its requirements are not installed. Put them in the course's requirements.txt",
    "environment": "its conda environment is not installed. Use the course's requirements.txt",
    **dict.fromkeys(
        ("pdf", "solutions_pdf", "template_pdf"),
        "no PDF is made. Written answers are marked with `grader review`",
    ),
}


def is_master(cells: Sequence[MasterCell]) -> bool:
    return any(BOUNDARY.match(cell.text) for cell in with_blocks(cells) if cell.type == "raw")


@dataclass
class _Question:
    cell: MasterCell
    settings: dict[str, Any]
    answers: list[int] = field(default_factory=list)
    cases: list[MasterCell] = field(default_factory=list)
    prompt: list[str] = field(default_factory=list)
    has_prompt: bool = False


def read(cells: Sequence[MasterCell], assignment: str, folder: Path) -> Reading:
    """`folder` holds the files that lay beside the master."""
    reader = _Reader(assignment, folder)
    for cell in with_blocks(cells):
        if cell.type == "raw" and CONFIG.match(cell.text):
            reader.configure(cell)
        elif cell.type == "raw" and (boundary := BOUNDARY.match(cell.text)):
            reader.cross(cell, boundary[1].lower(), boundary[2].lower())
        elif not re.match(r"##?\s*ignore", cell.text, re.IGNORECASE):
            reader.add(cell)
    if reader.blocks:
        name, cell = reader.blocks[-1]
        raise Malformed(cell.number, f"this block is never closed. Add `# END {name.upper()}`.")
    return reader.reading


class _Reader:
    def __init__(self, assignment: str, folder: Path) -> None:
        self._assignment, self._folder = assignment, folder
        self.reading = Reading()
        self.blocks: list[tuple[str, MasterCell]] = []
        self._question: _Question | None = None
        self._names: dict[str, int] = {}
        self._config: dict[str, Any] = {}

    def configure(self, cell: MasterCell) -> None:
        config = settings(cell, cell.text)
        if name := config.get("config_file"):
            try:
                config = settings(cell, (self._folder / str(name)).read_text("utf-8")) | config
            except (OSError, ValueError):
                raise Malformed(cell.number, f"its config_file, {name}, cannot be read.") from None
            self.reading.secret_files.append(str(name))
        self._config, generate = config, _section(config, "generate")
        used = (key for key in _UNSUPPORTED if config.get(key) or generate.get(key))
        for message in dict.fromkeys(_UNSUPPORTED[key] for key in used):
            self.reading.note(cell, f"{message}.")
        self.reading.files += _names(config, "files")
        self.reading.secret_files += _names(config, "autograder_files")
        self.reading.student_files += _names(config, "student_files")
        seeding = _section(config, "seed")
        seed = seeding.get("autograder_value", generate.get("seed", config.get("seed")))
        if type(seed) is int and (
            variable := seeding.get("variable", generate.get("seed_variable"))
        ):
            self.reading.prelude = f"{variable} = {seed}"
        elif type(seed) is int:
            self.reading.prelude = f"__import__('numpy').random.seed({seed})\n"
            self.reading.prelude += f"__import__('random').seed({seed})"

    def cross(self, cell: MasterCell, side: str, block: str) -> None:
        inside = [name for name, _ in self.blocks]
        if side == "end":
            if inside[-1:] != [block]:
                cause = f"the {inside[-1]} block is still open" if inside else "none is open"
                raise Malformed(cell.number, f"it ends a {block} block, but {cause}.")
            self.blocks.pop()
            if block == "question" and self._question:
                self._finish(self._question)
            return
        if inside != ([] if block == "question" else ["question"]):
            where = (
                f"inside a {inside[-1]} block. End that first" if inside else "outside a question"
            )
            raise Malformed(cell.number, f"it begins a {block} block {where}.")
        self.blocks.append((block, cell))
        if block == "question":
            self._question = _Question(cell, settings(cell, cell.text))
            if not (name := str(self._question.settings.get("name") or "")):
                raise Malformed(cell.number, "the question has no name. Add `name: q1`.")
            if self._names.setdefault(name, cell.number) != cell.number:
                problem = f"its name, {name}, is also that of the question in cell"
                raise Malformed(cell.number, f"{problem} {self._names[name]}. Give each its own.")

    def add(self, cell: MasterCell) -> None:
        if _PLUGIN.spans(cell):
            self.reading.note(cell, "its plugin is not run.")
        text = _IGNORED.replaced(replace(cell, text=_PLUGIN.replaced(cell)))
        cell = replace(cell, text=re.sub(r"(?m)^.*# IGNORE[ \t]*$\n?", "", text))
        block, question = self.blocks[-1][0] if self.blocks else "", self._question
        if block == "tests" and question:
            if cell.type != "code":
                raise Malformed(cell.number, "a block of tests may contain only code cells.")
            question.cases += [cell] if cell.text.strip() else []
        elif slot := self._code(cell, block) if cell.type == "code" else self._text(cell, block):
            if question and block and slot.kind == "answer":
                question.answers.append(len(self.reading.slots))
            self.reading.slots.append(slot)

    def _code(self, cell: MasterCell, block: str) -> Slot:
        starter = _blanked(cell)
        is_answer = block in ("solution", "prompt") or "SOLUTION" in cell.text != starter
        seeding = _section(self._config, "seed")
        if variable := seeding.get("variable"):
            line = rf"(?m)^([ \t]*{re.escape(str(variable))})[ \t]*=.*"
            starter = re.sub(line, rf"\1 = {seeding.get('student_value')}", starter)
        if self._question and block == "solution":
            self._question.prompt.append(f"**Solution**\n\n{as_markdown(cell.text, 'code')}")
        return cell.slot("answer" if is_answer else "locked" if block else "given", starter)

    def _text(self, cell: MasterCell, block: str) -> Slot | None:
        question, tags = self._question if block else None, cell.stored.get("metadata", {})
        is_solution = block == "solution" and "otter_include" not in tags.get("tags", ())
        is_solution |= bool(_WRITTEN_SOLUTION.search(cell.text))
        if question and block != "prompt":
            question.prompt.append(cell.text)
        if not is_solution:
            if question and block == "prompt":
                question.has_prompt = True
            return cell.slot("answer" if block == "prompt" else "text", cell.text)
        if not question or question.has_prompt or not question.settings.get("manual"):
            return None
        question.has_prompt = True
        return replace(cell, stored={}).slot("answer", RESPONSE)

    def _finish(self, question: _Question) -> None:
        cell, own = question.cell, question.settings
        name, points, is_manual = str(own["name"]), own.get("points"), bool(own.get("manual"))
        cases = [self._case(name, at, one) for at, one in enumerate(question.cases, 1)]
        try:
            shares = _shares(points, [given for _, given in cases]) if cases else []
            points = 0.0 if cases else float(points if points is not None else not is_manual)
        except (TypeError, ValueError) as error:
            raise Malformed(cell.number, f"the points of {name} do not fit: {error}.") from None
        if not (cases or is_manual):
            self.reading.note(cell, f"{name} has no tests, so a person marks it.")
        elif cases and is_manual:
            self.reading.note(cell, f"{name} is manual and has tests. They give all its points.")
        item = Item(name, tuple(question.answers), all_or_nothing=bool(own.get("all_or_nothing")))
        if is_manual or not cases:
            prompt, is_task = "\n\n".join(question.prompt), not question.answers
            item = Item(name, item.slots, True, points, prompt, is_task)
        self.reading.items.append(item)
        if cases:
            pairs = zip(cases, shares, strict=True)
            tests = tuple(msgspec.structs.replace(test, points=share) for (test, _), share in pairs)
            is_public = any(not test.hidden_lines for test in tests) and own.get("check_cell", True)
            check = f'grader.check("{self._assignment}", "{name}")' if is_public else ""
            number = question.cases[0].number
            self.reading.slots.append(Slot(number, "test", check, grade_id=name, tests=tests))

    def _case(self, question: str, number: int, cell: MasterCell) -> tuple[MasterTest, Any]:
        """The test, and the points that it names for itself, if any."""
        first, spans = cell.lines[0], _TEST_CONFIG.spans(cell)
        own = settings(cell, "\n".join(cell.lines[spans[0][0] : spans[0][-2]])) if spans else {}
        is_hidden = first.lstrip().startswith("#") and re.search(r"\bhidden\b", first, re.I)
        source, style = _TEST_CONFIG.replaced(cell), "doctest"
        if _section(self._config, "tests").get("ok_format") is False:
            source, style = _with_its_call(cell, source), "function"
        test = MasterTest(
            question,
            f"Test {number}.",
            0,
            source,
            "doctest" if style == "doctest" else "function",
            frozenset(range(1, source.count("\n") + 2) if own.get("hidden", is_hidden) else ()),
            _saved_output(cell),
            str(own.get("success_message") or ""),
            str(own.get("failure_message") or ""),
        )
        return test, own.get("points")


def _section(config: Mapping[str, Any], key: str) -> dict[str, Any]:
    return found if isinstance(found := config.get(key), dict) else {}


def _names(config: Mapping[str, Any], key: str) -> list[str]:
    return list(map(str, found)) if isinstance(found := config.get(key), list) else []


def _blanked(cell: MasterCell) -> str:
    def lines() -> Iterator[str]:
        spans = _SOLUTION.spans(cell)
        starts, inside = {span[0] for span in spans}, {n for span in spans for n in span}
        for number, line in enumerate(cell.lines, 1):
            if number in starts and "BEGIN" in line and "NO PROMPT" not in line:
                yield f"{line[: line.index('#')]}..."
            elif number not in inside and not _DROPPED_LINE.search(line):
                found = _SOLUTION_LINE.match(line) if "SOLUTION" in line else None
                yield f"{found[1]}{found[2] or ''}{' ' * bool(found[2])}..." if found else line

    return "\n".join(lines())


def _with_its_call(cell: MasterCell, source: str) -> str:
    """Otter passes a test function the variables that its parameters name."""
    try:
        function = ast.parse(source).body[0]
    except (SyntaxError, IndexError):
        function = None
    if not isinstance(function, ast.FunctionDef):
        raise Malformed(cell.number, "with `ok_format: false`, a test must be one function.")
    names = ("globals()" if one.arg == "env" else one.arg for one in function.args.args)
    definition = "\n".join(source.split("\n")[: function.end_lineno])
    return f"{definition}\n{function.name}({', '.join(names)})"


def _saved_output(cell: MasterCell) -> str | None:
    outputs = [one for one in cell.stored.get("outputs") or () if one.get("name") != "stderr"]
    if not outputs and cell.stored.get("execution_count") is None:
        return None
    results = (one.get("data", {}) for one in outputs if one.get("output_type") == "execute_result")
    printed = "".join("".join(one.get("text", "")) for one in outputs)
    return printed + "".join("".join(data.get("text/plain", "")) for data in results)


def _shares(total: Any, given: list[Any]) -> list[float]:
    """Cases that name no points share what the others leave of the question's, or else one."""
    if isinstance(total, dict):
        total = total.get("each", 1) * len(given)
    elif isinstance(total, list):
        if len(total) != len(given):
            raise ValueError(f"it lists {len(total)} values for {len(given)} tests")
        given, total = total, None
    named, others = sum(float(one or 0) for one in given), given.count(None)
    left = float(not named) if total is None else float(total) - named
    if left < -1e-9 or any(float(one or 0) < 0 for one in given):
        raise ValueError("its tests have more points than it has")
    exact = (left / others if one is None else float(one) for one in given)
    # Thirds must still add up to the whole.
    marks = (round(mark, 4) for mark in accumulate(exact, initial=0.0))
    return [round(high - low, 4) for low, high in pairwise(marks)]
