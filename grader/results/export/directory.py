"""Finding a student of the class by whatever a person would type."""

import difflib
from collections import defaultdict

from grader.sheets.matching import name_forms, plain_key, plain_name
from grader.submission.handin import Download


class Directory:
    def __init__(self, download: Download) -> None:
        students = [*(entry.student for entry in download.entries), *download.absent]
        self.ids = {student.id for student in students}
        self.keys: dict[str, set[str]] = defaultdict(set)
        self.names: dict[str, set[str]] = defaultdict(set)
        self.groups: dict[str, list[str]] = defaultdict(list)
        for student in students:
            for key in (student.id, *student.keys.values()):
                self.keys[plain_key(key)].add(student.id)
            for form in name_forms(student.name):
                self.names[form].add(student.id)
        for entry in download.entries:
            if entry.group:
                self.groups[plain_key(entry.group)].append(entry.student.id)

    def find(self, text: str) -> list[str]:
        """One student by id, email, username or name, or all the members of a group."""
        if not text:
            raise ValueError("the row names no student. Add an id from grades.csv.")
        if text in self.ids:
            return [text]
        found = self.keys.get(plain_key(text)) or {
            student
            for form in name_forms(text) | {plain_name(text)}
            for student in self.names.get(form, ())
        }
        if len(found) > 1:
            raise ValueError(f"'{text}' could be {' or '.join(sorted(found))}. Write the id.")
        if students := list(found) or self.groups.get(plain_key(text)):
            return students
        close = difflib.get_close_matches(text[:100], sorted(self.ids), n=1, cutoff=0.75)
        raise ValueError(
            f"'{text}' is not a student in this batch.{f' Is it {close[0]}?' if close else ''} "
            "Use an id from grades.csv. To mark someone who handed nothing in, give "
            "`grader batch` a --roster."
        )
