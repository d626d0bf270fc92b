# The EMem-Bench paper's ablations: EMem whole, and without each of its three memories.
#
#   emem-bench generate --config configs/standard.yaml --out datasets/standard
#   emem-bench sweep configs/paper/ablations.yaml --model openai/NAME --out runs/ablations
#   emem-bench report runs/ablations --table family --format latex
#
# With no model, EMem's rules decide, from what the built-in perceiver sees. The rows then name no model.
dataset: datasets/standard
track: vision
options: {batch: 1, history: false, captions: read}  # As published: one write call a step, and only the latest places.
agents:
  - {agent: emem, label: EMem}
  - {name: no-scene, agent: emem, label: Without scene memory, options: {scene: false}}
  - {name: no-spatial, agent: emem, label: Without spatial memory, options: {spatial: false}}
  - {name: no-event, agent: emem, label: Without event memory, options: {event: false}}
