"""The kernels of the reference renderer, and what it keeps between frames."""
