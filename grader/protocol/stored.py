"""A large call, kept in a file with no name, so that an answer key need not fit in memory."""

import mmap
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from grader.errors import CourseError


class StoredCall:
    """It stands in for a `Call`."""

    def __init__(self, name: str, request: bytes) -> None:
        self.name, self.size = name, len(request)
        try:
            with tempfile.TemporaryFile() as file:
                file.write(request)
                file.flush()
                # Unlike a file's position, a map can be shared by a batch's forked workers.
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            advice = "Set TMPDIR to a folder with more room."
            raise CourseError(f"its inputs cannot be stored: {error.strerror}. {advice}") from error

    @contextmanager
    def opened(self) -> Iterator[memoryview]:
        yield memoryview(self._map)
        if sys.platform != "win32":
            self._map.madvise(mmap.MADV_DONTNEED)

    @property
    def request(self) -> bytes:
        with self.opened() as request:
            return bytes(request)
