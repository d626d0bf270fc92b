# The EMem-Bench paper's test of history frames, on 800 episodes: the text history alone, and with as many past frames
# as fit. Set `window` to the model's context.
#
#   emem-bench eval DATASET --config configs/paper/history-frames.yaml --model openai/NAME --out runs/history-frames
track: vision
limit: 800
agents:
  - {name: text-history, agent: full-context}
  - {name: history-frames, agent: full-context, options: {frames: true, window: 32768}}
