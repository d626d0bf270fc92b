"""The standard suite: one history, then one task. Its generator is frozen."""
