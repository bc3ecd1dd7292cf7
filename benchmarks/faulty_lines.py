"""How often a scorecard points at the faulty line, and what the search costs.

FOLDER has a folder of submissions for each assignment. LIST is a table with tabs and the columns
`assignment`, `blob` (a file's name is the start of it), `exercise` and `faulty_lines`: each line
that would do, as `cell:line`, or `line` for a script. Rows without any are left out.
"""

import csv
import os
import time
from collections import Counter, defaultdict
from pathlib import Path

import click
import numpy as np
from msgspec.structs import replace

from grader.course.course import Course
from grader.grading.grade import confined_grader
from grader.grading.lines import wrong_answers
from grader.sandbox.watchdog import Meter
from grader.submission import fetch
from grader.submission.handin import Handin

EXISTING = click.Path(exists=True, path_type=Path)


@click.command(help=__doc__)
@click.argument("folder", type=EXISTING)
@click.argument("table", metavar="LIST", type=EXISTING)
@click.option("--course", type=EXISTING, help="Default: the built-in course.")
@click.option("--show", is_flag=True, help="Print each answer's result.")
def main(folder, table, course, show):
    os.environ["GRADER_DEBUG"] = "1"
    rows = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
        if any(map(str.isdigit, row["faulty_lines"])):
            paths = (folder / row["assignment"]).iterdir()
            path = next(path for path in paths if row["blob"].startswith(path.stem))
            rows[row["assignment"]][path].append(row)
    counts, seconds, clock = defaultdict(Counter), [], Clock()
    for name, files in rows.items():
        with confined_grader(Course.find(course).assignment(name), [], folder, False) as grader:
            for path, own in files.items():
                bundle = fetch(Handin(str(path.resolve())))
                marked = grader.grade("", bundle)
                began = clock.now()
                graded = grader.with_lines(bundle, marked)
                wrong = len(wrong_answers(marked.scorecard))
                # Each answer is charged for its whole submission.
                seconds += [spent := clock.now() - began] * wrong
                assert without_places(graded.scorecard) == without_places(marked.scorecard)
                for row in own:
                    words = count(row, marked, graded, counts)
                    if show and words:
                        print(f"{name} {path.stem} {spent:.2f} s {words}")
    for kind, found in counts.items():
        named, right, total = found["right"] + found["false"], found["right"], found["all"]
        print(
            f"{kind}: {total}. The faulty line is named for {right} ({right / total:.0%}; "
            f"{found['before'] / total:.0%} without the search). Of {named} lines named, "
            f"{right / max(named, 1):.1%} are right. One edit from right: {found['edit']}."
        )
    median, most, longest = np.percentile(seconds, [50, 90, 100])
    print(f"CPU seconds: median {median:.3f}, nine in ten under {most:.2f}, longest {longest:.2f}")


def count(row, marked, graded, counts):
    before, after = (
        next(result for result in one.scorecard.exercises if result.name == row["exercise"])
        for one in (marked, graded)
    )
    if after.status == "passed" and not after.follow_through:
        return ""
    faulty, edit = row["faulty_lines"].split(), getattr(graded.staff.get(after.name), "edit", None)
    is_value = any(c.status == "failed" for c in after.checks[:-1]) and all(
        c.status != "error" for c in after.checks
    )
    for kind in ("Wrong answers", "Wrong values")[: 1 + is_value]:
        counts[kind].update(["all", verdict(after.place, faulty)])
        counts[kind].update(before=verdict(before.place, faulty) == "right", edit=bool(edit))
    change = f"{edit.before!r} -> {edit.after!r}" if edit else ""
    line = after.place and f"{after.place.cell}:{after.place.line} {after.place.code[:60]}"
    return f"{after.name} {after.status} {verdict(after.place, faulty).upper()} {line} {change}"


def verdict(place, faulty):
    if not place or place.is_definition:
        return "silent"
    return "right" if f"{place.cell}:{place.line}".removeprefix("None:") in faulty else "false"


def without_places(card):
    bare = (replace(one, place=None, diagnosis=None) for one in card.exercises)
    return replace(card, exercises=tuple(bare))


class Clock:
    """The processor time of this process and of every child that it has finished with."""

    def __init__(self):
        self.children, close = 0.0, Meter.close

        def counting(meter):
            close(meter)
            self.children += meter.spent()

        Meter.close = counting

    def now(self):
        return time.process_time() + self.children


if __name__ == "__main__":
    main()
