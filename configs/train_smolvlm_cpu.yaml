# A small vision-language model that learns to write notes from frames, on one CPU core. See docs/training.md.
model: HuggingFaceTB/SmolVLM-256M-Instruct
data: datasets/sights-sft
out: runs/emem-256m

short_system: true
keep: {write: 0.66, query: 0.5, act: 0.2}
lora_vision: connector
activation_checkpointing: false

precision: bf16  # On a CPU without AVX-512 BF16, fp32 is several times faster.
steps: 200
rows_per_step: 4
lora_rank: 32
optimiser: muon
learning_rate: 4.0e-3
validation_rows: 12
validate_every: 100
