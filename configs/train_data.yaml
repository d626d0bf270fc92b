# The standard training set, for `generate --config`. `export sft` makes about nine rows of an episode.
episodes: 1120
split: train
seed: 0
homes: [ithor]
