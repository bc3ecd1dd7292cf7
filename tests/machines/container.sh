#!/usr/bin/env bash
# Follows the Dockerfile under gVisor, with no Docker engine. Usage: tests/machines/container.sh
# Needs root and runsc. This machine's files and a new environment stand in for the base image.
set -euo pipefail
cd "$(dirname "$0")/../.."
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
chmod 755 "$folder"
python3 -m venv "$folder/base"
"$folder/base/bin/pip" download --quiet --dest "$folder/wheels" setuptools ".[plot]"

{
    echo "set -eu; export PATH=$folder/base/bin:\$PATH"
    echo "export PIP_COMPILE=false PIP_NO_INDEX=1 PIP_FIND_LINKS=$folder/wheels"
    sed -nE 's/^(ARG|RUN) //p
        s/^COPY (.*)/mkdir -p \/source; cp -r \1/p
        s/^WORKDIR (.*)/mkdir -p \1; cp -r examples\/class \1; cd \1/p' Dockerfile |
        sed "s|/work|$folder/work|g"
    echo "grader doctor; grader batch cost_function class --out results; cat results/grades.csv"
} >"$folder/steps"
runsc --network=none "do" sh "$folder/steps" </dev/null 2>&1 | cat
