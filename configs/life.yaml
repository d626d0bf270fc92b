# The life test set: 24 pairs of twin lives, each a week long, in homes composed of the iTHOR rooms of the test split.
suite: life
lives: 48
days: 7
split: test
seed: 0
homes: [ithor]
