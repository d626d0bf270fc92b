"""The symbolic world: a home, its state, and the rules that change it."""
