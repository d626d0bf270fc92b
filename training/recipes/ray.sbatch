#!/bin/bash
# Runs an emem-bench command on a Ray cluster that lives as long as this Slurm job:
#
#   sbatch --nodes 4 training/recipes/ray.sbatch eval data --agent emem --track captioned --out runs/emem
#
# Submit it from a folder that all nodes see, with emem-bench on the PATH. For a container, set
# EMEM_RUN="apptainer exec --nv emem-bench.sif". A job that runs out of time is resumed by submitting it again.
#SBATCH --job-name=emem-bench
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --mem-per-cpu=2G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --signal=B:TERM@90
set -euo pipefail

(($#)) || { echo "Give an emem-bench command, such as: eval DATASET --agent NAME --out RUN" >&2; exit 2; }
read -ra container <<< "${EMEM_RUN:-}"
mapfile -t nodes < <(scontrol show hostnames "$SLURM_JOB_NODELIST")
host=${nodes[0]}
port=${EMEM_RAY_PORT:-$((6400 + SLURM_JOB_ID % 3000))}  # Jobs may share a node.

# The token keeps other users of the cluster out. The rest keeps Ray from calling out: even when opted out, it asks
# cloud metadata addresses unless its home holds this file, and posts one report.
RAY_AUTH_TOKEN=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:1/
home=$(mktemp -d "$PWD/.ray-home-XXXXXX")
echo '{}' > "$home/ray_bootstrap_config.yaml"

# Workers get that home, which goes with the job, so what they download must be kept in the real one.
export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache} PYTHONUSERBASE=${PYTHONUSERBASE:-$HOME/.local}
export HF_HOME=${HF_HOME:-$XDG_CACHE_HOME/huggingface}
mkdir -p "$HOME/.ai2thor" "$HOME/.prior"
ln -s "$HOME/.ai2thor" "$HOME/.prior" "$home/"

steps=()
trap 'kill "${steps[@]}" 2> /dev/null || true; rm -rf "$home"' EXIT

start_ray() {
    srun --nodes=1 --ntasks=1 --nodelist="$1" --cpus-per-task="$SLURM_CPUS_PER_TASK" \
        "${container[@]}" env HOME="$home" ray start --num-cpus "$SLURM_CPUS_PER_TASK" \
        --object-store-memory 500000000 --block "${@:2}" >&2 &
    steps+=($!)
}

start_ray "$host" --head --port "$port" --include-dashboard false
until (echo > "/dev/tcp/$host/$port") 2> /dev/null; do
    kill -0 "${steps[0]}" 2> /dev/null || { echo "Ray's head did not start." >&2; exit 1; }
    sleep 1
done
for node in "${nodes[@]:1}"; do
    start_ray "$node" --address "$host:$port"
done

# Nodes that are still starting join the run when they are up. Slurm's warning is passed on, so that the driver can
# keep the replies in flight.
"${container[@]}" emem-bench "$@" --ray "$host:$port" &
driver=$!
trap 'kill -TERM "$driver"; wait "$driver"' TERM
wait "$driver"
