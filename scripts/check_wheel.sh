#!/usr/bin/env bash
# Builds the wheel, installs it alone in a new environment outside the checkout, and runs the demo there.
set -euo pipefail
python=${1:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$python" -m build --wheel --outdir "$work" . >/dev/null
"$python" -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --disable-pip-version-check --constraint constraints.txt "$work"/*.whl

cd "$work"
venv/bin/python - <<'PY'
import importlib.util

for name in ("torch", "ray", "ai2thor", "eval", "training"):
    assert importlib.util.find_spec(name) is None, f"the core installs {name}"
for name in ("scene_builder", "emem_agent", "emem_bench", "emem_eval", "emem_train"):
    assert importlib.util.find_spec(name), f"the wheel lacks {name}"
PY
venv/bin/emem-bench demo
test -s demo/episode.png
venv/bin/emem-bench report demo/runs/emem demo/runs/no-memory >/dev/null
venv/bin/emem-bench view demo/runs/emem --limit 2 >/dev/null
