"""The life of either of a notebook's two processes. Its first message says which it is."""

import io
import os
import sys
from typing import IO, Any

import cloudpickle  # type: ignore[import-untyped]  # noqa: F401 - While it can still be read.
import msgspec

from grader.child.calls import Printout
from grader.child.objects import Objects
from grader.notebook.examiner import Examiner
from grader.notebook.kernel import Kernel
from grader.notebook.messages import SearchJob, StudentJob, TestJob
from grader.notebook.search import search
from grader.protocol.messages import Setup, frame, read_frame
from grader.protocol.steps import Reply, Step, read_reply, reply_frames
from grader.testing.session import Ended

_JOB = msgspec.msgpack.Decoder(StudentJob | TestJob | SearchJob)


class _Objects(Objects):
    """A test that replaces the student's `sys.stdout` in one step expects that to last."""

    _stdout: Any = None

    def _answer(self, step: Step) -> bytes:
        sys.stdout = self._stdout or sys.stdout
        try:
            return super()._answer(step)
        finally:
            self._stdout = None if isinstance(sys.stdout, Printout) else sys.stdout


def serve(inbox: IO[bytes], outbox: IO[bytes], setup: Setup) -> None:
    def send(data: bytes) -> None:
        outbox.write(data)
        outbox.flush()

    def to_the_tests(reply: Reply) -> bytes:
        send(reply_frames(reply))
        return read_frame(inbox)

    def to_the_judge(message: object) -> None:
        send(frame(msgspec.msgpack.encode(message)))

    def to_the_student(step: bytes) -> Reply:
        to_the_judge(step)
        reply = read_reply(io.BytesIO(read_frame(inbox)), setup.limits)
        if reply.stop:
            raise Ended(reply.stop)
        return reply

    job = _JOB.decode(read_frame(inbox))
    os.makedirs(job.folder, exist_ok=True)
    os.chdir(job.folder)
    if isinstance(job, TestJob):
        Examiner(job, setup.limits, to_the_student, to_the_judge).run()
        read_frame(inbox)
    elif isinstance(job, SearchJob):
        for found in search(job, Kernel(job.work).space, setup.limits):
            send(frame(msgspec.json.encode(found)))
        read_frame(inbox)
    else:
        kernel = Kernel(job)
        _Objects(kernel.look_up, to_the_tests, setup.limits, kernel).serve_test(read_frame(inbox))
