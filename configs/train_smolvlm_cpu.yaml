# A small vision-language model that learns to write notes from frames, on a CPU. See docs/training.md.
model: HuggingFaceTB/SmolVLM-256M-Instruct
data: datasets/sights-sft
out: runs/emem-256m

short_system: true
keep: {query: 0.5, act: 0.16}  # Most rows are writes, since seeing takes the longest to learn.
lora_vision: connector
activation_checkpointing: false

precision: fp32  # On a CPU with AVX-512 BF16, bf16 is faster.
steps: 300
rows_per_step: 6
lora_rank: 32
optimiser: muon
learning_rate: 3.0e-3
validation_rows: 12
validate_every: 150
save_every: 10
