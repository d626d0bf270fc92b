# As standard.yaml, with every other pair in a house of procthor-10k's test split. Needs the `procthor` extra.
episodes: 2560
split: test
seed: 0
homes: [ithor, procthor-10k]
