"""What one submission may use."""

from msgspec import Struct

MIB = 1 << 20


class Limits(Struct, frozen=True, kw_only=True):
    """See docs/security.md for what each applies to."""

    cpu_seconds: float = 5.0
    wall_seconds: float = 120.0
    submission_seconds: float = 60.0
    memory_mib: int = 1024
    scratch_mib: int = 16
    output_chars: int = 5_000_000
    result_mib: int = 8
    result_depth: int = 16
