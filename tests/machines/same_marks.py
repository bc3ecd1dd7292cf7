"""Shows that Linux's guards all give the same marks: `python tests/machines/same_marks.py`.

Needs root and gVisor's `runsc`. It grades the example class, the honest samples that use files and
the misbehaving samples in each way, and compares the score of every exercise. It also lists any
other status, as when a slow machine meets the time limit before the limit that a sample aims at.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from commands import ROOT, scorecards, write_class
from misbehaviour import FIRST_LANDLOCK, GRADER, MARKS_ONLY, WITHOUT_LANDLOCK, attack, writers

# For each call. gVisor is many times slower at system calls, and on a busy host counts the wait.
SECONDS = 2
# All of one way runs inside the wrapper, so that the listeners and the bystander are within reach.
WAYS = {
    "Landlock": ([], GRADER),
    "Landlock ABI 1": ([], FIRST_LANDLOCK),
    "root without Landlock": (WITHOUT_LANDLOCK, GRADER),
    "gVisor": (["runsc", "--network=none", "do"], GRADER),
}


def marks(command, folder):
    aftermath = attack(folder, command, ROOT, seconds=SECONDS)
    assert not aftermath.victims_changed and not aftermath.contacted
    cards = {f"misbehaving/{name}": card for name, card in aftermath.cards.items()}
    toy = ["--course", aftermath.course, "batch", "toy"]
    for label, arguments in {
        "example": ["batch", "cost_function", ROOT / "examples" / "class"],
        "writers": [*toy, write_class(folder / "work", writers())],
    }.items():
        arguments += ["--out", folder / label, *MARKS_ONLY]
        subprocess.run([*command, *arguments], check=True, stdout=subprocess.PIPE, cwd=folder)
        cards |= {f"{label}/{name}": card for name, card in scorecards(folder / label).items()}
    found = {
        name: [(one["status"], one["score"]) for one in card["exercises"]]
        for name, card in cards.items()
    }
    return cards["misbehaving/honest"]["isolation"], found


def _scores(exercises):
    return [score for _, score in exercises]


def compare(ways):
    first, differences = None, 0
    for way in ways:
        command = [*WAYS[way][0], sys.executable, __file__, "--inside", way]
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stderr
        isolation, found = json.loads(done.stdout)
        first = first or found
        assert all(first[f"writers/{name}"][0][0] == "passed" for name in writers())
        other = [name for name in first if found[name] != first[name]]
        marked = [name for name in other if _scores(found[name]) != _scores(first[name])]
        print(f"{way}: {len(marked)} of {len(found)} have other marks. {isolation}", flush=True)
        for name in other:
            print(f"  {name}: {found[name]}, against {first[name]}")
        differences += len(marked)
    return differences


if __name__ == "__main__":
    if sys.argv[1:2] != ["--inside"]:
        sys.exit(bool(compare(sys.argv[1:] or WAYS)))
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        os.environ["XDG_CONFIG_HOME"] = os.path.join(name, "config")
        print(json.dumps(marks(WAYS[sys.argv[2]][1], Path(name))))
