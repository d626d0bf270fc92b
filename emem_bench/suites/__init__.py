"""The kinds of episode, each with its generator."""
