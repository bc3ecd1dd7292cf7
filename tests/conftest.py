import os
import signal

import pytest
from filelock import FileLock
from hypothesis import settings
from installs import build_wheel

# The arrays are small, and a library's spare threads would spin on the cores of other tests.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
# A shell starts a background job with Ctrl+C ignored, and the commands would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left with one at the end."""
    longest = ("test_whole_course.py", "test_misbehaviour.py", "test_kit.py", "test_gradescope.py")
    items.sort(key=lambda item: item.path.name not in longest)


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built once, also when several workers run the tests."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "wheel"
    with FileLock(f"{folder}.lock"):
        return next(folder.glob("*.whl"), None) or build_wheel(folder)


@pytest.fixture(scope="session", autouse=True)
def own_trust_records(tmp_path_factory):
    """The tests trust many courses, and must leave the real user's records alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield
