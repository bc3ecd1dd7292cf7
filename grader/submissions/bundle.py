"""A submission's files in memory, their digest, and the zip that carries them."""

import hashlib
import io
import posixpath
import zipfile

import msgspec
from msgspec import Struct

from grader.values.scorecard import Refusal

RECEIPT = "receipt.json"


class Bundle(Struct, frozen=True):
    """`files` have safe relative names. `unread` is why something that may be work is absent."""

    files: dict[str, bytes]
    digest: str
    unread: tuple[tuple[Refusal, str], ...] = ()


def digest_of(files: dict[str, bytes]) -> str:
    """Folders that wrap all the files do not count, since platforms add and rename them."""
    hashes = {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
    if len(hashes) == 1:
        return hashes.popitem()[1]
    wrapper = posixpath.commonprefix(list(hashes)).rfind("/") + 1
    listing = "".join(f"{digest}  {name[wrapper:]}\n" for name, digest in hashes.items())
    return hashlib.sha256(listing.encode()).hexdigest()


def pack(bundle: Bundle) -> bytes:
    """A zip with a receipt, which `fetch` reads back to the same digest under any name."""
    receipt = msgspec.json.encode({"digest": bundle.digest, "files": sorted(bundle.files)})
    files = {**bundle.files, RECEIPT: msgspec.json.format(receipt) + b"\n"}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            # The default date is fixed, so the same work always gives the same zip.
            info = zipfile.ZipInfo(name)
            info.external_attr = 0o100644 << 16
            archive.writestr(info, files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
