# Trains on from train_smolvlm_cpu.yaml, nearly all on writes, since seeing takes the longest to learn.
model: HuggingFaceTB/SmolVLM-256M-Instruct
adapter: runs/emem-256m
data: datasets/sights-sft
out: runs/emem-256m-more

short_system: true
keep: {write: 1.0, query: 0.1, act: 0.1}
lora_vision: connector
activation_checkpointing: false

precision: bf16  # On a CPU without AVX-512 BF16, fp32 is several times faster.
steps: 140
rows_per_step: 4
lora_rank: 32
optimiser: muon
learning_rate: 2.0e-3
seed: 1
validation_rows: 12
validate_every: 140
