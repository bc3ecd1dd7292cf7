#!/usr/bin/env bash
# Runs student.py with a Windows Python under Wine. Usage: tests/machines/wine.sh FOLDER
# Needs wine, micromamba, and this project installed for `python`. FOLDER is kept for the next run.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
folder=$(realpath -m "$1")
kit=$folder/kit windows=$folder/python
export WINEPREFIX=$folder/prefix WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;winedbg.exe=d"

# Wine 8 runs no older Python, and lacks two calls that Python can do without.
[ -d "$windows" ] || micromamba create -y -q -p "$windows" --platform win-64 -c conda-forge python=3.13
rm -f "$windows/DLLs/_wmi.pyd"
sed -i 's/hasattr(_winapi, "CopyFile2")/False/' "$windows/Lib/shutil.py"
[ -d "$WINEPREFIX" ] || wine winecfg -v win10

rm -rf "$kit"
python -m grader release cost_function --out "$kit"
python -m pip download --quiet --dest "$folder/wheels" --platform win_amd64 --python-version 3.13 \
    --only-binary=:all: setuptools colorama $(python -c "
import sys, tomllib
needs = tomllib.load(open(sys.argv[1], 'rb'))['project']['dependencies']
print(*(one for one in needs if ';' not in one))" "$kit/pyproject.toml")

# What `python -m venv` would write, since under Wine it crashes halfway.
mkdir -p "$kit/.venv/Scripts" "$kit/.venv/Lib/site-packages"
cp "$windows/Lib/venv/scripts/nt/venvlauncher.exe" "$kit/.venv/Scripts/python.exe"
echo "home = Z:${windows//\//\\}" >"$kit/.venv/pyvenv.cfg"
python -m zipfile -e "$windows"/Lib/ensurepip/_bundled/pip-*.whl "$kit/.venv/Lib/site-packages"

export PIP_NO_INDEX=1 PIP_FIND_LINKS="Z:$folder/wheels" PIP_COMPILE=false
wine "$windows/python.exe" "Z:$here/student.py" "Z:$kit" </dev/null 2>&1 | cat
