# The EMem-Bench paper's main comparison: full context against EMem, for each model that it ran both ways.
#
#   emem-bench generate --config configs/standard.yaml --out datasets/standard
#   emem-bench sweep configs/paper/main.yaml --out runs/main --dry-run
#   emem-bench report runs/main --table family --format latex
#
# The open models are expected on local vLLM servers. `--model NAME` runs one of the list, or another in its place.
# The episodes are this project's, so the scores cannot be compared with the published table.
dataset: datasets/standard
track: vision
agents:
  - {agent: full-context, label: Full context}
  - name: emem
    agent: emem
    label: EMem
    # As published: one write call a step, and only each thing's latest place. Without `batch`, it makes far fewer calls.
    options: {batch: 1, history: false, captions: read}
models:
  - model: openai/Qwen/Qwen3-VL-8B-Instruct
    label: Qwen3-VL-8B
    base_url: http://localhost:8000/v1
  - model: openai/Qwen/Qwen3-VL-32B-Instruct
    label: Qwen3-VL-32B
    base_url: http://localhost:8001/v1
  - model: openai/mistralai/Mistral-Small-3.1-24B-Instruct-2503
    label: Mistral-Small-3.1
    base_url: http://localhost:8002/v1
  - model: openai/gpt-5.4-mini
    options: {model.reasoning_tokens: 4096}
