"""What one submission may use."""

from typing import Any

from msgspec import Struct
from msgspec.structs import force_setattr

MIB = 1 << 20
# An imported notebook's cell gets nbgrader's time, and its tables are larger than most results.
FOR_NOTEBOOKS: dict[str, Any] = {
    "cpu_seconds": 30,
    "submission_seconds": 120,
    "memory_mib": 2048,
    "scratch_mib": 256,
    "result_mib": 256,
}


class Limits(Struct, frozen=True, kw_only=True):
    """See docs/security.md for what each applies to."""

    cpu_seconds: float = 5.0
    wall_seconds: float = 120.0
    # Left at 0, it becomes 60, or the time of twelve calls where that is more.
    submission_seconds: float = 0.0
    # Left at 0, it becomes 1024.
    memory_mib: int = 0
    # Left at 0, it becomes `memory_mib` if that was given, and else what fits the usual container.
    gradescope_memory_mib: int = 0
    scratch_mib: int = 16
    output_chars: int = 5_000_000
    result_mib: int = 8
    result_depth: int = 16

    def __post_init__(self) -> None:
        if not self.gradescope_memory_mib:
            force_setattr(self, "gradescope_memory_mib", self.memory_mib or 400)
        if not self.memory_mib:
            force_setattr(self, "memory_mib", 1024)
        if not self.submission_seconds:
            force_setattr(self, "submission_seconds", max(60.0, 12 * self.cpu_seconds))
