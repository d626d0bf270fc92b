# The life table: the scripts, EMem by its rules, and four agents with a model, on both tracks of the life test set.
#
#   emem-bench generate --config configs/life.yaml --out datasets/life
#   emem-bench sweep configs/paper/life.yaml --out runs/life --dry-run
#   emem-bench report runs/life --table sense --format latex
#
# The model is expected on a local vLLM server. `--model NAME` runs another in its place. These rows need none:
#
#   emem-bench sweep configs/paper/life.yaml --out runs/life --agent no-memory --agent text-only --agent last-seen --agent rules
dataset: datasets/life
tracks: [vision, captioned]
agents:
  - {agent: no-memory, label: No memory, model: null}
  - {agent: text-only, label: Text only, track: vision}
  - {agent: last-seen, label: Last seen, track: captioned}
  - {name: rules, agent: emem, label: EMem (rules), model: null}  # On the vision track it has the built-in perceiver.
  - {agent: full-context, label: Full context}
  - {agent: retrieve, memory: bm25, label: BM25 retrieval}
  - {agent: emem, label: EMem}
  - {agent: informed, label: "Informed, from the key", track: vision}  # A ceiling: it is shown only the deciding steps.
models:
  - model: openai/Qwen/Qwen3-VL-8B-Instruct
    label: Qwen3-VL-8B
    base_url: http://localhost:8000/v1
