# accelerate's settings for sharding Qwen3-VL over the GPUs of one node, or with slurm.sbatch, of several:
#   accelerate launch --config_file training/recipes/fsdp.yaml --num_processes 8 -m emem_bench train configs/train_8b.yaml
compute_environment: LOCAL_MACHINE
distributed_type: FSDP
mixed_precision: bf16
num_machines: 1
num_processes: 8
machine_rank: 0
rdzv_backend: static
fsdp_config:
  fsdp_version: 2
  fsdp_auto_wrap_policy: TRANSFORMER_BASED_WRAP
  # Not the vision blocks too: a row without frames skips them, and the other processes would wait for their shards.
  fsdp_transformer_layer_cls_to_wrap: Qwen3VLTextDecoderLayer
  fsdp_reshard_after_forward: true
  fsdp_state_dict_type: FULL_STATE_DICT
  fsdp_cpu_ram_efficient_loading: false
  fsdp_offload_params: false
  fsdp_activation_checkpointing: false  # The training config switches it on.
