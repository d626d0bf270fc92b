# The EMem-Bench paper's ablations: EMem whole, and without each of its three memories.
#
#   emem-bench eval DATASET --config configs/paper/ablations.yaml --model openai/NAME --out runs/ablations
track: vision
options: {batch: 1, history: false, captions: read}  # As published: one write call a step, and only the latest places.
agents:
  - emem
  - {name: no-scene, agent: emem, options: {scene: false}}
  - {name: no-spatial, agent: emem, options: {spatial: false}}
  - {name: no-event, agent: emem, options: {event: false}}
