"""The project as it is installed elsewhere: a copy of its source, its wheel, a private Python."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from importlib import metadata
from pathlib import Path

from commands import ROOT

_SOURCE = ("grader", "assignments", "solutions", "starter")
_RUNTIME = "charset-normalizer click filelock landlockpy msgspec numpy psutil seccompy"


def copy_source(folder):
    for name in _SOURCE:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


def build_wheel(folder):
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder]
    subprocess.run([*command, copy_source(folder / "source")], check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def private_python(prefix, wheel=None):
    """A Python that any user can run, wherever this one lies. Returns it and its packages."""
    stdlib = Path(sysconfig.get_path("stdlib"))
    unused = shutil.ignore_patterns("*-packages", "test", "config-*", "*.opt-?.pyc", "idlelib")
    shutil.copytree(stdlib, prefix / "lib" / stdlib.name, ignore=unused, copy_function=_share)
    for library in stdlib.parent.glob("libpython*.so*"):
        _share(library, prefix / "lib" / library.name)
    python = prefix / "bin" / "python"
    _share(sys.executable, python)
    packages = prefix / "lib" / stdlib.name / "site-packages"
    for name in _RUNTIME.split():
        for file in set(metadata.files(name)):
            if ".." not in file.parts and file.locate().exists():
                _share(file.locate(), packages / file)
    if wheel:
        zipfile.ZipFile(wheel).extractall(packages)
    return python, packages


def _share(source, target):
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(os.path.realpath(source), target)
    except OSError:
        shutil.copy2(source, target)
