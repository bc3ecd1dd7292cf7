"""Canvas: `name[_LATE]_user_attachment_file`, flat, with no times."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.lms.attempts import Attempt
from grader.lms.listing import Item, Listing
from grader.submission.handin import Student

_ANONYMOUS = re.compile(r"(LATE_|late_)?anon_([A-Za-z0-9]{5})_(?:(\d+)_)?(.+)", re.DOTALL)
# A lookahead, because a group's name or a file's may hold numbers too.
_IDS = re.compile(r"(?=_([1-9]\d{0,19})_(?:([1-9]\d{0,19})_(.+)|((?:text|link)\.html$)))", re.S)
_CLASH_SUFFIX = re.compile(r"-(\d{1,3}|[0-9a-f-]{36})(?=\.\w+$)")


@dataclass(frozen=True)
class Upload:
    item: Item
    label: str
    late: bool
    user: str
    attachment: int
    name: str


def recognise(listing: Listing, items: list[Item]) -> list[Item]:
    uploads = _choose([found for item in items if (found := _readings(item))])
    labels = {upload.label for upload in uploads}
    users = {upload.user for upload in uploads}
    # `ann_2026_11_14.py` fits the pattern too, but gives everyone one number.
    if 2 * len(users) <= len(labels):
        return []
    # So does `lab_3_20261234_ann.py`, which would make the whole class one student.
    if len(labels) == 1 and labels != {"anon"} and len(users) < len(uploads):
        crowded = len(uploads) > 3 * len(users)
        repeated = len({upload.attachment for upload in uploads}) < len(uploads)
        if crowded or repeated or all(len(user) < 4 for user in users):
            return []
    return [upload.item for upload in uploads]


def attempts(listing: Listing, items: list[Item]) -> list[Attempt]:
    by_user = defaultdict(list)
    for upload in _choose([_readings(item) for item in items]):
        by_user[f"{upload.label}_{upload.user}"].append(upload)
    return [_attempt(listing, identity, uploads) for identity, uploads in by_user.items()]


def _readings(item: Item) -> list[Upload]:
    if item.is_folder:
        return []
    if found := _ANONYMOUS.fullmatch(item.name):
        late, user, attachment, name = found.groups()
        return [Upload(item, "anon", bool(late), user, int(attachment or 0), name)]
    readings = []
    for found in _IDS.finditer(item.name):
        head = item.name[: found.start()]
        label = re.sub("_(LATE|late)$", "", head)
        name = found[3] or found[4]
        readings.append(Upload(item, label, label != head, found[1], int(found[2] or 0), name))
    return readings


def _choose(files: list[list[Upload]]) -> list[Upload]:
    """Take the first pair of numbers, unless it starts in a group's name, as in `team_2`.

    What a student calls a file comes later, so it cannot pass their work off as another's.
    """
    shortest = min((len(found[0].user) for found in files if len(found) == 1), default=4)
    labels = defaultdict(set)
    for found in files:
        labels[found[0].user].add(found[0].label)

    def plausible(upload: Upload) -> bool:
        long_enough = len(upload.user) >= min(shortest - 1, 3)
        return upload.late or (long_enough and len(labels[upload.user]) < 2)

    return [next(filter(plausible, found), found[0]) for found in files]


def _attempt(listing: Listing, identity: str, uploads: list[Upload]) -> Attempt:
    # Canvas calls a second `hw.py` `hw-1.py`. The attachment's number gives the order.
    versions = defaultdict(list)
    for upload in sorted(uploads, key=lambda upload: upload.attachment):
        versions[_CLASH_SUFFIX.sub("", upload.name)].append(upload)
    kept: list[tuple[Upload, str]] = []
    for name, same in versions.items():
        names = {upload.name for upload in same}
        if name not in names and len(names) > 1:
            # `part-1.py` and `part-2.py` may be two files.
            kept += [(upload, upload.name) for upload in same]
            continue
        kept.append((same[-1], name))
        for upload in same[:-1]:
            listing.leave_out(upload.item, "A later upload is graded.", superseded=True)

    first = kept[0][0]
    student = Student(first.user, first.label, {"canvas": first.user})
    if _ANONYMOUS.fullmatch(first.item.name):
        student = Student(identity)
    return_to = f"{identity}_{first.attachment}_feedback{PurePosixPath(first.name).suffix}"
    return Attempt(
        {identity: student},
        [(upload.item, name) for upload, name in kept],
        late=any(upload.late for upload, _ in kept),
        return_to=return_to if first.attachment else "",
    )
