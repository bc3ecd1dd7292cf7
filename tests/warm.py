"""Starting `python -m grader` without paying for its imports, which are most of a small command.

A server imports the engine once and forks for each command. The fork has the arguments, folder,
environment and cores of the caller, and runs the same `__main__`. Where imports could come out
otherwise, `can_run` says no. `COLD_COMMANDS=1 pytest` starts a new Python every time.
"""

import atexit
import gc
import json
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parent.parent
_LATE_IMPORTS = """
    click._termui_impl filelock jinja2 jsonschema landlockpy nbformat numpy.ma numpy.random seccompy
    yaml
"""
# A sandbox's process imports these for itself, and the last would run the command.
_NOT_PRELOADED = ("grader.child", "grader.loader", "grader.__main__")
_idle = []


def can_run(cwd, env):
    """Not with a setting that is read on starting, nor among files that could pose as a module."""
    is_read_later = all(name.startswith(("GRADER_", "TMPDIR", "XDG_")) for name in env)
    if sys.platform != "linux" or os.environ.get("COLD_COMMANDS") or not is_read_later:
        return False
    folder = Path(cwd or ".").resolve()
    names = {path.name.partition(".")[0] for path in folder.iterdir()}
    return folder == ROOT or names.isdisjoint({"grader", *sys.stdlib_module_names, *_libraries()})


def _libraries():
    folders = [entry for entry in sys.path if entry.endswith("-packages")]
    return (name.partition(".")[0] for folder in folders for name in os.listdir(folder))


def run(arguments, cwd, env, timeout):
    """As `subprocess.run` would, with the output captured as text."""
    server = _idle.pop() if _idle else _start()
    with tempfile.NamedTemporaryFile() as out, tempfile.NamedTemporaryFile() as err:
        folder, cores = os.path.abspath(cwd or "."), list(os.sched_getaffinity(0))
        order = [arguments, folder, {**os.environ, **env}, cores, timeout, out.name, err.name]
        print(json.dumps(order), file=server.stdin, flush=True)
        status = int(server.stdout.readline())
        _idle.append(server)
        printed = (Path(file.name).read_text("utf-8") for file in (out, err))
        return subprocess.CompletedProcess(arguments, status, *printed)


def _start():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen([sys.executable, __file__], text=True, **pipes)
    atexit.register(server.communicate)
    return server


def _serve():
    sys.path[0] = str(ROOT)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import_module("grader.sandbox.launch").head_start()
    ours = (one.name for one in pkgutil.walk_packages([str(ROOT / "grader")], "grader."))
    for name in (*_LATE_IMPORTS.split(), *ours):
        with suppress(ImportError):  # A command that needs it will fail, and say so.
            if not name.startswith(_NOT_PRELOADED):
                import_module(name)
    import_module("grader.engine").engine()
    gc.freeze()
    for line in sys.stdin:
        if (child := os.fork()) == 0:
            _become_command(*json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


def _become_command(arguments, folder, environment, cores, timeout, out, err):
    for number, path in enumerate((os.devnull, out, err)):
        with open(path, "ab" if number else "rb") as file:
            os.dup2(file.fileno(), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    os.sched_setaffinity(0, cores)
    signal.alarm(timeout)
    sys.argv[1:], sys.path[0] = arguments, folder
    try:
        runpy.run_module("grader", run_name="__main__", alter_sys=True)
    except SystemExit as ending:
        # All that Python does on the way out, but for freeing each module.
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(ending.code or 0)


if __name__ == "__main__":
    _serve()
