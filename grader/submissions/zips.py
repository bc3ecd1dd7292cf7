"""What reading a student's zip and reading a class's have in common."""

import zipfile
from contextlib import suppress

_UTF8_FLAG = 0x800


def readable_name(info: zipfile.ZipInfo) -> str:
    if not info.flag_bits & _UTF8_FLAG:
        # macOS writes UTF-8 without saying so, and zipfile then reads it as code page 437.
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename
