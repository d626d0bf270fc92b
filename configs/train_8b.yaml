# EMem-8B, for `train`. The same file serves one GPU or many: see training/recipes/.
model: Qwen/Qwen3-VL-8B-Instruct
data: datasets/sft
out: runs/emem-8b

epochs: 1
rows_per_step: 16
learning_rate: 2.0e-4
lora_rank: 16
lora_alpha: 32
precision: bf16
activation_checkpointing: true
loader_workers: 2
merge: true
