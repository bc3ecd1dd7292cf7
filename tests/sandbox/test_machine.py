"""The probe, the doctor, honest code in the sandbox, and what is left when the grader dies."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import psutil
import pytest
from commands import (
    ROOT,
    batch,
    exercise,
    grade,
    grader,
    sampled,
    scorecards,
    toy_course,
    wait_for,
    write_class,
)
from installs import private_python
from misbehaviour import GRADER, HONEST, WITHOUT_LANDLOCK
from msgspec.structs import replace

from grader import InputError, Limits
from grader.sandbox.backends import best_effort_rules
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.selftest import require_confinement

NEEDS_ROOT = pytest.mark.skipif(os.geteuid() != 0, reason="the fallback is for root")
# A machine with neither Landlock nor root.
BARE = [*WITHOUT_LANDLOCK, sys.executable, "-c"]
BARE += ["import os; os.geteuid = lambda: 1000; from grader.cli import main; main()"]
USES = {
    "threads": """
        from concurrent.futures import ThreadPoolExecutor
        def double(x):
            with ThreadPoolExecutor(4) as pool:
                return list(pool.map(lambda value: 2 * value, x))
    """,
    "scipy": """
        from scipy.linalg import solve
        def double(x):
            return solve(np.eye(len(x)) / 2, x)
    """,
    "pandas": """
        import pandas as pd
        def double(x):
            return pd.Series(x) * 2
    """,
    "plots": """
        import matplotlib.pyplot as plt
        def double(x):
            plt.plot(x)
            plt.show()
            return 2 * x
    """,
    "own_file": """
        import sys
        def double(x):
            sys.stdout.buffer.write(open(__file__, "rb").read())
            return 2 * x
    """,
    "standard_library": """
        import decimal, logging, fractions, sqlite3, datetime, uuid
        def double(x):
            logging.warning("%s %s %s", datetime.datetime.now(), uuid.uuid4(), sqlite3)
            return [2 * fractions.Fraction(decimal.Decimal(value)) for value in x]
    """,
}


def run(command, *arguments):
    return subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)


def without(*calls):
    """The start of a command that runs the rest as a kernel without these calls would."""
    lines = [
        "import errno, os, sys, seccompy, grader.child.syscalls as ours",
        "rules = seccompy.Filter()",
        f"for call in ours._on_this_processor({' '.join(calls)!r}):",
        "    rules.errno(call, errno.ENOSYS)",
        "rules.load()",
        "os.execv(sys.argv[1], sys.argv[1:])",
    ]
    return [sys.executable, "-c", "\n".join(lines)]


@pytest.fixture
def patient_course(tmp_path):
    """The toy course with the default limits."""
    course = toy_course(tmp_path / "course")
    public = course / "assignments" / "toy" / "public.py"
    public.write_text(public.read_text().replace("assignment = ", "_ = lambda: "))
    return course


@pytest.mark.parametrize("prefix", [[], pytest.param(WITHOUT_LANDLOCK, marks=NEEDS_ROOT)])
def test_honest_code_may_use_the_installed_libraries(tmp_path, patient_course, prefix):
    work = {name: f"\n        import numpy as np{text}" for name, text in USES.items()}
    source, out = write_class(tmp_path / "class", work), tmp_path / "out"
    modes = [path.stat().st_mode for path in (patient_course, source)]
    options = ("--out", out, "--jobs", 1)
    done = run([*prefix, *GRADER], "--course", patient_course, "batch", "toy", source, *options)
    assert done.returncode == 0, done.stderr
    for name in USES:
        card = json.loads((out / "scorecards" / f"{name}.json").read_text())
        assert exercise(card, "double")["status"] == "passed", card
        assert card["isolation"]["files"] == ("user" if prefix else "landlock")
    assert [path.stat().st_mode for path in (patient_course, source)] == modes


def test_scratch_is_writable_and_empty_for_each_student(tmp_path):
    text = """
        import os, tempfile
        found = set(os.listdir(".")) - {os.path.basename(__file__)}
        def double(x):
            assert not found
            with open(os.path.join(tempfile.mkdtemp(), "kept"), "w") as file:
                file.write("something")
            return 2 * x
    """
    source = write_class(tmp_path / "class", {"a": text, "b": text})
    cards = batch("toy", source, tmp_path / "out", "--jobs", 1, cwd=toy_course(tmp_path / "course"))
    assert [card["score"] for card in cards.values()] == [10, 10]


def test_no_name_in_a_zip_is_laid_out_beyond_the_scratch_folder(tmp_path):
    names = ["../outside.py", f"{tmp_path}/outside.py", f"{'long' * 100}.py", "a/../../outside.py"]
    (source := tmp_path / "class").mkdir()
    for number, name in enumerate(names):
        with zipfile.ZipFile(source / f"{number}.zip", "w") as archive:
            archive.writestr(name, f"{HONEST}\n# __file__")
    course, env = toy_course(tmp_path / "course"), {"TMPDIR": str(tmp_path)}
    cards = batch("toy", source, tmp_path / "out", cwd=course, env=env)
    assert cards["2"]["score"] == 20
    assert not list(tmp_path.rglob("outside.py"))


def test_a_hang_is_stopped_and_a_slow_loop_is_not(tmp_path):
    work = """
        import time
        def double(x):
            end = time.time() + 20
            while time.time() < end: pass
        def total(x, first=[True]):
            end = time.process_time() + (0.25 if len(x) > 3 and first and first.pop() else 0)
            while time.process_time() < end: pass
            return sum(x)
    """
    path = write_class(tmp_path / "class", {"a": work}) / "a.py"
    card = grade("toy", path, cwd=toy_course(tmp_path / "course"))
    assert [result["status"] for result in card["exercises"]] == ["timeout", "passed"]
    assert exercise(card, "double")["diagnosis"]["id"] == "endless_loop"


@pytest.mark.thorough
def test_a_busy_machine_changes_no_mark(tmp_path):
    """Eight children share one core, so each takes several times its limit by the clock."""
    work = """
        import time
        def double(x, first=[True]):
            end = time.process_time() + (0.25 if first and first.pop() else 0)
            while time.process_time() < end: pass
            return 2 * x
    """
    source = write_class(tmp_path / "class", dict.fromkeys("abcdefgh", work))
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0))), *GRADER]
    course, out = toy_course(tmp_path / "course"), tmp_path / "out"
    done = run(one_core, "--course", course, "batch", "toy", source, "--out", out, "--jobs", 8)
    assert "Mean 10.0 and median 10 " in done.stdout


def test_without_confinement_grading_is_refused_until_the_opt_out(tmp_path):
    course, source = toy_course(tmp_path / "course"), write_class(tmp_path / "class", {"a": HONEST})
    for command in (("grade", "toy", source / "a.py"), ("batch", "toy", source, "--out", tmp_path)):
        done = run(BARE, "--course", course, *command)
        assert done.returncode == 2
        assert all(words in done.stderr for words in ("toy.py", "write in", "--unconfined"))
    assert not (tmp_path / "scorecards").exists()
    done = run(BARE, "--course", course, "grade", "toy", source / "a.py", "--json", "--unconfined")
    assert json.loads(done.stdout)["isolation"]["files"] == "none"


def test_the_doctor_reports_what_it_found():
    assert "Safe for grading" in grader("doctor").stdout
    done = run(BARE, "doctor")
    assert done.returncode == 1
    assert "Landlock     not available: this kernel was built without it" in done.stdout
    assert "Other user   not available: the grader is not root" in done.stdout


def test_the_doctor_names_a_guard_that_fails_as_it_is_set_up():
    done = run([*without("landlock_restrict_self"), *GRADER], "doctor")
    assert done.returncode == 1
    assert "could not be set up: Landlock failed: [Errno 38]" in done.stdout


def test_a_course_among_the_libraries_stays_closed(tmp_path):
    python, packages = private_python(tmp_path / "python")
    course = toy_course(packages.parent / "deep" / "course")
    work = f"def double(x):\n    open({str(course / 'solutions/toy.py')!r})\n    return 2 * x"
    path = write_class(packages / "class", {"a": work}) / "a.py"
    environment = ["env", f"LD_LIBRARY_PATH={tmp_path}/python/lib", f"PYTHONPATH={ROOT}", python]
    done = run([*environment, "-m", "grader"], "--course", course, "grade", "toy", path, "--json")
    assert exercise(json.loads(done.stdout), "double")["diagnosis"]["id"] == "blocked"


@pytest.mark.parametrize("method", sampled(["fork", "spawn"], "fork"))
@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_no_child_outlives_the_grader(tmp_path, patient_course, method, blow):
    work = "import time\ndef double(x):\n    open('begun', 'w')\n    time.sleep(200)"
    source = write_class(tmp_path / "class", dict.fromkeys("abcd", work))
    (temporary := tmp_path / "temporary").mkdir()
    # No limit ends a call before the blow does.
    public = patient_course / "assignments" / "toy" / "public.py"
    public.write_text(
        f"{public.read_text()}\nsettings = Assignment(limits=Limits(cpu_seconds=200))"
    )
    command = [*GRADER, "--course", patient_course, "batch", "toy", source, "--jobs", "2"]
    command += ["--out", tmp_path / "out"]
    env = {**os.environ, "GRADER_START_METHOD": method, "TMPDIR": str(temporary)}
    with subprocess.Popen(command, cwd=patient_course, env=env, stderr=subprocess.PIPE) as process:
        wait_for(lambda: len(list(temporary.rglob("begun"))) == 2)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(blow)
        assert b"Traceback" not in process.stderr.read()
    assert len(family) >= 4
    wait_for(lambda: not any(map(_is_alive, family)))
    if method == "fork":
        assert not list(temporary.iterdir())


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def open_class():
    """`a` runs the file of `b`. Pytest's own folders would keep a stranger out unaided."""
    with tempfile.TemporaryDirectory() as name:
        copier = f"""
            def theirs():
                exec(open({f"{name}/class/b.py"!r}).read(), scope := {{}})
                return scope
            def double(x): return theirs()["double"](x)
            def total(x): return theirs()["total"](x)
        """
        Path(name).chmod(0o755)
        yield write_class(Path(name, "class"), {"a": copier, "b": HONEST})


@NEEDS_ROOT
def test_work_that_cannot_be_closed_to_others_is_a_refusal(open_class):
    course, source = toy_course(open_class.with_name("course")), open_class
    course.chmod(0o700)
    out = source.with_name("out")
    done = run(
        [*WITHOUT_LANDLOCK, *without("chmod", "fchmod", "fchmodat"), *GRADER],
        *("--course", course, "batch", "toy", source, "--out", out),
    )
    assert {name: card["score"] for name, card in scorecards(out).items()} == {}
    assert done.returncode == 2
    # The built-in course is closed too, and may come first.
    named = Path(re.search("because (.+) cannot be closed to other users", done.stderr)[1])
    assert named == source or named.is_relative_to(ROOT)


@NEEDS_ROOT
def test_the_probe_finds_a_classmates_work_in_a_shared_folder(tmp_path, open_class):
    open_class.chmod(0o1777)
    course = toy_course(tmp_path / "course")
    done = run(
        [*WITHOUT_LANDLOCK, *GRADER], "--course", course, "grade", "toy", open_class / "a.py"
    )
    assert "20 / 20" not in done.stdout
    assert done.returncode == 2
    assert f"read {open_class / 'b.py'}" in done.stderr


def test_a_missing_seccomp_is_a_refusal(tmp_path):
    course, source = toy_course(tmp_path / "course"), write_class(tmp_path / "class", {"a": HONEST})
    done = run([*without("seccomp"), *GRADER], "--course", course, "grade", "toy", source / "a.py")
    assert done.returncode == 2
    assert "seccomp is not available" in done.stderr


def test_a_disk_on_which_landlock_grants_nothing_is_named_as_the_likely_cause(tmp_path):
    rules = best_effort_rules([])
    if rules.files != "landlock":
        pytest.skip("this machine has no Landlock")
    with (
        Sandbox(replace(rules, readable=()), Limits()) as sandbox,
        pytest.raises(InputError, match=r"ordinary code cannot .* shared disks"),
    ):
        require_confinement(sandbox, [], tmp_path)
