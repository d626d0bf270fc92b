#!/usr/bin/env bash
# Trains EMem-8B on every visible GPU of this machine, with FSDP. The rows come from the first two commands of one_gpu.sh.
# Run it from the root of a clone; run it again to resume. Its arguments go to `train`, as in --time-steps 10.
set -euo pipefail

gpus=$(python -c 'import torch; print(torch.cuda.device_count())')
accelerate launch --config_file training/recipes/fsdp.yaml --num_processes "$gpus" \
    -m emem_bench train configs/train_8b.yaml "$@"
