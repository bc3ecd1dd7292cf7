"""What a child is charged for, and the libraries that work in it."""

import os
import subprocess
import sys
import textwrap
from contextlib import contextmanager

import pytest

from grader.limits import Limits
from grader.protocol import wire
from grader.protocol.messages import Call, Job
from grader.protocol.work import Wanted, Work
from grader.sandbox.backends import BACKENDS, best_effort_rules
from grader.sandbox.sandbox import Sandbox, Stopped

CALL = Call("f", wire.encode((None, ())))
SLEEPER = "import time\ndef f():\n    time.sleep(20)"
COMPUTE = """
    import threading, time
    def compute(seconds):
        end = time.thread_time() + seconds
        while time.thread_time() < end: pass
"""


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(best_effort_rules([]), Limits()) as opened:
        yield opened


@contextmanager
def loaded(sandbox, text, imports=()):
    with sandbox.child({}, imports) as child:
        work = Work.from_text("work.py", textwrap.dedent(text))
        child.load(Job(work, (Wanted("f"),), ("f",), {}), seconds=30)
        yield child


def answer(child, seconds=30):
    child.send([CALL])
    outcome = child.outcome(seconds, entries=100)
    assert not outcome.error, outcome.error
    return outcome.value


def test_many_short_sleeps_add_up(sandbox):
    with loaded(sandbox, "import time\ndef f():\n    time.sleep(0.004)") as child:
        # The limit is far beyond the 75 calls that it should take.
        assert any(answer(child) or child.spent > 0.3 for _ in range(2000))


def test_time_is_known_after_a_stop(sandbox):
    with loaded(sandbox, SLEEPER) as child, pytest.raises(Stopped) as caught:
        answer(child, seconds=0.2)
    assert (caught.value.stop, caught.value.by_wall_clock) == ("timeout", False)
    assert 0.2 < child.spent < 1


def test_a_stop_by_the_wall_clock_says_so():
    sandbox = Sandbox(best_effort_rules([]), Limits(wall_seconds=0.3))
    with sandbox, pytest.raises(Stopped) as caught, loaded(sandbox, SLEEPER) as child:
        answer(child)
    assert (caught.value.stop, caught.value.by_wall_clock) == ("timeout", True)


def test_waiting_for_a_core_is_free_also_while_the_main_thread_waits_for_workers():
    text = f"""{COMPUTE}
    def f():
        workers = [threading.Thread(target=compute, args=[0.05]) for _ in range(2)]
        for worker in workers: worker.start()
        for worker in workers: worker.join()
    """
    cores, spin = os.sched_getaffinity(0), "import time\nwhile time.process_time() < 2: pass"
    os.sched_setaffinity(0, {min(cores)})
    rivals = [subprocess.Popen([sys.executable, "-S", "-c", spin]) for _ in range(11)]
    try:
        with Sandbox(best_effort_rules([]), Limits()) as sandbox, loaded(sandbox, text) as child:
            before = child.spent
            answer(child)
    finally:
        os.sched_setaffinity(0, cores)
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert 0.1 <= child.spent - before < 0.2


USES = {
    "ThreadPool": """
        from multiprocessing.pool import ThreadPool
        def f():
            with ThreadPool(2) as pool:
                return sum(pool.map(abs, [-1, 1]))
    """,
    "asyncio": """
        import asyncio
        async def both():
            return sum(await asyncio.gather(asyncio.sleep(0.001, 1), asyncio.to_thread(abs, -1)))
        def f():
            return asyncio.run(both())
    """,
    "sklearn": """
        def f():
            from sklearn.cluster import KMeans
            from sklearn.ensemble import RandomForestClassifier
            from sklearn.neighbors import KNeighborsClassifier
            X, y = [[0.0], [0.1], [5.0], [5.1]], [0, 0, 1, 1]
            assert len(set(KMeans(2, n_init=1).fit(X).labels_)) == 2
            models = KNeighborsClassifier(1, algorithm="brute"), RandomForestClassifier(3, n_jobs=2)
            return len([model.fit(X, y).predict(X) for model in models])
    """,
    "matplotlib": """
        import io, os, sys
        def f():
            assert not os.listdir(".")  # No font cache was built here.
            plt = sys.modules["matplotlib.pyplot"]
            plt.plot([1, 2])
            plt.title("$x^2$")
            plt.savefig(io.BytesIO())
            return 2
    """,
}


@pytest.mark.parametrize("name", USES)
def test_libraries_work(sandbox, name):
    with loaded(sandbox, USES[name], imports=[name]) as child:
        assert answer(child) == 2


def test_a_child_does_not_start_from_what_another_imported(sandbox):
    text = "import sys\ndef f():\n    return 'matplotlib.backends.backend_agg' in sys.modules"
    for imports in (["matplotlib"], []):
        with loaded(sandbox, text, imports) as child:
            assert answer(child) is bool(imports)


def test_modes_are_put_back_also_when_the_run_that_closed_them_ends_first(tmp_path):
    tmp_path.chmod(0o755)
    first, second = (BACKENDS["user"].guarding([tmp_path]) for _ in range(2))
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert tmp_path.stat().st_mode & 0o777 == 0o750
    assert tmp_path.stat().st_mode & 0o777 == 0o755
