import os
import signal

import pytest
from hypothesis import settings

# The arrays are small, and a library's spare threads would spin on the cores of other tests.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
# A shell starts a background job with Ctrl+C ignored, and the commands would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def own_trust_records(tmp_path_factory):
    """The tests trust many courses, and must leave the real user's records alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield
