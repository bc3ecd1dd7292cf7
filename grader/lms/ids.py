"""Student ids that are safe as file names and differ even on a disk that ignores case."""

import hashlib
import re
import unicodedata
from collections import Counter

from grader.text import printable

_MAX_BYTES = 120
_DEVICES = re.compile(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?= *(\.|$))")


def safe_name(name: str) -> str:
    name = re.sub(r'[\\/:*?"<>|\t\n\ufffd]', "_", printable(unicodedata.normalize("NFC", name)))
    name = name.encode()[:_MAX_BYTES].decode(errors="ignore")
    return _DEVICES.sub(r"\1_", re.sub(r"^[. ]|[. ]$", "_", name)) or "_"


def unique_ids(wanted: dict[str, str]) -> dict[str, str]:
    """An id for each identity, as near as may be to the one that it wants.

    Ids that clash get a tag made from the identity. A counter would hand one student's id, and
    the overrides written for it, to another when the class changes.
    """
    safe = {identity: safe_name(name) for identity, name in wanted.items()}
    uses = Counter(map(_on_disk, safe.values()))
    ids = {identity: name for identity, name in safe.items() if uses[_on_disk(name)] == 1}
    for identity in sorted(safe.keys() - ids.keys()):
        name = safe[identity]
        while _on_disk(name) in uses:
            name = f"{safe[identity]}-{hashlib.sha256((identity + name).encode()).hexdigest()[:6]}"
        uses[_on_disk(name)] = 1
        ids[identity] = name
    return ids


def _on_disk(name: str) -> str:
    return unicodedata.normalize("NFKD", name.upper().casefold())
