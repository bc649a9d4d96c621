#!/usr/bin/env bash
# Installs the Python package as a user would, then lints and tests it. Run `npm run build` first:
# the tests compare it with the JavaScript one. Its arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")"

# conda-forge has torch without the GPU libraries, and llama-cpp-python already compiled.
if [[ ! -d .venv ]]; then
  micromamba create -y -q -p "$PWD/.venv" --override-channels -c conda-forge \
    python=3.11 'pip>=25.1' 'pytorch=*=cpu*' llama-cpp-python 'llama.cpp=*=cpu*'
fi
PATH="$PWD/.venv/bin:$PATH"

pip install --quiet --root-user-action=ignore --group dev .
ruff check --config pyproject.toml . ../bench
ruff format --config pyproject.toml --check . ../bench
mypy
pytest "$@"
