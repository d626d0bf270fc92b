# A small text model that learns the captioned track on one CPU core. docs/training.md gives the commands and results.
model: HuggingFaceTB/SmolLM2-135M-Instruct
data: datasets/small-sft
out: runs/emem-135m

# Each of these saves time: the instructions are most of a write row, act rows are long, and the backward pass
# stops at the lowest adapted layer.
short_system: true
keep: {write: 0.25, query: 0.5, act: 0.3}
lora_layers: 22
activation_checkpointing: false

steps: 600
precision: bf16  # On a CPU without AVX-512 BF16, fp32 is several times faster.
rows_per_step: 4
lora_rank: 32
optimiser: muon
learning_rate: 4.0e-3
validation_rows: 24
validate_every: 300
