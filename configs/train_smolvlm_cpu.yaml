# A small vision-language model that learns to write notes from frames, on one CPU core. See docs/training.md.
model: HuggingFaceTB/SmolVLM-256M-Instruct
data: datasets/sights-sft
out: runs/emem-256m

short_system: true
keep: {write: 0.66, query: 0.5, act: 0.2}
lora_vision: connector
activation_checkpointing: false

precision: fp32  # bf16 is faster only on a CPU with AVX-512 BF16, and several times slower on others.
steps: 200
rows_per_step: 4
lora_rank: 32
optimiser: muon
learning_rate: 4.0e-3
validation_rows: 12
validate_every: 100
