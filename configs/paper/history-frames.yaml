# The EMem-Bench paper's test of history frames, on 800 episodes: the text history alone, and with as many past frames
# as fit. Set `window` to the model's context.
#
#   emem-bench generate --config configs/standard.yaml --out datasets/standard
#   emem-bench sweep configs/paper/history-frames.yaml --model openai/NAME --out runs/history-frames
#   emem-bench report runs/history-frames --table family --format latex
dataset: datasets/standard
track: vision
limit: 800
agents:
  - {name: text-history, agent: full-context, label: Text history}
  - {name: history-frames, agent: full-context, label: With past frames, options: {frames: true, window: 32768}}
