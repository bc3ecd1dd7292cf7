"""Gradescope: a folder for each submission, and a manifest that says whose it is."""

from grader.lms.attempts import Attempt
from grader.lms.listing import Item, Listing
from grader.submission.handin import Student

_MANIFESTS = ("submission_metadata.yml", "submission_metadata.csv")


def recognise(listing: Listing, items: list[Item]) -> list[Item]:
    if not any(item.name in _MANIFESTS for item in items):
        return []
    return [item for item in items if not item.name.startswith(".") and item.name != "__MACOSX"]


def attempts(listing: Listing, items: list[Item]) -> list[Attempt]:
    from grader.lms.gradescope_manifest import read_manifest

    manifests = [item for item in items if item.name in _MANIFESTS]
    for item in manifests:
        listing.leave_out(item, "It is Gradescope's list of submissions.", routine=True)
    records = read_manifest(listing, manifests[-1])

    found = []
    for item in items:
        if item in manifests:
            continue
        people, time = records.pop(item.name, ([], None))
        if not people and not item.is_folder:
            listing.leave_out(item, f"{manifests[-1].name} does not say whose it is.")
            continue
        # An account is an email address. Student numbers are typed in, and can be shared.
        students = {
            each.keys.get("email") or each.keys.get("sid") or f"{item.name}/{each.name}": each
            for each in people
        }
        found.append(
            Attempt(
                students or {item.name: Student(item.name)},
                [(item, "" if item.is_folder else item.name)],
                time,
                group=item.name if len(students) > 1 else "",
            )
        )
    for name in records:
        missing = Item(name, name, True)
        listing.leave_out(missing, f"{manifests[-1].name} lists it, but the download lacks it.")
    return found
