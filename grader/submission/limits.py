"""How much one submission may hold. docs/submissions.md lists the same figures."""

from grader.limits import MIB
from grader.scorecard import Refusal

FILE_BYTES = 128 * MIB
TOTAL_BYTES = 256 * MIB
CODE_CHARACTERS = 2 * MIB
ALL_CODE_CHARACTERS = 16 * MIB
CODE_FILES = 2000
ENTRIES = 100_000
ZIP_DIRECTORY_BYTES = 16 * MIB
NESTED_ZIPS = 3
PATH_CHARACTERS = 1024
CELLS_AND_OUTPUTS = 1_000_000
JSON_VALUES = 5_000_000

# Other files are skipped past these, since the work may not need them.
DATA_FILE_BYTES = 4 * MIB
DATA_BYTES = 8 * MIB
DATA_FILES = 200


class Refused(Exception):
    """A submission that cannot be graded, through its own fault."""

    def __init__(self, status: Refusal, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message

    def __str__(self) -> str:
        return self.message


def too_large(what: str, limit: int) -> Refused:
    return Refused(
        "too_large",
        f"{what} is larger than the limit of {limit // MIB} MiB. "
        "Hand in only the code, and clear a notebook's outputs first.",
    )


def check_entries(count: int) -> None:
    if count > ENTRIES:
        raise too_many("files and folders", ENTRIES)


def too_many(what: str, limit: int) -> Refused:
    return Refused(
        "too_large", f"The submission holds over {limit:,} {what}. Hand in only your own work."
    )
