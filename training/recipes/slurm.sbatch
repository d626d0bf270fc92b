#!/usr/bin/env bash
#SBATCH --job-name=emem-8b
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=8
#SBATCH --cpus-per-task=32
#SBATCH --mem=256G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

# Trains EMem-8B on several nodes with FSDP: sbatch training/recipes/slurm.sbatch
# Submit it from the root of a clone, with its environment active. The clone, the rows and the model hub's cache must be
# on a disk that all nodes share. A job that is requeued or submitted again resumes, on any number of GPUs that divides
# rows_per_step.
set -euo pipefail

hosts=$(scontrol show hostnames "$SLURM_JOB_NODELIST")
export HEAD=${hosts%%$'\n'*}
export PORT=$((20000 + SLURM_JOB_ID % 10000))
export PROCESSES=$((SLURM_NNODES * SLURM_GPUS_ON_NODE))

# The single quotes leave SLURM_NODEID for each node to fill in.
# shellcheck disable=SC2016
srun --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" bash -c 'accelerate launch \
    --config_file training/recipes/fsdp.yaml \
    --num_machines "$SLURM_NNODES" --machine_rank "$SLURM_NODEID" --num_processes "$PROCESSES" \
    --main_process_ip "$HEAD" --main_process_port "$PORT" \
    -m emem_bench train configs/train_8b.yaml "$@"' train "$@"
