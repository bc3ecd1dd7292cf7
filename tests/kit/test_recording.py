"""A kit's recording is data, which may have been made to do harm."""

import zipfile

import msgspec
import numpy as np
import pytest
from commands import SAMPLES, grader
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import CourseError, InputError
from grader.key.verdicts import assess
from grader.kit.recording import play, read_recording
from grader.protocol import wire
from grader.protocol.messages import Outcome
from grader.protocol.recipes import Code, Imported

with zipfile.ZipFile(SAMPLES / "v0_1_0" / "kit.zip") as kit:
    RECORDED = kit.read(next(name for name in kit.namelist() if name.endswith(".checks")))


@pytest.fixture
def fields():
    return msgspec.msgpack.decode(RECORDED)


def checks(fields):
    return [check for exercise in fields["exercises"] for check in exercise["checks"]]


def saved(folder, fields):
    path = folder / "grader" / "recorded" / "lines.checks"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(fields if isinstance(fields, bytes) else msgspec.msgpack.encode(fields))
    return path


@pytest.mark.parametrize("place", ["judge", "request", "answer", "outcome", "import"])
def test_nothing_in_it_runs_outside_the_sandbox(tmp_path, fields, place):
    proof = tmp_path / "proof"
    source = f"try: open({str(proof)!r}, 'w')\nexcept OSError: pass\ndef f(*args): return False"
    recipe = Imported("this") if place == "import" else Code("f", source, {}, (), {})
    for check in checks(fields):
        check["judge"] = wire.encode(recipe) if place == "judge" else check["judge"]
        for trial in (*check["trials"], *check["examples"]):
            if place in ("request", "import"):
                trial[0] = wire.encode((None, (recipe, *wire.decode(trial[0], revive=False)[1])))
            if place == "answer":
                trial[1] = wire.encode((wire.decode(trial[1])[0], recipe))
    for exercise in fields["exercises"] if place == "outcome" else ():
        exercise["outcomes"] = [[wire.encode(recipe), None, None] for _ in exercise["outcomes"]]
    saved(tmp_path / "kit", fields)
    work = (SAMPLES / "v0_1_0" / "course" / "solutions" / "lines.py").read_text()
    (tmp_path / "kit" / "lines.py").write_text(work.replace("return ", "return 1 + "))
    done = grader("check", "kit/lines.py", cwd=tmp_path, expect=None)
    assert done.returncode in (1, 3), done.stderr
    assert not proof.exists()
    assert "Zen of Python" not in done.stdout


def test_its_judge_runs_and_is_held_to_limits(tmp_path, fields):
    source = "def f(got, case):\n    return 'Small.' if got.size < 9 else bytearray(2**33)"
    for check in checks(fields):
        check["judge"], check["any_size"] = wire.encode(Code("f", source, {}, (), {})), True
    key = play(read_recording(saved(tmp_path, fields))).key()
    trials = (trial for exercise in key.exercises for trial in exercise.trials)
    trial = next(one for one in trials if isinstance(one.expected, np.ndarray))
    assert assess(trial, Outcome([1.0])).message == "Small."
    with pytest.raises(CourseError, match="MemoryError"):
        assess(trial, Outcome([1.0] * 9))


def test_its_limits_are_capped(tmp_path, fields):
    fields["limits"] |= {"cpu_seconds": float("inf"), "memory_mib": 2**60}
    practice = play(read_recording(saved(tmp_path, fields)))
    assert (practice.public.limits.cpu_seconds, practice.public.limits.memory_mib) == (40, 8192)
    assert "lower" in practice.notes[-1]


@pytest.mark.parametrize(
    "damage",
    [
        lambda fields: fields["data"].update({"../outside": b""}),
        lambda fields: fields["data"].update({"/outside": b""}),
        lambda fields: fields["limits"].update(cpu_seconds=float("nan")),
        lambda fields: fields.update(title="\x1b[2J"),
        lambda fields: fields["exercises"][0].update(outcomes=[]),
        lambda fields: fields["exercises"][0].update(worth=float("nan")),
        lambda fields: checks(fields)[0]["trials"][0].__setitem__(0, wire.encode(1)),
        lambda fields: checks(fields)[0]["trials"][0].__setitem__(1, wire.encode((object(), None))),
    ],
)
def test_a_malformed_one_gets_a_clear_error(tmp_path, fields, damage):
    damage(fields)
    with pytest.raises(InputError, match=r"lines\.checks: .* Download the kit again"):
        play(read_recording(saved(tmp_path, fields)))


@given(st.dictionaries(st.integers(0, len(RECORDED) - 1), st.integers(0, 255), max_size=4))
def test_any_changed_bytes_play_or_are_refused(tmp_path_factory, changes):
    data = bytearray(RECORDED)
    for position, byte in changes.items():
        data[position] = byte
    try:
        practice = play(
            read_recording(saved(tmp_path_factory.getbasetemp() / "fuzzed", bytes(data)))
        )
    except InputError as error:
        assert "Download the kit again" in str(error)
    else:
        assert practice.key().points >= 0
