# The standard test set: 640 episodes a family, in homes composed of the 40 iTHOR rooms of the test split.
episodes: 2560
split: test
seed: 0
homes: [ithor]
