"""Training the built-in perceiver: random scenes, examples drawn from them, two networks, and their export."""
