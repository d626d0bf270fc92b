#!/usr/bin/env bash
# From nothing to an evaluated EMem-8B on one GPU. Run it from the root of a clone; run it again to resume.
set -euo pipefail

emem-bench generate --config configs/train_data.yaml --out datasets/train
emem-bench export sft datasets/train --out datasets/sft
emem-bench train configs/train_8b.yaml

emem-bench generate --config configs/standard.yaml --out datasets/standard
emem-bench eval datasets/standard --agent emem --model hf/./runs/emem-8b --out runs/emem-8b-standard
