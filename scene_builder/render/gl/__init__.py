"""The OpenGL renderer. Its modules need the `gpu` extra."""
