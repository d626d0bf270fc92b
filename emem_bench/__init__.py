"""Episodes, datasets and the scored environment."""
