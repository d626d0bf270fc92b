"""The built-in families. Each file holds the family of its name, and nothing else knows that name."""
