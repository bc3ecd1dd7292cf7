"""The judge's part: it starts the two processes, carries messages between them, and keeps time."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.errors import CourseError
from grader.limits import Limits
from grader.master.script import Materials, Script
from grader.notebook.align import Alignment
from grader.notebook.folder import UNPICKLES
from grader.notebook.messages import Began, StudentJob, TestJob, TurnResult
from grader.protocol import wire
from grader.protocol.messages import read_frame
from grader.protocol.steps import read_reply, reply_frames
from grader.sandbox.sandbox import Child, Sandbox, Stopped
from grader.scorecard import Stop

_FROM_THE_TESTS = msgspec.msgpack.Decoder(bytes | Began | TurnResult)
_SERVER = "grader.notebook.process"
# A kit names the modules too, and importing is running. So only these are imported unconfined.
_PRELOADED = re.compile(
    r"(numpy|scipy|pandas|matplotlib|seaborn|sklearn|statsmodels|torch|sympy|networkx|pytest|nltk"
    r"|datascience|plotly|altair|PIL|skimage|xgboost|lightgbm|ipywidgets|IPython|tqdm|unittest"
    r"|hashlib|json|csv|inspect|statistics|fractions|decimal)(\.(?!tests\b|conftest|setup)[a-zA-Z]\w*)*"
)
_MOST_RESTARTS = 4
# Time for the student's own timer to go off first, which costs one cell and not the process.
_GRACE_SECONDS = 2


class Notebook(Struct, frozen=True):
    """All that it takes to grade work for an imported master."""

    script: Script
    materials: Materials

    def public(self) -> "Notebook":
        own = self.materials
        test_files = {name: data for name, data in own.test_files.items() if name in own.files}
        return Notebook(self.script.public(), replace(own, test_files=test_files))


@dataclass
class NotebookRun:
    """`verdicts` are by turn. A turn that has none was never reached."""

    verdicts: dict[int, TurnResult] = field(default_factory=dict)
    seconds: float = 0.0
    longest: float = 0.0
    is_out_of_time: bool = False
    by_wall_clock: bool = False

    def verdict(self, turn: int) -> TurnResult:
        return self.verdicts.get(turn) or TurnResult(stop="timeout")


def preloaded(materials: Materials) -> tuple[str, ...]:
    return _SERVER, *filter(_PRELOADED.fullmatch, materials.imports)


def run_notebook(
    sandbox: Sandbox,
    notebook: Notebook,
    work: Alignment,
    path: str,
    files: Mapping[str, bytes],
    drawn: Collection[int] = (),
    limits: Limits | None = None,
) -> NotebookRun:
    """In two new processes. After a crash it starts again, without the turn that caused it."""
    script, materials, run = notebook.script, notebook.materials, NotebookRun()
    code = [*(cell.text for cell in work.cells), *_modules(files)]
    words = frozenset(word for text in code for word in re.findall(r"[^\W\d]\w*", text))
    is_beside = any(test.beside for test in script.tests)
    own = materials.placed(
        {**files, **materials.files, **(materials.test_files if is_beside else {})}
    )
    imports = preloaded(materials)
    student_sandbox, examiners = (
        sandbox.sibling(name, "notebook", imports) for name in ("cells", "tests")
    )
    testing = [*(one.source for one in script.tests), *_modules(materials.test_files)]
    testing += [source for slot in script.slots for source in slot.shared]
    shares_files = not any(map(UNPICKLES.search, testing))
    stopped: dict[int, Stop] = {}
    while len(stopped) <= _MOST_RESTARTS and not run.is_out_of_time:
        job = TestJob(
            script,
            work.turns,
            materials.folder,
            materials.seed,
            words,
            stopped,
            frozenset(drawn),
            shares_files,
            frozenset(materials.test_files),
        )
        with (
            student_sandbox.child(own) as student_side,
            examiners.child(materials.placed(materials.test_files)) as examiner,
        ):
            student_side.write(
                msgspec.msgpack.encode(StudentJob(path, work.cells, materials.folder))
            )
            examiner.write(msgspec.msgpack.encode(job))
            failure = _relay(student_side, examiner, len(work.turns), limits or sandbox.limits, run)
        if not failure or failure[0] in stopped:
            break
        turn, stop = failure
        stopped[turn], run.verdicts[turn] = stop, TurnResult(stop=stop)
    return run


def _relay(
    student_side: Child, examiner: Child, turns: int, limits: Limits, run: NotebookRun
) -> tuple[int, Stop] | None:
    """The turn that could not be finished, if there is one."""
    before, turn, start, allowed = run.seconds, -1, 0.0, limits.cpu_seconds
    try:
        while turns:
            message = _read(examiner, limits, allowed)
            spent = student_side.spent + examiner.spent
            run.seconds, run.longest = before + spent, max(run.longest, spent - start)
            if isinstance(message, Began):
                turn, start, allowed = message.turn, spent, message.seconds + _GRACE_SECONDS
            elif isinstance(message, TurnResult):
                run.verdicts[turn], turns = message, turns - 1
            else:
                left = min(allowed, limits.submission_seconds - run.seconds)
                if left <= 0 or spent - start > 2 * allowed:
                    raise Stopped("timeout")
                student_side.write(message)
                examiner.write(
                    reply_frames(student_side.receive(partial(read_reply, limits=limits), left))
                )
    except Stopped as stopped:
        if turn < 0:
            raise CourseError(f"The tests' process could not start ({stopped.stop}).") from None
        run.seconds = before + student_side.spent + examiner.spent
        run.is_out_of_time = run.seconds >= limits.submission_seconds
        run.by_wall_clock |= stopped.by_wall_clock
        return turn, stopped.stop
    return None


def _modules(files: Mapping[str, bytes]) -> Iterator[str]:
    return (data.decode(errors="replace") for name, data in files.items() if name.endswith(".py"))


def _read(examiner: Child, limits: Limits, seconds: float) -> bytes | Began | TurnResult:
    data = examiner.receive(lambda stream: read_frame(stream, 2 * wire.max_size(limits)), seconds)
    try:
        message: bytes | Began | TurnResult = _FROM_THE_TESTS.decode(data)
    except (msgspec.DecodeError, TypeError, ValueError):
        raise Stopped("crashed") from None
    return message
